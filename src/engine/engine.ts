import type { Batch } from '../core/batch.ts'
import type { Sql } from '../core/expression.ts'
import type { DataType } from '../core/types.ts'
import type { Value } from '../core/value.ts'

/**
 * A value as DuckDB's own type gives it: 64-bit integers as bigint, structs as objects, maps as lists of
 * `{ key, value }`; decimals, dates and times as their text.
 */
export type Cell = null | boolean | number | bigint | string | Uint8Array | readonly Cell[] | Row

export interface Row {
  readonly [column: string]: Cell
}

/**
 * In a statement's text, this has the engine keep the Parquet footers that it reads. Nothing but a lack of memory
 * makes it drop one, even of a deleted file, so only scans that gain much should ask.
 */
export const KEEP_FOOTERS: Sql = '/* keep footers */'

export interface RunOptions {
  /** Aborting interrupts the engine, and the call rejects with the signal's reason. */
  readonly signal?: AbortSignal
  /** The statement touches no file or table, so it may run beside a busy engine without waiting. */
  readonly tableFree?: boolean
  /** The result is known to be small, so it may be held whole. That is quicker than starting a stream. */
  readonly fewRows?: boolean
  /** Told the share of the work done, from 0 to 1, now and then. */
  readonly onProgress?: (fraction: number) => void
}

/** DuckDB. Its time zone is always UTC. Every failure comes out as a `SparkError`. */
export interface Engine {
  /** Streams a result whose columns are all of the kinds that a `Vector` holds. Batches are never empty. */
  stream(sql: Sql, options?: RunOptions): AsyncIterable<Batch>
  /** Runs any statement and returns all its rows as objects. For metadata, never for users' rows. */
  rows(sql: Sql, options?: RunOptions): Promise<readonly Row[]>
  /** Like `rows`, for a query whose columns hold these Spark types. */
  values(sql: Sql, types: readonly DataType[], options?: RunOptions): Promise<readonly (readonly Value[])[]>
  /** Keeps a query's rows in a table that every later statement sees, spilling it if need be. */
  materialize(sql: Sql, options?: RunOptions): Promise<ScratchTable>
  /** Loads rows into such a table. `columns` is a DuckDB column list, in which `types` are held. */
  load(columns: Sql, types: readonly DataType[], rows: Iterable<readonly Value[]>): Promise<ScratchTable>
  /** A local folder that the engine may read and write, removed when the server ends. */
  readonly scratchFolder: string
  close(): Promise<void>
}

export interface ScratchTable {
  readonly name: Sql
  readonly rowCount: number
  /** The engine has been restarted since, and the table is gone. */
  isLost(): boolean
  drop(): Promise<void>
}
