import { isDeepStrictEqual } from 'node:util'
import type { PartitionChange, TableEntry } from '../../core/catalog.ts'
import { unsupported } from '../../core/errors.ts'
import type { RegisteredPartition } from '../../core/provider.ts'
import { hadoopLocation } from '../../core/storage.ts'
import { NULL_PARTITION, partitionPath } from '../../datafiles/partition-paths.ts'
import { batchesOf, unless } from './client.ts'
import { HIVE_TEXT, isDataSource } from './entries.ts'
import { formatOfClasses } from './formats.ts'
import { KEY, parametersOf } from './parameters.ts'
import type { HivePartition, HiveStorage, HiveTable } from './protocol.ts'
import { type MetastoreTables, storageToSend } from './tables.ts'

const ALL = -1

export interface ListedPartition extends RegisteredPartition {
  readonly sd: HiveStorage
}

/** Before Spark 2.1, and still where that is switched off, a table's folders alone say what partitions it has. */
export function registersPartitions(table: HiveTable): boolean {
  if (!table.partitionKeys?.length) return false
  return !isDataSource(table) || parametersOf(table).get(KEY.partitionProvider) === 'catalog'
}

/** A Hive table's partition keeps the format that the table had when the partition was made. */
export function checkSameFormat(table: HiveTable, partitions: readonly ListedPartition[]): void {
  const { sd: own = {} } = table
  const format = formatOfClasses(own)
  const readsAlike = ({ serdeInfo, cols = [] }: HiveStorage): boolean =>
    isDeepStrictEqual(serdeInfo?.parameters, own.serdeInfo?.parameters) &&
    cols.every(({ type }, index) => type === own.cols?.[index]?.type)
  const differs = ({ sd }: ListedPartition): boolean =>
    formatOfClasses(sd) !== format || (format === HIVE_TEXT && !readsAlike(sd))
  const other = isDataSource(table) ? undefined : partitions.find(differs)
  if (other) throw unsupported(`A partition with another format than its table's (${other.location})`)
}

function hiveValues({ values }: RegisteredPartition): string[] {
  return values.map((value) => value || NULL_PARTITION)
}

export class MetastorePartitions {
  constructor(private readonly tables: MetastoreTables) {}

  async list(table: HiveTable, entry: TableEntry, signal: AbortSignal): Promise<ListedPartition[]> {
    if (!registersPartitions(table)) return []
    const { client, folders } = this.tables
    const names = await client.ask('get_partition_names', [table.dbName, table.tableName, ALL], signal)
    const inTable = `${table.sd?.location}/`
    const isTablesOwn = entry.location === (await folders.spelled(inTable))
    const listed: ListedPartition[] = []
    for (const { values, sd = {} } of await this.#named(table, names, signal)) {
      const { location: recorded = '' } = sd
      // Spelling a location takes I/O, and nearly all lie in the table's folder.
      const isInTable = isTablesOwn && recorded.startsWith(inTable) && !/\/\.|\/$/.test(recorded)
      const location = isInTable
        ? `${entry.location}/${recorded.slice(inTable.length)}`
        : await folders.spelled(recorded)
      listed.push({ values: values.map((value) => (value === NULL_PARTITION ? null : value)), location, sd })
    }
    return listed
  }

  /** Leaves alone those that exist. */
  async add(table: HiveTable, partitions: readonly RegisteredPartition[]): Promise<void> {
    const { dbName, tableName } = table
    for (const batch of batchesOf(partitions)) {
      const parts = batch.map(
        (partition): HivePartition => ({
          dbName,
          tableName,
          values: hiveValues(partition),
          sd: { ...storageToSend(table.sd), location: hadoopLocation(partition.location) },
          parameters: new Map(),
        }),
      )
      const request = { dbName, tblName: tableName, parts, ifNotExists: true, needResult: false }
      const send = (): Promise<void> => this.tables.client.tell('add_partitions_req', [request])
      // It looks and then adds, so it fails when another writer adds the same partition in between.
      await send().catch(send)
    }
  }

  async change(table: HiveTable, { add, remove }: PartitionChange, signal: AbortSignal): Promise<void> {
    const { dbName, tableName, partitionKeys = [] } = table
    const { client } = this.tables
    const columns = partitionKeys.map(({ name }) => name)
    const nameOf = (values: readonly string[]): string => partitionPath(columns, values)
    const wanted = new Map(add.map((partition) => [nameOf(hiveValues(partition)), partition]))
    const moved = (await this.#named(table, [...wanted.keys()], signal)).map((partition) => {
      const location = hadoopLocation(wanted.get(nameOf(partition.values))?.location ?? '')
      return { ...partition, sd: { ...storageToSend(partition.sd), location } }
    })
    for (const batch of batchesOf(moved)) await client.tell('alter_partitions', [dbName, tableName, batch])
    await this.add(table, add)
    for (const values of remove.map(hiveValues).filter((values) => !wanted.has(nameOf(values)))) {
      await client.tell('drop_partition', [dbName, tableName, values, false]).catch(unless('missing'))
    }
  }

  async #named(table: HiveTable, names: readonly string[], signal: AbortSignal): Promise<HivePartition[]> {
    const { dbName, tableName } = table
    const found: HivePartition[] = []
    for (const batch of batchesOf(names)) {
      found.push(
        ...(await this.tables.client.ask('get_partitions_by_names', [dbName, tableName, batch], signal)),
      )
    }
    return found
  }
}
