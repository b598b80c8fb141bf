import { LRUCache } from 'lru-cache'
import { keptIn } from '../../core/lists.ts'
import type { DataFile } from '../../datafiles/data-file.ts'
import type { ColumnStatistics } from '../../datafiles/pruning.ts'
import type { Entry } from './manifest.ts'
import type { TableLayout } from './table-layout.ts'

// What is costly to work out from an entry, and holds for as long as its file exists.

export interface StoredFile extends DataFile {
  readonly entry: Entry
}

/** By field id and type. */
type Statistics = Map<string, ColumnStatistics>

const MOST_REMEMBERED_FILES = 50_000

const storedFiles = new WeakMap<Entry, StoredFile>()
const statisticsByEntry = new WeakMap<Entry, Statistics>()
/** A commit that removes one file of a manifest lists all the others in new entries. */
const statisticsByFile = new LRUCache<string, Statistics>({ max: MOST_REMEMBERED_FILES })

export function storedFile(entry: Entry, { paths }: TableLayout): StoredFile {
  return keptIn(storedFiles, entry, () => {
    return { entry, location: paths.locationOf(entry.path), size: entry.size, modifiedMillis: 0 }
  })
}

/** Those that have been decoded so far. The caller adds to them. */
export function knownStatistics(entry: Entry, { metadata }: TableLayout): Statistics {
  return keptIn(statisticsByEntry, entry, () => {
    // Two tables may share a file, and give its columns different ids.
    const table = metadata['table-uuid']
    if (table === undefined) return new Map()
    return keptIn<string, Statistics>(
      statisticsByFile,
      `${table} ${entry.size} ${entry.path}`,
      () => new Map(),
    )
  })
}
