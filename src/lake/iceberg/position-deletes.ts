import pMap from 'p-map'
import type { Relation } from '../../core/execution.ts'
import { BIGINT, INT, STRING } from '../../core/types.ts'
import type { Value } from '../../core/value.ts'
import { asReadFailure } from '../../datafiles/data-file.ts'
import { loadTable, unionOf } from '../../datafiles/file-source.ts'
import type { StoredField } from '../../datafiles/stored-field.ts'
import { deletedRowsOf, positionLists } from '../deleted-rows.ts'
import { unframeVector } from '../deletion-vectors.ts'
import { STORAGE_CONCURRENCY } from '../sweep.ts'
import { decoding } from './errors.ts'
import type { IcebergFile } from './file-index.ts'
import { DELETED_PATH_ID, DELETED_POSITION_ID, type Entry } from './manifest.ts'
import { type EntryColumn, type Reading, scanEntries } from './stored-files.ts'

export const POSITION_DELETE_FIELDS: readonly StoredField[] = [
  { id: DELETED_PATH_ID, name: 'file_path', type: STRING },
  { id: DELETED_POSITION_ID, name: 'pos', type: BIGINT },
]

export type DeletedRows = ReadonlyMap<Entry, readonly number[] | undefined>

/** More are left to a join in the engine, which can spill them. */
const MOST_HELD_POSITIONS = 1_000_000

/** The rows that the files have lost by position, if they are few enough to hold. */
export async function fewDeletedRows(
  files: readonly IcebergFile[],
  reading: Reading,
): Promise<DeletedRows | undefined> {
  const { services, execution } = reading
  const changed = files.filter((file) => file.hasDeletes && file.positionDeletes.length > 0)
  const deletes = [...new Set(changed.flatMap((file) => file.positionDeletes))]
  const count = deletes.reduce((sum, { recordCount }) => sum + (recordCount < 0 ? Infinity : recordCount), 0)
  if (count > MOST_HELD_POSITIONS) return undefined
  const found = await deletedRowsOf(changed, services.storage, async (unknown) => {
    const lists = await positionLists(await deletedPositions(unknown, reading), services.engine, execution)
    return unknown.map((_, number) => lists.get(number))
  })
  return new Map([...found].map(([{ entry }, positions]) => [entry, positions]))
}

/** The rows that the files have lost by position: a file's place in the list, and the position. Rows may repeat. */
export async function deletedPositions(files: readonly IcebergFile[], reading: Reading): Promise<Relation> {
  const pairs = files.flatMap((file, number) =>
    file.positionDeletes.map((deletes) => ({ file, number, deletes })),
  )
  const vectors = pairs.filter(({ deletes }) => deletes.blob)
  const listed = pairs.filter(({ deletes }) => !deletes.blob)
  const relations = [
    ...(vectors.length > 0 ? [await fromVectors(vectors, reading)] : []),
    ...(listed.length > 0 ? [await fromDeleteFiles(listed, reading)] : []),
  ]
  return unionOf(relations, [INT, BIGINT])
}

interface Pair {
  readonly file: IcebergFile
  readonly number: number
  readonly deletes: Entry
}

async function fromVectors(
  pairs: readonly Pair[],
  { layout, services, execution }: Reading,
): Promise<Relation> {
  const read = async ({ number, deletes }: Pair): Promise<[number, number[]]> => {
    const location = layout.paths.locationOf(deletes.path)
    const bytes = await services.storage.read(location, deletes.blob).catch((error) => {
      throw asReadFailure(error, location)
    })
    return [number, decoding(location, () => unframeVector(bytes))]
  }
  const vectors = await pMap(pairs, read, { concurrency: STORAGE_CONCURRENCY })
  function* rows(): Iterable<readonly Value[]> {
    for (const [number, positions] of vectors) {
      for (const position of positions) yield [number, BigInt(position)]
    }
  }
  return `SELECT _0, _1 FROM ${await loadTable([INT, BIGINT], rows(), services.engine, execution)}`
}

/** A delete file names data files by their recorded paths, and counts only for those that it applies to. */
async function fromDeleteFiles(pairs: readonly Pair[], reading: Reading): Promise<Relation> {
  const entries = [...new Map(pairs.map(({ deletes }) => [deletes.path, deletes])).values()]
  const numbers = new Map(entries.map(({ path }, number) => [path, number]))
  const columns: EntryColumn[] = [
    ...POSITION_DELETE_FIELDS.map((field) => ({ kind: 'stored' as const, field })),
    { kind: 'perFile', type: INT, value: ({ entry }) => numbers.get(entry.path) ?? null },
  ]
  const listed = await scanEntries(entries, { columns }, reading)
  const rows = pairs.map(({ file, number, deletes }) => [
    file.entry.path,
    numbers.get(deletes.path) ?? null,
    number,
  ])
  const targets = await loadTable([STRING, INT, INT], rows, reading.services.engine, reading.execution)
  const applies = 'target._0 = listed._0 AND target._1 = listed._2'
  return `SELECT target._2 AS _0, listed._1 AS _1 FROM (${listed}) listed JOIN ${targets} target ON ${applies}`
}
