import { LRUCache } from 'lru-cache'
import type { ColumnStatistics } from '../../datafiles/pruning.ts'
import type { Entry } from './manifest.ts'
import type { TableLayout } from './table-layout.ts'

// What is costly to work out from an entry, and holds for as long as its file exists.

/** By field id and type. */
type Statistics = Map<string, ColumnStatistics>

const MOST_REMEMBERED_FILES = 50_000

const locations = new WeakMap<Entry, string>()
const statisticsByEntry = new WeakMap<Entry, Statistics>()
/** A commit that removes one file of a manifest lists all the others in new entries. */
const statisticsByFile = new LRUCache<string, Statistics>({ max: MOST_REMEMBERED_FILES })

export function locationOf(entry: Entry, { paths }: TableLayout): string {
  let location = locations.get(entry)
  if (location === undefined) {
    location = paths.locationOf(entry.path)
    locations.set(entry, location)
  }
  return location
}

/** Those that have been decoded so far. The caller adds to them. */
export function knownStatistics(entry: Entry, { metadata }: TableLayout): Statistics {
  let statistics = statisticsByEntry.get(entry)
  if (!statistics) {
    // Two tables may share a file, and give its columns different ids.
    const table = metadata['table-uuid']
    const key = `${table} ${entry.size} ${entry.path}`
    statistics = statisticsByFile.get(key) ?? new Map()
    if (table !== undefined) statisticsByFile.set(key, statistics)
    statisticsByEntry.set(entry, statistics)
  }
  return statistics
}
