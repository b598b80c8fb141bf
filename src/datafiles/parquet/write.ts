import { checkDistinctNames } from '../../core/distinct-names.ts'
import { SparkError, unsupported } from '../../core/errors.ts'
import type { Execution } from '../../core/execution.ts'
import type { Sql } from '../../core/expression.ts'
import { at } from '../../core/lists.ts'
import { quoteName, typeSql } from '../../core/type-names.ts'
import { containsType, isText } from '../../core/types.ts'
import type { Value } from '../../core/value.ts'
import { fieldSql, positionName } from '../../sql/emit/engine-types.ts'
import { identifierSql, stringSql } from '../../sql/emit/literals.ts'
import {
  type Conversion,
  convertArray,
  convertMap,
  convertStruct,
  UNCHANGED,
} from '../../sql/emit/nested-sql.ts'
import { shareEventLoop } from '../../storage/time-slice.ts'
import type { DataFile, FileServices } from '../data-file.ts'
import { copySql, storedIndexes } from '../staged-write.ts'
import { type StoredField, storedChildren } from '../stored-field.ts'
import { figuresOf } from './chunk-figures.ts'
import {
  decimalRelabeller,
  FIXED_DECIMALS_OPTION,
  isIntegerBacked,
  reversedDecimalSql,
} from './fixed-decimals.ts'
import { footerOf, rememberFooter, SPARK_SCHEMA_KEY } from './footer.ts'
import { readLocalFooter, replaceFooter } from './local-footer.ts'
import { sparkSchemaJson } from './spark-schema.ts'
import { type CopiedFile, type PartitionedWrite, partitionInBounds, runCopy } from './written-partitions.ts'
import { fileStatistics, type LeafStatistics, leavesOf } from './written-statistics.ts'

export interface ParquetWrite extends PartitionedWrite {
  /** Snappy if absent. */
  readonly codec?: ParquetCodec
  /** Every decimal is stored as bytes of a fixed length. Those of up to 18 digits then have no bounds. */
  readonly fixedDecimals?: boolean
  /** Added to each file's footer. */
  readonly metadata?: Readonly<Record<string, string>>
}

export interface WrittenFile extends DataFile {
  readonly rowCount: number
  /** One for each of `partitionBy`. */
  readonly partitionValues: readonly Value[]
  readonly statistics: readonly LeafStatistics[]
}

export interface ParquetCodec {
  readonly engineName: string
  /** How Spark ends the file's name: `.snappy.parquet`. */
  readonly suffix: string
  /** Only zstd takes one. */
  readonly level?: number
}

/**
 * The engine's own limit is a fifth of a row group. For numbers, filling so large a dictionary takes half
 * of a write's time and saves under a tenth of its bytes. Text gains much more from it.
 */
const NUMERIC_DICTIONARY_ENTRIES = 1024
const MOST_TEXT_SHARE = 0.25

/** Each thread holds a row group in memory, where it cannot spill. */
const ROW_GROUP_BYTES = 16 * 1024 * 1024
const PAGE_BYTES = 1024 * 1024

// At level 1, zstd takes half the time of the usual 3, for files that are 2% larger.
const CODECS = new Map<string, ParquetCodec>([
  ['none', { engineName: 'uncompressed', suffix: '.parquet' }],
  ['uncompressed', { engineName: 'uncompressed', suffix: '.parquet' }],
  ['snappy', { engineName: 'snappy', suffix: '.snappy.parquet' }],
  ['gzip', { engineName: 'gzip', suffix: '.gz.parquet' }],
  ['zstd', { engineName: 'zstd', suffix: '.zstd.parquet', level: 1 }],
  ['lz4', { engineName: 'lz4_raw', suffix: '.lz4raw.parquet' }],
  ['lz4_raw', { engineName: 'lz4_raw', suffix: '.lz4raw.parquet' }],
  ['brotli', { engineName: 'brotli', suffix: '.br.parquet' }],
])

/** By the name that Spark's `compression` option gives it. */
export function parquetCodec(name: string): ParquetCodec {
  const codec = CODECS.get(name.toLowerCase())
  if (codec) return codec
  throw new SparkError(
    'CODEC_NOT_AVAILABLE.WITH_AVAILABLE_CODECS_SUGGESTION',
    `The codec ${name} is not available. Available codecs are ${[...CODECS.keys()].join(', ')}.`,
  )
}

/** When this resolves, the files are durable at their locations; if it fails, none is there. No rows, no files. */
export async function writeParquet(
  request: ParquetWrite,
  { engine, storage }: FileServices,
  execution: Execution,
): Promise<WrittenFile[]> {
  const indexes = storedIndexes(request)
  const fields = indexes.map((index) => at(request.fields, index))
  checkNames(fields)
  const columns = fields.map((field, place) => ({
    name: field.name,
    sql: writeField(field, request)(`written.${positionName(at(indexes, place))}`),
  }))
  const staging = await storage.stage(request.folder)
  try {
    const copy = (report: readonly Sql[]): Sql =>
      copySql(request, columns, staging, [...parquetOptions(request, fields), ...report])
    const staged = await finishFiles(await runCopy(copy, request, engine, execution), fields, request)
    execution.signal.throwIfAborted()
    await staging.publish(staged)
    return staged.map(({ file }) => file)
  } finally {
    await staging.discard()
  }
}

interface FinishedFile {
  readonly file: WrittenFile
  readonly stagedPath: string
  readonly location: string
}

/** Mends each file's footer if need be, and takes its figures from there. */
async function finishFiles(
  copied: readonly CopiedFile[],
  fields: readonly StoredField[],
  request: ParquetWrite,
): Promise<FinishedFile[]> {
  const leaves = leavesOf(fields)
  const relabel = request.fixedDecimals ? decimalRelabeller(fields) : undefined
  const finished: FinishedFile[] = []
  for (const [index, copy] of copied.entries()) {
    const { stagedPath } = copy
    await shareEventLoop()
    const footer = relabel ? replaceFooter(stagedPath, relabel) : readLocalFooter(stagedPath)
    const figures = figuresOf(footer)
    const { size, rowCount } = figures
    const statistics = fileStatistics(leaves, figures)
    const partitionValues = copy.partitionValues ?? partitionInBounds(request, statistics)
    const location = request.locate(partitionValues, index)
    const file = { location, size, modifiedMillis: Date.now(), rowCount, partitionValues, statistics }
    rememberFooter(file, footerOf(footer.tail))
    finished.push({ file, stagedPath, location })
  }
  return finished
}

function isMostlyNumeric(fields: readonly StoredField[]): boolean {
  return fields.filter(({ type }) => containsType(type, isText)).length <= fields.length * MOST_TEXT_SHARE
}

function parquetOptions(request: ParquetWrite, fields: readonly StoredField[]): Sql[] {
  const notes = Object.entries({ [SPARK_SCHEMA_KEY]: sparkSchemaJson(fields), ...request.metadata })
  const hasIds = fields.some((field) => field.id !== undefined)
  const level = request.codec?.level
  // Partitions' files are often small, and a fixed limit would then give every column a dictionary.
  const limitsDictionaries = !request.partitionBy?.length && isMostlyNumeric(fields)
  return [
    'FORMAT parquet',
    `COMPRESSION ${request.codec?.engineName ?? 'snappy'}`,
    ...(level === undefined ? [] : [`COMPRESSION_LEVEL ${level}`]),
    ...(limitsDictionaries ? [`DICTIONARY_SIZE_LIMIT ${NUMERIC_DICTIONARY_ENTRIES}`] : []),
    `ROW_GROUP_SIZE_BYTES ${ROW_GROUP_BYTES}`,
    `DATA_PAGE_SIZE_LIMIT ${PAGE_BYTES}`,
    'WRITE_BLOOM_FILTER false',
    ...(request.fixedDecimals ? [FIXED_DECIMALS_OPTION] : []),
    `KV_METADATA {${notes.map(([key, value]) => `${stringSql(key)}: encode(${stringSql(value)})`).join(', ')}}`,
    ...(hasIds ? [`FIELD_IDS {${fieldIds(fields).join(', ')}}`] : []),
  ]
}

function fieldIds(fields: readonly StoredField[], names?: readonly string[]): Sql[] {
  return fields.flatMap((field, index) => {
    const partNames = { array: ['element'], map: ['key', 'value'] }[field.type.kind as 'array' | 'map']
    const own = field.id === undefined ? [] : [`__duckdb_field_id: ${field.id}`]
    const entries = [...own, ...fieldIds(storedChildren(field), partNames)]
    return entries.length > 0 ? [`${stringSql(names?.[index] ?? field.name)}: {${entries.join(', ')}}`] : []
  })
}

/** Gives positional struct fields their stored names. */
function writeField(field: StoredField, request: ParquetWrite): Conversion {
  const { type } = field
  if (request.fixedDecimals && isIntegerBacked(type)) return (value) => reversedDecimalSql(value, type)
  const children = storedChildren(field)
  const parts = children.map((child) => writeField(child, request))
  switch (field.type.kind) {
    case 'array':
      return convertArray(at(parts, 0))
    case 'map':
      return convertMap(at(parts, 0), at(parts, 1))
    case 'struct': {
      checkNames(children)
      const members = parts.map((convert, index): Conversion => {
        return (struct) => convert(fieldSql(struct, index))
      })
      const named = (sql: Sql, index: number): Sql => `${identifierSql(at(children, index).name)} := ${sql}`
      return convertStruct(members, (values) => `struct_pack(${values.map(named).join(', ')})`)
    }
    case 'variant':
      throw unsupported('Writing a VARIANT column to Parquet')
    case 'calendar_interval':
      throw new SparkError(
        'UNSUPPORTED_DATA_TYPE_FOR_DATASOURCE',
        `The Parquet datasource doesn't support the column ${quoteName(field.name)} of the type "${typeSql(field.type)}".`,
      )
    default:
      return UNCHANGED
  }
}

/** The engine would quietly rename a field whose name is empty or repeated. */
function checkNames(fields: readonly StoredField[]): void {
  if (fields.length === 0) {
    throw new SparkError(
      'EMPTY_SCHEMA_NOT_SUPPORTED_FOR_DATASOURCE',
      'The Parquet datasource does not support writing empty or nested empty schemas. Please make sure the data schema has at least one or more column(s).',
    )
  }
  const names = fields.map(({ name }) => name)
  if (names.includes('')) throw unsupported('Writing a field with an empty name to Parquet')
  checkDistinctNames(names)
}
