import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { batchRows } from '../../src/core/batch-rows.ts'
import { groupBy } from '../../src/core/lists.ts'
import { startSluice, type TestSluice } from '../support/sluice.ts'
import { createTable, fileCount, latestVersion, QUICK_MODES, sortedRows, storedDataFiles } from './modes.ts'

let sluice: TestSluice
beforeAll(async () => {
  sluice = await startSluice()
})
afterAll(() => sluice.close())

describe.each(QUICK_MODES)('$name', (mode) => {
  async function scattered() {
    const table = await createTable(sluice, mode, 'id INT, n INT, p STRING', 'PARTITIONED BY (p)')
    for (const id of [1, 2, 3])
      await sluice.query(`INSERT INTO ${table} VALUES (${id}, ${-id}, 'a'), (${id + 10}, 0, 'b')`)
    return table
  }

  test('OPTIMIZE leaves a file for each partition that WHERE names, and the rows as they were', async () => {
    const table = await scattered()
    await sluice.query(`DELETE FROM ${table} WHERE id = 2`)
    const rows = await sortedRows(sluice, table)
    const filesIn = (p: string) =>
      sluice.rows(`SELECT DISTINCT _sluice_file FROM ${table} WHERE p = '${p}' ORDER BY 1`)
    const others = await filesIn('b')
    await sluice.query(`OPTIMIZE ${table} WHERE p IN ('a', 'z')`)
    expect(await filesIn('a')).toHaveLength(1)
    expect(await filesIn('b')).toEqual(others)
    await sluice.query(`OPTIMIZE ${table}`)
    expect(await fileCount(sluice, table)).toBe(2)
    expect(await sortedRows(sluice, table)).toEqual(rows)

    const version = await latestVersion(sluice, table)
    await sluice.query(`OPTIMIZE ${table}`)
    expect(await latestVersion(sluice, table)).toBe(version)
    await expect(sluice.query(`OPTIMIZE ${table} WHERE id = 1`)).rejects.toThrow(
      'NON_PARTITION_COLUMN_REFERENCE',
    )
  })

  test('ZORDER stores rows that are near in both columns near each other', async () => {
    const table = await createTable(sluice, mode, 'id INT, x INT, y INT, p INT', 'PARTITIONED BY (p)')
    await sluice.query(
      `INSERT INTO ${table} SELECT id, id % 16, id DIV 16 % 16, id DIV 256 FROM range(512) ORDER BY id * 37 % 512`,
    )
    await sluice.query(`OPTIMIZE ${table} ZORDER BY (x, y)`)
    const firstQuarter = `SELECT x, y FROM ${table} WHERE p = 1 LIMIT 64`
    expect(await sluice.rows(`SELECT max(x), max(y) FROM (${firstQuarter})`)).toEqual([[7, 7]])
    await expect(sluice.query(`OPTIMIZE ${table} ZORDER BY (p)`)).rejects.toThrow(
      'ZORDERING_ON_PARTITION_COLUMN',
    )
    await expect(sluice.query(`OPTIMIZE ${table} ZORDER BY (z)`)).rejects.toThrow('UNRESOLVED_COLUMN')
  })

  test.each([
    ['INT', 'id % 40'],
    ['STRING', "concat('a long prefix that all the values share ', id % 40)"],
  ])('ZORDER orders every one of many %s partitions', async (type, value) => {
    const table = await createTable(sluice, mode, `id INT, x INT, p ${type}`, 'PARTITIONED BY (p)')
    await sluice.query(`INSERT INTO ${table} SELECT id, id * 7919 % 8000, ${value} FROM range(8000)`)
    await sluice.query(`OPTIMIZE ${table} ZORDER BY (x)`)
    const partitions = groupBy(await sluice.rows(`SELECT p, x FROM ${table}`), ([p]) => p)
    expect(partitions.size).toBe(40)
    for (const rows of partitions.values()) expect(rows).toEqual(rows.toSorted((a, b) => a[1] - b[1]))
  })

  test('RESTORE brings earlier rows back, and the table takes writes again', async () => {
    const table = await scattered()
    const [rows, version] = [await sortedRows(sluice, table), await latestVersion(sluice, table)]
    await sluice.rows(
      `UPDATE ${table} SET n = 9 WHERE id < 3`,
      `INSERT INTO ${table} VALUES (99, 0, 'c')`,
      `OPTIMIZE ${table}`,
    )
    expect(await sortedRows(sluice, `${table} ${mode.asOf(version)}`)).toEqual(rows)
    await sluice.query(`RESTORE TABLE ${table} TO ${mode.asOf(version)}`)
    expect(await sortedRows(sluice, table)).toEqual(rows)
    await sluice.query(`DELETE FROM ${table} WHERE id = 1`)
    expect(await sortedRows(sluice, table)).toEqual(rows.slice(1))
  })

  test('clean-up deletes old files only when asked to, and travel to them is then a named error', async () => {
    const table = await scattered()
    const version = await latestVersion(sluice, table)
    await sluice.query(`INSERT OVERWRITE ${table} VALUES (7, 7, 'a')`)
    const stored = storedDataFiles(sluice, table)
    await sluice.query(`VACUUM ${table}`)
    expect(storedDataFiles(sluice, table)).toEqual(stored)

    await sluice.rows(...mode.cleanUp(table))
    expect(storedDataFiles(sluice, table)).toHaveLength(1)
    for (const statement of [
      `SELECT * FROM ${table} ${mode.asOf(version)}`,
      `RESTORE TABLE ${table} TO ${mode.asOf(version)}`,
    ]) {
      await expect(sluice.query(statement)).rejects.toMatchObject({
        condition: expect.not.stringMatching('INTERNAL'),
      })
    }
    expect(await sortedRows(sluice, table)).toEqual([[7, 7, 'a']])
  })

  test('a query that has begun keeps its snapshot through an overwrite and a clean-up', async () => {
    const table = await scattered()
    const control = { signal: new AbortController().signal, log() {}, progress() {} }
    const running = await sluice.runner.run(`SELECT id FROM ${table} ORDER BY id`, sluice.state, control)
    await sluice.rows(`INSERT OVERWRITE ${table} VALUES (7, 7, 'a')`, ...mode.cleanUp(table))
    const ids = []
    for await (const batch of running.batches) ids.push(...batchRows(batch).flat())
    expect(ids).toEqual([1, 2, 3, 11, 12, 13])
  })
})

test('CALL names a procedure that does not exist', async () => {
  await expect(sluice.query("CALL system.nothing('t')")).rejects.toThrow('FAILED_TO_LOAD_ROUTINE')
})
