import path from 'node:path'
import type { Relation } from '../core/execution.ts'
import type { Sql } from '../core/expression.ts'
import { at } from '../core/lists.ts'
import type { Staging } from '../core/storage.ts'
import type { DataType } from '../core/types.ts'
import type { Value } from '../core/value.ts'
import type { Row } from '../engine/engine.ts'
import { positionName } from '../sql/emit/engine-types.ts'
import { identifierSql, stringSql } from '../sql/emit/literals.ts'
import { parseDecimal } from '../sql/functions/formats/number-text.ts'
import { NULL_PARTITION } from './partition-paths.ts'
import { unsupportedPartitionType } from './partition-text.ts'
import type { StoredField } from './stored-field.ts'

/** What writing data files asks for in any format. Columns are given by their place in `rows`. */
export interface WriteRequest {
  readonly rows: Relation
  /** One for each column of `rows`. */
  readonly fields: readonly StoredField[]
  /** The table's folder. */
  readonly folder: string
  /** No file mixes values of these columns. */
  readonly partitionBy?: readonly number[]
  /** The columns that stay out of the files. If absent, those of `partitionBy`. */
  readonly unstored?: readonly number[]
  /**
   * The order of the rows within each partition: ascending, nulls first. It is exact only if these columns are
   * stored. Otherwise the engine's threads write long sorted runs side by side.
   */
  readonly orderBy?: readonly number[]
  /** A file is closed once it has passed this size. */
  readonly targetFileBytes?: number
  /** Without `partitionBy`: no rows still make one file. */
  readonly keepsEmptyFile?: boolean
  /** A file's location, which no file may have yet. `index` counts the files of this write. */
  locate(partitionValues: readonly Value[], index: number): string
}

const DEFAULT_FILE_BYTES = 256 * 1024 * 1024

export function storedIndexes(request: WriteRequest): number[] {
  const unstored = request.unstored ?? request.partitionBy ?? []
  return [...request.fields.keys()].filter((index) => !unstored.includes(index))
}

/** The engine's name for a partition key. No stored column is likely to have it. */
function partitionKeyName(index: number): string {
  return `__sluice_partition_${index}`
}

/** A COPY of the named `columns`, which are SQL over the rows, into the staging folder. */
export function copySql(
  request: WriteRequest,
  columns: readonly { readonly name: string; readonly sql: Sql }[],
  staging: Staging,
  formatOptions: readonly Sql[],
): Sql {
  const keys = (request.partitionBy ?? []).map((column, index) => ({
    name: partitionKeyName(index),
    sql: keySql(positionName(column), at(request.fields, column).type),
  }))
  const select = [...columns, ...keys].map(({ name, sql }) => `${sql} AS ${identifierSql(name)}`)
  const orderBy = request.orderBy ?? []
  const stored = storedIndexes(request)
  const storedOrder = orderBy.flatMap((column) => columns[stored.indexOf(column)]?.name ?? [])
  const isExact = orderBy.length > 0 && storedOrder.length === orderBy.length
  const options = [
    ...formatOptions,
    ...(isExact
      ? [`ORDER_BY (${storedOrder.map((name) => `${identifierSql(name)} NULLS FIRST`).join(', ')})`]
      : []),
    `FILE_SIZE_BYTES ${Math.ceil(request.targetFileBytes ?? DEFAULT_FILE_BYTES)}`,
    keys.length > 0
      ? `PARTITION_BY (${keys.map((key) => key.name).join(', ')})`
      : `WRITE_EMPTY_FILE ${request.keepsEmptyFile ?? false}`,
  ]
  // The engine's sort by partition is unstable, and keeps the rows' order only if they are sorted by partition already.
  const order = [...keys.map(({ sql }) => sql), ...orderBy.map((column) => `written.${positionName(column)}`)]
  const sortsFirst = orderBy.length > 0 && !isExact
  const ordering = sortsFirst ? ` ORDER BY ${order.map((sql) => `${sql} NULLS FIRST`).join(', ')}` : ''
  const query = `SELECT ${select.join(', ')} FROM (${request.rows}) AS written${ordering}`
  return `COPY (${query}) TO ${stringSql(path.join(staging.path, 'files'))} (${options.join(', ')})`
}

/** The partition value in a form whose text can be read back exactly, and is never mistaken for NULL. */
function keySql(column: Sql, type: DataType): Sql {
  const value = `written.${column}`
  switch (type.kind) {
    case 'string':
      return `'=' || ${value}`
    case 'binary':
      return `'=' || hex(${value})`
    case 'double':
      // The engine's own text is wrong for some large powers of two.
      return `printf('%.17g', ${value})`
    case 'date':
      return `${value} - DATE '1970-01-01'`
    case 'timestamp':
    case 'timestamp_ntz':
      return `epoch_us(${value})`
    default:
      return value
  }
}

export interface StagedFile {
  readonly stagedPath: string
  readonly partitionValues: readonly Value[]
}

/** The files that a COPY with RETURN_FILES reports, which lie in a folder for each partition key. */
export function filesInFolders(request: WriteRequest, report: Row): StagedFile[] {
  return (report.Files as readonly string[]).map((stagedPath) => ({
    stagedPath,
    partitionValues: partitionValuesOf(request, (name) => keyIn(stagedPath, name)),
  }))
}

function keyIn(stagedPath: string, name: string): string | null {
  const folder = stagedPath.split('/').findLast((part) => part.startsWith(`${name}=`)) as string
  const text = folder.slice(name.length + 1)
  return text === NULL_PARTITION ? null : decodeURIComponent(text)
}

/** Reads back the engine's text for each partition key. */
export function partitionValuesOf(request: WriteRequest, keyText: (name: string) => string | null): Value[] {
  return (request.partitionBy ?? []).map((column, index) => {
    const text = keyText(partitionKeyName(index))
    return text === null ? null : parseKey(text, at(request.fields, column).type)
  })
}

function parseKey(text: string, type: DataType): Value {
  switch (type.kind) {
    case 'string':
      return text.slice(1)
    case 'binary':
      return Buffer.from(text.slice(1), 'hex')
    case 'boolean':
      return text === 'true'
    case 'tinyint':
    case 'smallint':
    case 'int':
    case 'date':
      return Number(text)
    case 'float':
    case 'double':
      return parseEngineFloat(text, type.kind)
    case 'bigint':
    case 'timestamp':
    case 'timestamp_ntz':
      return BigInt(text)
    case 'decimal':
      return parseDecimal(text, type) as bigint
    default:
      throw unsupportedPartitionType(type)
  }
}

function parseEngineFloat(text: string, kind: 'float' | 'double'): number {
  const value = Number(text.replace('inf', 'Infinity'))
  return kind === 'float' ? Math.fround(value) : value
}
