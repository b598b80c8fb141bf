import { LRUCache } from 'lru-cache'
import type { Execution } from '../core/execution.ts'
import type { Predicate } from '../core/predicate.ts'
import type { TableAddress } from '../core/provider.ts'
import type { Storage } from '../core/storage.ts'
import type { Engine } from '../engine/engine.ts'
import { Activity } from './activity.ts'
import type { DataCache } from './cache/data-cache.ts'
import type { LakeServices, Snapshot, TableFormat, TableHandle } from './format.ts'

const CACHE_BYTES = 512 * 1024 * 1024
/** Bounds what a snapshot's size leaves out: its schema and settings take some tens of kilobytes. */
const MOST_CACHED_TABLES = 2000

/** The version of a table that a statement sees, and the predicates of each scan that it has made of it. */
export interface Reading {
  readonly snapshot: Snapshot
  readonly scans: (readonly Predicate[])[]
}

/** Where a table is or will be. */
export interface Site {
  readonly lake: Lake
  readonly format: TableFormat
  readonly address: TableAddress
}

/** A table, as the shared operations need it. */
export interface Target extends Site, Reading, TableHandle {}

/** One server's state for all lake tables. */
export class Lake implements LakeServices {
  readonly engine: Engine
  readonly storage: Storage
  readonly dataCache: DataCache
  readonly activity = new Activity()
  readonly #snapshots = new LRUCache<string, Snapshot>({
    max: MOST_CACHED_TABLES,
    maxSize: CACHE_BYTES,
    sizeCalculation: (snapshot) => Math.min(Math.max(1, Math.ceil(snapshot.memoryBytes)), CACHE_BYTES),
  })
  /** A statement's signal is the one thing that every copy of its `Execution` shares. */
  readonly #statements = new WeakMap<AbortSignal, Map<string, Promise<Reading | undefined>>>()

  constructor({ engine, storage }: LakeServices, dataCache: DataCache) {
    this.engine = engine
    this.storage = storage
    this.dataCache = dataCache
  }

  async latest(site: Site, execution: Execution): Promise<Snapshot | undefined> {
    const key = keyOf(site)
    const snapshot = await site.format.load(site.address, this.#snapshots.get(key), execution)
    if (snapshot) this.#snapshots.set(key, snapshot)
    else this.#snapshots.delete(key)
    return snapshot
  }

  /** A statement sees one version of a table, under whatever names, until it commits to that table. */
  reading(site: Site, execution: Execution): Promise<Reading | undefined> {
    const readings = this.#readingsOf(execution)
    const reading = readings.get(keyOf(site)) ?? this.#startReading(site, execution)
    readings.set(keyOf(site), reading)
    return reading
  }

  forgetReading(site: Site, execution: Execution): void {
    this.#statements.get(execution.signal)?.delete(keyOf(site))
  }

  async #startReading(site: Site, execution: Execution): Promise<Reading | undefined> {
    const snapshot = await this.latest(site, execution)
    if (!snapshot) return undefined
    this.activity.hold(site.address.location, snapshot, execution)
    return { snapshot, scans: [] }
  }

  #readingsOf(execution: Execution): Map<string, Promise<Reading | undefined>> {
    const known = this.#statements.get(execution.signal)
    if (known) return known
    const readings = new Map<string, Promise<Reading | undefined>>()
    this.#statements.set(execution.signal, readings)
    execution.defer(() => void this.#statements.delete(execution.signal))
    return readings
  }
}

function keyOf({ format, address }: Site): string {
  return `${format.name}:${address.keeper?.id ?? ''}:${address.location}`
}
