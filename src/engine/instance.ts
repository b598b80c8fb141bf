import { DuckDBInstance } from '@duckdb/node-api'
import type { HostFunction } from '../core/host-function.ts'
import { stringSql } from '../sql/emit/literals.ts'
import { Cursor } from './cursor.ts'
import type { RunOptions } from './engine.ts'
import { translateError } from './errors.ts'
import { scalarFunction } from './host-functions.ts'

export interface InstanceSettings {
  readonly memoryLimit: string | undefined
  readonly threads: number | undefined
  readonly spillFolder: string
  readonly allowedDirectories: readonly string[]
  readonly hostFunctions: readonly HostFunction[]
}

const FIXED_SETTINGS = {
  autoinstall_known_extensions: 'false',
  autoload_known_extensions: 'false',
  // The engine reads only local files, of which this would keep no bytes, but an entry for each.
  enable_external_file_cache: 'false',
  // With the metadata cache, this makes a scan of many small files three times as fast.
  async_threads: '0',
  // This one hoists what can fail out of TRY, CASE and COALESCE.
  disabled_optimizers: 'common_subexpressions',
}

const CURSOR_SETTINGS = [
  'enable_progress_bar',
  'enable_progress_bar_print',
  'progress_bar_time',
  'parquet_metadata_cache',
]

/** One confined, in-memory DuckDB database and the statements that are open on it. */
export class Instance {
  private readonly database: DuckDBInstance
  private readonly cursors = new Set<Cursor>()
  private readonly connecting = new Set<Promise<unknown>>()
  private closeReason: Error | undefined
  /** How many statements have been opened so far. */
  opened = 0

  private constructor(database: DuckDBInstance) {
    this.database = database
  }

  static async open(settings: InstanceSettings): Promise<Instance> {
    const database = await DuckDBInstance.create(':memory:', {
      ...FIXED_SETTINGS,
      temp_directory: settings.spillFolder,
      ...(settings.memoryLimit === undefined ? {} : { memory_limit: settings.memoryLimit }),
      ...(settings.threads === undefined ? {} : { threads: String(settings.threads) }),
    })
    const connection = await database.connect()
    try {
      for (const host of settings.hostFunctions) connection.registerScalarFunction(scalarFunction(host))
      // The order matters: each of the last three forbids changing what precedes it.
      await connection.run(`
        SET GLOBAL TimeZone = 'UTC';
        SET GLOBAL Calendar = 'gregorian';
        SET allowed_directories = [${settings.allowedDirectories.map(stringSql).join(', ')}];
        SET enable_external_access = false;
        SET allowed_configs = [${CURSOR_SETTINGS.map(stringSql).join(', ')}];
        SET lock_configuration = true`)
    } finally {
      connection.closeSync()
    }
    return new Instance(database)
  }

  get openStatements(): number {
    return this.cursors.size
  }

  async cursor(options: RunOptions): Promise<Cursor> {
    if (this.closeReason) throw this.closeReason
    const connecting = this.database.connect().then((connection) => {
      const cursor: Cursor = new Cursor(connection, options, () => this.cursors.delete(cursor))
      this.cursors.add(cursor)
      this.opened++
      return cursor
    })
    this.connecting.add(connecting)
    try {
      return await connecting
    } catch (error) {
      throw translateError(error)
    } finally {
      this.connecting.delete(connecting)
    }
  }

  /** False once an internal error has made DuckDB invalidate the database. */
  async isUsable(): Promise<boolean> {
    let cursor: Cursor | undefined
    try {
      cursor = await this.cursor({})
      await cursor.run('SELECT 1')
      return true
    } catch {
      return false
    } finally {
      await cursor?.close()
    }
  }

  /** Open statements fail with `reason`. */
  async close(reason: Error): Promise<void> {
    if (this.closeReason) return
    this.closeReason = reason
    await Promise.allSettled(this.connecting)
    await Promise.all([...this.cursors].map((cursor) => cursor.close(reason)))
    this.database.closeSync()
  }
}
