import { afterAll, beforeAll, expect, test } from 'vitest'
import { startSluice, type TestSluice } from '../support/sluice.ts'

// The answers are in test/cases/joins-under-in.sql.

let sluice: TestSluice

beforeAll(async () => {
  sluice = await startSluice()
})

afterAll(() => sluice.close())

const PAIRS = 'FROM (SELECT id, id % 3 AS k FROM range(9)) a, (SELECT id, id % 3 AS k FROM range(9)) b'
const MATCHED = `SELECT a.id ${PAIRS} WHERE a.k = b.k AND a.id <> b.id`

test.each([
  ['semi', `SELECT id FROM range(3) WHERE id IN (${MATCHED})`],
  ['semi', `SELECT id FROM range(3) WHERE id IN (SELECT b.id ${PAIRS} WHERE a.k = b.k)`],
  ['semi', `WITH m AS (${MATCHED}) SELECT id FROM range(3) WHERE id IN (FROM m) OR id + 1 IN (FROM m)`],
  ['inner', `WITH m AS (${MATCHED}) SELECT id FROM m WHERE id IN (FROM m)`],
  ['inner', `SELECT id FROM range(3) WHERE id IN (SELECT a.id + b.id ${PAIRS} WHERE a.k = b.k)`],
  ['inner', `SELECT id FROM range(3) WHERE id IN (SELECT a.id ${PAIRS} WHERE a.k = b.k AND a.id / b.id > 1)`],
  ['inner', `SELECT id FROM range(3) WHERE id IN (SELECT id FROM (${MATCHED}) WHERE rand() < 0.5)`],
])('the join is %s in: %s', async (type, query) => {
  const plan = String(await sluice.rows(`EXPLAIN ${query}`))
  expect(plan.match(/(?<=Join )\w+/g)).toEqual([type])
})
