import { appendFileSync, existsSync, readdirSync, readFileSync, truncateSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { avroType } from '../../src/datafiles/avro/files.ts'
import { javaPropertiesBytes, parseJavaProperties } from '../../src/lake/hudi/java-properties.ts'
import { readKryoDeletions } from '../../src/lake/hudi/kryo.ts'
import { avroContent, BLOCK, blockBytes, HEADER, parseLogFile } from '../../src/lake/hudi/log-blocks.ts'
import {
  archiveAll,
  baseRows,
  create,
  filesOf,
  logsOf,
  ORDERED,
  other,
  rowsOf,
  sluice,
  useServers,
} from './hudi-support.ts'
import { folderOf, latestVersion, storedDataFiles } from './modes.ts'
import { HAS_SAMPLES, SAMPLES, unpack } from './samples.ts'
import { intercept, withPauseAfterWriting } from './storage-faults.ts'

useServers()

describe.each(['cow', 'mor'])('%s', (type) => {
  test('with an ordering field, INSERT is an upsert in which the higher value wins', async () => {
    const table = await create(
      type,
      ORDERED,
      'INSERT INTO $ VALUES (1, 5, 0), (2, 5, 0), (3, 6, 0), (3, 5, 9)',
      'INSERT INTO $ VALUES (1, 4, 1), (2, 5, 1), (4, 1, 1)',
    )
    expect(await rowsOf(table)).toBe('1,5,0 2,5,1 3,6,0 4,1,1')
    await sluice.rows(`DELETE FROM ${table} WHERE id = 3`, `INSERT INTO ${table} VALUES (3, 1, 2)`)
    expect(await rowsOf(table)).toBe('1,5,0 2,5,1 3,1,2 4,1,1')
    await expect(sluice.query(`INSERT INTO ${table} VALUES (NULL, 1, 1)`)).rejects.toThrow('NULL_RECORD_KEY')
  })

  test('without one, a key may repeat, and a change reaches only its own row', async () => {
    const table = await create(
      type,
      '',
      'INSERT INTO $ VALUES (1, 1, 0), (1, 2, 0), (2, 1, 0)',
      'UPDATE $ SET n = 1 WHERE ts = 2',
      'UPDATE $ SET id = 3 WHERE id = 2',
    )
    expect(await rowsOf(table)).toBe('1,1,0 1,2,1 3,1,0')
    expect(await sluice.rows(`SELECT _hoodie_record_key FROM ${table} WHERE id = 3`)).toEqual([['3']])
  })

  test('an incremental query gives the rows written since an instant, through clustering', async () => {
    const table = await create(type, '', 'INSERT INTO $ VALUES (1, 0, 0), (2, 0, 0)')
    const first = await latestVersion(sluice, table)
    await sluice.query(`UPDATE ${table} SET n = 1 WHERE id = 2`)
    const second = await latestVersion(sluice, table)
    await sluice.rows(`INSERT INTO ${table} VALUES (3, 0, 0)`, `CALL run_clustering(table => '${table}')`)
    const between = (begin: unknown, end: unknown) =>
      rowsOf(`${table} WITH ('hoodie.datasource.query.type' = 'incremental',
        'hoodie.datasource.read.begin.instanttime' = '${begin}', 'hoodie.datasource.read.end.instanttime' = '${end}')`)
    expect(await rowsOf(`hudi_table_changes('${table}', 'latest_state', '${first}')`)).toBe('2,0,1 3,0,0')
    expect(await between('earliest', second)).toBe('1,0,0 2,0,1')
  })
})

test('concurrent upserts conflict only over a key', async () => {
  const table = await create('cow', ORDERED)
  const race = (ours: number, theirs: number) =>
    withPauseAfterWriting(
      sluice.services.storage,
      () => sluice.query(`INSERT INTO ${table} VALUES (${ours}, 0, 0)`),
      () => other.query(`INSERT INTO ${table} VALUES (${theirs}, 0, 1)`),
    )
  await race(1, 2)
  await expect(race(3, 3)).rejects.toThrow('HUDI_CONCURRENT_APPEND')
  expect(await rowsOf(table)).toBe('1,0,0 2,0,1 3,0,1')
})

test('changes go to log files until a compaction, and those after its plan stay there', async () => {
  const table = await create(
    'mor',
    '',
    'INSERT INTO $ VALUES (1, 0, 0), (2, 0, 0)',
    'DELETE FROM $ WHERE id = 2',
    "CALL run_compaction(op => 'schedule', table => '$')",
    'UPDATE $ SET n = 1',
  )
  expect([storedDataFiles(sluice, table).length, logsOf(table).length]).toEqual([1, 2])
  expect([await baseRows(table), await rowsOf(table)]).toEqual(['1,0,0 2,0,0', '1,0,1'])
  await sluice.query(`CALL run_compaction(op => 'run', table => '${table}')`)
  expect([await baseRows(table), await rowsOf(table, other)]).toEqual(['1,0,0', '1,0,1'])
})

test('a log follows a base file that was written after a compaction was planned', async () => {
  const table = await create(
    'mor',
    '',
    'INSERT INTO $ VALUES (1, 1, 0), (1, 2, 0), (2, 1, 0)',
    'UPDATE $ SET n = 1 WHERE id = 2',
    "CALL run_compaction(op => 'schedule', table => '$')",
    'UPDATE $ SET n = 2 WHERE ts = 2',
    'UPDATE $ SET n = 3 WHERE id = 2',
  )
  expect(await rowsOf(table)).toBe('1,1,0 1,2,2 2,1,3')
  await sluice.query(`CALL run_compaction(op => 'run', table => '${table}')`)
  expect(await rowsOf(table, other)).toBe('1,1,0 1,2,2 2,1,3')
})

test('an ordering value that was set to null does not come back', async () => {
  const table = await create(
    'mor',
    ORDERED,
    'INSERT INTO $ VALUES (1, 5, 0)',
    'UPDATE $ SET ts = NULL, n = 1',
    'UPDATE $ SET ts = 3, n = 2',
  )
  expect(await rowsOf(table)).toBe('1,3,2')
})

test('an update that Hudi 0.x would misread in a log gets a base file', async () => {
  const table = await create(
    'mor',
    `${ORDERED}, recordMergeMode = 'COMMIT_TIME_ORDERING'`,
    'INSERT INTO $ VALUES (1, 5, 0), (2, NULL, 0)',
    'UPDATE $ SET ts = 4 WHERE id = 1',
  )
  expect([await baseRows(table), await rowsOf(table)]).toEqual(['1,5,0 2,,0', '1,4,0 2,,0'])
  await sluice.query(`UPDATE ${table} SET ts = 3 WHERE id = 1`)
  expect(await baseRows(table)).toBe('1,3,0 2,,0')
  await sluice.query(`UPDATE ${table} SET n = 1 WHERE id = 2`)
  expect(await baseRows(table)).toBe('1,3,0 2,,1')
})

test('time travel to before a REPLACE merges as the table then did', async () => {
  const table = await create('mor', '', 'INSERT INTO $ VALUES (1, 5, 0)', 'UPDATE $ SET ts = 4')
  const before = await latestVersion(sluice, table)
  await sluice.query(`REPLACE TABLE ${table} (id INT, ts INT) USING hudi
    TBLPROPERTIES (type = 'mor', primaryKey = 'id'${ORDERED})`)
  expect(await rowsOf(`${table} TIMESTAMP AS OF '${before}'`)).toBe('1,4,0')
})

test('a reader loses no commit that is archived while it lists the timeline', async () => {
  const table = await create('cow', '', ...[1, 2, 3].map((id) => `INSERT INTO $ VALUES (${id}, 0, 0)`))
  await rowsOf(table, other)
  const second = filesOf(table, /\.commit$/, '.hoodie')[1]?.replace(/commit$/, '') ?? ''
  const stop = intercept(other.services.storage, async (call, run, [folder]) => {
    if (call !== 'list' || !String(folder).endsWith('.hoodie')) return run()
    stop()
    const listed = (await run()) as { location: string }[]
    await sluice.query(archiveAll(table))
    return listed.filter(({ location }) => !location.startsWith(second))
  })
  expect(await rowsOf(table, other)).toBe('1,0,0 2,0,0 3,0,0')
})

test('an upsert returns a deleted key to the file group whose base file has it', async () => {
  const table = await create(
    'mor',
    ORDERED,
    'INSERT INTO $ VALUES (1, 5, 0), (2, 5, 0)',
    'DELETE FROM $ WHERE id = 1',
    'INSERT INTO $ VALUES (1, 5, 1)',
  )
  expect([await rowsOf(table), storedDataFiles(sluice, table).length]).toEqual(['1,5,1 2,5,0', 1])
  await sluice.query(`MERGE INTO ${table} t USING (SELECT 2 AS id, 6 AS ts, 2 AS n) s ON t.id = s.id AND t.ts = s.ts
    WHEN NOT MATCHED THEN INSERT * WHEN NOT MATCHED BY SOURCE AND t.id = 2 THEN DELETE`)
  expect(await rowsOf(table)).toBe('1,5,1 2,6,2')
})

test('an empty commit file is an error that names it', async () => {
  const table = await create('cow', '', 'INSERT INTO $ VALUES (1, 0, 0)')
  const [commit = ''] = filesOf(table, /\.commit$/, '.hoodie')
  truncateSync(commit)
  await expect(rowsOf(table)).rejects.toThrow(commit)
})

test('the table functions take a name or a path, and refuse what they cannot do', async () => {
  const table = await create('mor', '', 'INSERT INTO $ VALUES (1, 0, 0)')
  const first = await latestVersion(sluice, table)
  await sluice.rows(`UPDATE ${table} SET n = 1`, 'CREATE TABLE not_hudi (id INT) USING delta')
  const path = folderOf(sluice, table)
  expect(await rowsOf(`hudi_query('default.${table}', 'snapshot')`)).toBe('1,0,1')
  expect(await rowsOf(`hudi_table_changes('${path}', 'latest_state', 'earliest', '${first}')`)).toBe('1,0,0')
  for (const [call, condition] of [
    ["hudi_query('not_hudi', 'snapshot')", 'HUDI_TABLE_EXPECTED'],
    [`hudi_query('${table}', 'newest')`, 'HUDI_INVALID_PROPERTY'],
    [`hudi_table_changes('${table}', 'cdc', 'earliest')`, 'UNSUPPORTED'],
    [`hudi_table_changes('${table}', 'latest_state', 'noon')`, 'HUDI_INVALID_PROPERTY'],
    [`hudi_table_changes('${table}', 'latest_state')`, 'WRONG_NUM_ARGS'],
  ]) {
    await expect(rowsOf(String(call)), call).rejects.toThrow(condition)
  }
})

test('inline compaction, cleaning and archiving run when properties ask, and lose no row', async () => {
  const settings = {
    'compact.inline': true,
    'compact.inline.max.delta.commits': 3,
    'clean.automatic': true,
    'cleaner.commits.retained': 1,
    'archive.automatic': true,
    'keep.min.commits': 1,
    'keep.max.commits': 1,
  }
  const properties = Object.entries(settings).map(([key, value]) => `, 'hoodie.${key}' = '${value}'`)
  const table = await create('mor', properties.join(''), 'INSERT INTO $ VALUES (1, 0, 0), (2, 0, 0)')
  const first = await latestVersion(sluice, table)
  await sluice.query(`ALTER TABLE ${table} SET TBLPROPERTIES ('hoodie.keep.min.commits' = '3')`)
  await sluice.rows(`UPDATE ${table} SET n = 1 WHERE id = 1`, `UPDATE ${table} SET n = 2 WHERE id = 2`)
  expect([await baseRows(table), await rowsOf(table, other)]).toEqual(['1,0,1 2,0,0', '1,0,1 2,0,2'])
  expect([storedDataFiles(sluice, table).length, logsOf(table).length]).toEqual([1, 1])
  await expect(rowsOf(`${table} TIMESTAMP AS OF '${first}'`)).rejects.toThrow('HUDI_INSTANT_NOT_FOUND')

  await sluice.rows(
    `INSERT INTO ${table} VALUES (3, 0, 0)`,
    `CALL archive_commits(table => '${table}', min_commits => 1)`,
  )
  expect(await sluice.rows(`DESCRIBE HISTORY ${table}`)).toHaveLength(1)
  expect(await rowsOf(table, other)).toBe('1,0,1 2,0,2 3,0,0')
})

test('a write that died never shows, holds archiving back, and is rolled back by VACUUM', async () => {
  const table = await create('cow', '', 'INSERT INTO $ VALUES (1, 0, 0)')
  let isDead = false
  const revive = intercept(other.services.storage, async (call, run) => {
    if (isDead) throw new Error('The server died')
    isDead = call === 'publish'
    return run()
  })
  await expect(other.query(`INSERT INTO ${table} VALUES (9, 0, 0)`)).rejects.toThrow('died')
  revive()
  const archive = archiveAll(table)
  await sluice.rows(`INSERT INTO ${table} VALUES (2, 0, 0)`, archive)
  expect([await rowsOf(table), storedDataFiles(sluice, table).length]).toEqual(['1,0,0 2,0,0', 3])
  await sluice.rows(`VACUUM ${table} RETAIN 0 HOURS`)
  expect(filesOf(table, /\.rollback$/, '.hoodie')).toHaveLength(1)
  await sluice.rows(archive)
  expect(filesOf(table, /\.commit$/, '.hoodie')).toHaveLength(1)
  expect([await rowsOf(table), storedDataFiles(sluice, table).length]).toEqual(['1,0,0 2,0,0', 2])
})

test("a slow writer that another server's VACUUM rolls back commits nothing", async () => {
  const table = await create('cow', '', 'INSERT INTO $ VALUES (1, 0, 0)')
  const slow = withPauseAfterWriting(
    sluice.services.storage,
    () => sluice.query(`INSERT INTO ${table} VALUES (2, 0, 0)`),
    () => other.query(`VACUUM ${table} RETAIN 0 HOURS`),
  )
  await expect(slow).rejects.toThrow('HUDI_CONCURRENT_WRITE')
  expect(await rowsOf(table)).toBe('1,0,0')
})

test('rollback_to_instant undoes the last commit, and no other', async () => {
  const table = await create('mor', '', 'INSERT INTO $ VALUES (1, 0, 0)', 'UPDATE $ SET n = 1')
  const [last, first] = (await sluice.rows(`CALL show_commits(table => '${table}')`)).map(([time]) => time)
  const rollBack = (time: unknown) =>
    sluice.rows(`CALL rollback_to_instant(table => '${table}', instant_time => '${time}')`)
  await expect(rollBack(first)).rejects.toThrow('ROLLBACK_NOT_LATEST')
  expect(await rollBack(last)).toEqual([[true]])
  expect(await rowsOf(table)).toBe('1,0,0')
})

test('a partial update keeps the other columns, a stale one loses, and a cut log is an error', async () => {
  const table = await create(
    'mor',
    ORDERED,
    'INSERT INTO $ VALUES (1, 5, 1), (2, 5, 2), (3, 5, 3)',
    'UPDATE $ SET n = 30 WHERE id = 3',
  )
  const [log = ''] = logsOf(table)
  const fields = [
    { name: '_hoodie_record_key', type: 'string' },
    { name: 'ts', type: 'int' },
  ]
  const schema = JSON.stringify({ type: 'record', name: 'partial', fields })
  const datums = [6, 4, 7].map((ts, index) =>
    avroType(schema).toBuffer({ _hoodie_record_key: `${index + 1}`, ts }),
  )
  const header = new Map<number, string>([
    [HEADER.instant, String(await latestVersion(sluice, table))],
    [HEADER.schema, schema],
    [HEADER.isPartial, 'true'],
  ])
  appendFileSync(log, blockBytes({ type: BLOCK.avro, header, content: avroContent(datums) }))
  expect(await rowsOf(table)).toBe('1,6,1 2,5,2 3,7,30')
  truncateSync(log, 100)
  await expect(rowsOf(table)).rejects.toThrow(log)
})

test('files come out near the target size, and each row names its own', async () => {
  const table = await create(
    'cow',
    ", 'hoodie.parquet.max.file.size' = '20000'",
    'INSERT INTO $ SELECT id, id, id FROM range(5000)',
  )
  const named = await sluice.rows(`SELECT DISTINCT _hoodie_file_name FROM ${table} ORDER BY 1`)
  expect(named.map(([name]) => join(folderOf(sluice, table), String(name)))).toEqual(
    storedDataFiles(sluice, table),
  )
  const sizes = storedDataFiles(sluice, table).map((file) => readFileSync(file).length)
  expect(sizes.filter((size) => size < 8000 || size > 50_000)).toEqual([])
  expect(await sluice.rows(`SELECT count(DISTINCT id), count(*) FROM ${table}`)).toEqual([[5000n, 5000n]])

  await sluice.query(`CALL run_clustering(table => '${table}')`)
  expect(await sluice.rows(`SELECT count(DISTINCT _hoodie_file_name), count(*) FROM ${table}`)).toEqual([
    [1n, 5000n],
  ])
})

test('a column that another writer promoted from an integer to text is read as text', async () => {
  const table = await create('cow', '', 'INSERT INTO $ VALUES (1, 0, -42)')
  const timeline = join(folderOf(sluice, table), '.hoodie')
  const commit = join(timeline, String(readdirSync(timeline).findLast((name) => name.endsWith('.commit'))))
  const metadata = JSON.parse(readFileSync(commit, 'utf8'))
  const schema = JSON.parse(metadata.extraMetadata.schema)
  schema.fields.at(-1).type = ['null', 'string']
  writeFileSync(commit, JSON.stringify({ ...metadata, extraMetadata: { schema: JSON.stringify(schema) } }))
  expect(await sluice.rows(`SELECT * FROM ${table}`)).toEqual([[1, 0, '-42']])
})

test('a feature that rules writing out leaves reading alone', async () => {
  const table = await create('cow', '', 'INSERT INTO $ VALUES (1, 0, 0)')
  const file = join(folderOf(sluice, table), '.hoodie/hoodie.properties')
  const original = readFileSync(file, 'latin1')
  for (const [line, feature] of [
    ['hoodie.table.version=5', 'table version 5'],
    ['hoodie.write.concurrency.mode=NON_BLOCKING_CONCURRENCY_CONTROL', 'non-blocking'],
    ['hoodie.table.cdc.enabled=true', 'change data capture'],
  ]) {
    writeFileSync(file, `${original}${line}\n`)
    expect(await rowsOf(table)).toBe('1,0,0')
    await expect(sluice.query(`DELETE FROM ${table}`)).rejects.toThrow(new RegExp(`FOR_WRITE.*${feature}`))
  }
  writeFileSync(file, `${original}hoodie.table.base.file.format=ORC\n`)
  await expect(rowsOf(table)).rejects.toThrow(/FOR_READ.*ORC/)
})

test('a metadata table is dropped only when a setting allows it', async ({ skip }) => {
  skip(!HAS_SAMPLES, `${SAMPLES} is missing`)
  const path = unpack('v8-mor-compacted', sluice.folder)
  const table = `hudi.\`${path}\``
  const upsert = `INSERT INTO ${table} SELECT ts + 1, uuid, rider, 'ours', fare, city FROM ${table} WHERE rider = 'rider-C'`
  await expect(sluice.query(upsert)).rejects.toThrow('a metadata table')
  await sluice.openSession().rows('SET hoodie.metadata.enable = false', upsert)
  expect(existsSync(join(path, '.hoodie/metadata'))).toBe(false)
  await sluice.query(`CALL archive_commits(path => '${path}', min_commits => 1, max_commits => 1)`)
  const drivers = (await other.rows(`SELECT driver FROM ${table}`)).flat()
  expect([drivers.length, drivers.filter((driver) => driver === 'ours').length]).toEqual([6, 1])
})

test('a torn block is skipped, and the next whole one is found', () => {
  const block = blockBytes({ type: BLOCK.avro, header: new Map([[0, 'é']]), content: Buffer.from('rows') })
  const { blocks, isTorn } = parseLogFile(Buffer.concat([block, block.subarray(0, 30), block]))
  expect([isTorn, ...blocks.map(({ header, content }) => `${header.get(0)} ${content}`)]).toEqual([
    true,
    'é rows',
    'é rows',
  ])
})

test("the Kryo deletes of older releases are read, as Hudi's SerializationUtils wrote them", () => {
  const read = (base64: string) => readKryoDeletions(Buffer.from(base64, 'base64')).map(Object.values)
  const records =
    'AQBbTG9yZy5hcGFjaGUuaHVkaS5jb21tb24ubW9kZWwuRGVsZXRlUmVjb3JkuwEHAQFvcmcuYXBhY2hlLmh1ZGkuY29tbW9uLm1vZGVsLkRlbGV0ZVJlY29y5AEBAm9yZy5hcGFjaGUuaHVkaS5jb21tb24ubW9kZWwuSG9vZGllS2X5AQFwPeEBa7ECAAEBAQECAQUBg8OpMgkKAQEBAQIBAYEBgjMDAXTzAQEBAQIBDAFrtAINAQEBAQIBDAFrtQo/+AAAAAAAAAEBAQECAQwBa7YeAQN1dA=='
  const keys =
    'AQBbTG9yZy5hcGFjaGUuaHVkaS5jb21tb24ubW9kZWwuSG9vZGllS2V5uwEDAQFvcmcuYXBhY2hlLmh1ZGkuY29tbW9uLm1vZGVsLkhvb2RpZUtl+QEBcD3hAWuxAQEBBAFrsg=='
  expect(read(records).flat()).toEqual(['k1', 0, 'é2', 5n, '3', 'ts', 'k4', -7, 'k5', 1.5, 'k6', 'ut'])
  expect(read(keys).flat()).toEqual(['k1', null, 'k2', null])
})

test('a log block whose schema has lost the key is damaged', async () => {
  const table = await create('mor', '', 'INSERT INTO $ VALUES (1, 1, 0), (2, 1, 0)', 'UPDATE $ SET n = 5')
  const [log = ''] = logsOf(table)
  writeFileSync(
    log,
    readFileSync(log, 'latin1').replace('_hoodie_record_key', '_hoodie_record_kex'),
    'latin1',
  )
  await expect(rowsOf(table, other)).rejects.toThrow(/HUDI_DAMAGED_FILE.*a record in it has no key/)
})

test('any text survives hoodie.properties', () => {
  const properties = { 'a key=#': ' x:\\\ny😀', plain: '' }
  expect(parseJavaProperties(javaPropertiesBytes(properties).toString('latin1'))).toEqual(properties)
})

test.each([
  ['{"version":2}', /HUDI_COMMIT_RECORD_TOO_NEW.*has format 2.*Upgrade Sluice/],
  ['{"version":0,"steps":[]}', 'HUDI_DAMAGED_FILE'],
  ['{"version":1,"ste', 'HUDI_DAMAGED_FILE'],
])('the commit record %s is refused as %s, untouched', async (text, refusal) => {
  const table = await create('cow', '', 'INSERT INTO $ VALUES (1, 1, 0)')
  const folder = folderOf(sluice, table)
  const record = join(folder, '.hoodie/.sluice', '99'.padStart(20, '0'))
  writeFileSync(record, text)
  const before = readdirSync(folder, { recursive: true })
  await expect(rowsOf(table)).rejects.toThrow(refusal)
  await expect(sluice.rows(`INSERT INTO ${table} VALUES (2, 1, 0)`)).rejects.toThrow(refusal)
  expect(readFileSync(record, 'utf8')).toBe(text)
  expect(readdirSync(folder, { recursive: true })).toEqual(before)
})
