import { LRUCache } from 'lru-cache'
import type { Execution, Relation } from '../core/execution.ts'
import { at } from '../core/lists.ts'
import { checkAllReadable, type Storage } from '../core/storage.ts'
import type { Engine } from '../engine/engine.ts'
import type { DataFile } from './format.ts'

/** Undefined for a file whose changes are more than deletes. */
type Positions = readonly number[] | undefined

const ENTRY_BYTES = 100

interface Known extends Pick<DataFile, 'bytes' | 'revision'> {
  readonly positions: Positions
}

/** By a file's first location, for the revision that was read last. */
const remembered = new LRUCache<string, Known>({
  maxSize: 32 * 1024 * 1024,
  sizeCalculation: ({ revision, positions = [] }, location) =>
    ENTRY_BYTES + location.length + revision.length + positions.length * Float64Array.BYTES_PER_ELEMENT,
})

/**
 * The positions of the rows that each file has lost. Finding them takes reading other files, which never change, so
 * `find` is asked only about the files that are not remembered, and answers in their order.
 */
export async function deletedRowsOf<File extends DataFile>(
  files: readonly File[],
  storage: Pick<Storage, 'checkReadable'>,
  find: (files: readonly File[]) => Promise<readonly Positions[]>,
): Promise<Map<File, Positions>> {
  await checkAllReadable(storage, files, (file) => file.locations)
  const found = new Map<File, Positions>()
  const unknown: File[] = []
  for (const file of files) {
    const known = remembered.get(at(file.locations, 0))
    if (known?.bytes === file.bytes && known.revision === file.revision) found.set(file, known.positions)
    else unknown.push(file)
  }
  const answers = unknown.length > 0 ? await find(unknown) : []
  for (const [index, file] of unknown.entries()) {
    found.set(file, answers[index])
    remembered.set(at(file.locations, 0), {
      bytes: file.bytes,
      revision: file.revision,
      positions: answers[index],
    })
  }
  return found
}

export function forgetDeletedRows(location: string): void {
  remembered.delete(location)
}

/** The sorted positions under each number, of a relation that has a file's number and a position. */
export async function positionLists(
  rows: Relation,
  engine: Engine,
  { signal }: Execution,
): Promise<Map<number, number[]>> {
  const list = `'[' || array_to_string(list_sort(list(_1)), ',') || ']'`
  const sql = `SELECT _0 AS number, ${list} AS positions FROM (${rows}) GROUP BY _0 ORDER BY _0`
  const lists = await engine.rows(sql, { signal })
  return new Map(lists.map(({ number, positions }) => [Number(number), JSON.parse(String(positions))]))
}
