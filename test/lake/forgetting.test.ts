import { expect, test, vi } from 'vitest'
import type { Storage } from '../../src/core/storage.ts'
import { type Footer, readFooters, rememberFooter } from '../../src/datafiles/parquet/footer.ts'
import { deletedRowsOf } from '../../src/lake/deleted-rows.ts'
import type { DataFile } from '../../src/lake/format.ts'
import { deleteFiles } from '../../src/lake/sweep.ts'

const storage = {
  read: () => Promise.reject(new Error('it was read again')),
  delete: async () => {},
} as unknown as Storage

test('a footer is remembered for one version of a file, until that is deleted', async () => {
  const file = { location: '/t/a.parquet', size: 100, modifiedMillis: 5 }
  const footerOf = (version: object) =>
    readFooters([{ ...file, ...version }], storage, new AbortController().signal)
  rememberFooter(file, { rowCount: 7 } as Footer)
  expect(await footerOf({})).toEqual([{ rowCount: 7 }])
  for (const other of [{ size: 101 }, { modifiedMillis: 6 }, { tag: 'b' }]) {
    await expect(footerOf(other)).rejects.toThrow('read again')
  }
  await deleteFiles(storage, [file.location])
  await expect(footerOf({})).rejects.toThrow('read again')
})

test('deleted positions are remembered for one revision of a file, until that is deleted', async () => {
  const location = '/t/b.parquet'
  const find = vi.fn(async () => [[1]])
  async function searchesAfter(revision: string) {
    await deletedRowsOf([{ locations: [location], bytes: 9, revision } as unknown as DataFile], storage, find)
    return find.mock.calls.length
  }
  expect([await searchesAfter('a'), await searchesAfter('a'), await searchesAfter('b')]).toEqual([1, 1, 2])
  await deleteFiles(storage, [location])
  expect(await searchesAfter('b')).toBe(3)
})
