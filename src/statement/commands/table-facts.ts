import { SPARK_VERSION } from '../../config/session-keys.ts'
import type { Entry } from '../../core/catalog.ts'
import type { Properties, RegisteredPartition, TableDefinition } from '../../core/provider.ts'
import type { ViewDefinition } from '../../core/relation.ts'
import { hadoopLocation } from '../../core/storage.ts'
import { quoteIfNeeded } from '../../core/type-names.ts'
import { NULL_PARTITION } from '../../datafiles/partition-paths.ts'
import type { StatementContext } from '../context.ts'
import type { Found } from '../names.ts'
import { nameList } from './errors.ts'
import { dataFilesOf } from './partitions.ts'
import { shownPairs } from './properties.ts'
import { partitionFieldSql } from './table-definition.ts'

// What DESCRIBE EXTENDED and SHOW TABLE EXTENDED tell, under Spark's labels and in its order.

export type Fact = readonly [label: string, value: string]
type PossibleFact = readonly [label: string, value: string | undefined | false]

/** How Hive would be told the format. Catalog browsers read these names. */
const PARQUET_CLASSES: readonly Fact[] = [
  ['Serde Library', 'org.apache.hadoop.hive.ql.io.parquet.serde.ParquetHiveSerDe'],
  ['InputFormat', 'org.apache.hadoop.hive.ql.io.parquet.MapredParquetInputFormat'],
  ['OutputFormat', 'org.apache.hadoop.hive.ql.io.parquet.MapredParquetOutputFormat'],
]
const OTHER_CLASSES: readonly Fact[] = [
  ['Serde Library', 'org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe'],
  ['InputFormat', 'org.apache.hadoop.mapred.SequenceFileInputFormat'],
  ['OutputFormat', 'org.apache.hadoop.hive.ql.io.HiveSequenceFileOutputFormat'],
]
const HIVE_STORAGE_PROPERTIES = { 'serialization.format': '1' }

function known(facts: readonly PossibleFact[]): Fact[] {
  return facts.filter((fact): fact is Fact => typeof fact[1] === 'string')
}

export function typeOf({ entry }: Found): string {
  if (entry.kind === 'view') return 'VIEW'
  return entry.managed ? 'MANAGED' : 'EXTERNAL'
}

export function storageOptions(entry: Entry): Properties {
  return entry.kind === 'view' ? HIVE_STORAGE_PROPERTIES : entry.options
}

function pairList(properties: Properties, separator = ', '): string | undefined {
  const pairs = shownPairs(properties).map(([key, value]) => `${key}=${value}`)
  return pairs.length > 0 ? `[${pairs.join(separator)}]` : undefined
}

function bracketedNames(names: readonly string[]): string {
  return `[${nameList(names)}]`
}

/** `Fri Dec 25 10:18:40 UTC 2026` */
function timeText(millis: number | undefined): string {
  if (millis === undefined) return 'UNKNOWN'
  const [weekday, day, month, year, clock] = new Date(millis).toUTCString().split(/,? /)
  return `${weekday} ${month} ${day} ${clock} UTC ${year}`
}

function hiveClasses(entry: Entry): readonly Fact[] {
  return entry.kind === 'table' && entry.provider === 'parquet' ? PARQUET_CLASSES : OTHER_CLASSES
}

export function storageFacts({ entry }: Found): Fact[] {
  return known([
    ['Location', entry.kind === 'table' && entry.location && hadoopLocation(entry.location)],
    ...hiveClasses(entry),
    ['Storage Properties', pairList(storageOptions(entry))],
  ])
}

function statisticsText(entry: Entry): string | undefined {
  if (entry.kind !== 'table' || !entry.statistics) return undefined
  const { bytes, rows } = entry.statistics
  return rows === undefined ? `${bytes} bytes` : `${bytes} bytes, ${rows} rows`
}

function viewFacts(view: ViewDefinition, { schema }: TableDefinition, temporary: boolean): PossibleFact[] {
  const queryColumns = view.schemaMode === 'EVOLUTION' ? schema.map(({ name }) => name) : view.queryColumns
  return [
    ['View Text', view.sql],
    ['View Original Text', !temporary && view.sql],
    ['View Schema Mode', view.schemaMode],
    ['View Catalog and Namespace', [view.catalog, view.currentSchema].map(quoteIfNeeded).join('.')],
    ['View Query Output Columns', bracketedNames(queryColumns)],
  ]
}

/** For views and tables of plain files, and for every table in SHOW TABLE EXTENDED. */
export function tableFacts(found: Found, definition: TableDefinition): Fact[] {
  const { entry } = found
  const temporary = found.home === 'temporary'
  const isRegistered = !temporary && entry.kind === 'table' && entry.definition !== undefined
  const hasPartitions = isRegistered && definition.partitioning.length > 0
  return known([
    ['Catalog', found.home === 'catalog' && found.catalog.name],
    ['Database', entry.schema || undefined],
    ['Table', entry.name],
    ['Owner', entry.owner],
    ['Created Time', timeText(entry.createdMillis)],
    ['Last Access', 'UNKNOWN'],
    ['Created By', `Spark ${SPARK_VERSION}`],
    ['Type', temporary ? 'VIEW' : typeOf(found)],
    ['Provider', !temporary && entry.kind === 'table' && entry.provider],
    ['Comment', !temporary && definition.comment],
    ...(entry.kind === 'view' ? viewFacts(entry.view, definition, temporary) : []),
    ['Table Properties', pairList(definition.properties)],
    ['Statistics', statisticsText(entry)],
    ...(temporary ? [] : storageFacts(found)),
    ['Partition Provider', hasPartitions ? 'Catalog' : undefined],
    ['Partition Columns', hasPartitions && bracketedNames(definition.partitioning.map(partitionFieldSql))],
  ])
}

/** Spark describes a table that keeps its own definition in a shorter form. */
export function sourceTableFacts(found: Found, definition: TableDefinition): Fact[] {
  const { entry } = found
  return known([
    ['Name', found.parts.map(quoteIfNeeded).join('.')],
    ['Type', typeOf(found)],
    ['Comment', definition.comment],
    ['Location', entry.kind === 'table' && entry.location && hadoopLocation(entry.location)],
    ['Provider', entry.kind === 'table' && entry.provider],
    ['Owner', entry.owner],
    ['Table Properties', pairList(definition.properties, ',') ?? '[]'],
    ['Statistics', statisticsText(entry)],
  ])
}

export async function partitionFacts(
  found: Found,
  definition: TableDefinition,
  partition: RegisteredPartition,
  context: StatementContext,
): Promise<Fact[]> {
  const { entry } = found
  const files = await dataFilesOf(partition, context)
  const bytes = files.reduce((sum, { size }) => sum + size, 0)
  const millis = files.reduce(
    (latest, file) => Math.max(latest, file.modifiedMillis),
    entry.createdMillis ?? 0,
  )
  const values = definition.partitioning.map(
    ({ column }, index) => `${column}=${partition.values[index] ?? NULL_PARTITION}`,
  )
  const path = hadoopLocation((entry.kind === 'table' && entry.location) || '')
  const options = shownPairs({ ...storageOptions(entry), ...HIVE_STORAGE_PROPERTIES }).map((pair) =>
    pair.join('='),
  )
  return [
    ['Partition Values', `[${values.join(', ')}]`],
    ['Location', hadoopLocation(partition.location)],
    ...hiveClasses(entry),
    ['Storage Properties', `[${options.join(', ')}, path=${path}]`],
    [
      'Partition Parameters',
      `[transient_lastDdlTime=${Math.floor(millis / 1000)}, totalSize=${bytes}, numFiles=${files.length}]`,
    ],
    ['Created Time', timeText(millis)],
    ['Last Access', 'UNKNOWN'],
    ['Partition Statistics', `${bytes} bytes`],
  ]
}
