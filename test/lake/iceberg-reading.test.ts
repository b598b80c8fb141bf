import {
  cpSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  utimesSync,
  writeFileSync,
} from 'node:fs'
import { join } from 'node:path'
import { gzipSync } from 'node:zlib'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { statisticsOfValue } from '../../src/datafiles/pruning.ts'
import { PartitionSpec } from '../../src/lake/iceberg/partition-spec.ts'
import { startSluice, type TestSluice } from '../support/sluice.ts'
import { folderOf, newTableName, sortedRows, storedDataFiles } from './modes.ts'
import { ALL_SAMPLES, HAS_SAMPLES, unpack } from './samples.ts'

let sluice: TestSluice
beforeAll(async () => {
  sluice = await startSluice()
})
afterAll(() => sluice.close())

const byPath = (location: string) => `iceberg.\`${location}\``
const ids = async (from: string) => (await sluice.rows(`SELECT id FROM ${from} ORDER BY id`)).flat()

/** A copy that no cache has seen, of a table with the ids 1 and 2 in a manifest and a partition each. */
async function freshCopy() {
  const table = newTableName()
  await sluice.rows(
    `CREATE TABLE ${table} (id INT, p INT) USING iceberg PARTITIONED BY (p)`,
    `INSERT INTO ${table} VALUES (1, 1)`,
    `INSERT INTO ${table} VALUES (2, 2)`,
  )
  const [[manifest] = []] = await sluice.rows(
    `SELECT path FROM ${table}.manifests WHERE partition_summaries[0].lower_bound = '1'`,
  )
  const folder = join(sluice.folder, `copy_${table}`)
  cpSync(folderOf(sluice, table), folder, { recursive: true })
  const metadata = (name: string) => join(folder, 'metadata', name)
  return {
    table,
    folder,
    from: byPath(folder),
    metadata,
    firstManifest: metadata(String(manifest).split('/').at(-1) ?? ''),
  }
}

function edit(file: string, from: string, to: string) {
  writeFileSync(file, readFileSync(file, 'utf8').replace(from, to))
}

test('a copied table is read and changed apart from its original', async () => {
  const { table, from } = await freshCopy()
  await sluice.rows(`UPDATE ${from} SET id = 5 WHERE id = 1`)
  expect([await ids(from), await ids(table)]).toEqual([
    [2, 5],
    [1, 2],
  ])
})

test('a filter opens no manifest of another partition, and a missing or damaged one is named', async () => {
  const { from, firstManifest } = await freshCopy()
  writeFileSync(firstManifest, readFileSync(firstManifest).subarray(0, -20))
  expect(await ids(`${from} WHERE p = 2`)).toEqual([2])
  await expect(ids(from)).rejects.toThrow(`ICEBERG_DAMAGED_FILE] Cannot read ${firstManifest}`)
  rmSync(firstManifest)
  await expect(ids(from)).rejects.toThrow(firstManifest)
})

describe('fields with other names', () => {
  /** Each pair has one length, since Avro's header holds the schema's. */
  async function copyWith(...changes: [string, string][]) {
    const { from, metadata } = await freshCopy()
    await sluice.rows(
      `INSERT INTO ${from} SELECT id, 3 FROM range(3, 5)`,
      `ALTER TABLE ${from} SET TBLPROPERTIES ('write.delete.mode' = 'merge-on-read')`,
      `DELETE FROM ${from} WHERE id = 3`,
    )
    const folder = join(sluice.folder, newTableName())
    cpSync(metadata('..'), folder, { recursive: true })
    for (const name of readdirSync(join(folder, 'metadata')).filter((each) => each.endsWith('.avro'))) {
      const file = join(folder, 'metadata', name)
      const text = changes.reduce((all, change) => all.replaceAll(...change), readFileSync(file, 'latin1'))
      writeFileSync(file, text, 'latin1')
    }
    return byPath(folder)
  }
  const renamed = (name: string): [string, string] => [`"name":"${name}"`, `"name":"${name.toUpperCase()}"`]

  test('are known by their ids, in manifests and their lists', async () => {
    const from = await copyWith(
      ...['content', 'file_path', 'key', 'manifest_path', 'contains_null'].map(renamed),
    )
    expect(await ids(from)).toEqual([1, 2, 4])
    await sluice.query(`DELETE FROM ${from} WHERE id = 1`)
    expect(await ids(from)).toEqual([2, 4])
  })

  test.each([
    ['file_path', 100, 'has no field file_path'],
    ['manifest_path', 500, 'has no field manifest_path'],
    ['content', 134, 'disagree on whether it holds data or deletes'],
  ])('are damage if %s has lost its id too', async (name, id, cause) => {
    const from = await copyWith(renamed(name), [`"field-id":${id}}`, '"field-id":999}'])
    await expect(ids(from)).rejects.toThrow(new RegExp(`ICEBERG_DAMAGED_FILE.*${cause}`))
  })
})

test.each(['', '1', 'v3'])('the version hint %j hides no commit', async (hint) => {
  const { from, metadata } = await freshCopy()
  writeFileSync(metadata('version-hint.text'), hint)
  expect(await ids(from)).toEqual([1, 2])
})

test('a damaged or missing metadata file is an error, and not an earlier version', async () => {
  const { from, metadata } = await freshCopy()
  writeFileSync(metadata('v3.metadata.json'), '{"format-version": 2')
  await expect(ids(from)).rejects.toThrow(metadata('v3.metadata.json'))
  rmSync(metadata('v3.metadata.json'))
  await expect(ids(from)).rejects.toThrow(metadata('v3.metadata.json'))
})

test('a metadata file may be in gzip, up to a limit', async () => {
  const { from, metadata } = await freshCopy()
  const zipped = gzipSync(readFileSync(metadata('v3.metadata.json')))
  writeFileSync(metadata('v4.gz.metadata.json'), zipped)
  expect(await ids(from)).toEqual([1, 2])
  const blanks = gzipSync(Buffer.alloc(2 ** 20, ' '))
  writeFileSync(metadata('v5.gz.metadata.json'), Buffer.concat([zipped, ...Array(256).fill(blanks)]))
  await expect(ids(from)).rejects.toThrow(/DAMAGED_FILE.*v5.gz.metadata.json.*more than 268435456 bytes/)
})

test("a metadata file's path, and a catalog's table, are read-only", async () => {
  const { from, metadata } = await freshCopy()
  const earlier = byPath(metadata('v2.metadata.json'))
  expect(await ids(earlier)).toEqual([1])
  await expect(sluice.query(`DELETE FROM ${earlier}`)).rejects.toThrow('UNSUPPORTED_FEATURES_FOR_WRITE')
  for (const number of [1, 2, 3]) {
    renameSync(metadata(`v${number}.metadata.json`), metadata(`0000${number}-a.metadata.json`))
  }
  expect(await ids(from)).toEqual([1, 2])
  for (const statement of [`INSERT INTO ${from} VALUES (3, 3)`, `VACUUM ${from}`]) {
    await expect(sluice.query(statement)).rejects.toThrow('another catalog')
  }
  cpSync(metadata('00003-a.metadata.json'), metadata('00003-b.metadata.json'))
  await expect(ids(from)).rejects.toThrow('AMBIGUOUS_METADATA')
})

test.each([
  ['"format-version":2', '"format-version":4', 'format version 4'],
  ['"type":"int"', '"type":"variant"', 'the type variant (id)'],
])('%s changed to %s is refused for reading', async (old, changed, named) => {
  const { from, metadata } = await freshCopy()
  edit(metadata('v3.metadata.json'), old, changed)
  await expect(ids(from)).rejects.toThrow(named)
})

test('an unknown transform is read past, and refused for writing', async () => {
  const { from, metadata } = await freshCopy()
  edit(metadata('v3.metadata.json'), '"identity"', '"spiral"')
  expect(await ids(`${from} WHERE p = 1`)).toEqual([1])
  await expect(sluice.query(`INSERT INTO ${from} VALUES (3, 3)`)).rejects.toThrow('transform spiral')
})

test('a manifest list that ends after its header is not an empty table', async () => {
  const { from, metadata } = await freshCopy()
  await sluice.query(`DELETE FROM ${from} WHERE p = 1`)
  const [[path] = []] = await sluice.rows(
    `SELECT manifest_list FROM ${from}.snapshots WHERE operation = 'delete'`,
  )
  const list = metadata(String(path).split('/').at(-1) ?? '')
  const bytes = readFileSync(list)
  const sync = bytes.subarray(-16)
  writeFileSync(list, bytes.subarray(0, bytes.indexOf(sync) + sync.length))
  const restarted = await sluice.sibling()
  await expect(restarted.query(`SELECT * FROM ${from}`).finally(() => restarted.close())).rejects.toThrow(
    list,
  )
})

test('a metadata file in some other folder called metadata does not move the table', async () => {
  const { metadata } = await freshCopy()
  const apart = join(sluice.folder, newTableName(), 'metadata')
  mkdirSync(apart, { recursive: true })
  const file = join(apart, '00003-a.metadata.json')
  cpSync(metadata('v3.metadata.json'), file)
  edit(file, '"properties":{', `"properties":{"write.metadata.path":"${apart}",`)
  expect(await ids(byPath(file))).toEqual([1, 2])
})

test('files that are recorded by another way to the folder are no orphans', async () => {
  // The original stands for the same folder under another mount.
  const { table, folder, from, metadata } = await freshCopy()
  edit(metadata('v3.metadata.json'), `"location":"${folderOf(sluice, table)}"`, `"location":"${folder}"`)
  for (const name of readdirSync(folder, { recursive: true })) utimesSync(join(folder, String(name)), 1, 1)
  expect(await sluice.rows(`CALL system.remove_orphan_files('${from}')`)).toEqual([])
})

test.each([
  [
    'a name mapping',
    `'schema.name-mapping.default' = '[{"field-id":1,"names":["id"]},{"field-id":2,"names":["a"]}]'`,
  ],
  ['no name mapping', "'comment' = ''"],
])('with %s, files without field ids follow renamed and added columns', async (_, property) => {
  const table = newTableName()
  const importRow = async (row: string) => {
    const [before, plain] = [storedDataFiles(sluice, table), newTableName()]
    await sluice.rows(
      `INSERT INTO ${table} BY NAME SELECT ${row}`,
      `CREATE TABLE ${plain} USING parquet AS SELECT ${row}`,
    )
    const added = storedDataFiles(sluice, table).find((file) => !before.includes(file))
    cpSync(String(storedDataFiles(sluice, plain)[0]), String(added))
  }
  await sluice.query(`CREATE TABLE ${table} (id INT, a STRING) USING iceberg TBLPROPERTIES (${property})`)
  await importRow("1 AS id, 'one' AS a")
  await sluice.rows(`ALTER TABLE ${table} RENAME COLUMN a TO b`, `ALTER TABLE ${table} ADD COLUMN c INT`)
  await importRow("2 AS id, 'two' AS b, 2 AS c")
  await sluice.query(`ALTER TABLE ${table} ADD COLUMN a STRING`)
  expect(await sortedRows(sluice, table)).toEqual([
    [1, 'one', null, null],
    [2, 'two', 2, null],
  ])
})

function specOf(transform: string, type: string) {
  const source = { field: { id: 1, name: 'n', required: false, type }, parents: [] }
  const fields = [{ name: 'part', transform, 'source-id': 1, 'field-id': 1000 }]
  return new PartitionSpec({ 'spec-id': 0, fields }, () => source)
}

test.each([
  ['int', -(2 ** 31), 2 ** 31 - 2],
  ['long', -(2n ** 63n), 2n ** 63n - 2n],
])('the least %s is found in the partition to which truncating overflows', (type, value, partition) => {
  for (const operator of ['=', '<=', '>='] as const) {
    const mayMatch = specOf('truncate[10]', type).test(
      [{ kind: 'compare', column: 'n', operator, value }],
      () => 1,
    )
    expect(mayMatch(() => statisticsOfValue(partition))).toBe(true)
  }
})

test('0 and -0 are different partitions', () => {
  const spec = specOf('identity', 'double')
  expect(spec.keyOf([0])).not.toBe(spec.keyOf([-0]))
})

describe.skipIf(!HAS_SAMPLES)('tables that other engines wrote', () => {
  const samples = ALL_SAMPLES.filter(
    ({ format, expected }) => format === 'iceberg' && expected.rowCount < 1000,
  )

  test.each(samples)('$name loses no row to pruning or to upkeep', async ({ name, expected }) => {
    const folder = unpack(name, sluice.folder)
    const from = byPath(folder)
    const { schema, rows } = await sluice.query(`SELECT * FROM ${from}`)
    expect(rows).toHaveLength(expected.rowCount)
    const columns = schema.filter(({ type }) => /int|date|timestamp|string/.test(type.kind)).slice(0, 4)
    for (const column of columns) {
      const quoted = `\`${column.name}\``
      const [[value, count] = []] = await sluice.rows(
        `SELECT string(${quoted}), count(*) FROM ${from} GROUP BY ${quoted} ORDER BY ${quoted} NULLS LAST LIMIT 1`,
      )
      const condition = value === null ? 'IS NULL' : `= CAST('${value}' AS ${column.type.kind})`
      expect(await sluice.rows(`SELECT count(*) FROM ${from} WHERE ${quoted} ${condition}`), quoted).toEqual([
        [count],
      ])
    }
    if (!readdirSync(join(folder, 'metadata')).some((file) => /^v\d/.test(file))) return
    const before = await sortedRows(sluice, from)
    await sluice.rows(
      `CALL system.rewrite_manifests('${from}')`,
      `OPTIMIZE ${from}`,
      `CALL system.rewrite_position_delete_files('${from}')`,
      `VACUUM ${from}`,
    )
    expect(await sortedRows(sluice, from)).toEqual(before)
    expect(await sluice.rows(`SELECT file_path FROM ${from}.delete_files`)).toEqual([])
    await sluice.query(`INSERT INTO ${from} SELECT * FROM ${from}`)
    expect(await sortedRows(sluice, from)).toEqual(before.flatMap((row) => [row, row]))
  })
})
