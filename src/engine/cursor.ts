import type {
  DuckDBConnection,
  DuckDBDataChunk,
  DuckDBMaterializedResult,
  DuckDBResult,
} from '@duckdb/node-api'
import type { Sql } from '../core/expression.ts'
import { KEEP_FOOTERS, type RunOptions } from './engine.ts'
import { translateError } from './errors.ts'

const INTERRUPT_EVERY_MS = 10
const PROGRESS_EVERY_MS = 250
const TRACK_PROGRESS =
  'SET enable_progress_bar_print = false; SET enable_progress_bar = true; SET progress_bar_time = 0'
const CACHE_FOOTERS = 'SET SESSION parquet_metadata_cache = true'

/** One statement on a connection of its own. It must be closed: a live stream that is collected can hang. */
export class Cursor {
  private readonly connection: DuckDBConnection
  private readonly options: RunOptions
  private readonly onClosed: () => void
  private inFlight: Promise<unknown> = Promise.resolve()
  private result: DuckDBResult | undefined
  private heldChunks: Iterator<DuckDBDataChunk, undefined> | undefined
  private isLive = false
  private progressTimer: NodeJS.Timeout | undefined
  private closing: Promise<void> | undefined
  private stopReason: unknown
  private readonly onAbort = (): void => void this.close(this.options.signal?.reason)

  constructor(connection: DuckDBConnection, options: RunOptions, onClosed: () => void) {
    this.connection = connection
    this.options = options
    this.onClosed = onClosed
    options.signal?.addEventListener('abort', this.onAbort, { once: true })
  }

  /** Runs a statement to its end. Its rows are held outside the memory limit. */
  async run(sql: Sql): Promise<DuckDBResult> {
    await this.setUpFor(sql)
    return this.call(async (connection) => {
      const result = await connection.run(sql)
      this.result = result
      this.heldChunks = chunksOf(result)
      return result
    })
  }

  /** Starts a query, whose work is then done as its rows are fetched. */
  async stream(sql: Sql): Promise<DuckDBResult> {
    await this.setUpFor(sql)
    return this.call(async (connection) => {
      this.result = await connection.stream(sql)
      this.isLive = true
      return this.result
    })
  }

  /** Reads the next chunk, whose memory is freed afterwards. Undefined at the end. */
  next<Part>(read: (chunk: DuckDBDataChunk) => Part): Promise<Part | undefined> {
    return this.call(async () => {
      const chunk = await this.fetch()
      try {
        return chunk && read(chunk)
      } finally {
        chunk?.reset()
      }
    })
  }

  /** Uses the connection, which stays open until `work` has settled. */
  async call<Result>(work: (connection: DuckDBConnection) => Promise<Result>): Promise<Result> {
    this.options.signal?.throwIfAborted()
    if (this.closing) throw this.stopReason
    const call = work(this.connection)
    this.inFlight = call
    try {
      return await call
    } catch (error) {
      throw this.stopReason ?? translateError(error)
    }
  }

  /** Stops the statement, if it is running. Its calls then fail with `reason`. */
  close(reason?: unknown): Promise<void> {
    this.stopReason ??= reason
    this.closing ??= this.shutDown()
    return this.closing
  }

  private async fetch(): Promise<DuckDBDataChunk | undefined> {
    if (this.heldChunks) return this.heldChunks.next().value
    this.isLive = false
    const chunk = await this.result?.fetchChunk()
    if (!chunk || chunk.rowCount === 0) return undefined
    this.isLive = true
    return chunk
  }

  private async setUpFor(sql: Sql): Promise<void> {
    if (sql.includes(KEEP_FOOTERS)) await this.call((connection) => connection.run(CACHE_FOOTERS))
    await this.trackProgress()
  }

  private async trackProgress(): Promise<void> {
    const { onProgress, tableFree } = this.options
    if (!onProgress || tableFree) return
    await this.call((connection) => connection.run(TRACK_PROGRESS))
    if (this.closing) return
    this.progressTimer = setInterval(() => {
      const { percentage } = this.connection.progress
      if (percentage >= 0) onProgress(Math.min(1, percentage / 100))
    }, PROGRESS_EVERY_MS).unref()
  }

  // Closing a connection with a call in flight, or a live stream that calls host functions, hangs the
  // process. So the query is interrupted and fetched to its end first. An early interrupt can be lost.
  private async shutDown(): Promise<void> {
    clearInterval(this.progressTimer)
    this.options.signal?.removeEventListener('abort', this.onAbort)
    const interrupter = setInterval(() => this.connection.interrupt(), INTERRUPT_EVERY_MS)
    this.connection.interrupt()
    await this.inFlight.catch(ignore)
    while (this.isLive) {
      this.connection.interrupt()
      await this.fetch().catch(ignore)
    }
    clearInterval(interrupter)
    this.result?.closeSync()
    this.connection.closeSync()
    this.onClosed()
  }
}

/** Unlike fetching, this takes no turn on the thread pool. */
function* chunksOf(result: DuckDBMaterializedResult): Generator<DuckDBDataChunk, undefined> {
  for (let index = 0; index < result.chunkCount; index++) {
    const chunk = result.getChunk(index)
    if (chunk.rowCount > 0) yield chunk
  }
}

function ignore(): void {}
