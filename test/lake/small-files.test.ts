import { readdirSync, readFileSync, renameSync, symlinkSync, watch, writeFileSync } from 'node:fs'
import { mkdtemp, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest'
import { readInThread } from '../../src/datafiles/parquet/stitch/reader-threads.ts'
import { HiveSession } from '../support/hive-client.ts'
import { startSluice, type TestSluice } from '../support/sluice.ts'
import { startSluiceProcess } from '../support/sluice-process.ts'
import { TYPED_COLUMNS, TYPED_ROWS, TYPED_VALUES } from './all-types.ts'
import { createTable, MODES, newTableName, QUICK_MODES, storedDataFiles } from './modes.ts'

const FILES = 24

// Each file has its own dictionaries. Some have more rows than the engine reads at once, and some only a few.
const ROWS = `
  SELECT id, p, 'w' || (10 + id % 5 * 7 + p % 7) AS word, if(id % 7 = 0 OR p = 3, NULL, id % 11 * p) AS few, id * 7919 % 100003 AS many
  FROM (SELECT id, nullif(int(if(id < 2400, id % ${FILES}, id % 6)), 1) AS p FROM range(30000))`

const QUESTIONS = [
  'SELECT p, count(*), count(few), sum(few * id), sum(many * id), sum(hash(word, id)) FROM $ GROUP BY p ORDER BY p',
  "SELECT count(*), sum(id), sum(few) FROM $ WHERE word = 'w24'",
  "SELECT count(*), sum(id), max(word) FROM $ WHERE few = 10 AND word > 'w3'",
  'SELECT count(*), sum(hash(word)) FROM $ WHERE few IS NULL',
  'SELECT id, p, word, few FROM $ WHERE many % 5000 = 1 ORDER BY id',
  'SELECT sum(t.id) FROM $ t JOIN range(8, 11) r ON t.few = r.id',
  'SELECT count(*) FROM $',
]

let sluice: TestSluice

beforeAll(async () => {
  sluice = await startSluice()
  await sluice.query('SET sluice.dataCache = false')
})

afterAll(() => sluice.close())

/** The rows of queries, asked side by side, that the engine is seen to read from stitched files. */
async function allStitchedRows(queries: readonly string[]) {
  const stream = vi.spyOn(sluice.services.engine, 'stream')
  try {
    const answers = await Promise.all(queries.map((query) => sluice.rows(query)))
    const stitched = stream.mock.calls.filter(([sql]) => sql.includes('small-files-'))
    expect(stitched.length).toBeGreaterThanOrEqual(queries.length)
    return answers
  } finally {
    stream.mockRestore()
  }
}

async function stitchedRows(query: string) {
  return (await allStitchedRows([query]))[0]
}

async function expectAnswers(table: string, rows: string) {
  for (const question of QUESTIONS) {
    const expected = await sluice.rows(question.replace('$', `(${rows})`))
    expect(await stitchedRows(question.replace('$', table)), question).toEqual(expected)
  }
}

describe.each(MODES)('$name', (mode) => {
  test('many small files give their rows, before and after changes', async () => {
    const columns = 'id BIGINT, word STRING, few BIGINT, many BIGINT, p INT'
    const table = await createTable(sluice, mode, columns, 'PARTITIONED BY (p)')
    await sluice.query(`INSERT INTO ${table} BY NAME ${ROWS}`)
    await expectAnswers(table, ROWS)
    let kept = ROWS
    for (const condition of ['id % 9 = 4', 'id BETWEEN 1500 AND 9000']) {
      await sluice.query(`DELETE FROM ${table} WHERE ${condition}`)
      kept = `SELECT * FROM (${kept}) WHERE NOT (${condition})`
      await expectAnswers(table, kept)
    }
  })
})

describe.each(QUICK_MODES)('$name', (mode) => {
  test('values of each flat type come through, past nested columns and under a text partition', async () => {
    const table = await createTable(
      sluice,
      mode,
      `${TYPED_COLUMNS}, last INT, part STRING`,
      'PARTITIONED BY (part)',
    )
    const rows = `SELECT t.*, int(r.id) AS last, 'ü' || r.id AS part FROM (${TYPED_ROWS.join(' UNION ALL ')}) t, range(${FILES}) r`
    await sluice.query(`INSERT INTO ${table} ${rows}`)
    const flat = TYPED_VALUES.filter(([, type]) => !type.includes('<')).map(([name]) => name)
    const question = (from: string) =>
      `SELECT part, id, last, ${flat.join(', ')} FROM ${from} ORDER BY part, id`
    expect(await stitchedRows(question(table))).toEqual(await sluice.rows(question(`(${rows})`)))
  })
})

test('more batches of files than are read at once keep their own rows, with queries side by side', async () => {
  const table = newTableName()
  const rows = 'SELECT id, id * 7919 % 100003 AS many, int(id % 1600) AS p FROM range(5000)'
  await sluice.query(`CREATE TABLE ${table} USING delta PARTITIONED BY (p) AS ${rows}`)
  const questions = ['id, many, p', 'many, p', 'id'].map((columns) => `SELECT sum(hash(${columns})) FROM `)
  const expected = await Promise.all(questions.map((question) => sluice.rows(`${question}(${rows})`)))
  expect(await allStitchedRows(questions.map((question) => question + table))).toEqual(expected)
})

test.each([2, 20_000])('a range from byte %i that ends past its file is a failure', async (start) => {
  const folder = await mkdtemp(join(tmpdir(), 'short-'))
  onTestFinished(() => rm(folder, { recursive: true }))
  const path = join(folder, 'short')
  writeFileSync(path, Buffer.alloc(start + 4, 'a'))
  const read = (length: number) =>
    readInThread({ paths: [path], ranges: Uint32Array.of(start, length, 1), room: new ArrayBuffer(6) })
  expect(Buffer.from(await read(4)).toString()).toBe('\0aaaa\0')
  await expect(read(5)).rejects.toThrow(`${path} is shorter`)
})

// The threads' program is text that is cut from the bundle, so only the bundle shows that it runs.
test('the built server stitches too', async () => {
  const folder = await mkdtemp(join(tmpdir(), 'built-'))
  const scratch = join(folder, 'scratch')
  const server = await startSluiceProcess(folder, [], { scratch })
  onTestFinished(() => server.stop().then(() => rm(folder, { recursive: true })))
  const session = await HiveSession.open(server.port)
  await session.query(`CREATE TABLE t USING delta PARTITIONED BY (p) AS ${ROWS}`)
  await session.query('SET sluice.dataCache = false')
  const made: string[] = []
  const watcher = watch(join(scratch, ...readdirSync(scratch)), (_, name) => made.push(String(name)))
  onTestFinished(() => watcher.close())
  expect((await session.logOf('SELECT sum(many) FROM t')).join()).not.toContain('one by one')
  await expect.poll(() => made.join()).toContain('small-files')
  await session.close()
})

describe('a fault in one of many small files', () => {
  async function tableAndFile() {
    const table = newTableName()
    await sluice.query(
      `CREATE TABLE ${table} USING delta PARTITIONED BY (day) AS SELECT id, date_add(DATE '2020-01-01', int(id % ${FILES})) AS day FROM range(${5 * FILES})`,
    )
    const query = `SELECT sum(id), string(max(day)) FROM ${table}`
    expect(await stitchedRows(query)).toEqual([[7140n, '2020-01-24']])
    return { query, file: storedDataFiles(sluice, table)[5] as string }
  }

  test('a missing file is named, and the copy is removed', async () => {
    const { query, file } = await tableAndFile()
    await rm(file)
    await expect(sluice.query(query)).rejects.toThrow(file)
    const { scratchFolder } = sluice.services.engine
    await expect.poll(() => readdirSync(scratchFolder).join()).not.toContain('small-files')
  })

  test("a page with too few values is an error, and does not borrow the next file's", async () => {
    const { query, file } = await tableAndFile()
    const bytes = readFileSync(file)
    // The header of the data page: a struct whose first field counts five values.
    const count = bytes.indexOf(Buffer.of(0x2c, 0x15, 10)) + 2
    expect(count).toBeGreaterThan(4)
    writeFileSync(file, bytes.fill(8, count, count + 1))
    await expect(sluice.query(query)).rejects.toThrow('FAILED_READ_FILE')
  })

  test.each([
    ['file', (file: string) => file],
    ['folder', dirname],
  ])('a %s that has become a link out of the allowed paths is refused', async (_, entryOf) => {
    const { query, file } = await tableAndFile()
    const outside = await mkdtemp(join(tmpdir(), 'outside-'))
    onTestFinished(() => rm(outside, { recursive: true }))
    renameSync(entryOf(file), join(outside, 'moved'))
    symlinkSync(join(outside, 'moved'), entryOf(file))
    await expect(sluice.query(query)).rejects.toThrow('SLUICE_PATH_NOT_ALLOWED')
  })
})
