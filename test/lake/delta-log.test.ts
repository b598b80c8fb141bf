import { readdirSync, readFileSync, rmSync, truncateSync, utimesSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { startSluice, type TestSluice } from '../support/sluice.ts'
import { DeltaFixture } from './delta-support.ts'
import { storedDataFiles } from './modes.ts'
import { ALL_SAMPLES, HAS_SAMPLES, SAMPLES, unpack } from './samples.ts'
import { intercept } from './storage-faults.ts'

let sluice: TestSluice
beforeAll(async () => {
  sluice = await startSluice()
})
afterAll(() => sluice.close())

function withInserts(count: number, properties = "'k' = 'v'") {
  const inserts = Array.from({ length: count }, (_, index) => `INSERT INTO $ VALUES (${index + 1})`)
  return DeltaFixture.create(sluice, `(id INT) USING delta TBLPROPERTIES (${properties})`, ...inserts)
}

const SUM = 'SELECT sum(id) FROM $'

test('a checkpoint stands in for the commits before it, and keeps what other writers recorded', async () => {
  const table = await withInserts(1, "'delta.checkpointInterval' = '3'")
  writeFileSync(table.commitFile(2), '{"txn":{"appId":"job","version":9007199254740993}}\n')
  await table.run('INSERT INTO $ VALUES (2)', 'INSERT INTO $ VALUES (3)')
  for (const version of [0, 1, 2, 3]) rmSync(table.commitFile(version))
  writeFileSync(join(table.log, '_last_checkpoint'), '{"vers')
  expect(await table.runCold(SUM)).toEqual([[6n]])
  const checkpoint = join(table.log, '00000000000000000003.checkpoint.parquet')
  const recorded = await sluice.services.engine.rows(
    `SELECT txn.version FROM '${checkpoint}' WHERE txn IS NOT NULL`,
  )
  expect(recorded).toEqual([{ version: 9007199254740993n }])
  await expect(table.run(`${SUM} VERSION AS OF 2`)).rejects.toThrow('Available versions: [3, 4]')
})

test.for([
  'classic-checkpoint',
  'multi-part-checkpoint',
  'v2-checkpoint-json',
  'v2-checkpoint-parquet-sidecars',
  'struct-stats-schema-evolution',
])('the sample %s reads from its checkpoint alone', async (name, { skip }) => {
  skip(!HAS_SAMPLES, `${SAMPLES} is missing`)
  const log = join(unpack(name, sluice.folder), '_delta_log')
  const files = readdirSync(log).sort()
  const covered = Number.parseInt(files.findLast((file) => /^\d+\.checkpoint/.test(file)) ?? '', 10)
  const commits = files.filter((file) => /^\d+\.json$/.test(file) && Number.parseInt(file, 10) <= covered)
  expect(covered).toBeGreaterThan(0)
  for (const file of commits) rmSync(join(log, file))
  const rows = await sluice.rows(`SELECT * FROM delta.\`${join(log, '..')}\``)
  expect(rows.length).toBe(ALL_SAMPLES.find((sample) => sample.name === name)?.expected.rowCount)
})

test('a log compaction stands in for its commits', async () => {
  const table = await withInserts(
    2,
    "'sluice.logCompactionInterval' = '3', 'delta.enableDeletionVectors' = 'true'",
  )
  await table.run('DELETE FROM $ WHERE id = 1', 'INSERT INTO $ VALUES (10)')
  expect(table.logNames()).toContain('1.3.compacted.json')
  for (const version of [1, 2, 3]) rmSync(table.commitFile(version))
  expect(await table.runCold(SUM)).toEqual([[12n]])
})

test('a statement on a cached table lists nothing, and reads only the new commit', async () => {
  const table = await withInserts(3)
  await table.runCold('INSERT INTO $ VALUES (4)')
  const calls: string[] = []
  const stop = intercept(sluice.services.storage, (call, run, [location]) => {
    if (call !== 'stat' && String(location).startsWith(table.log)) calls.push(`${call} ${location}`)
    return run()
  })
  expect(await table.run(SUM, SUM).finally(stop)).toEqual([[10n]])
  expect(calls).toEqual([`read ${table.commitFile(4)}`])
})

test('statistics spare the files that cannot match', async () => {
  const table = await withInserts(1)
  for (const file of storedDataFiles(sluice, table.name)) rmSync(file)
  expect(await table.run('INSERT INTO $ VALUES (7), (9)', `${SUM} WHERE id > 1 OR id IS NULL`)).toEqual([
    [16n],
  ])
})

test("another writer's cut or rounded statistics lose no row", async () => {
  const long = 'a'.repeat(32)
  const table = await DeltaFixture.create(
    sluice,
    `USING delta AS SELECT '${long}z' AS s, TIMESTAMP '2020-01-01 00:00:00.000999' AS t, 12345678901234567891.5 AS d`,
  )
  const bounds = { s: long, t: '2020-01-01T00:00:00.000Z', d: 1.2345678901234567e19 }
  const stats = JSON.stringify({ numRecords: 1, minValues: bounds, maxValues: bounds })
  table.commit(1, { add: { ...table.actions(0, 'add')[0], stats } })
  const condition = `s = '${long}z' AND t > TIMESTAMP '2020-01-01 00:00:00.0005' AND d = 12345678901234567891.5`
  expect(await table.run(`SELECT count(*) FROM $ WHERE ${condition}`)).toEqual([[1n]])
})

test('bounds whose offset from UTC has lost its seconds lose no row', async () => {
  const time = "TIMESTAMP '1800-01-01 00:00:00Z'"
  const table = await DeltaFixture.create(sluice, `USING delta AS SELECT ${time} AS west, ${time} AS east`)
  const bounds = { west: '1799-12-31T16:07:02.000-07:52', east: '1800-01-01T05:53:28.000+05:53' }
  const stats = JSON.stringify({ numRecords: 1, minValues: bounds, maxValues: bounds })
  table.commit(1, { add: { ...table.actions(0, 'add')[0], stats } })
  for (const column of ['west', 'east'])
    expect(await table.run(`SELECT count(*) FROM $ WHERE ${column} = ${time}`)).toEqual([[1n]])
})

test.each([
  ['missing', (file: string) => rmSync(file)],
  ['empty', (file: string) => truncateSync(file, 0)],
  ['cut short', (file: string) => truncateSync(file, readFileSync(file).length - 20)],
])('a commit that is %s is an error that names it', async (_, damage) => {
  const table = await withInserts(2)
  damage(table.commitFile(1))
  await expect(table.runCold(SUM)).rejects.toThrow(table.commitFile(1))
})

test('a gap after the cached version is an error too', async () => {
  const table = await withInserts(1)
  table.commit(3, { commitInfo: {} })
  await expect(table.run('INSERT INTO $ VALUES (2)')).rejects.toThrow(table.commitFile(2))
})

test('a damaged checkpoint or deletion vector is an error that names it', async () => {
  const table = await withInserts(
    0,
    "'delta.enableDeletionVectors' = 'true', 'delta.checkpointInterval' = '2'",
  )
  await table.run('INSERT INTO $ VALUES (1), (2)', 'DELETE FROM $ WHERE id = 1')
  const vector = join(table.folder, readdirSync(table.folder).find((name) => name.endsWith('.bin')) ?? '')
  writeFileSync(vector, readFileSync(vector).fill(1, 37, 38))
  await expect(table.run(SUM)).rejects.toThrow(vector)
  const checkpoint = join(table.log, '00000000000000000002.checkpoint.parquet')
  truncateSync(checkpoint, 100)
  await expect(table.runCold(SUM)).rejects.toThrow(checkpoint)
})

test.each([
  7,
  { storageType: 'u', pathOrInlineDv: 7 },
  { storageType: 'p' },
  { storageType: 'x', pathOrInlineDv: 'a' },
])('the deletion vector %j is named as damaged', async (deletionVector) => {
  const table = await DeltaFixture.create(sluice, 'USING delta AS SELECT id FROM range(30)')
  const [add] = table.actions(0, 'add')
  table.commit(1, { add: { ...add, deletionVector } }, { remove: { path: add.path, dataChange: true } })
  for (const statement of ['TABLE $', 'VACUUM $']) {
    await expect(table.run(statement)).rejects.toThrow(/DAMAGED_FILE.*does not say where it is stored/)
  }
})

test.each(['remove', 'cdc', 'sidecar'])('a %s action without a path is named as damaged', async (kind) => {
  const table = await withInserts(0)
  table.commit(1, { [kind]: { path: 7 } })
  await expect(table.run(SUM)).rejects.toThrow(/DAMAGED_FILE.*line 1.*lacks the path/)
})

test('an inline deletion vector is applied', async () => {
  const table = await DeltaFixture.create(sluice, 'USING delta AS SELECT id FROM range(30)')
  const [add] = table.actions(0, 'add')
  const pathOrInlineDv = '^Bg9^0rr910000000000iXQKl0rr91000315c8Xg0@%tw'
  const deletionVector = { storageType: 'i', pathOrInlineDv, sizeInBytes: 36, cardinality: 2 }
  table.commit(1, { add: { ...add, deletionVector } }, { remove: { path: add.path, dataChange: true } })
  expect(await table.run('SELECT id FROM range(30) EXCEPT SELECT id FROM $ ORDER BY id')).toEqual([
    [3n],
    [29n],
  ])
})

test('a timestamp picks the version that was then the latest', async () => {
  const table = await withInserts(2)
  for (const version of [0, 1, 2])
    utimesSync(table.commitFile(version), 0, new Date(`2024-01-0${version * 2 + 1}Z`))
  const at = (time: string) => table.run(`${SUM} TIMESTAMP AS OF '${time}'`)
  expect([await at('2024-01-02'), await at('2024-01-04 23:59:59.999'), await at('2024-01-05')]).toEqual([
    [[null]],
    [[1n]],
    [[3n]],
  ])
  await expect(at('2023-12-31')).rejects.toThrow('DELTA_TIMESTAMP_EARLIER_THAN_COMMIT_RETENTION')
  await expect(at('2024-01-06')).rejects.toThrow('DELTA_TIMESTAMP_GREATER_THAN_COMMIT')
  await expect(at('soon')).rejects.toThrow('INVALID_TIME_TRAVEL_TIMESTAMP_EXPR')
  await expect(table.run(`${SUM} VERSION AS OF 3`)).rejects.toThrow('DELTA_VERSION_NOT_FOUND')
})

test('in-commit timestamps take over from file times', async () => {
  const table = await withInserts(1)
  await table.run(
    "ALTER TABLE $ SET TBLPROPERTIES ('delta.enableInCommitTimestamps' = 'true')",
    'INSERT INTO $ VALUES (2)',
  )
  const stamps = [2, 3].map((version) => table.actions(version, 'commitInfo')[0].inCommitTimestamp)
  expect(table.actions(2, 'metaData')[0].configuration).toMatchObject({
    'delta.inCommitTimestampEnablementVersion': '2',
    'delta.inCommitTimestampEnablementTimestamp': String(stamps[0]),
  })
  for (const version of [0, 1, 2, 3]) utimesSync(table.commitFile(version), 0, new Date('2100-01-01Z'))
  expect(await table.run(`${SUM} TIMESTAMP AS OF '${new Date(stamps[1] - 1).toISOString()}'`)).toEqual([[1n]])
})

test('file times decide again once in-commit timestamps are turned off', async () => {
  const table = await withInserts(1)
  await table.run("ALTER TABLE $ SET TBLPROPERTIES ('delta.enableInCommitTimestamps' = 'true')")
  await table.run("ALTER TABLE $ SET TBLPROPERTIES ('delta.enableInCommitTimestamps' = 'false')")
  await table.run('INSERT INTO $ VALUES (2)')
  for (const version of [0, 1, 2, 3, 4])
    utimesSync(table.commitFile(version), 0, new Date(`210${version}-01-01Z`))
  expect(await table.run(`${SUM} TIMESTAMP AS OF '2101-06-01'`)).toEqual([[1n]])
})

test('no checkpoint is written once another writer has added a feature that it would lose', async () => {
  const table = await withInserts(0, "'delta.checkpointInterval' = '1'")
  const stop = intercept(sluice.services.storage, async (call, run, [location]) => {
    const result = await run()
    const protocol = { minReaderVersion: 1, minWriterVersion: 7, writerFeatures: ['rowTracking'] }
    if (call === 'createIfAbsent' && location === table.commitFile(1)) table.commit(2, { protocol })
    return result
  })
  await table.run('INSERT INTO $ VALUES (1)').finally(stop)
  expect(table.logNames()).toEqual(['0.json', '1.json', '2.json'])
})

test('the log is cleaned up to an expired checkpoint, when a property or VACUUM asks', async () => {
  const table = await withInserts(5, "'delta.checkpointInterval' = '2'")
  for (const version of [0, 1, 2, 3]) utimesSync(table.commitFile(version), 0, new Date('2020-01-01Z'))
  await table.run('INSERT INTO $ VALUES (6)')
  expect(table.logNames()).toContain('0.json')
  await table.run('VACUUM $')
  expect(table.logNames().slice(0, 3)).toEqual(['2.checkpoint.parquet', '2.json', '3.json'])

  utimesSync(table.commitFile(4), 0, new Date(Date.now() - 3 * 86_400_000))
  await table.run(
    "ALTER TABLE $ SET TBLPROPERTIES ('delta.logRetentionDuration' = 'interval 1 day')",
    'INSERT INTO $ VALUES (7)',
  )
  expect(table.logNames()[0]).toBe('4.checkpoint.parquet')
  expect(await table.runCold(`${SUM} VERSION AS OF 4`)).toEqual([[10n]])
})

test('VACUUM goes by when a file was removed, and spares hidden files and a table inside', async () => {
  const table = await withInserts(2)
  await table.run(
    'DELETE FROM $ WHERE id = 1',
    `CREATE TABLE delta.\`${table.folder}/deep/inner\` USING delta AS SELECT 1 AS id`,
  )
  for (const name of ['orphan.parquet', '_notes']) writeFileSync(join(table.folder, name), 'x')
  for (const path of readdirSync(table.folder, { recursive: true, encoding: 'utf8' }))
    utimesSync(join(table.folder, path), 0, 0)
  expect(await table.run('VACUUM $ DRY RUN')).toEqual([[join(table.folder, 'orphan.parquet')]])
  await expect(table.run('VACUUM $ RETAIN 1 HOURS')).rejects.toThrow(
    'DELTA_VACUUM_RETENTION_PERIOD_TOO_SHORT',
  )
  expect(await table.run('VACUUM $', 'VACUUM $ DRY RUN')).toEqual([])
  expect(await table.run(`${SUM} VERSION AS OF 2`)).toEqual([[3n]])
})

test('VACUUM honours a retention longer than the one under which checkpoints forgot removed files', async () => {
  const table = await withInserts(1, "'delta.checkpointInterval' = '3'")
  const [{ path }] = table.actions(1, 'add')
  const tenDaysAgo = Date.now() - 10 * 86_400_000
  table.commit(2, { remove: { path, dataChange: true, deletionTimestamp: tenDaysAgo } })
  utimesSync(table.commitFile(2), 0, new Date(tenDaysAgo))
  utimesSync(join(table.folder, path), 0, 0)
  await table.run('INSERT INTO $ VALUES (2)')
  expect(await table.runCold('VACUUM $ RETAIN 720 HOURS DRY RUN')).toEqual([])
  expect(await table.runCold('VACUUM $ DRY RUN')).toEqual([[join(table.folder, path)]])
})

test('VACUUM keeps a live file whose writer did not encode its path', async () => {
  const table = await DeltaFixture.create(
    sluice,
    "USING delta PARTITIONED BY (p) AS SELECT 1 AS id, 'a:b' AS p",
  )
  const [add] = table.actions(0, 'add')
  const path = decodeURIComponent(add.path)
  table.commit(1, { remove: { path: add.path, dataChange: true } }, { add: { ...add, path } })
  utimesSync(join(table.folder, path), 0, 0)
  expect(await table.run('VACUUM $ DRY RUN')).toEqual([])
})
