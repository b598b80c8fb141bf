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
  ['inner', `SELECT id FROM range(3) WHERE id IN (SELECT id FROM (${MATCHED}) WHERE 10 / id > 1)`],
  ['inner,inner', `SELECT 1 WHERE 2 IN (SELECT r.id FROM (${MATCHED}) m JOIN range(3) r ON r.id = m.id)`],
  [
    'inner,inner',
    `WITH m AS (${MATCHED}) SELECT 1 WHERE 2 IN (SELECT r.id FROM m JOIN range(3) r ON r.id = m.id)`,
  ],
  [
    'semi,semi',
    `WITH m AS (${MATCHED}) SELECT 1 WHERE 1 IN (FROM m) AND 2 IN (SELECT r.id FROM m, range(3) r WHERE r.id = m.id)`,
  ],
])('the joins are %s in: %s', async (types, query) => {
  const plan = String(await sluice.rows(`EXPLAIN ${query}`))
  expect(plan.match(/(?<=Join )\w+/g)).toEqual(types.split(','))
})
