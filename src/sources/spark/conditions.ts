import type { Predicate } from '../../core/predicate.ts'
import { formatTimestampNtz } from '../../core/time/format.ts'
import { quoteName, quoteString, typeSql } from '../../core/type-names.ts'
import type { DataType, Schema } from '../../core/types.ts'
import { decimalText, type Value } from '../../core/value.ts'

/** A predicate in Spark SQL, or nothing where it cannot be written exactly. */
export function conditionText(predicate: Predicate, schema: Schema): string | undefined {
  if ('operands' in predicate) {
    const operands = predicate.operands.map((operand) => conditionText(operand, schema))
    return operands.includes(undefined)
      ? undefined
      : `(${operands.join(` ${predicate.kind.toUpperCase()} `)})`
  }
  const type = schema.find(({ name }) => name === predicate.column)?.type
  // Spark would pad both sides of a comparison with CHAR again.
  if (!type || (type.kind === 'string' && type.limit?.kind === 'char')) return undefined
  const column = quoteName(predicate.column)
  switch (predicate.kind) {
    case 'isNull':
      return `${column} IS NULL`
    case 'isNotNull':
      return `${column} IS NOT NULL`
    case 'startsWith':
      return `startswith(${column}, ${quoteString(predicate.prefix)})`
    case 'compare': {
      const value = valueText(predicate.value, type)
      return value && `${column} ${predicate.operator} ${value}`
    }
    case 'in': {
      const values = predicate.values.map((value) => valueText(value, type))
      return values.includes(undefined) ? undefined : `${column} IN (${values.join(', ')})`
    }
  }
}

function valueText(value: Value, type: DataType): string | undefined {
  switch (type.kind) {
    case 'boolean':
    case 'int':
      return String(value)
    case 'tinyint':
      return `${value}Y`
    case 'smallint':
      return `${value}S`
    case 'bigint':
      return `${value}L`
    case 'decimal':
      return `CAST('${decimalText(value as bigint, type.scale)}' AS ${typeSql(type)})`
    case 'string':
      return quoteString(value as string)
    case 'date':
      return `date_from_unix_date(${value})`
    case 'timestamp':
      return `timestamp_micros(${value}L)`
    case 'timestamp_ntz':
      return `TIMESTAMP_NTZ '${formatTimestampNtz(value as bigint)}'`
    default:
      return undefined
  }
}
