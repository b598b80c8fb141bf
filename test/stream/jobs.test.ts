import { mkdir, readdir, readFile, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest'
import { find, loadTable } from '../../src/statement/names.ts'
import { LEASE_MILLIS } from '../../src/stream/jobs/report.ts'
import { startSluice, type TestSession, type TestSluice } from '../support/sluice.ts'
import { jobRows, sorted } from './support.ts'

const OFTEN = 'CYCLE 20 MILLISECONDS'

let sluice: TestSluice

beforeAll(async () => {
  sluice = await startSluice()
})
afterAll(() => sluice.close())

/** The Delta table NAME_in, and NAME_out in the format. */
async function tables(name: string, format = 'delta', on = sluice) {
  await on.rows(
    `CREATE TABLE ${name}_in (id BIGINT) USING delta`,
    `CREATE TABLE ${name}_out (id BIGINT) USING ${format}`,
  )
  return `INSERT INTO ${name}_out SELECT STREAM * FROM STREAM ${name}_in`
}

async function status(name: string, session: TestSession = sluice) {
  return (await jobRows(session, 'SHOW JOBS')).find(({ job }) => job === name)
}

// Eight small files are merged into one.
describe.each([
  { format: 'delta', commits: 8, files: 1n },
  { format: 'iceberg', commits: 1, files: 2n },
  { format: 'hudi', commits: 1, files: 2n },
])('a job into $format', ({ format, commits, files }) => {
  test('lands each row once through stop and resume', async () => {
    const [job, source, target] = [`${format}_out_1`, `${format}_in`, `${format}_out`]
    const add = (id: number) => sluice.rows(`INSERT INTO ${source} VALUES (${id})`)
    const started = await jobRows(sluice, `${await tables(format, format)} ${OFTEN}`)
    expect(started).toMatchObject([{ job, state: 'running', owner: 'alice' }])
    for (let id = 0; id < commits; id++) {
      await add(id)
      await sluice.rows(`AWAIT JOB ${job}`)
    }
    expect(await jobRows(sluice, `STOP JOB ${job}`)).toMatchObject([
      { state: 'stopped', rows_written: BigInt(commits), lag: 0n },
    ])
    await add(8)
    await add(9)
    await sluice.rows(`ALTER TABLE ${target} SET TBLPROPERTIES (note = 'kept')`)
    expect(await status(job)).toMatchObject({ lag: 2n, server: null })
    await sluice.rows(`RESUME JOB ${job}`, `AWAIT JOB ${job}`, `DROP JOB ${job}`)
    expect(
      await sluice.rows(`SELECT count(*), count(DISTINCT id), count(DISTINCT _sluice_file) FROM ${target}`),
    ).toEqual([[BigInt(commits + 2), BigInt(commits + 2), files]])
    expect(await status(job)).toBeUndefined()
  })

  test('refuses a cycle that does not follow the stored one, and stores one with no rows', async () => {
    await sluice.rows(`CREATE TABLE fenced_${format} (id INT) USING ${format}`)
    const control = { signal: new AbortController().signal, log() {}, progress() {} }
    await sluice.runner.inContext(sluice.state, control, async (context) => {
      const found = await find([`fenced_${format}`], context)
      const { writer, schema } = await loadTable(found as NonNullable<typeof found>, context)
      const columns = schema.map((column) => ({ ...column, id: 1 }))
      const land = (cycle: number, previous?: number) =>
        writer?.insert(
          {
            rows: { kind: 'values', columns, rows: [] },
            mode: { kind: 'append' },
            marker: { job: 'j', cycle, previous },
          },
          context,
        )
      await land(1)
      await expect(land(2)).rejects.toThrow('SLUICE_STREAM_CYCLE_CONFLICT')
      await land(3, 1)
      expect(await writer?.storedCycle?.('j', context)).toBe(3)
    })
  })
})

test('open windows survive a restart, and only their files are kept', async () => {
  const first = await sluice.sibling()
  await first.rows(
    'CREATE TABLE ticks (t BIGINT, tags MAP<STRING, ARRAY<DECIMAL(5,2)>>) USING delta',
    'CREATE TABLE sums (start BIGINT, n BIGINT, total DECIMAL(9,2)) USING delta',
    "INSERT INTO ticks SELECT id, map('a', array(1.25)) FROM range(15)",
    `CREATE JOB sums AS INSERT INTO sums SELECT unix_seconds(window.start), count(*), sum(tags.a[0])
     FROM STREAM ticks WATERMARK timestamp_seconds(t) DELAY OF INTERVAL 0 SECONDS
     GROUP BY window(ROWTIME, '10 seconds') ${OFTEN}`,
    'AWAIT JOB sums',
  )
  await first.close()
  expect(await status('sums')).toMatchObject({ state: 'waiting', watermark: '1970-01-01T00:00:14.000Z' })
  await sluice.rows("INSERT INTO ticks SELECT explode(array(3, 16, 21)), map('a', array(1.25))")
  expect(await jobRows(sluice, 'AWAIT JOB sums')).toMatchObject([{ late_rows: 1n, rows_written: 2n }])
  expect(sorted(await sluice.rows('FROM sums'))).toEqual(['0|10|12.50', '10|6|7.50'])
  const folder = join(
    sluice.warehouse,
    '_sluice-catalog/_jobs',
    (await sluice.services.jobs.find('sums'))?.id ?? '',
  )
  const files = await readdir(folder, { recursive: true })
  expect(files.filter((file) => /\d\.json$|\.parquet$/.test(file))).toHaveLength(2)
  await sluice.rows('DROP JOB sums')
  await expect(readdir(folder)).rejects.toThrow('ENOENT')
})

test('a second server leaves a job alone until its lease is over, and two at once land each row once', async () => {
  const other = await sluice.sibling()
  onTestFinished(() => other.close())
  await sluice.rows(`CREATE JOB shared AS ${await tables('shared')} ${OFTEN}`)
  const claim = async () => (await sluice.services.jobs.find('shared'))?.holder?.claim
  const firstClaim = await claim()
  await other.services.jobs.serve(() => {})
  expect(await claim()).toBe(firstClaim)

  const now = Date.now
  const skewed = vi.spyOn(Date, 'now').mockImplementation(() => now() + LEASE_MILLIS)
  await other.rows('RESUME JOB shared').finally(() => skewed.mockRestore())
  expect(await claim()).not.toBe(firstClaim)
  for (let id = 0; id < 5; id++) await sluice.rows(`INSERT INTO shared_in VALUES (${id})`)
  await expect.poll(() => sluice.rows('SELECT max(id) FROM shared_out'), { timeout: 20_000 }).toEqual([[4n]])
  await other.rows('DROP JOB shared')
  expect(sorted(await sluice.rows('FROM shared_out'))).toEqual(['0', '1', '2', '3', '4'])
})

test('a job fails by name, keeps its settings, and goes on when resumed', async () => {
  const session = sluice.openSession()
  await tables('failing')
  await session.rows(
    'CREATE TABLE divisors USING delta AS SELECT 0 AS d',
    'INSERT INTO failing_in VALUES (0)',
    "SET TIME ZONE '+05:00'",
  )
  const sql =
    'INSERT INTO failing_out SELECT hour(timestamp_seconds(id)) DIV d FROM STREAM failing_in, divisors'
  await session.rows(`CREATE JOB failing AS ${sql} LIMIT 1`)
  await expect(sluice.rows('AWAIT JOB failing')).rejects.toThrow(/SLUICE_JOB_FAILED.*DIVIDE_BY_ZERO/)
  await sluice.rows('UPDATE divisors SET d = 1', 'RESUME JOB failing')
  expect(await jobRows(sluice, 'AWAIT JOB failing')).toMatchObject([{ state: 'finished', error: null }])
  expect(await sluice.rows('FROM failing_out')).toEqual([[5n]])
})

test('a target that was made again is not filled from the middle', async () => {
  await sluice.rows(
    `CREATE JOB remade AS ${await tables('remade')} ${OFTEN}`,
    'INSERT INTO remade_in VALUES (1)',
  )
  await sluice.rows('AWAIT JOB remade', 'STOP JOB remade', 'DROP TABLE remade_out')
  await sluice.rows('CREATE TABLE remade_out (id BIGINT) USING delta', 'RESUME JOB remade')
  await expect(sluice.rows('AWAIT JOB remade')).rejects.toThrow('SLUICE_JOB_PROGRESS_LOST')
})

test('what cannot be a job is refused, and starts none', async () => {
  const insert = await tables('refused')
  await sluice.rows(
    'CREATE TABLE plain (id BIGINT) USING parquet',
    'CREATE TEMP VIEW mine AS SELECT 1 AS id',
    insert,
  )
  const before = (await sluice.rows('SHOW JOBS')).length
  for (const [sql, error] of [
    [insert, 'already has this statement'],
    [`CREATE JOB REFUSED_OUT_1 AS ${insert}`, 'SLUICE_JOB_ALREADY_EXISTS'],
    [insert.replace('INTO', 'OVERWRITE'), 'overwrites'],
    [insert.replace('refused_out', 'plain'), 'not a Delta'],
    [`${insert} JOIN mine USING (id)`, 'temporary view'],
    [insert.replace('*', '*, 1'), 'TOO_MANY_DATA_COLUMNS'],
    ['CREATE JOB j AS SELECT STREAM 1', 'A job is an INSERT'],
    ['CREATE TABLE copy AS SELECT STREAM * FROM kafka.t', 'then write INSERT INTO'],
    ['CREATE TABLE copy AS SELECT id FROM t CYCLE 5', 'then write INSERT INTO'],
    ['CREATE VIEW v AS SELECT STREAM * FROM kafka.t', 'Only a query or an INSERT'],
    ['STOP JOB missing', 'SLUICE_JOB_NOT_FOUND'],
  ] as const) {
    await expect(sluice.rows(sql), sql).rejects.toThrow(error)
  }
  expect(await sluice.rows('DROP JOB IF EXISTS missing', 'SHOW JOBS')).toHaveLength(before)
})

test.each([
  ['{"format":2,"content":[]}', /SLUICE_JOB_FILE_TOO_NEW.*has format 2.*Upgrade Sluice/],
  ['{"format":2,"jobs":[]}', 'SLUICE_JOB_FILE_TOO_NEW'],
  ['{"format":0,"content":[]}', 'SLUICE_JOB_FILE_DAMAGED'],
  ['{"format":1,"cont', 'SLUICE_JOB_FILE_DAMAGED'],
])('the job file %s is refused as %s, untouched', async (text, refusal) => {
  const log = join(sluice.warehouse, '_sluice-catalog/_jobs/log')
  const file = join(log, '000000009999.json')
  await mkdir(log, { recursive: true })
  await writeFile(file, text)
  await expect(sluice.rows('SHOW JOBS')).rejects.toThrow(refusal)
  expect(await readFile(file, 'utf8')).toBe(text)
})

test("a newer Sluice's report keeps its own job from being taken or changed, and no other", async () => {
  const own = await startSluice()
  onTestFinished(() => own.close())
  const jobs = join(own.warehouse, '_sluice-catalog/_jobs')
  const earlier = await own.sibling()
  await earlier.rows(`${await tables('newer', 'delta', own)} ${OFTEN}`, 'STOP JOB newer_out_1')
  const names = await readdir(jobs, { recursive: true })
  const file = join(jobs, names.find((name) => name.endsWith('report.json')) as string)
  await earlier.rows('RESUME JOB newer_out_1', `${await tables('usual', 'delta', own)} ${OFTEN}`)
  await earlier.close()
  await writeFile(file, '{"format":2}')

  await own.services.jobs.serve(() => {})
  expect(await jobRows(own, 'SHOW JOBS')).toMatchObject([
    { job: 'newer_out_1', state: 'waiting', error: expect.stringContaining('SLUICE_JOB_FILE_TOO_NEW') },
    { job: 'usual_out_1', state: 'running', error: null },
  ])
  for (const sql of ['RESUME JOB newer_out_1', 'DROP JOB newer_out_1']) {
    await expect(own.rows(sql), sql).rejects.toThrow('SLUICE_JOB_FILE_TOO_NEW')
  }
  expect(await readFile(file, 'utf8')).toBe('{"format":2}')
  await writeFile(file, '{"form')
  expect(await jobRows(own, 'AWAIT JOB newer_out_1')).toMatchObject([{ state: 'running', error: null }])
})
