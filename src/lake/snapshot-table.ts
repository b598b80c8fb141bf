import type { Execution, Relation } from '../core/execution.ts'
import type { Predicate } from '../core/predicate.ts'
import { checkAllReadable } from '../core/storage.ts'
import type { CachedScan } from './cache/data-cache.ts'
import type { DataFile, Snapshot } from './format.ts'
import type { Site } from './lake.ts'
import { ReadableTable } from './readable-table.ts'

/** A version of a lake table. Unlike a change feed, its rows are those of its files, so they can be cached. */
export class SnapshotTable extends ReadableTable {
  readonly snapshot: Snapshot

  constructor(site: Site, snapshot: Snapshot, scans?: (readonly Predicate[])[]) {
    super(site, snapshot, scans)
    this.snapshot = snapshot
  }

  protected override filesToRead(
    files: readonly DataFile[],
    columns: readonly string[],
    execution: Execution,
  ): readonly DataFile[] {
    return this.lake.dataCache.missing(this.#scanOf(files, columns), execution)
  }

  protected override async read(
    files: readonly DataFile[],
    columns: readonly string[],
    execution: Execution,
  ): Promise<Relation> {
    await checkAllReadable(this.lake.storage, files, (file) => file.locations)
    return this.lake.dataCache.read(this.#scanOf(files, columns), execution)
  }

  #scanOf(files: readonly DataFile[], columns: readonly string[]): CachedScan {
    return { location: this.address.location, snapshot: this.snapshot, files, columns }
  }
}
