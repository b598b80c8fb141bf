import { join } from 'node:path'
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest'
import { postgresUrl } from '../../scripts/services/postgres.ts'
import type { CycleMarker } from '../../src/core/job.ts'
import { parseQuery } from '../../src/sql/syntax/parser.ts'
import { analyzeQuery } from '../../src/statement/query.ts'
import { checkCase, readCases, statementOf } from '../support/cases.ts'
import { expectNamedDeaths, startDyingServer } from '../support/dying-server.ts'
import { startPostgres, type TestPostgres } from '../support/postgres.ts'
import { startSluice, type TestSluice } from '../support/sluice.ts'
import { withTable } from '../support/tables.ts'
import { CASES_FOLDER, loadFixture, ZONE_OF_CASES } from './postgres/fixture.ts'

let database: TestPostgres

beforeAll(async () => {
  database = await startPostgres()
  await loadFixture(database)
})
afterAll(() => database?.remove())

function sluiceIn(timeZone: string) {
  const pg = { type: 'postgres', url: database.url, timeZone, timeoutSeconds: 60 }
  return startSluice({ catalogs: { pg, ntz: { ...pg, preferTimestampNTZ: true } } })
}

describe.each(Object.entries(ZONE_OF_CASES))("Spark's answers in %s", (file, zone) => {
  let sluice: TestSluice
  beforeAll(async () => {
    sluice = await sluiceIn(zone)
  })
  afterAll(() => sluice.close())

  for (const line of readCases(join(CASES_FOLDER, `${file}.jsonl`))) {
    test(statementOf(line).replace(/\s+/g, ' ').slice(0, 160), async () => {
      expect(await checkCase(line, sluice)).toEqual([])
    })
  }
})

describe("a job's cycles", () => {
  let sluice: TestSluice
  beforeAll(async () => {
    sluice = await sluiceIn('UTC')
    await database.run('CREATE TABLE landed (id int CHECK (id >= 0))')
  })
  afterAll(() => sluice.close())

  const target = ['pg', 'public', 'landed']
  const stored = (job: string) =>
    withTable(sluice, target, async ({ writer }, context) => writer?.storedCycle?.(job, context))
  const land = (query: string, marker: CycleMarker) =>
    withTable(sluice, target, async ({ writer }, context) => {
      const rows = await analyzeQuery(parseQuery(query), context)
      return writer?.insert({ rows, mode: { kind: 'append' }, marker }, context)
    })
  const landed = async () => (await database.run('SELECT id FROM landed ORDER BY id')).flat()

  test('land once when several servers try the same one', async () => {
    expect(await stored('a')).toBeUndefined()
    const tries = await Promise.allSettled(
      ['a', 'a', 'a', 'b'].map((job) => land('SELECT 1', { job, cycle: 1, previous: undefined })),
    )
    const refusals = tries.flatMap((each) => (each.status === 'rejected' ? [each.reason.condition] : []))
    expect(refusals).toEqual(['SLUICE_STREAM_CYCLE_CONFLICT', 'SLUICE_STREAM_CYCLE_CONFLICT'])
    expect(await landed()).toEqual([1, 1])
  })

  test('are stored with their rows, or not at all', async () => {
    await expect(land('SELECT 2', { job: 'a', cycle: 3, previous: 2 })).rejects.toThrow('CYCLE_CONFLICT')
    await expect(land('VALUES 2, -2', { job: 'a', cycle: 2, previous: 1 })).rejects.toThrow(
      'check constraint',
    )
    expect(await stored('a')).toBe(1)
    expect(await land('SELECT 2 WHERE false', { job: 'a', cycle: 2, previous: 1 })).toBe(0)
    expect(await land('SELECT 5', { job: 'a', cycle: 5, previous: 2 })).toBe(1)
    expect([await stored('a'), await stored('b')]).toEqual([5, 1])
    expect(await landed()).toEqual([1, 1, 5])
    expect((await sluice.rows('SHOW TABLES IN pg')).map((row) => row[1])).not.toContain('_sluice_jobs')
  })

  test('are refused in a newer format, untouched', async () => {
    await land('SELECT 1 WHERE false', { job: 'newer', cycle: 1, previous: undefined })
    await database.run("UPDATE _sluice_jobs SET format_version = 2 WHERE job = 'newer'")
    const refusal = "Version 2 of a job's row in _sluice_jobs is not supported"
    await expect(stored('newer')).rejects.toThrow(refusal)
    await expect(land('SELECT 9', { job: 'newer', cycle: 2, previous: 1 })).rejects.toThrow(refusal)
    const row = "SELECT cycle::int, format_version FROM _sluice_jobs WHERE job = 'newer'"
    expect(await database.run(row)).toEqual([[1, 2]])
    expect(await landed()).not.toContain(9)
  })
})

describe("PostgreSQL's own rules", () => {
  let sluice: TestSluice
  beforeAll(async () => {
    sluice = await sluiceIn('CET')
  })
  afterAll(() => sluice.close())

  test('an overwrite never reaches another table through a foreign key', async () => {
    await database.run(`
      CREATE TABLE "Makers" (id int PRIMARY KEY, boss int REFERENCES "Makers" ON DELETE CASCADE);
      INSERT INTO "Makers" VALUES (1, 1)`)
    await sluice.rows('INSERT OVERWRITE pg.makers VALUES (2, NULL)')
    await database.run(
      'CREATE TABLE wares (maker int REFERENCES "Makers" ON DELETE CASCADE); INSERT INTO wares VALUES (2)',
    )
    for (const statement of ['INSERT OVERWRITE pg.makers VALUES (2, NULL)', 'TRUNCATE TABLE pg.makers']) {
      await expect(sluice.rows(statement)).rejects.toThrow('would delete or change the rows of wares')
    }
    expect(await database.run('TABLE wares')).toEqual([[2]])
  })

  test('nulls sort first where NOT NULL does not bind every row', async () => {
    await database.run(`
      CREATE TABLE elder (n int NOT NULL);
      CREATE EXTENSION file_fdw; CREATE SERVER programs FOREIGN DATA WRAPPER file_fdw;
      CREATE FOREIGN TABLE unchecked (n int NOT NULL) SERVER programs OPTIONS (program 'echo 1; echo', format 'csv')`)
    expect(await sluice.rows('SELECT n FROM pg.unchecked ORDER BY n LIMIT 1')).toEqual([[null]])
    expect(String(await sluice.rows('EXPLAIN SELECT n FROM pg.elder ORDER BY n LIMIT 1'))).toMatch(
      /"n" LIMIT 1/,
    )
  })

  test('a filter keeps summer time in a zone whose name is also an abbreviation', async () => {
    await database.run("CREATE TABLE summer AS SELECT timestamp '2024-07-01 12:00' AS at")
    const query = "SELECT count(*) FROM pg.summer WHERE at = TIMESTAMP '2024-07-01 10:00:00Z'"
    expect(await sluice.rows(query)).toEqual([[1n]])
  })

  test('a constant OR keeps its meaning where another constant cannot be worked out', async () => {
    await database.run('CREATE TABLE digits AS SELECT generate_series(0, 9) AS id')
    const query = (from: string) => `SELECT sum(if(id < 0, 1 / 0, id)) FROM ${from} WHERE 1 = 0 OR 1 = 1`
    expect(await sluice.rows(query('pg.digits'))).toEqual(await sluice.rows(query('range(10)')))
  })

  test('a connection that is lost during the commit leaves the outcome unknown', async () => {
    await database.run(`
      CREATE TABLE doomed (id int);
      CREATE FUNCTION hang_up() RETURNS trigger LANGUAGE plpgsql
        AS 'BEGIN PERFORM pg_terminate_backend(pg_backend_pid()), pg_sleep(5); RETURN NULL; END';
      CREATE CONSTRAINT TRIGGER at_commit AFTER INSERT ON doomed INITIALLY DEFERRED
        FOR EACH ROW EXECUTE FUNCTION hang_up()`)
    await expect(sluice.rows('INSERT INTO pg.doomed VALUES (1)')).rejects.toThrow('SLUICE_OUTCOME_UNKNOWN')
  })
})

test('a server that dies in a scan fails the statement whole', async () => {
  await database.run('CREATE TABLE large AS SELECT n, md5(n::text) AS name FROM generate_series(1, 30000) n')
  const dying = await startDyingServer(database.port)
  onTestFinished(dying.close)
  const sluice = await startSluice({
    catalogs: { dying: { type: 'postgres', url: postgresUrl(dying.port) } },
  })
  onTestFinished(() => sluice.close())
  await expectNamedDeaths(sluice, dying, 'large', 30_000n)
})
