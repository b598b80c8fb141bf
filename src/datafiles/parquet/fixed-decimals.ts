import type { Sql } from '../../core/expression.ts'
import type { DataType, DecimalType } from '../../core/types.ts'
import { withValue } from '../../sql/emit/template.ts'
import { unscaledSql } from '../../sql/functions/number-sql.ts'
import { type StoredField, storedChildren } from '../stored-field.ts'
import { fieldsOf, integerField, mapStructs, structField, structOf, withField } from './compact-edits.ts'
import {
  CHUNK,
  CONVERTED_TYPE,
  ELEMENT,
  FILE,
  LOGICAL,
  METADATA,
  PHYSICAL_TYPE,
  ROW_GROUP,
  STATISTICS,
} from './field-ids.ts'

// The engine stores a decimal of up to 18 digits only as an integer. With its bytes reversed, that integer's pages are
// exactly those of a fixed-length decimal. So such integers are written, and the footer then says what they are.

const INT32_DIGITS = 9
const INT64_DIGITS = 18

/** The other version would encode the integers by their differences. */
export const FIXED_DECIMALS_OPTION: Sql = 'PARQUET_VERSION V1'

export function isIntegerBacked(type: DataType): type is DecimalType {
  return type.kind === 'decimal' && type.precision <= INT64_DIGITS
}

export function reversedDecimalSql(value: Sql, type: DecimalType): Sql {
  return withValue(unscaledSql(value, type, 'BIGINT'), (digits) => {
    if (type.precision <= INT32_DIGITS) return `CAST(${reversedWordSql(digits)} AS UINTEGER)`
    const [low, high] = [digits, `(${digits} >> 32)`].map(reversedWordSql)
    return `(CAST(${low} AS UBIGINT) * CAST(4294967296 AS UBIGINT) + CAST(${high} AS UBIGINT))`
  })
}

/** The lowest four bytes of a BIGINT, in reverse. */
function reversedWordSql(word: Sql): Sql {
  return `((${word} & 255) << 24) | ((${word} & 65280) << 8) | ((${word} >> 8) & 65280) | ((${word} >> 24) & 255)`
}

/** Gives what corrects the footers of files written with `reversedDecimalSql`, if these fields need that. */
export function decimalRelabeller(fields: readonly StoredField[]): ((footer: Buffer) => Buffer) | undefined {
  const decimals = columnTypes(fields).map((type) => (isIntegerBacked(type) ? type : undefined))
  if (!decimals.some(Boolean)) return undefined
  const relabelColumns = (columns: Buffer): Buffer =>
    mapStructs(columns, (chunk, index) => (decimals[index] ? relabelChunk(chunk) : chunk))
  const relabelRowGroups = (groups: Buffer): Buffer =>
    mapStructs(groups, (group) => withField(group, ROW_GROUP.columns, relabelColumns))
  let schema: Buffer | undefined
  return (footer) => {
    const described = withField(footer, FILE.schema, (own) => (schema ??= relabelSchema(own, decimals)))
    return withField(described, FILE.rowGroups, relabelRowGroups)
  }
}

function columnTypes(fields: readonly StoredField[]): DataType[] {
  return fields.flatMap((field) => {
    const children = storedChildren(field)
    return children.length > 0 ? columnTypes(children) : [field.type]
  })
}

function relabelSchema(schema: Buffer, decimals: readonly (DecimalType | undefined)[]): Buffer {
  let column = 0
  return mapStructs(schema, (element) => {
    const fields = fieldsOf(element)
    const decimal = fields.some(({ id }) => id === ELEMENT.type) ? decimals[column++] : undefined
    if (!decimal) return element
    const { precision, scale } = decimal
    const digits = [integerField(LOGICAL.scale, scale), integerField(LOGICAL.precision, precision)]
    return structOf([
      ...fields.filter(({ id }) => !Object.values(ELEMENT).includes(id)),
      integerField(ELEMENT.type, PHYSICAL_TYPE.fixedLength),
      integerField(ELEMENT.length, precision <= INT32_DIGITS ? 4 : 8),
      integerField(ELEMENT.convertedType, CONVERTED_TYPE.decimal),
      integerField(ELEMENT.scale, scale),
      integerField(ELEMENT.precision, precision),
      structField(ELEMENT.logicalType, [structField(LOGICAL.decimal, digits)]),
    ])
  })
}

/** The bounds go, since they are those of the reversed integers. */
function relabelChunk(chunk: Buffer): Buffer {
  const kept = fieldsOf(chunk).filter(({ id }) => !CHUNK.columnIndex.includes(id))
  return structOf(
    kept.map((field) =>
      field.id === CHUNK.metadata ? { ...field, value: relabelMetadata(field.value) } : field,
    ),
  )
}

function relabelMetadata(metadata: Buffer): Buffer {
  return structOf(
    fieldsOf(metadata).map((field) => {
      if (field.id === METADATA.type) return integerField(field.id, PHYSICAL_TYPE.fixedLength)
      if (field.id !== METADATA.statistics) return field
      const counts = fieldsOf(field.value).filter(({ id }) => id === STATISTICS.nullCount)
      return structField(field.id, counts)
    }),
  )
}
