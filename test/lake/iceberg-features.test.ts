import { existsSync, readdirSync, utimesSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest'
import { startSluice, type TestSluice } from '../support/sluice.ts'
import { TYPED_COLUMNS, TYPED_ROWS, TYPED_VALUES } from './all-types.ts'
import { folderOf, latestVersion, newTableName, storedDataFiles } from './modes.ts'
import { intercept } from './storage-faults.ts'

let sluice: TestSluice
beforeAll(async () => {
  sluice = await startSluice()
})
afterAll(() => sluice.close())

const MERGE_ON_READ = "'write.delete.mode' = 'merge-on-read', 'write.update.mode' = 'merge-on-read'"
const FUTURE = "TIMESTAMP '2999-01-01'"

const ids = async (from: string) => (await sluice.rows(`SELECT id FROM ${from} ORDER BY id`)).flat()

/** Makes a table, and runs the statements on it. `$` is its name. */
async function tableAfter(definition: string, ...statements: string[]) {
  const table = newTableName()
  const run = (...more: string[]) => sluice.rows(...more.map((sql) => sql.replaceAll('$', table)))
  await run(`CREATE TABLE $ ${definition}`, ...statements)
  return { table, run }
}

const inserts = (...values: number[]) => values.map((id) => `INSERT INTO $ VALUES (${id})`)

test('buckets are those of the examples in the specification', async () => {
  const examples = {
    '34': 2017239379,
    '14.20': -500754589,
    "DATE '2017-11-16'": -653330422,
    "TIMESTAMP '2017-11-16 22:31:08'": -2047944441,
    "'iceberg'": 1210000089,
    "X'00010203'": -188683207,
  }
  const columns = Object.keys(examples).map((value, index) => `${value} AS c${index}`)
  const buckets = columns.map((_, index) => `bucket(2147483647, c${index})`)
  const { run } = await tableAfter(`USING iceberg PARTITIONED BY (${buckets}) AS SELECT ${columns}`)
  expect(await run('SELECT partition.* FROM $.files')).toEqual([
    Object.values(examples).map((hash) => hash & 0x7fffffff),
  ])
})

test.each([
  'bucket(5, medium), bucket(5, big), bucket(5, wide), bucket(5, words), bucket(5, bytes), bucket(5, day), bucket(5, clock), hours(moment)',
  'truncate(7, small), truncate(7, big), truncate(9, price), truncate(3, words), truncate(1, bytes), months(day), days(moment), years(clock)',
])('no filter loses its row to the partitioning %s', async (partitioning) => {
  const { run } = await tableAfter(
    `(${TYPED_COLUMNS}) USING iceberg PARTITIONED BY (${partitioning})`,
    `INSERT INTO $ ${TYPED_ROWS.join(' UNION ALL ')}`,
  )
  const used = TYPED_VALUES.filter(([name]) => partitioning.includes(`${name})`))
  const all = (test: (column: (typeof used)[number]) => string) =>
    run(`SELECT id FROM $ WHERE ${used.map(test).join(' AND ')}`)
  expect(await all(([name, , low]) => `${name} = ${low}`)).toEqual([[1]])
  expect(await all(([name, , low]) => `${name} <= ${low}`)).toEqual([[1]])
  expect(await all(([name, , , high]) => `${name} IN (${high}, NULL) AND ${name} >= ${high}`)).toEqual([[2]])
  expect(await all(([name]) => `${name} IS NULL`)).toEqual([[3]])
})

test('a bucket prunes files whose bounds overlap', async () => {
  const { run } = await tableAfter(
    'USING iceberg PARTITIONED BY (bucket(8, id)) AS SELECT id FROM range(400)',
  )
  expect(String(await run('EXPLAIN SELECT * FROM $ WHERE id = 200'))).toContain(': 1 file')
})

test.each([
  [2, 'PARQUET'],
  [3, 'PUFFIN'],
])('in version %i a data file has one %s file of deletes, until it is compacted', async (version, format) => {
  const { table, run } = await tableAfter(
    `USING iceberg TBLPROPERTIES ('format-version' = '${version}', ${MERGE_ON_READ}) AS SELECT int(id) AS id FROM range(5)`,
    'DELETE FROM $ WHERE id = 3',
    'DELETE FROM $ WHERE id = 1',
  )
  expect(await run('SELECT file_format, record_count FROM $.delete_files')).toEqual([[format, 2n]])
  expect(await ids(table)).toEqual([0, 2, 4])
  expect(await run("CALL system.rewrite_data_files('$')")).toEqual([[1, 1, expect.any(BigInt), 0, 1]])
  expect(await run('SELECT content, record_count FROM $.files')).toEqual([[0, 3n]])
})

test('rows have no lineage between an upgrade and the next commit', async () => {
  const { run } = await tableAfter(
    'USING iceberg AS SELECT 1 AS id',
    "ALTER TABLE $ SET TBLPROPERTIES ('format-version' = '3')",
  )
  expect(await run('SELECT _row_id, _last_updated_sequence_number FROM $')).toEqual([[null, null]])
})

test('a row keeps its id through an upgrade, updates and compaction', async () => {
  const { run } = await tableAfter(
    'USING iceberg AS SELECT int(id) AS id, 0 AS n FROM range(3)',
    "ALTER TABLE $ SET TBLPROPERTIES ('format-version' = '3')",
    'INSERT INTO $ VALUES (3, 0)',
  )
  const rowIds = () => run('SELECT _row_id FROM $ ORDER BY id')
  const before = await rowIds()
  expect(before.flat().sort()).toEqual([0n, 1n, 2n, 3n])
  await run('UPDATE $ SET n = 1 WHERE id = 1', 'OPTIMIZE $')
  expect(await rowIds()).toEqual(before)
  expect((await run('SELECT _last_updated_sequence_number FROM $ ORDER BY id')).flat()).toEqual([
    1n,
    3n,
    1n,
    2n,
  ])
})

test('small manifests are merged, and old metadata files deleted, as the table asks', async () => {
  const properties = `'commit.manifest.min-count-to-merge' = '3', 'write.metadata.previous-versions-max' = '2',
    'write.metadata.delete-after-commit.enabled' = 'true'`
  const { table, run } = await tableAfter(
    `(id INT) USING iceberg TBLPROPERTIES (${properties})`,
    ...inserts(1, 2, 3, 4),
  )
  expect(await run('SELECT count(*) FROM $.manifests')).toEqual([[2n]])
  expect(await run("CALL system.rewrite_manifests('$')")).toEqual([[2, 1]])
  expect(await ids(table)).toEqual([1, 2, 3, 4])
  const stored = readdirSync(join(folderOf(sluice, table), 'metadata'))
  expect(stored.filter((name) => name.endsWith('.json'))).toHaveLength(3)
})

test('expiry spares what a tag or branch needs, and travel by time does not cross the gap', async () => {
  const { table, run } = await tableAfter(
    '(id INT) USING iceberg',
    ...inserts(1),
    'ALTER TABLE $ CREATE TAG first',
    'INSERT OVERWRITE $ VALUES (2)',
  )
  const [[secondAt] = []] = await run('SELECT max(committed_at) FROM $.snapshots')
  expect(await ids(`${table} TIMESTAMP AS OF '${secondAt}'`)).toEqual([2])
  await run('INSERT OVERWRITE $ VALUES (3)')
  expect(await run(`CALL system.expire_snapshots('$', ${FUTURE})`)).toEqual([[1n, 0n, 0n, 2n, 1n, 0n]])
  expect([await ids(`${table} VERSION AS OF 'first'`), await ids(`${table}.tag_first`)]).toEqual([[1], [1]])
  await expect(ids(`${table} TIMESTAMP AS OF '${secondAt}'`)).rejects.toThrow('SNAPSHOT_NOT_FOUND')
  await run('ALTER TABLE $ DROP TAG first', `CALL system.expire_snapshots('$', ${FUTURE})`)
  expect(storedDataFiles(sluice, table)).toHaveLength(1)
})

test('only old orphans are removed', async () => {
  const { table, run } = await tableAfter('(id INT) USING iceberg', ...inserts(1))
  const [old = '', recent = '', foreign = ''] = ['data/old', 'data/recent', 'notes'].map((name) =>
    join(folderOf(sluice, table), name),
  )
  for (const file of [old, recent, foreign]) writeFileSync(file, '')
  for (const file of [old, foreign, ...storedDataFiles(sluice, table)]) utimesSync(file, 1, 1)
  await expect(run(`CALL system.remove_orphan_files('$', ${FUTURE})`)).rejects.toThrow('24 hours')
  expect(await run("CALL system.remove_orphan_files('$', dry_run => true)")).toEqual([[old]])
  await run("CALL system.remove_orphan_files('$')", 'VACUUM $ RETAIN 0 HOURS')
  expect([old, recent, foreign].map(existsSync)).toEqual([false, true, true])
  expect(await ids(table)).toEqual([1])
})

test('a rollback goes only to an ancestor, and a branch only forward', async () => {
  const { table, run } = await tableAfter('(id INT) USING iceberg', ...inserts(1))
  const first = await latestVersion(sluice, table)
  await run(...inserts(2), 'ALTER TABLE $ CREATE BRANCH ahead')
  const second = await latestVersion(sluice, table)
  expect(await run(`CALL system.rollback_to_snapshot('$', ${first})`)).toEqual([[second, first]])
  expect(await ids(table)).toEqual([1])
  const ancestry = await run('SELECT is_current_ancestor FROM $.history ORDER BY made_current_at')
  expect(ancestry.flat()).toEqual([true, false, true])
  await expect(run(`CALL system.rollback_to_snapshot('$', ${second})`)).rejects.toThrow('not an ancestor')
  await expect(run("CALL system.fast_forward('$', 'ahead', 'main')")).rejects.toThrow('not an ancestor')
  await run("CALL system.fast_forward('$', 'main', 'ahead')")
  expect(await ids(table)).toEqual([1, 2])
})

test.each([1, 2])(
  'in version %i, rows of earlier partitionings are changed and compacted',
  async (version) => {
    const { table, run } = await tableAfter(
      `(id INT, p STRING) USING iceberg PARTITIONED BY (p) TBLPROPERTIES ('format-version' = '${version}')`,
      "INSERT INTO $ VALUES (1, 'a'), (2, 'a'), (13, 'b')",
      'ALTER TABLE $ REPLACE PARTITION FIELD p WITH truncate(10, id) AS tens',
      "INSERT INTO $ VALUES (4, 'a'), (15, 'c')",
      'DELETE FROM $ WHERE id = 2',
      "CALL system.rewrite_data_files('$', sort_order => 'id DESC', options => map('rewrite-all', 'true'))",
    )
    expect(await ids(`${table} WHERE p = 'a'`)).toEqual([1, 4])
    expect(await run('SELECT partition.tens, record_count FROM $.partitions ORDER BY 1')).toEqual([
      [0, 2n],
      [10, 2n],
    ])
  },
)

test('in version 1, a partition field keeps its place through REPLACE, and so does its column', async () => {
  const { run } = await tableAfter(
    "USING iceberg PARTITIONED BY (p) TBLPROPERTIES ('format-version' = '1') AS SELECT 1 AS id, 'a' AS p",
    'REPLACE TABLE $ USING iceberg PARTITIONED BY (id) AS SELECT 2 AS id, p FROM $',
  )
  expect(await run('SELECT partition.* FROM $.files')).toEqual([[null, 2]])
  await expect(run('ALTER TABLE $ DROP COLUMN p')).rejects.toThrow('format version 1')
})

test('properties follow the column that they name', async () => {
  const key = (column: string) => `write.metadata.metrics.column.${column}`
  const { run } = await tableAfter(
    `(id INT, s STRUCT<a: INT>, b INT) USING iceberg TBLPROPERTIES ('${key('s.a')}' = 'none', '${key('b')}' = 'full')`,
    'ALTER TABLE $ RENAME COLUMN s TO t',
    'ALTER TABLE $ DROP COLUMN b',
  )
  const properties = await run('SHOW TBLPROPERTIES $')
  expect(properties.filter(([name]) => String(name).startsWith(key('')))).toEqual([[key('t.a'), 'none']])
})

test('the read option timestampAsOf travels in time', async () => {
  const { table, run } = await tableAfter('(id INT) USING iceberg', ...inserts(1, 2))
  const [[firstAt] = []] = await run('SELECT min(committed_at) FROM $.snapshots')
  expect(await ids(`${table} WITH ('timestampAsOf' = '${firstAt}')`)).toEqual([1])
})

test('a session that stages its work on a branch is not given the rows of main', async () => {
  const { table } = await tableAfter(
    "USING iceberg TBLPROPERTIES ('write.wap.enabled' = 'true') AS SELECT 1 AS id",
    'ALTER TABLE $ CREATE BRANCH audit',
  )
  const reading = sluice.openSession().rows('SET spark.wap.branch = audit', `SELECT * FROM ${table}`)
  await expect(reading).rejects.toThrow(/SLUICE_UNSUPPORTED.*spark.wap.branch/)
})

test('a write that cannot store its manifest is known to have failed, and leaves no file', async () => {
  const { table, run } = await tableAfter('(id INT) USING iceberg')
  const stop = intercept(sluice.services.storage, (call, proceed, [location]) =>
    call === 'replace' && String(location).endsWith('.avro')
      ? Promise.reject(new Error('disk full'))
      : proceed(),
  )
  const failure = await run(...inserts(1))
    .then(String, String)
    .finally(stop)
  expect(failure).toContain('disk full')
  expect(failure).not.toContain('COMMIT_STATE_UNKNOWN')
  expect(storedDataFiles(sluice, table)).toEqual([])
})

test.each([
  ['ALTER TABLE $ ALTER COLUMN day TYPE TIMESTAMP_NTZ', 'NOT_SUPPORTED_CHANGE_COLUMN'],
  ['ALTER TABLE $ ALTER COLUMN id TYPE STRING', 'NOT_SUPPORTED_CHANGE_COLUMN'],
  ["ALTER TABLE $ SET TBLPROPERTIES ('schema.name-mapping.default' = 'id')", 'a JSON list'],
  ['ALTER TABLE $ ADD COLUMN id_bucket INT', 'must not share its name'],
  ['ALTER TABLE $ ADD PARTITION FIELD hours(id)', 'cannot be partitioned'],
  ['ALTER TABLE $ ADD COLUMN i INTERVAL DAY', 'SLUICE_UNSUPPORTED'],
  ["ALTER TABLE $ SET TBLPROPERTIES ('format-version' = '1')", 'from 3 to 3'],
  ["ALTER TABLE $ SET TBLPROPERTIES ('write.format.default' = 'orc')", 'SLUICE_UNSUPPORTED'],
  ["ALTER TABLE $ SET TBLPROPERTIES ('write.merge.mode' = 'mor')", 'merge-on-read'],
  ["CALL system.rewrite_data_files('$', options => map('rewrite_all', 'true'))", 'rewrite_all'],
  ["SELECT * FROM $ VERSION AS OF 'nowhere'", 'SNAPSHOT_NOT_FOUND'],
  ["SELECT * FROM $.files VERSION AS OF 'main'", 'Time travel on'],
  ['DELETE FROM $.snapshots', 'but in a query'],
])('%s is refused', async (statement, named) => {
  const { run } = await tableAfter(
    "(id INT, day DATE) USING iceberg PARTITIONED BY (bucket(2, id)) TBLPROPERTIES ('format-version' = '3')",
  )
  await expect(run(statement)).rejects.toThrow(named)
})

test('the folder `null` stands for NULL, and in a column of text also for the word', async () => {
  const { run } = await tableAfter(
    '(id INT, n INT, day DATE, word STRING) USING iceberg PARTITIONED BY (n, day, word)',
    "INSERT INTO $ VALUES (1, NULL, DATE'2020-01-01', 'null'), (2, 5, NULL, NULL), (3, 6, NULL, 'a')",
  )
  expect(await run('SELECT id, n, day IS NULL, word FROM $ ORDER BY id')).toEqual([
    [1, null, false, 'null'],
    [2, 5, true, null],
    [3, 6, true, 'a'],
  ])
  expect(await run('SELECT id FROM $ WHERE coalesce(n, 6) = 6 ORDER BY id')).toEqual([[1], [3]])
})

test('a filtered and a whole scan of one snapshot both leave out its deleted rows', async () => {
  const { table } = await tableAfter(
    `USING iceberg PARTITIONED BY (p) TBLPROPERTIES (${MERGE_ON_READ}) AS SELECT int(id) AS id, int(id % 3) AS p FROM range(9)`,
    'DELETE FROM $ WHERE id IN (0, 4, 8)',
    'SET sluice.dataCache = false',
  )
  onTestFinished(async () => void (await sluice.query('RESET sluice.dataCache')))
  expect(await ids(`${table} WHERE p = 0`)).toEqual([3, 6])
  expect(await ids(`${table} WHERE p < 2`)).toEqual([1, 3, 6, 7])
  expect(await ids(table)).toEqual([1, 2, 3, 5, 6, 7])
})

test('files are still skipped by their own bounds after their manifest is rewritten, and time travel reads the old one', async () => {
  const { table, run } = await tableAfter(
    'USING iceberg PARTITIONED BY (p) AS SELECT int(id) AS id, int(id) AS p FROM range(4)',
  )
  const [[first] = []] = await run('SELECT snapshot_id FROM $.snapshots')
  expect(await ids(`${table} WHERE id = 2`)).toEqual([2])
  await run('UPDATE $ SET id = 7 WHERE p = 2')
  expect(await ids(`${table} WHERE id IN (1, 2, 7)`)).toEqual([1, 7])
  expect(String(await run('EXPLAIN SELECT * FROM $ WHERE id = 7'))).toContain(': 1 file')
  expect(await ids(`${table} VERSION AS OF ${first} WHERE id IN (2, 7)`)).toEqual([2])
})
