import { isDeepStrictEqual } from 'node:util'
import { SPARK_VERSION } from '../../config/session-keys.ts'
import type { Entry, TableEntry, ViewEntry } from '../../core/catalog.ts'
import { unsupported } from '../../core/errors.ts'
import type { TableDefinition } from '../../core/provider.ts'
import { hadoopLocation } from '../../core/storage.ts'
import { type Schema, sameName } from '../../core/types.ts'
import { fitsHive, hiveColumns, PLACEHOLDER, storeSchema } from './columns.ts'
import { isDataSource, PATH_OPTION } from './entries.ts'
import { OPAQUE, PARQUET, storageWith } from './formats.ts'
import { changeProperties, deleteAll, KEY, parametersOf, put, TABLE_TYPE, writeList } from './parameters.ts'
import type { HiveTable } from './protocol.ts'
import { storeView } from './views.ts'

// From an entry to what the metastore holds, as Spark would write it. A change touches only its own part.

function blankTable(entry: Entry, tableType: string, parameters: readonly [string, string][]): HiveTable {
  return {
    dbName: entry.schema,
    tableName: entry.name,
    owner: entry.owner,
    tableType,
    partitionKeys: [],
    parameters: new Map([[KEY.sparkVersion, SPARK_VERSION], ...parameters]),
    sd: { ...storageWith(OPAQUE), cols: PLACEHOLDER },
  }
}

export function newView(entry: ViewEntry, catalog: string): HiveTable {
  return changedView(blankTable(entry, TABLE_TYPE.view, []), undefined, entry, catalog)
}

export function changedView(
  table: HiveTable,
  before: ViewEntry | undefined,
  after: ViewEntry,
  catalog: string,
): HiveTable {
  const parameters = new Map(parametersOf(table))
  changeProperties(parameters, before?.properties ?? {}, after.properties)
  put(parameters, KEY.comment, after.comment)
  if (after.view === before?.view) return { ...table, parameters }
  const { sql, schema } = after.view
  storeView(parameters, after.view, catalog)
  storeSchema(parameters, schema)
  const sd = { ...table.sd, cols: fitsHive(schema) ? hiveColumns(schema) : PLACEHOLDER }
  return { ...table, parameters, sd, viewOriginalText: sql, viewExpandedText: sql }
}

/**
 * `lakeSchema` is for a format that keeps its own definition. Spark's RENAME takes a managed table to be in the
 * folder of its name, which is `usualFolder` if it is. Any other is stored as an external table that is to be purged.
 */
export function newTable(entry: TableEntry, lakeSchema: Schema, usualFolder: string | undefined): HiveTable {
  const { provider, definition, managed } = entry
  const blank = blankTable(entry, TABLE_TYPE.managed, [
    [KEY.provider, provider],
    [KEY.partitionProvider, 'catalog'],
  ])
  const isForHive = provider === 'parquet' && definition !== undefined && fitsHive(definition.schema)
  const sd = isForHive ? storageWith(PARQUET) : blank.sd
  const parameters = new Map(parametersOf(blank))
  storeSchema(parameters, lakeSchema)
  const empty = { ...entry, location: undefined, options: {}, definition: undefined, statistics: undefined }
  const table = changedTable({ ...blank, sd, parameters }, empty, entry)
  return managed && usualFolder ? movedTo(table, usualFolder) : asExternal(table, managed)
}

export function changedTable(table: HiveTable, before: TableEntry, after: TableEntry): HiveTable {
  const differs = (key: keyof TableEntry): boolean => !isDeepStrictEqual(before[key], after[key])
  let changed = table
  if (after.definition && differs('definition'))
    changed = withDefinition(changed, before.definition, after.definition)
  if (differs('options')) changed = withOptions(changed, after)
  if (after.location !== undefined && differs('location'))
    changed = movedTo(changed, hadoopLocation(after.location))
  if (differs('managed')) changed = asExternal(changed, false)
  if (differs('statistics')) changed = withStatistics(changed, after)
  return changed
}

export function movedTo(table: HiveTable, location: string): HiveTable {
  const { sd = {} } = table
  if (!isDataSource(table)) return { ...table, sd: { ...sd, location } }
  const others = [...(sd.serdeInfo?.parameters ?? [])].filter(([key]) => !sameName(key, PATH_OPTION))
  const serdeInfo = { ...sd.serdeInfo, parameters: new Map([...others, [PATH_OPTION, location]]) }
  return { ...table, sd: { ...sd, location, serdeInfo } }
}

function asExternal(table: HiveTable, isPurged: boolean): HiveTable {
  const parameters = new Map(parametersOf(table)).set(KEY.external, 'TRUE')
  put(parameters, KEY.purge, isPurged ? 'TRUE' : undefined)
  return { ...table, tableType: TABLE_TYPE.external, parameters }
}

function withDefinition(
  table: HiveTable,
  before: TableDefinition | undefined,
  after: TableDefinition,
): HiveTable {
  const parameters = new Map(parametersOf(table))
  changeProperties(parameters, before?.properties ?? {}, after.properties)
  put(parameters, KEY.comment, after.comment)
  if (isDeepStrictEqual(before?.schema, after.schema)) return { ...table, parameters }

  const names = after.partitioning.map(({ column }) => column)
  const data = after.schema.filter(({ name }) => !names.includes(name))
  const keys = names.flatMap((column) => after.schema.filter(({ name }) => name === column))
  const { sd = {} } = table
  if (!isDataSource(table) && !fitsHive(data))
    throw unsupported('A column that Hive cannot hold, in a Hive table')
  const isForHive =
    !isDataSource(table) || (sd.serdeInfo?.serializationLib !== OPAQUE.serde && fitsHive(data))
  storeSchema(parameters, after.schema)
  writeList(parameters, KEY.partitionCount, KEY.partitionColumn, names)
  return {
    ...table,
    parameters,
    // The metastore refuses any change to these.
    partitionKeys: before ? table.partitionKeys : hiveColumns(keys),
    sd: { ...sd, cols: isForHive ? hiveColumns(data) : PLACEHOLDER },
  }
}

function withOptions(table: HiveTable, { options }: TableEntry): HiveTable {
  // It would move the table to a folder that no access rule was asked about.
  if (Object.keys(options).some((key) => sameName(key, PATH_OPTION)))
    throw unsupported('Changing the option path, other than by SET LOCATION,')
  const { sd = {} } = table
  const parameters = new Map([...(sd.serdeInfo?.parameters ?? []), ...Object.entries(options)])
  for (const key of parameters.keys()) {
    const isRespelled = !(key in options) && Object.keys(options).some((other) => sameName(key, other))
    if (isRespelled) parameters.delete(key)
  }
  return { ...table, sd: { ...sd, serdeInfo: { ...sd.serdeInfo, parameters } } }
}

function withStatistics(table: HiveTable, { statistics }: TableEntry): HiveTable {
  const parameters = new Map(parametersOf(table))
  deleteAll(parameters, KEY.statistics)
  put(parameters, KEY.bytes, statistics?.bytes.toString())
  put(parameters, KEY.rows, statistics?.rows?.toString())
  return { ...table, parameters }
}
