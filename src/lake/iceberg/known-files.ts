import { LRUCache } from 'lru-cache'
import type { DataFile } from '../../datafiles/data-file.ts'
import type { ColumnStatistics } from '../../datafiles/pruning.ts'
import { decoding } from './errors.ts'
import { columnStatistics, type Entry } from './manifest.ts'
import type { FieldJson } from './metadata.ts'
import type { TableLayout } from './table-layout.ts'
import { sparkType } from './types.ts'

// What is costly to work out from an entry. No entry is shared by two tables.

export interface StoredFile extends DataFile {
  readonly entry: Entry
}

const STATISTICS_BYTES = 200

const storedFiles = new WeakMap<Entry, StoredFile>()
/** By field id and type. */
const statisticsByEntry = new WeakMap<Entry, Map<string, ColumnStatistics>>()
/** A commit that removes one file of a manifest lists all the others in new entries. */
const statisticsByFile = new LRUCache<string, ColumnStatistics>({
  maxSize: 32 * 1024 * 1024,
  sizeCalculation: ({ min, max }, key) =>
    STATISTICS_BYTES + key.length + String(min).length + String(max).length,
})

export function storedFile(entry: Entry, { paths }: TableLayout): StoredFile {
  const known = storedFiles.get(entry)
  if (known) return known
  const file = { entry, location: paths.locationOf(entry.path), size: entry.size, modifiedMillis: 0 }
  storedFiles.set(entry, file)
  return file
}

export function recordedStatistics(entry: Entry, field: FieldJson, layout: TableLayout): ColumnStatistics {
  const column = `${field.id} ${field.type}`
  const ofEntry = statisticsByEntry.get(entry) ?? new Map<string, ColumnStatistics>()
  const known = ofEntry.get(column)
  if (known) return known

  const { location } = storedFile(entry, layout)
  // The snapshot that added the file tells it from an earlier one of its name.
  const key = `${column} ${entry.snapshotId} ${layout.paths.folder}\0${entry.path}`
  const statistics =
    statisticsByFile.get(key) ??
    decoding(`the bounds recorded for ${location}`, () =>
      columnStatistics(entry, field.id, sparkType(field.type)),
    )
  statisticsByFile.set(key, statistics)
  statisticsByEntry.set(entry, ofEntry.set(column, statistics))
  return statistics
}
