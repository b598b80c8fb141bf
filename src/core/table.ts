import type { Execution, Relation } from './execution.ts'
import type { CycleMarker } from './job.ts'
import type { Plan } from './plan.ts'
import type { EntryTest, Predicate } from './predicate.ts'
import type { Remote } from './remote.ts'
import type { TableStream } from './stream.ts'
import type { Schema } from './types.ts'
import type { Value } from './value.ts'

/** One snapshot of a table. Every scan of it sees the same rows. */
export interface Table {
  /** For messages and EXPLAIN. */
  readonly name: string
  readonly schema: Schema
  /** Selectable by name, but not part of `*`. */
  readonly hiddenColumns: Schema
  readonly partitionColumns: readonly string[]
  /** Reads no data. */
  planScan(request: ScanRequest, execution: Execution): Promise<ScanPlan>
  /** Absent when the table is read-only. */
  readonly writer?: TableWriter
  /** The server that holds it, if that can also run joins and aggregates. */
  readonly remote?: Remote
  /** Absent when SELECT STREAM cannot follow it. */
  readonly stream?: TableStream
}

export interface ScanRequest {
  /** Fields and hidden columns, in the order wanted. With none, the scan still gives one row per row. */
  readonly columns: readonly string[]
  /** Rows that fail any of these may be left out. The query tests them again. */
  readonly predicates: readonly Predicate[]
  /** Likewise. A request that has any has no limit. */
  readonly entryTests?: readonly EntryTest[]
  /** No more rows than this are needed, counting only rows that pass every predicate. */
  readonly limit?: number
}

export interface ScanPlan {
  /** One line for EXPLAIN: what will be read. */
  readonly description: string
  /** The predicates that rows of the scan may still fail. */
  readonly remaining: readonly Predicate[]
  readonly estimatedBytes?: number
  readonly estimatedRows?: number
  /** Opening it brings all its rows from another server. That is stopped when another scan fails. */
  readonly fetched?: boolean
  /** Its rows are costly to fetch, so it is planned again with the keys of a small join side as an `in`. */
  readonly narrowable?: boolean
  /** Likewise, but only for keys of these columns, and only where one small filtered table gives them. */
  readonly prunedBy?: readonly string[]
  readonly files?: ScanFiles
  /** Whatever it holds is released through `execution.defer`. */
  open(execution: Execution): Promise<Relation>
}

/** What it takes to read several scans of a table together. */
export interface ScanFiles {
  /** Scans that have the same one see the same rows. */
  readonly snapshot: object
  /** How many files the scan would open. */
  readonly unread: number
  /** Called in place of `open`, so that a write still knows what it has read. */
  noteRead(): void
}

export interface TableWriter {
  /** Resolves after the commit, with the number of rows written. */
  insert(request: InsertRequest, execution: Execution): Promise<number>
  /** The newest cycle of the job that the table holds now. Present where `insert` honours a marker. */
  storedCycle?(job: string, execution: Execution): Promise<number | undefined>
  /** A job may write here without a marker, and so repeat rows after a crash. */
  readonly atLeastOnce?: boolean
  /** A job calls this now and then, after its commits. It changes no row. */
  mergeSmallFiles?(execution: Execution): Promise<void>
}

export interface InsertRequest {
  /** One column for each field of the schema, in its order and of its type, partition columns included. */
  readonly rows: Plan
  readonly mode: InsertMode
  /** Stored with the rows, even if there are none. The commit fails unless `checkStoredCycle` passes. */
  readonly marker?: CycleMarker
}

export type InsertMode =
  | { readonly kind: 'append' }
  /** Replaces the partitions with these values; with none given, the whole table. */
  | { readonly kind: 'overwrite'; readonly partition: ReadonlyMap<string, Value> }
  /** Replaces the partitions that the new rows fall into. */
  | { readonly kind: 'overwriteDynamic' }

export type AsOf =
  | { readonly kind: 'version'; readonly version: string }
  /** `text` is the user's own spelling where it was a string, since Hudi also takes raw instants. */
  | { readonly kind: 'timestamp'; readonly micros: bigint | undefined; readonly text?: string }
