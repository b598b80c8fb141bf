import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { startSluice, type TestSluice } from '../support/sluice.ts'
import { createTable, latestVersion, QUICK_MODES } from './modes.ts'
import { intercept } from './storage-faults.ts'

const FILES = 120

let sluice: TestSluice

beforeAll(async () => {
  sluice = await startSluice()
  await sluice.query('SET sluice.dataCache = false')
})

afterAll(() => sluice.close())

/** The rows, and how many data files the scans were given. */
async function watched(query: string) {
  let files = 0
  const stop = intercept(sluice.services.storage, (call, run, [given]) => {
    if (call === 'localize') files += (given as unknown[]).length
    return run()
  })
  try {
    return { rows: await sluice.rows(query), files }
  } finally {
    stop()
  }
}

describe.each(QUICK_MODES)('$name', (mode) => {
  let table: string

  beforeAll(async () => {
    table = await createTable(sluice, mode, 'id BIGINT, note STRING, p BIGINT', 'PARTITIONED BY (p)')
    await sluice.query(`INSERT INTO ${table} SELECT id, string(id), id % ${FILES} FROM range(${2 * FILES})`)
  })

  test('scans of one snapshot open its files once, and each keeps its own columns and filters', async () => {
    const parts = [
      `SELECT count(*) FROM ${table}`,
      `SELECT max(note) FROM ${table} WHERE id % 2 = 0`,
      `SELECT sum(id) FROM ${table} WHERE p < 2`,
    ]
    const together = await watched(`SELECT (${parts.join('), (')})`)
    expect(together).toEqual({ rows: [[240n, '98', 242n]], files: FILES })
  })

  test('scans of a few partitions each do not read the others', async () => {
    const query = `SELECT count(*) FROM ${table} a JOIN ${table} b ON a.id = b.id - 55 WHERE a.p < 55 AND b.p BETWEEN 55 AND 109`
    expect(await watched(query)).toEqual({ rows: [[110n]], files: 110 })
  })

  test('scans with unlike filters read only the files that one of them wants', async () => {
    const counts = [10, 11, 12].map((least) => `SELECT count(id) FROM ${table} WHERE p >= ${least}`)
    expect(await watched(`SELECT (${counts.join('), (')})`)).toEqual({
      rows: [[220n, 218n, 216n]],
      files: 110,
    })
  })

  test('a scan of an earlier version is not given the rows of a later one', async () => {
    const before = mode.asOf(await latestVersion(sluice, table))
    await sluice.query(`DELETE FROM ${table} WHERE id = 7`)
    const counts = [`${table} ${before}`, table, `${table} WHERE id > 0`].map(
      (from) => `SELECT count(id) FROM ${from}`,
    )
    expect(await sluice.rows(`SELECT (${counts.join('), (')})`)).toEqual([[240n, 239n, 238n]])
  })
})
