import type { Expression, Literal, SortKey } from '../../core/expression.ts'
import { formatDate, formatTimestamp, formatTimestampNtz } from '../../core/time/format.ts'
import { ansiIntervalText, calendarIntervalText } from '../../core/time/intervals.ts'
import { quoteString, typeSql } from '../../core/type-names.ts'
import { type DataType, isNumeric } from '../../core/types.ts'
import { numberText } from './cast/number-text.ts'
import type { FunctionCall, FunctionDefinition } from './definition.ts'

// Spark names an unaliased column by printing its expression.

export function labelled<Kind extends Expression>(expression: Kind, label: string): Kind {
  return { ...expression, label }
}

export function labelOf(expression: Expression): string {
  if (expression.label !== undefined) return expression.label
  return expression.kind === 'literal' ? literalLabel(expression) : typeSql(expression.type)
}

export function callLabel(
  definition: FunctionDefinition,
  call: FunctionCall,
  args: readonly Expression[] = call.args,
): string {
  const labels = args.map(labelOf)
  return definition.label?.(labels, call) ?? plainLabel(call, labels)
}

/** `name(DISTINCT a, b)` */
export function plainLabel(call: FunctionCall, args: readonly string[], name = call.name): string {
  return `${name}(${call.distinct ? 'DISTINCT ' : ''}${args.join(', ')})`
}

export function sortKeyLabel({ expression, descending, nullsFirst }: SortKey): string {
  return `${labelOf(expression)} ${descending ? 'DESC' : 'ASC'} NULLS ${nullsFirst ? 'FIRST' : 'LAST'}`
}

const NUMBER_SUFFIXES: Partial<Record<DataType['kind'], string>> = {
  tinyint: 'Y',
  smallint: 'S',
  bigint: 'L',
  double: 'D',
  decimal: 'BD',
}

/** A constant as Spark would write it in SQL, which tells its type as a label does not. */
export function constantText(constant: Expression, timeZone: string): string {
  if (constant.kind !== 'literal') return labelOf(constant)
  const { value, type } = constant
  if (value === null) return type.kind === 'void' ? 'NULL' : `CAST(NULL AS ${typeSql(type)})`
  if (typeof value === 'string') return quoteString(value)
  if (type.kind === 'timestamp') return `TIMESTAMP '${formatTimestamp(value as bigint, timeZone)}'`
  const text = literalLabel(constant)
  const isSpelledOut = type.kind === 'float' || (type.kind === 'double' && !Number.isFinite(value))
  return isSpelledOut ? `CAST('${text}' AS ${typeSql(type)})` : text + (NUMBER_SUFFIXES[type.kind] ?? '')
}

function literalLabel({ value, type }: Literal): string {
  if (value === null) return 'NULL'
  if (isNumeric(type)) return numberText(value, type)
  switch (type.kind) {
    case 'binary': {
      const digits = Buffer.from(value as Uint8Array).toString('hex')
      return `X'${digits.toUpperCase()}'`
    }
    case 'date':
      return `DATE '${formatDate(value as number)}'`
    case 'timestamp_ntz':
      return `TIMESTAMP_NTZ '${formatTimestampNtz(value as bigint)}'`
    case 'year_month_interval':
    case 'day_time_interval':
      return ansiIntervalText(value as number | bigint, type)
    case 'calendar_interval': {
      const [months, days, micros] = value as readonly [number, number, bigint]
      return `INTERVAL '${calendarIntervalText({ months, days, micros })}'`
    }
    default:
      return String(value)
  }
}
