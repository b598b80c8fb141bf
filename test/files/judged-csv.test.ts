import { writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { startSluice, type TestSluice } from '../support/sluice.ts'

const engineSql: string[] = []
let sluice: TestSluice

beforeAll(async () => {
  sluice = await startSluice({ trace: (sql) => engineSql.push(sql) })
})
afterAll(() => sluice.close())

async function read(text: string, mode: string) {
  const path = join(sluice.folder, `${engineSql.length}.csv`)
  await writeFile(path, text)
  return sluice.rows(
    `CREATE OR REPLACE TEMP VIEW t (a INT, b STRING) USING csv OPTIONS (path '${path}', mode '${mode}')`,
    'SELECT * FROM t',
  )
}

test('the engine splits a well-formed file in every parse mode', async () => {
  for (const mode of ['FAILFAST', 'DROPMALFORMED']) {
    expect(await read('1,"x,y"\r\n2,\r\n', mode)).toEqual([
      [1, 'x,y'],
      [2, null],
    ])
    expect(engineSql.at(-1)).toContain('read_csv')
  }
})

test.each(['1,x\n2\n', '1,x\n2,y,z', '1,x\nq,y\n'])(
  'a malformed record in %j is still found',
  async (text) => {
    await expect(read(text, 'FAILFAST')).rejects.toThrow('Malformed records')
    expect(await read(text, 'DROPMALFORMED')).toEqual([[1, 'x']])
  },
)

// Files are checked in pieces of 256 KiB, which is 65,536 of these lines.
test.each([
  ['first', 0, '\n'],
  ['last in a piece', 65_535, '   \n'],
  ['first in a piece', 65_536, '\n'],
  ['last, with no line end', 70_000, ' '],
])('a blank line that comes %s is no record', async (_, before, blank) => {
  const text = '1,x\n'.repeat(before) + blank + '1,x\n'.repeat(70_000 - before)
  expect(await read(text, 'PERMISSIVE')).toHaveLength(70_000)
})
