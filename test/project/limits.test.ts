import { appendFileSync, mkdirSync, truncateSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest'
import { isUserName } from '../../src/auth/identity.ts'
import { newNameSql } from '../../src/sources/postgres/create-table.ts'
import { intercept } from '../lake/storage-faults.ts'
import { startSluice, type TestSluice } from '../support/sluice.ts'

// The limits of docs/limits.md that have no test beside their feature.

const OVER = 'SLUICE_LIMIT_EXCEEDED'

let sluice: TestSluice
beforeAll(async () => {
  sluice = await startSluice()
})
afterAll(() => sluice.close())

function list(count: number, item: (index: number) => string) {
  return Array.from({ length: count }, (_, index) => item(index)).join(',')
}

function file(name: string, content: string | Buffer) {
  const path = join(sluice.folder, name)
  mkdirSync(dirname(path), { recursive: true })
  writeFileSync(path, content)
  return path
}

test.each([
  ['grouping sets', `SELECT 1 FROM range(1) GROUP BY CUBE (${list(13, (n) => `id + ${n}`)})`, OVER],
  [
    'keys in grouping sets',
    `SELECT 1 FROM range(1) GROUP BY ROLLUP (${list(65, (n) => `id + ${n}`)})`,
    'GROUPING_SIZE_LIMIT_EXCEEDED',
  ],
  [
    'recursion',
    'WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r) SELECT count(*) FROM r',
    'RECURSION_LEVEL_LIMIT_EXCEEDED',
  ],
  ['windows of a row', "SELECT window(now(), '100001 seconds', '1 second')", OVER],
  ['a width', "SELECT format_string('%1000001d', 1)", 'SLUICE_UNSUPPORTED'],
  ['a pattern', `SELECT 'a' RLIKE '${'('.repeat(201)}a${')'.repeat(201)}'`, 'nested over 200 deep'],
  ['a name', `CREATE SCHEMA ${'a'.repeat(129)}`, 'INVALID_SCHEMA_OR_RELATION_NAME'],
  ['values to rank', 'SELECT percentile_approx(id, 0.5) FROM range(5000)', 'SLUICE_UNSUPPORTED'],
  ['values to count', 'SELECT approx_count_distinct(id) FROM range(1000)', 'SLUICE_UNSUPPORTED'],
  ['a cycle', 'SELECT * FROM range(1) CYCLE 604801 SECONDS', 'to 7 days'],
  ['a stack', 'SELECT stack(20000001, 1)', /SLUICE_LIMIT_EXCEEDED.*20000000/],
  ['random text', 'SELECT randstr(20000001)', /SLUICE_LIMIT_EXCEEDED.*20000000/],
  ['seeded text', 'SELECT randstr(100001, 7)', /SLUICE_UNSUPPORTED.*more than 100000 characters/],
  ['decimal places', 'SELECT format_number(1, 1001)', /SLUICE_LIMIT_EXCEEDED.*1000 decimal places/],
])('too much of %s is refused', async (_, sql, message) => {
  await expect(sluice.query(sql)).rejects.toThrow(message)
})

test('views nest 100 deep', async () => {
  const session = sluice.openSession()
  const viewAt = (depth: number) => `CREATE TEMP VIEW v${depth} AS SELECT * FROM v${depth - 1}`
  await session.query('CREATE TEMP VIEW v1 AS SELECT 7 AS n')
  for (let depth = 2; depth <= 100; depth++) await session.query(viewAt(depth))
  expect(await session.rows('SELECT * FROM v100')).toEqual([[7]])
  await expect(session.rows(viewAt(101), 'SELECT * FROM v101')).rejects.toThrow(
    'VIEW_EXCEED_MAX_NESTED_DEPTH',
  )
})

test('views that are each within the limit of nesting are refused once they pass it together', async () => {
  const session = sluice.openSession()
  const nested = (inner: string) => `${'SELECT * FROM ('.repeat(150)}${inner}${')'.repeat(150)}`
  const viewAt = (depth: number) => `CREATE TEMP VIEW w${depth} AS ${nested(`TABLE w${depth - 1}`)}`
  const views = Array.from({ length: 99 }, (_, index) => viewAt(index + 1))
  await expect(session.rows('CREATE TEMP VIEW w0 AS SELECT 7', ...views, 'TABLE w99')).rejects.toThrow(
    /SLUICE_LIMIT_EXCEEDED.*views written out/,
  )
})

test("a user's name has 256 characters", () => {
  expect([256, 257].map((length) => isUserName('é'.repeat(length)))).toEqual([true, false])
})

test('a commit is given up after 1,000 attempts', async () => {
  await sluice.query('CREATE TABLE contested (id INT) USING delta')
  // No pauses between the attempts.
  const random = vi.spyOn(Math, 'random').mockReturnValue(0)
  onTestFinished(() => random.mockRestore())
  onTestFinished(intercept(sluice.services.storage, async (call, run) => call !== 'createIfAbsent' && run()))
  await expect(sluice.query('INSERT INTO contested VALUES (1)')).rejects.toThrow(
    /CONCURRENT_WRITE.*1000 times/,
  )
  expect(await sluice.rows('TABLE contested')).toEqual([])
})

test('variables nest 40 deep', async () => {
  const session = sluice.openSession()
  const variable = (depth: number) => `\${v${depth}}`
  await session.rows('SET spark.sql.variable.substitute = false', 'SET v1 = 7')
  for (let depth = 2; depth <= 41; depth++) await session.query(`SET v${depth} = ${variable(depth - 1)}`)
  await session.query('SET spark.sql.variable.substitute = true')
  expect(await session.rows(`SELECT ${variable(40)}`)).toEqual([[7]])
  await expect(session.rows(`SELECT ${variable(41)}`)).rejects.toThrow(/SLUICE_LIMIT_EXCEEDED.*over 40 deep/)
})

test("a date pattern's optional sections nest 100 deep", async () => {
  const yearAt = (depth: number) =>
    sluice.rows(`SELECT date_format(DATE'2020-01-02', '${'['.repeat(depth)}yyyy${']'.repeat(depth)}')`)
  expect(await yearAt(100)).toEqual([['2020']])
  await expect(yearAt(101)).rejects.toThrow('DATETIME_PATTERN')
})

test('a name in PostgreSQL has 63 bytes', () => {
  expect(newNameSql('a'.repeat(63))).toContain('a'.repeat(63))
  expect(() => newNameSql('é'.repeat(32))).toThrow(/SLUICE_LIMIT_EXCEEDED.*at most 63 bytes/)
})

test('a Parquet footer of over 256 MiB is refused', async () => {
  const trailer = Buffer.from('....PAR1')
  const footerBytes = 256 * 2 ** 20 + 1
  trailer.writeUInt32LE(footerBytes)
  // The file is sparse, and long enough to hold the footer that it claims.
  const path = file('footer.parquet', 'PAR1')
  truncateSync(path, 4 + footerBytes)
  appendFileSync(path, trailer)
  await expect(sluice.query(`SELECT * FROM parquet.\`${path}\``)).rejects.toThrow(
    `its footer claims ${footerBytes + trailer.length} bytes`,
  )
})

test('JSON nests 1,000 deep', async () => {
  const lengthAt = (depth: number) => `json_array_length('${'['.repeat(depth)}${']'.repeat(depth)}')`
  expect(await sluice.rows(`SELECT ${lengthAt(1000)}, ${lengthAt(1001)}`)).toEqual([[1, null]])
})

test.each([
  ['columns', () => `csv.\`${file('wide.csv', list(20_481, String))}\``, 'more than 20480 columns'],
  [
    'keys',
    () => `json.\`${file('wide.json', `{${list(20_481, (n) => `"k${n}":1`)}}`)}\``,
    'more than 20480 different keys',
  ],
  ['record', () => `json.\`${file('long.json', Buffer.alloc(129 * 2 ** 20, '"'))}\``, 'is longer than'],
  ['stars', () => `csv.\`${sluice.folder}/${'a*'.repeat(7)}\``, 'more than 6 stars'],
])("a file's %s past the limit is refused", async (_, table, message) => {
  await expect(sluice.query(`SELECT * FROM ${table()}`)).rejects.toThrow(message)
})

test('folders nest 32 deep', async () => {
  file(`deep/${'a/'.repeat(33)}rows.csv`, '1')
  const view = `CREATE TEMP VIEW deep USING csv OPTIONS (path '${sluice.folder}/deep', recursiveFileLookup true)`
  await expect(sluice.rows(view, 'SELECT * FROM deep')).rejects.toThrow('nest more than 32 deep')
})
