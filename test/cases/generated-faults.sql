-- topic: a literal as a sort key
SELECT percentile_disc(0.3) WITHIN GROUP (ORDER BY -1), mode() WITHIN GROUP (ORDER BY 1.5), listagg('a') WITHIN GROUP (ORDER BY 'b') FROM range(3);

-- topic: constant NULLs of nested types
SELECT forall(CAST(NULL AS ARRAY<INT>), x -> x < 2) AS a, exists(CAST(NULL AS ARRAY<INT>), x -> x < 2) AS b, aggregate(CAST(NULL AS ARRAY<INT>), 0, (a, x) -> a + x) AS c;
SELECT CAST(NULL AS STRUCT<a: INT>).a AS a, CAST(NULL AS STRUCT<a: ARRAY<INT>>).a AS b, CAST(NULL AS STRUCT<a: STRUCT<b: STRING>>).a.b AS c;
SELECT CAST(NULL AS ARRAY<STRUCT<a: INT>>).a AS a, CAST(NULL AS ARRAY<STRUCT<a: INT>>)[0].a AS b, CAST(NULL AS MAP<INT, STRUCT<a: INT>>)[1].a AS c;
SELECT CAST(NULL AS ARRAY<ARRAY<INT>>)[0] AS a, CAST(NULL AS MAP<INT, ARRAY<INT>>)[1] AS b, flatten(CAST(NULL AS ARRAY<ARRAY<INT>>)) AS c;
SELECT to_json(CAST(NULL AS STRUCT<a: ARRAY<INT>>)) AS a, hash(CAST(NULL AS STRUCT<a: ARRAY<INT>>)) AS b, CAST(CAST(NULL AS STRUCT<a: ARRAY<INT>>) AS STRING) AS c;
SELECT CAST(NULL AS STRUCT<a: ARRAY<INT>, m: MAP<INT, INT>>) AS a, CAST(CAST(NULL AS STRUCT<a: ARRAY<INT>>) AS STRUCT<a: ARRAY<STRING>>) AS b;
SELECT from_json(NULL, 'a INT').a AS a, from_json(CAST(NULL AS STRING), 'a ARRAY<INT>').a AS b, from_csv(CAST(NULL AS STRING), 'a INT').a AS c;
SELECT map_from_entries(CAST(NULL AS ARRAY<STRUCT<k: INT, v: INT>>)) AS a, map_from_arrays(CAST(NULL AS ARRAY<INT>), array(1)) AS b, str_to_map(NULL) AS c;
SELECT map_zip_with(CAST(NULL AS MAP<INT, INT>), map(1, 2), (k, x, y) -> x + y) AS a, transform_keys(CAST(NULL AS MAP<INT, INT>), (k, v) -> k + 1) AS b;
SELECT id, CAST(NULL AS INTERVAL) AS a, extract(DAY FROM make_interval(NULL)) AS b, DATE'2020-01-01' + make_interval(NULL) AS c FROM range(1);
SELECT inline_outer(CAST(NULL AS ARRAY<STRUCT<a: INT, b: ARRAY<INT>>>));
SELECT explode_outer(CAST(NULL AS MAP<INT, ARRAY<INT>>));

-- topic: a constant NULL inside the left side of IN
CREATE TEMP VIEW sought AS SELECT * FROM VALUES (1, 'a'), (2, NULL), (NULL, 'b') AS v(n, s);
SELECT n, n + NULL IN (SELECT n FROM sought) AS a, abs(n * CAST(NULL AS INT)) NOT IN (SELECT n FROM sought) AS b,
  nullif(1, 1) IN (SELECT n FROM sought) AS c, coalesce(n + NULL, NULL) IN (SELECT n FROM sought) AS d,
  n + NULL IN (SELECT n FROM sought WHERE n > 5) AS e FROM sought;
SELECT n, coalesce(n, NULL) IN (SELECT 1) AS a, greatest(n, NULL) IN (SELECT 1) AS b, concat(s, NULL) IN (SELECT s FROM sought) AS c,
  nullif(CAST(NULL AS INT), n) IN (SELECT 1) AS d, if(n > 1, NULL, n) IN (SELECT 1) AS e FROM sought;

-- topic: a constant NULL beside an argument that fails
SELECT concat(CAST(NULL AS STRING), 1 div id) FROM range(1);
SELECT CAST(1 div id AS STRING) || substr(' ', CAST(NULL AS INT)) FROM range(1);
SELECT btrim(CAST(1 div id AS STRING), CAST(NULL AS STRING)) FROM range(1);
SELECT sequence(1 div id, CAST(NULL AS INT)) FROM range(1);
SELECT (1 div id) + NULL AS folded, concat(id, NULL) AS joined, btrim(id, NULL) AS trimmed FROM range(1);

-- topic: the least and greatest of two zeros
CREATE TEMP VIEW zeros AS SELECT * FROM VALUES (1, 0.0D), (2, -0.0D), (3, NULL) AS v(n, d);
SELECT string(max(d)), string(min(d)), string(max(-d)), string(min(float(-d))), string(max(d) FILTER (WHERE n > 1)) FROM zeros;
SELECT n, string(max(d) OVER (ORDER BY n)), string(min(-d) OVER (ORDER BY n ROWS 1 PRECEDING)) FROM zeros;
SELECT n, string(array_max(array(d, -d))), string(array_min(array(d, -d))), string(greatest(d, -d)), string(least(d, -d)) FROM zeros;

-- topic: a constant NULL sought among no rows
SELECT n, n + NULL NOT IN (SELECT n FROM sought WHERE n > 5) AS absent FROM sought;
SET spark.sql.ansi.enabled=false;
SELECT n, n + NULL NOT IN (SELECT n FROM sought WHERE n > 5) AS absent, NULL IN (SELECT 1 WHERE false) AS found FROM sought;
SELECT n FROM sought WHERE CAST(NULL AS INT) NOT IN (SELECT n FROM sought WHERE n > 5);
SELECT n FROM sought WHERE nullif(n, 1) NOT IN (SELECT n FROM sought WHERE n > 5);
SET spark.sql.ansi.enabled=true;

-- topic: translating to NUL
SELECT hex(translate(s, 'ab😀', concat(chr(0), 'x', chr(0)))) AS known, hex(translate(s, sought, chr(0))) AS varying
FROM VALUES (concat('abc😀', chr(0)), 'c'), ('', 'a'), (NULL, 'a'), ('aa', NULL) AS v(s, sought);

-- topic: a negation that overflows inside a comparison
SELECT -s > 5S FROM VALUES (-32768S), (1S) AS v(s);
SELECT CAST(-n AS BOOLEAN) FROM VALUES (-9223372036854775808L), (1L) AS v(n);
SELECT -s > 5S AS negated, abs(s) > 5S AS absolute FROM VALUES (-32767S), (1S) AS v(s);

-- topic: a negative zero among FLOATs
SELECT string(greatest(f, NULL)) AS greatest, string(least(f, 1F)) AS least, string(array_max(array(f))) AS in_array,
  string(coalesce(f, 1F)) AS first, string(sort_array(array(f, 1F))) AS sorted, string(array_min(array(f, 0F))) AS tie
FROM VALUES (-0.0F), (1F) AS v(f);
SELECT string(min_by(f, n)) AS least, string(first(f)) AS first, string(any_value(f)) AS any FROM VALUES (1, -0.0F), (2, 1F) AS v(n, f);

-- topic: a call that is constant once a NULL has spread
SELECT n, bround(CAST(NULL AS DOUBLE) + n, 1) IN (SELECT n FROM sought) AS a, concat(n + NULL, 'x') IN (SELECT s FROM sought) AS b,
  greatest(n + NULL, 1) IN (SELECT n FROM sought) AS c FROM sought;
SELECT concat(CAST(NULL AS STRING), split_part('a', 'a', 0), s) FROM sought;

-- topic: a whole decimal beside text, with ANSI off
CREATE TEMP VIEW spelled AS SELECT * FROM VALUES (' 12 ', 1BD, 1.0), ('1.2', 1BD, 1.2), ('9007199254740993', 1BD, NULL) AS v(s, whole, part);
SET spark.sql.ansi.enabled=false;
SELECT s, whole = s AS a, s > whole AS b, s <=> whole AS c, part = s AS d, s = 9007199254740992BD AS e, s IN (1BD) AS f,
  s BETWEEN whole AND 20BD AS g, nullif(s, whole) AS h, CASE s WHEN whole THEN 1 END AS i, whole + s AS j FROM spelled;
SELECT a.s, b.whole FROM spelled a JOIN spelled b ON a.s = b.whole;
SELECT s FROM spelled WHERE s IN (SELECT whole FROM spelled);
SET spark.sql.ansi.enabled=true;

-- topic: an error beside an operand that is NULL in every row
CREATE TEMP VIEW short_arrays AS SELECT * FROM VALUES (7BD, 'x', array(1), 0), (1BD, 'y', NULL, 1) AS v(whole, s, ints, n);
SELECT try_mod(whole, json_array_length(s)) / ints[1] FROM short_arrays;
SELECT concat(slice(ints, 1, -1), flatten(array(CAST(NULL AS ARRAY<INT>), array(1, 2)))) FROM short_arrays;
SELECT concat(chr(ints[4]), try_to_timestamp('x', 'yyyy-MM-dd')) FROM short_arrays;
SELECT endswith(array_join(CAST(NULL AS ARRAY<STRING>), string(id)), split_part('a', 'a', 0)) FROM range(2);
SELECT '1.5' + get(sequence(-1, 0), 4) FROM range(2);
SELECT atan2(id ^ try_element_at(array(1, 2), 4), array(1, 2)[-1]) FROM range(2);
SELECT atan2(id ^ NULL, array(1, 2)[-1]) FROM range(2);

-- topic: the size of a column is no constant NULL
SELECT s, size(ints) IN (SELECT n FROM short_arrays) AS a, array_size(ints) IN (SELECT n FROM short_arrays) AS b FROM short_arrays;

-- topic: the seconds of an offset in JSON and CSV
SET TIME ZONE 'Asia/Kolkata';
SELECT to_json(named_struct('v', t)) AS a, to_csv(named_struct('v', t)) AS b
  FROM VALUES (TIMESTAMP '1900-01-01'), (TIMESTAMP '2000-01-01') AS v(t);
SET TIME ZONE 'UTC';

-- topic: a bad constant that no row needs
SELECT nullif(id, id) div CAST('1.5' AS TINYINT) FROM range(2);
SELECT id BETWEEN 1.5 AND try_element_at(array(1, 2), 0) OR CAST(NULL AS ARRAY<STRING>) IS NULL FROM range(2);
SELECT count(*) FROM range(2) WHERE id < 0 AND id > 2147483647 + 1;
SELECT if(id < 0, 1 / 0, id) AS a, coalesce(id, 1 / 0) AS b, nvl2(id, id, 1 / 0) AS c, decode(id, 7, 1 / 0, id) AS d FROM range(2);
SELECT concat(id, CAST(raise_error('never') AS STRING)) FROM range(2) WHERE id < 0;
SELECT id FROM (SELECT id, id + 1 / 0 AS unused FROM range(2));
WITH unused AS (SELECT id + 1 / 0 FROM range(2)) SELECT 1 AS one;
SELECT assert_true(if(id < 5, true, NULL)) AS a FROM range(2);

-- topic: a constant NULL array keeps its type
SELECT try_element_at(greatest(CAST(NULL AS ARRAY<INT>), CAST(NULL AS ARRAY<INT>)), 4) AS a;

-- topic: constant AND and OR are worked out from the left
SELECT (3 + 2147483647) BETWEEN CAST(NULL AS INT) AND 1.5;
SELECT (3 + 2147483647) BETWEEN 1 AND CAST(NULL AS INT);
SELECT CAST(NULL AS BOOLEAN) OR (3 + 2147483647) <= 1;
SELECT (3 + 2147483647) <= 1 AND false;
SELECT 1 / 0 > 1 OR true;
SELECT false AND 1 / 0 > 1 AS a, 1 = 1 OR 1 / 0 > 1 AS b, 1 = 1 AND NULL AND 2 > 1 AS c, 1 > 1 OR NULL OR 2 > 1 AS d;

-- topic: raise_error waits for the tests before it
SELECT id >= 0 OR raise_error('never') AS a, id < 0 AND assert_true(id < 0) IS NULL AS b FROM range(2);
SELECT id FROM range(2) WHERE id >= 0 OR raise_error('never');
SELECT id FROM range(2) WHERE id > 0 OR raise_error('the first row');
SET spark.sql.ansi.enabled=false;
SELECT id >= 0 OR raise_error('never') IS NULL AS a FROM range(2);

-- topic: a NULL that only DuckDB sees in advance hides no error
SET spark.sql.ansi.enabled=false;
SELECT replace(split_part(s, s, 0), s, concat(CAST(NULL AS STRING), s)) FROM VALUES ('a') AS v(s);
SET spark.sql.ansi.enabled=true;
SELECT CAST(s AS INT) + length(trim(CAST(NULL AS STRING), s)) FROM VALUES ('a') AS v(s);

-- topic: hashes of text alone
SELECT hash(a) AS one, hash(a, b) AS two, xxhash64(a, b, encode(a, 'UTF-8')) AS three
  FROM VALUES ('a', 'more than twelve bytes'), (NULL, 'é'), ('another long piece of text', NULL), (NULL, NULL), ('', '') AS v(a, b);

-- topic: a bad constant under FILTER or a later test
SELECT max(instr(split_part('a', '', 0), string(id))) FILTER (WHERE id < 0) FROM range(2);
SELECT id < 0 AND 1 / id > 2147483647 + 1 FROM range(2);
SELECT id FROM range(2) WHERE id < 0 AND 1 / id > 2147483647 + 1;
SELECT max(if(id < 0, 1 / 0, id)) FILTER (WHERE id > 0) AS a FROM range(2);
SELECT id >= 0 OR (id < 5 AND raise_error('never')) AS a FROM range(2);

-- topic: errors beside a NULL that Spark does not pass on
SELECT atan2(nullif(0.001, 10L % 0), regexp_count(CAST(NULL AS STRING), '.$'));
SELECT concat(CAST(NULL AS BINARY), encode(string(1 div id), 'UTF-8')) FROM range(2);
SELECT array(1)[id] IN (SELECT width_bucket(CAST(NULL AS DOUBLE), id, 5, 0) FROM range(2)) FROM range(2);
SELECT array(1, 2)[id] IN (SELECT id FROM range(2)) AS found FROM range(2);
SELECT NULL IN (SELECT 1 % 0 FROM range(2)) FROM range(2);
SELECT months_between(DATE '2020-01-01', trunc(date_add(DATE '2020-01-01', int(id)), 'HOUR')) / (9223372036854775807 + id) FROM range(2);

-- topic: a NULL that Spark's optimizer does not see is no constant
SET spark.sql.ansi.enabled=false;
SELECT id FROM range(1) WHERE aggregate(CAST(NULL AS ARRAY<INT>), 0, (a, x) -> a + x) NOT IN (SELECT id FROM range(3) WHERE id > 7);
SELECT id FROM range(1) WHERE array_sort(CAST(NULL AS ARRAY<INT>))[0] NOT IN (SELECT id FROM range(3) WHERE id > 7);
SELECT id FROM range(1) WHERE array_compact(CAST(NULL AS ARRAY<INT>))[0] NOT IN (SELECT id FROM range(3) WHERE id > 7);
SELECT id FROM range(1) WHERE map_filter(CAST(NULL AS MAP<INT, INT>), (k, v) -> true)[0] NOT IN (SELECT id FROM range(3) WHERE id > 7);
SELECT id FROM range(1) WHERE year(trunc(date_add(DATE '2020-01-01', int(id)), 'HOUR')) NOT IN (SELECT id FROM range(3) WHERE id > 7);

-- topic: mode counts the two zeros apart
SELECT string(mode(f)) AS a, string(mode() WITHIN GROUP (ORDER BY f DESC)) AS b FROM VALUES (float('-0.0')) AS v(f);
SELECT mode(d) AS a FROM VALUES (double('-0.0')), (0D), (0.1D), (0.1D), (0D), (double('-0.0')), (0.1D) AS v(d);
SELECT string(mode(f)) AS a, mode(g) AS b FROM VALUES (float('nan'), 0.1F), (-float('nan'), 1e-45F), (1F, 1e-45F) AS v(f, g);
