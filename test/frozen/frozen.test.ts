import { mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { describe, expect, onTestFinished, test } from 'vitest'
import { PasswordDirectory } from '../../src/auth/password-directory.ts'
import { jobRows } from '../stream/support.ts'
import { startSluice } from '../support/sluice.ts'
import { filesIn, unpack } from './archive.ts'
import { FILE_TABLES, LAKE_TABLES, ROWS, USER } from './contents.ts'

const ARCHIVES = readdirSync(import.meta.dirname).filter((name) => name.endsWith('.json.gz'))

function thaw(archive: string) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'frozen-')))
  onTestFinished(() => rmSync(folder, { recursive: true }))
  unpack(join(import.meta.dirname, archive), folder)
  return folder
}

async function open(folder: string) {
  const sluice = await startSluice({ warehouse: join(folder, 'warehouse') })
  onTestFinished(sluice.close)
  return sluice
}

function passwords(folder: string) {
  return new PasswordDirectory(join(folder, 'users.json'), undefined, () => {})
}

describe.each(ARCHIVES)('%s', (archive) => {
  test('its tables read, and take further rows under their constraints', async () => {
    const sluice = await open(thaw(archive))
    for (const table of [...LAKE_TABLES, ...FILE_TABLES]) {
      await sluice.rows(`INSERT INTO ${table} VALUES (5, 'five', 'a')`)
      expect(await sluice.rows(`SELECT * FROM ${table} ORDER BY id`), table).toEqual([
        ...ROWS,
        [5, 'five', 'a'],
      ])
      expect(await sluice.rows(`DESCRIBE ${table}`)).toContainEqual(['name', 'string', 'in words'])
    }
    for (const table of LAKE_TABLES) {
      await expect(sluice.rows(`INSERT INTO ${table} VALUES (0, 'none', 'a')`)).rejects.toThrow('positive')
    }
  })

  test('its schemas, views and functions are as they were', async () => {
    const sluice = await open(thaw(archive))
    expect(await sluice.rows('DESCRIBE SCHEMA shop')).toContainEqual(['Comment', 'all that is sold'])
    const sql = 'SELECT shop.twice(id), hour FROM shop.in_tokyo JOIN iceberg.default.other USING (id)'
    expect(await sluice.rows(sql)).toEqual([[2, 9]])
  })

  test('its stopped job goes on with the rows that it kept', async () => {
    const sluice = await open(thaw(archive))
    expect(await jobRows(sluice, 'SHOW JOBS')).toMatchObject([{ job: 'minutes', state: 'stopped' }])
    await sluice.rows(
      'INSERT INTO shop.clicks SELECT timestamp_seconds(col1) FROM VALUES (62), (63), (121)',
      'RESUME JOB minutes',
      'AWAIT JOB minutes',
    )
    expect(await sluice.rows('SELECT * FROM shop.clicks_by_minute ORDER BY 1')).toEqual([
      [0n, 2n],
      [60n, 3n],
    ])
  })

  test('its user logs in', async () => {
    const directory = passwords(thaw(archive))
    expect((await directory.verify(USER.name, USER.password))?.identity.groups).toEqual(USER.groups)
    expect(await directory.verify(USER.name, 'another')).toBeUndefined()
  })

  test.each([
    [
      'the catalog',
      /catalog\/spark_catalog\/.*\.json$/,
      'DROP TABLE shop.delta_plain',
      'SLUICE_CATALOG_TOO_NEW',
    ],
    ['a job', /\/_jobs\/.*\.json$/, 'DROP JOB minutes', 'SLUICE_JOB_FILE_TOO_NEW'],
  ])('a newer format of %s is refused, untouched', async (_, files, sql, message) => {
    const folder = thaw(archive)
    for (const name of Object.keys(filesIn(folder)).filter((path) => files.test(path)))
      makeNewer(join(folder, name))
    const before = filesIn(folder)
    await expect(open(folder).then((sluice) => sluice.rows(sql))).rejects.toThrow(message)
    expect(filesIn(folder)).toEqual(before)
  })

  test('a newer password file is refused', () => {
    const folder = thaw(archive)
    makeNewer(join(folder, 'users.json'))
    expect(() => passwords(folder)).toThrow('has format 99')
  })
})

function makeNewer(file: string) {
  writeFileSync(file, readFileSync(file, 'utf8').replace(/"format": ?\d+/, '"format":99'))
}
