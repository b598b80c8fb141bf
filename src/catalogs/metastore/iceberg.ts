import type { TableEntry } from '../../core/catalog.ts'
import { CommitRefused, type MetadataCommit, type MetadataKeeper } from '../../core/keeper.ts'
import { hadoopLocation } from '../../core/storage.ts'
import {
  currentSchema,
  currentSnapshot,
  ICEBERG,
  jsonText,
  type TableMetadata,
} from '../../lake/iceberg/metadata.ts'
import { sparkField } from '../../lake/iceberg/types.ts'
import { isUnavailable } from '../../sources/errors.ts'
import { MetastoreRefusal } from './client.ts'
import { hiveColumns } from './columns.ts'
import { ICEBERG_CLASSES, storageWith } from './formats.ts'
import { TableLock } from './lock.ts'
import { KEY, parametersOf, put, TABLE_TYPE } from './parameters.ts'
import type { HiveTable } from './protocol.ts'
import type { MetastoreTables } from './tables.ts'

const LOCK_ENABLED = 'engine.hive.lock-enabled'
/** What a metastore says when the parameter that a change expects has another value. */
const LOST_RACE = 'The table has been modified'
/** What it says when a column's position now has another type. */
const COLUMNS_MOVED = 'types incompatible with the existing columns'
const MOST_VALUE_LENGTH = 4000
/** A table property of these names must not reach the metastore's own parameters. */
const NOT_MIRRORED = /^(spark\.sql\.|(external|external\.table\.purge|storage_handler|transactional)$)/i

export function newIcebergTable(entry: TableEntry, file: string, metadata: TableMetadata): HiveTable {
  const blank: HiveTable = {
    dbName: entry.schema,
    tableName: entry.name,
    owner: entry.owner,
    tableType: TABLE_TYPE.external,
    partitionKeys: [],
    parameters: new Map([[KEY.external, 'TRUE']]),
    sd: { ...storageWith(ICEBERG_CLASSES), location: hadoopLocation(entry.location ?? metadata.location) },
  }
  return pointingAt(blank, file, undefined, metadata)
}

/** Only `metadata_location` counts. The rest is what Iceberg shows to those who browse the metastore. */
function pointingAt(
  table: HiveTable,
  file: string,
  base: TableMetadata | undefined,
  metadata: TableMetadata,
): HiveTable {
  const parameters = new Map(parametersOf(table))
  const previous = parameters.get(KEY.metadataFile)
  const snapshot = currentSnapshot(metadata)
  const schema = currentSchema(metadata)
  const spec = metadata['partition-specs'].find(({ 'spec-id': id }) => id === metadata['default-spec-id'])
  const order = metadata['sort-orders'].find(({ 'order-id': id }) => id === metadata['default-sort-order-id'])
  const shown = {
    ...Object.fromEntries(Object.keys(base?.properties ?? {}).map((key) => [key, undefined])),
    ...metadata.properties,
    uuid: metadata['table-uuid'],
    numFiles: snapshot?.summary?.['total-data-files'],
    numRows: snapshot?.summary?.['total-records'],
    totalSize: snapshot?.summary?.['total-files-size'],
    'snapshot-count': String(metadata.snapshots.length),
    'current-snapshot-id': snapshot?.['snapshot-id'].toString(),
    'current-snapshot-timestamp-ms': snapshot?.['timestamp-ms'].toString(),
    'current-snapshot-summary': snapshot && jsonText(snapshot.summary),
    'current-schema': jsonText(schema),
    'default-partition-spec': spec?.fields.length ? jsonText(spec) : undefined,
    'default-sort-order': order?.fields.length ? jsonText(order) : undefined,
  }
  for (const [key, value] of Object.entries(shown).filter(([key]) => !NOT_MIRRORED.test(key))) {
    put(parameters, key, value !== undefined && value.length <= MOST_VALUE_LENGTH ? value : undefined)
  }
  put(parameters, 'previous_metadata_location', previous)
  parameters.set(KEY.tableType, ICEBERG.toUpperCase()).set(KEY.metadataFile, file)
  const columns = schema.fields.map(sparkField).map((column) => ({
    ...column,
    type: column.type.kind === 'timestamp_ntz' ? ({ kind: 'timestamp' } as const) : column.type,
  }))
  return { ...table, parameters, sd: { ...table.sd, cols: hiveColumns(columns) } }
}

/** Commits as Iceberg's Hive catalog does: under the table's lock, the metadata file is compared and then swapped. */
export class MetastoreKeeper implements MetadataKeeper {
  readonly id: string

  constructor(
    private readonly tables: MetastoreTables,
    private readonly entry: TableEntry,
    private readonly lockWaitMillis: number,
  ) {
    this.id = `${tables.catalog}.${entry.schema}.${entry.name}`
  }

  async currentFile(signal?: AbortSignal): Promise<string> {
    return parametersOf(await this.tables.current(this.entry, signal)).get(KEY.metadataFile) ?? ''
  }

  async commit({ base, metadata, writeFile }: MetadataCommit<TableMetadata>): Promise<boolean> {
    const file = await writeFile()
    const lock = this.#lock(metadata.properties[LOCK_ENABLED])
    try {
      const prepare = async (): Promise<{ table: HiveTable; next: HiveTable } | undefined> => {
        await lock?.acquire()
        const table = await this.tables.current(this.entry)
        if (parametersOf(table).get(KEY.metadataFile) !== base?.file) return undefined
        await lock?.confirm()
        return { table, next: pointingAt(table, file, base?.metadata, metadata) }
      }
      const swap = await prepare().catch((error) => Promise.reject(new CommitRefused(error)))
      return swap !== undefined && (await this.#swap(swap.table, swap.next, file))
    } finally {
      await lock?.release()
    }
  }

  /** Any change rewrites the whole record, and so could undo a commit that came in between. */
  async whileLocked(
    work: (table: HiveTable, expected: readonly [string, string]) => Promise<void>,
  ): Promise<void> {
    const lock = this.#lock(parametersOf(await this.tables.current(this.entry)).get(LOCK_ENABLED))
    try {
      await lock?.acquire()
      const table = await this.tables.current(this.entry)
      await work(table, expectationOf(table))
    } finally {
      await lock?.release()
    }
  }

  /** Where a table switches the lock off, its writers rely on the metastore's own comparison. */
  #lock(property: string | undefined): TableLock | undefined {
    if (property?.toLowerCase() === 'false') return undefined
    return new TableLock(this.tables.client, this.entry, this.lockWaitMillis)
  }

  async #swap(table: HiveTable, next: HiveTable, file: string): Promise<boolean> {
    try {
      await this.tables.replace(table, next, expectationOf(table))
      return true
    } catch (error) {
      if (isUnavailable(error)) throw new CommitRefused(error)
      const now = await this.currentFile().catch(() => undefined)
      if (now === file) return true
      if (!(error instanceof MetastoreRefusal)) throw error
      if (error.message.includes(LOST_RACE)) return false
      // Hive's copy of the columns is only for show, so it stays as it was.
      if (error.message.includes(COLUMNS_MOVED) && next.sd !== table.sd)
        return this.#swap(table, { ...next, sd: table.sd }, file)
      // It has answered, so the call is over.
      throw now === parametersOf(table).get(KEY.metadataFile) ? new CommitRefused(error) : error
    }
  }
}

function expectationOf(table: HiveTable): readonly [string, string] {
  return [KEY.metadataFile, parametersOf(table).get(KEY.metadataFile) ?? '']
}
