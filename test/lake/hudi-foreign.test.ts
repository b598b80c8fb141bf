import {
  appendFileSync,
  copyFileSync,
  cpSync,
  existsSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from 'node:fs'
import { basename, join } from 'node:path'
import { expect, test } from 'vitest'
import { BIGINT, STRING, TIMESTAMP } from '../../src/core/types.ts'
import { avroType } from '../../src/datafiles/avro/files.ts'
import { readDeletions } from '../../src/lake/hudi/delete-blocks.ts'
import type { StoredFile } from '../../src/lake/hudi/file-index.ts'
import { parseFileName } from '../../src/lake/hudi/file-names.ts'
import { instantAfter } from '../../src/lake/hudi/instant-time.ts'
import { avroContent, BLOCK, blockBytes, deleteContent, HEADER } from '../../src/lake/hudi/log-blocks.ts'
import { DELETE_LIST, MODEL } from '../../src/lake/hudi/metadata-schemas.ts'
import { LATEST, slicesOf } from '../../src/lake/hudi/slices.ts'
import {
  archiveAll,
  create,
  filesOf,
  logsOf,
  ORDERED,
  other,
  rowsOf,
  sluice,
  useServers,
} from './hudi-support.ts'
import { folderOf, latestVersion, newTableName, storedDataFiles } from './modes.ts'

// Tables in states that only other engines leave them in.

useServers()

type Block = { type: number; content: Buffer }

const LOG_SCHEMA = JSON.stringify({
  type: 'record',
  name: 'row',
  fields: [
    ...['_hoodie_record_key', '_hoodie_operation'].map((name) => ({ name, type: 'string' })),
    ...['id', 'ts', 'n'].map((name) => ({ name, type: 'int' })),
  ],
})

function written(id: number, ts: number, operation = 'U'): Block {
  const row = { _hoodie_record_key: `${id}`, _hoodie_operation: operation, id, ts, n: 1 }
  return { type: BLOCK.avro, content: avroContent([avroType(LOG_SCHEMA).toBuffer(row)]) }
}

function deleted(id: number, value: unknown, wrapper = 'Int'): Block {
  const orderingVal = { [`${MODEL}.${wrapper}Wrapper`]: { value } }
  const deleteRecordList = [{ recordKey: `${id}`, partitionPath: '', orderingVal }]
  const list = avroType(JSON.stringify(DELETE_LIST)).toBuffer({ deleteRecordList })
  return { type: BLOCK.delete, content: deleteContent(list) }
}

const metadataFile = (table: string, name: string) => join(folderOf(sluice, table), '.hoodie', name)
const lastCommit = (table: string) => String(filesOf(table, /commit$/, '.hoodie').at(-1))
const nextInstant = (table: string) => instantAfter(basename(lastCommit(table)).slice(0, 17), 'UTC')

function edit(file: string, change: (text: string) => string) {
  writeFileSync(file, change(readFileSync(file, 'latin1')), 'latin1')
}

/** Adds a log to the table's one file group, under a name that does not tell its writer. */
function appendLog(table: string, blocks: readonly Block[], state: 'completed' | 'inflight' = 'completed') {
  const time = nextInstant(table)
  const base = parseFileName(basename(String(storedDataFiles(sluice, table)[0])), false)
  const path = `.${base?.fileId}_${base?.instant}.log.${logsOf(table).length + 1}_0-1-1`
  const header = new Map<number, string>([
    [HEADER.instant, time],
    [HEADER.schema, LOG_SCHEMA],
  ])
  const bytes = Buffer.concat(blocks.map((block) => blockBytes({ ...block, header })))
  writeFileSync(join(folderOf(sluice, table), path), bytes)
  for (const pending of ['requested', 'inflight']) {
    writeFileSync(metadataFile(table, `${time}.deltacommit.${pending}`), '')
  }
  const commit = { partitionToWriteStats: { '': [{ path, fileSizeInBytes: bytes.length }] } }
  if (state === 'completed') writeFileSync(metadataFile(table, `${time}.deltacommit`), JSON.stringify(commit))
  return time
}

const THREE_ROWS = 'INSERT INTO $ VALUES (1, 5, 0), (2, 5, 0), (3, 5, 0)'

test.for([
  ['EVENT_TIME_ORDERING', '1,7,1 3,6,1', '1,7,1 2,5,0'],
  ['COMMIT_TIME_ORDERING', '1,7,1 3,6,1', '1,6,1 3,6,1'],
])('logs are folded by payload in Hudi 0.x, and by the merge mode %s after', async ([mode, old, recent]) => {
  const table = await create('mor', `${ORDERED}, recordMergeMode = '${mode}'`, THREE_ROWS)
  appendLog(table, [written(1, 7), deleted(2, 3), deleted(3, 7)])
  appendLog(table, [written(1, 6), written(3, 6)])
  expect(await rowsOf(table)).toBe(old)
  appendFileSync(metadataFile(table, 'hoodie.properties'), `hoodie.record.merge.mode=${mode}\n`)
  expect(await rowsOf(table)).toBe(recent)
})

test("a delete's ordering value is compared as its column's type, or not at all", () => {
  const orderingOf = ({ content }: Block, type = BIGINT, storesMillis = false) =>
    readDeletions(content, [{ type, storesMillis }])[0]?.ordering
  expect(orderingOf(deleted(1, 0))).toBeUndefined()
  expect(orderingOf(deleted(1, 0n, 'Long'))).toEqual([0n])
  expect(orderingOf(deleted(1, '7', 'String'))).toBeUndefined()
  expect(orderingOf(deleted(1, 7n, 'Long'), STRING)).toBeUndefined()
  expect(orderingOf(deleted(1, 7n, 'Long'), TIMESTAMP, true)).toEqual([7000n])
  expect(orderingOf(deleted(1, 7n, 'TimestampMicros'), TIMESTAMP, true)).toEqual([7n])
})

test("Flink's changelog records delete rows, in a table without an ordering field", async () => {
  const table = await create('mor', '', THREE_ROWS)
  appendLog(table, [written(1, 5, 'D'), written(2, 5, '-U'), written(3, 5, '-U'), written(3, 4)])
  expect(await rowsOf(table)).toBe('3,4,1')
  edit(metadataFile(table, 'hoodie.properties'), (text) =>
    text.replace(/hoodie.compaction.payload.*/, 'hoodie.table.precombine.field=no_precombine'),
  )
  expect(await rowsOf(table)).toBe('3,4,1')
})

test('logs that overlap in time are sliced by completion, and applied in the order of their instants', () => {
  const files = [
    ['f_0-0-0_20260101000000002.parquet', '20260101000000003'],
    ['.f_20260101000000000.log.1_0-0-0', '20260101000000001'],
    ['.f_20260101000000001.log.1_0-0-0', '20260101000000009'],
    ['.f_20260101000000004.log.1_0-0-0', '20260101000000005'],
  ].map(([name = '', completion]) => {
    const file = { ...parseFileName(name, true), completion, isOld: true, commits: [] as string[] }
    return [name, file as StoredFile] as const
  })
  const [slice] = slicesOf({ path: '', files: new Map(files), replaced: new Map() }, new Map(), LATEST, true)
  expect(slice?.logs.map((log) => log.instant.at(-1))).toEqual(['1', '4'])
})

test('the blocks of a failed write stay out after its rollback is archived', async () => {
  const table = await create('mor', '', THREE_ROWS)
  const failed = appendLog(table, [deleted(1, 0)], 'inflight')
  await sluice.rows(
    `CALL rollback_to_instant(table => '${table}', instant_time => '${failed}')`,
    `UPDATE ${table} SET n = 2 WHERE id = 2`,
    `VACUUM ${table} RETAIN 0 HOURS`,
    archiveAll(table),
  )
  expect(filesOf(table, /deltacommit/, '.hoodie')).toHaveLength(3)
  expect(await rowsOf(table, other)).toBe('1,5,0 2,5,2 3,5,0')
})

test('a savepoint that archiving has passed keeps its rows, and its slice its later logs', async () => {
  const table = await create('mor', '', THREE_ROWS)
  const saved = await latestVersion(sluice, table)
  writeFileSync(metadataFile(table, `${saved}.savepoint`), '')
  const logged = appendLog(table, [deleted(1, 0)])
  await sluice.query(`INSERT INTO ${table} VALUES (4, 0, 0)`)
  const inserted = await latestVersion(sluice, table)
  await sluice.query(`INSERT INTO ${table} VALUES (5, 0, 0)`)
  for (const file of filesOf(table, new RegExp(`^(${logged}|${inserted})`), '.hoodie')) rmSync(file)
  expect(await rowsOf(table)).toBe('2,5,0 3,5,0 4,0,0 5,0,0')
  expect(await rowsOf(`${table} TIMESTAMP AS OF '${saved}'`)).toBe('1,5,0 2,5,0 3,5,0')
})

test('a compaction deletes what an attempt that died has left', async () => {
  const table = await create('mor', '', THREE_ROWS, 'DELETE FROM $ WHERE id = 1')
  const [[time] = []] = await sluice.rows(`CALL run_compaction(op => 'schedule', table => '${table}')`)
  const leftOver = String(storedDataFiles(sluice, table)[0]).replace(
    /_[-\d]+_\d+\.parquet$/,
    `_9-9-9_${time}.parquet`,
  )
  writeFileSync(leftOver, 'PAR1')
  await sluice.query(`CALL run_compaction(op => 'run', table => '${table}')`)
  expect([existsSync(leftOver), await rowsOf(table)]).toEqual([false, '2,5,0 3,5,0'])
})

test("a table service's schema is not the table's, and does not hide schema evolution on read", async () => {
  const table = await create('cow', '', THREE_ROWS, 'ALTER TABLE $ ADD COLUMNS (added INT)')
  const [first = '', altering = ''] = filesOf(table, /\.commit$/, '.hoodie')
  const { extraMetadata } = JSON.parse(readFileSync(first, 'utf8'))
  const clustering = JSON.stringify({ operationType: 'CLUSTER', extraMetadata })
  writeFileSync(metadataFile(table, `${nextInstant(table)}.replacecommit`), clustering)
  await sluice.query(archiveAll(table))
  expect(await rowsOf(table)).toBe('1,5,0, 2,5,0, 3,5,0,')
  edit(altering, (text) => text.replace('"schema":', '"latest_schema":"{}","schema":'))
  await expect(rowsOf(table)).rejects.toThrow('schema evolution on read')
})

async function partitioned() {
  const table = newTableName()
  await sluice.query(`CREATE TABLE ${table} USING hudi PARTITIONED BY (p) AS SELECT 1 AS id, 'a/b' AS p`)
  return table
}

test('a partition column that the schema leaves out comes from the paths', async () => {
  const table = await partitioned()
  edit(metadataFile(table, 'hoodie.properties'), (text) => text.replace('columns=false', 'columns=true'))
  edit(lastCommit(table), (text) => {
    const commit = JSON.parse(text)
    const schema = JSON.parse(commit.extraMetadata.schema)
    schema.fields.pop()
    return JSON.stringify({ ...commit, extraMetadata: { schema: JSON.stringify(schema) } })
  })
  expect(await rowsOf(table)).toBe('1,a/b')
})

test.for(['hive_style', 'urlencode'])('paths give no values where %s is not recorded', async (setting) => {
  const table = await partitioned()
  edit(metadataFile(table, 'hoodie.properties'), (text) => text.replace(new RegExp(`.*${setting}.*`), ''))
  expect(await rowsOf(`${table} WHERE p = 'a/b'`)).toBe('1,a/b')
  await expect(sluice.query(`INSERT INTO ${table} VALUES (2, 'c')`)).rejects.toThrow('does not record')
})

test("a committed file under another format's name is refused, not skipped", async () => {
  const table = await create('cow', '', THREE_ROWS)
  edit(lastCommit(table), (text) => text.replace('.parquet', '.parquet_20260101000000000_hudiext'))
  await expect(rowsOf(table)).rejects.toThrow(/FOR_READ.*hudiext/)
})

test('half-written properties give way to their backup, and are an error without one', async () => {
  const table = await create('mor', ORDERED, THREE_ROWS)
  appendLog(table, [written(1, 4)])
  const file = metadataFile(table, 'hoodie.properties')
  copyFileSync(file, `${file}.backup`)
  writeFileSync(file, '')
  expect(await rowsOf(table)).toBe('1,5,0 2,5,0 3,5,0')
  rmSync(`${file}.backup`)
  await expect(rowsOf(table)).rejects.toThrow(file)
})

const SIZE = '"fileSizeInBytes":'

test.each([
  ['a size that is no number is named as damage', SIZE, `${SIZE}"large","was":`, /fileSizeInBytes/],
  ['no sizes gives a named error', SIZE, `${SIZE}null,"totalWriteBytes":null,"was":`, /FAILED_READ_FILE/],
  ['a nameless column is named as damage', '\\"name\\":\\"id\\",', '', /DAMAGED_FILE.*has no name/],
])('a commit with %s', async (_, original, replacement, error) => {
  const table = newTableName()
  await sluice.query(`CREATE TABLE ${table} USING hudi AS SELECT 1 AS id`)
  const folder = join(sluice.folder, `copy_${table}`)
  cpSync(folderOf(sluice, table), folder, { recursive: true })
  const timeline = join(folder, '.hoodie')
  const commit = join(timeline, readdirSync(timeline).find((name) => name.endsWith('.commit')) ?? '')
  writeFileSync(commit, readFileSync(commit, 'utf8').replace(original, replacement))
  const described = sluice.rows(`DESCRIBE DETAIL hudi.\`${folder}\``, `SELECT * FROM hudi.\`${folder}\``)
  await expect(described).rejects.toThrow(error)
})
