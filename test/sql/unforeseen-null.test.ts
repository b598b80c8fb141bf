import { afterAll, beforeAll, expect, test } from 'vitest'
import { startSluice, type TestSluice } from '../support/sluice.ts'

let sluice: TestSluice

beforeAll(async () => {
  sluice = await startSluice()
  await sluice.query('SET spark.sql.ansi.enabled = false')
})

afterAll(() => sluice.close())

const notIn = (value: string) =>
  sluice.rows(`SELECT id FROM range(1) WHERE ${value} NOT IN (SELECT id FROM range(3) WHERE id > 7)`)

test.each(["map('k', id)['a']", 'if(1 > 2, id, NULL)', 'if(id > 0, int(NULL), NULL)'])(
  'a NULL that Spark may foresee is refused before NOT IN: %s',
  async (value) => {
    await expect(notIn(value)).rejects.toThrow('SLUICE_UNSUPPORTED')
  },
)

test.each(["map('k', id)['k']", 'if(1 < 2, id, NULL)'])(
  'the same form answers for a value: %s',
  async (value) => {
    expect(await notIn(value)).toEqual([[0n]])
  },
)
