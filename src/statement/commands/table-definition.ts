import { DEFAULT_FORMAT } from '../../config/session-keys.ts'
import { checkDistinctNames } from '../../core/distinct-names.ts'
import { SparkError, unsupported } from '../../core/errors.ts'
import {
  type PartitionField,
  type Properties,
  type TableDefinition,
  type TableProvider,
  withoutKeys,
} from '../../core/provider.ts'
import { findProvider } from '../../core/providers.ts'
import { quoteName } from '../../core/type-names.ts'
import {
  asNullable,
  childTypes,
  type DataType,
  type Field,
  type Schema,
  sameName,
  structOf,
} from '../../core/types.ts'
import type { CreateTable, TableClauses } from '../../sql/syntax/statements.ts'
import type { StatementContext } from '../context.ts'
import { invalidOperation, nameList, tableLacks } from './errors.ts'
import { optionOf, withoutOption } from './properties.ts'
import { resolveLocation } from './targets.ts'

// From the clauses of CREATE TABLE to a checked definition.

/** `fallback` is the format that applies without USING, before the session's. */
export function providerOf(
  clauses: TableClauses,
  fallback: string | undefined,
  context: StatementContext,
): TableProvider {
  const { providers } = context.services
  const { hiveFormat } = clauses
  if (!hiveFormat) {
    return findProvider(
      clauses.provider ?? fallback ?? context.settings.get(DEFAULT_FORMAT) ?? 'parquet',
      providers,
    )
  }
  const isPlainParquet = sameName(hiveFormat.storedAs ?? '', 'parquet') && hiveFormat.serde === undefined
  if (isPlainParquet) return findProvider('parquet', providers)
  throw unsupported(
    hiveFormat.storedAs ? `STORED AS ${hiveFormat.storedAs.toUpperCase()}` : 'A Hive row format',
  )
}

/** From LOCATION or the `path` option. */
export async function givenLocation(
  clauses: Pick<TableClauses, 'location' | 'options'>,
  context: StatementContext,
): Promise<string | undefined> {
  const path = optionOf(clauses.options, 'path')
  if (path !== undefined && clauses.location !== undefined) {
    throw invalidOperation(
      `Duplicated table paths found: '${clauses.location}' and '${path}'. You can only specify one of them.`,
    )
  }
  const location = clauses.location ?? path
  return location === undefined ? undefined : resolveLocation(location, context)
}

export function isReplacing({ mode }: CreateTable): boolean {
  return mode === 'replace' || mode === 'createOrReplace'
}

export function nullableField(column: Field): Field {
  return { ...column, type: asNullable(column.type), nullable: true }
}

export function partitionFieldSql({ transform, column, argument }: PartitionField): string {
  if (transform === 'identity') return column
  return `${transform}(${argument === undefined ? '' : `${argument}, `}${column})`
}

export function checkFeatures(
  statement: CreateTable,
  provider: TableProvider,
  parts: readonly string[],
): void {
  const refusal = (feature: string): SparkError =>
    provider.selfDescribing ? unsupported(`A table with ${feature}`) : tableLacks(parts, feature)
  if (statement.columns.some((column) => column.generatedSql !== undefined))
    throw refusal('generated columns')
  if (statement.constraints.length > 0 && !provider.selfDescribing) throw refusal('CONSTRAINT')
  if (statement.constraints.some(({ kind }) => kind !== 'check')) throw refusal('a key or UNIQUE constraint')
  if (statement.buckets) throw unsupported('CLUSTERED BY … INTO BUCKETS')
  if (statement.clusterBy) throw unsupported('CLUSTER BY')
}

export function checkedDefinition(
  clauses: TableClauses,
  columns: Schema,
  provider: TableProvider,
  parts: readonly string[],
): TableDefinition {
  checkDistinctFields(structOf(columns))
  checkDistinctNames(clauses.partitioning.map(partitionFieldSql))
  const partitioning = clauses.partitioning.map((field) =>
    checkedPartitionField(field, columns, provider, parts),
  )
  return {
    // Plain files cannot promise NOT NULL, and Spark drops it for them.
    schema: provider.selfDescribing ? columns : columns.map(nullableField),
    partitioning,
    comment: clauses.comment ?? clauses.properties.comment,
    properties: {
      ...(provider.selfDescribing ? optionsAsProperties(clauses.options) : {}),
      ...withoutKeys(clauses.properties, ['comment']),
    },
  }
}

/** A lake table has no options of its own, so Spark stores each as a property, with and without a prefix. */
function optionsAsProperties(options: Properties): Properties {
  const pairs = Object.entries(withoutOption(options, 'path'))
  return Object.fromEntries([...pairs, ...pairs.map(([key, value]) => [`option.${key}`, value])])
}

function checkDistinctFields(type: DataType): void {
  if (type.kind === 'struct') checkDistinctNames(type.fields.map(({ name }) => name))
  childTypes(type).forEach(checkDistinctFields)
}

function checkedPartitionField(
  field: PartitionField,
  columns: Schema,
  provider: TableProvider,
  parts: readonly string[],
): PartitionField {
  const column = columns.find(({ name }) => sameName(name, field.column))
  // A lake format has its own rules, for transforms and nested columns too.
  if (provider.selfDescribing) return { ...field, column: column?.name ?? field.column }
  if (field.transform !== 'identity') {
    throw new SparkError(
      'UNSUPPORTED_PARTITION_TRANSFORM',
      `Unsupported partition transform: \`${partitionFieldSql(field)}\`.`,
    )
  }
  if (columns.length === 0) {
    throw new SparkError(
      'SPECIFY_PARTITION_IS_NOT_ALLOWED',
      'A CREATE TABLE without explicit column list cannot specify PARTITIONED BY. Please use the form with explicit column list and specify PARTITIONED BY.',
    )
  }
  if (!column) {
    throw new SparkError(
      'COLUMN_NOT_DEFINED_IN_TABLE',
      `partition column ${quoteName(field.column)} is not defined in table ${quoteName(...parts)}, defined table columns are: ${nameList(columns.map(({ name }) => name))}.`,
    )
  }
  return { ...field, column: column.name }
}
