import { SparkError } from '../../core/errors.ts'
import { at } from '../../core/lists.ts'
import {
  MICROS_PER_DAY,
  MICROS_PER_HOUR,
  MICROS_PER_MINUTE,
  MICROS_PER_SECOND,
} from '../../core/time/calendar.ts'
import { microsOfFraction } from '../../core/time/intervals.ts'
import type { DataType, DayTimeField, YearMonthField } from '../../core/types.ts'
import { type Cursor, excerpt } from './cursor.ts'
import { isPlainNumber, signedInteger } from './numbers.ts'
import { stringLiteral } from './strings.ts'
import type { LiteralNode } from './tree.ts'

type IntervalField = YearMonthField | DayTimeField
type Interval = Pick<LiteralNode, 'type' | 'value'>

interface Unit {
  readonly field: IntervalField
  /** In months or in microseconds. */
  readonly size: bigint
}

interface Term {
  readonly amount: string
  readonly unit: string
}

const UNITS = new Map<string, Unit>([
  ['year', { field: 'year', size: 12n }],
  ['month', { field: 'month', size: 1n }],
  ['week', { field: 'day', size: 7n * MICROS_PER_DAY }],
  ['day', { field: 'day', size: MICROS_PER_DAY }],
  ['hour', { field: 'hour', size: MICROS_PER_HOUR }],
  ['minute', { field: 'minute', size: MICROS_PER_MINUTE }],
  ['second', { field: 'second', size: MICROS_PER_SECOND }],
  ['millisecond', { field: 'second', size: 1000n }],
  ['microsecond', { field: 'second', size: 1n }],
])
const FIELDS: readonly IntervalField[] = ['year', 'month', 'day', 'hour', 'minute', 'second']
const UNIT_KEYWORD = /^(?:YEAR|MONTH|WEEK|DAY|HOUR|MINUTE|(?:MILLI|MICRO|NANO)?SECOND)S?$/
const AMOUNT = /^([+-]?)\s*(?=[\d.])(\d*)(?:\.(\d*))?$/

/** How each field is written after the one before it, and its largest value there. */
const LATER_FIELDS: Readonly<Record<string, { readonly pattern: string; readonly largest: bigint }>> = {
  month: { pattern: '-(\\d+)', largest: 11n },
  hour: { pattern: ' (\\d{1,2})', largest: 23n },
  minute: { pattern: ':(\\d{1,2})', largest: 59n },
  second: { pattern: ':(\\d{1,2})(?:\\.(\\d{1,9}))?', largest: 59n },
}

function isYearMonth(field: IntervalField): field is YearMonthField {
  return field === 'year' || field === 'month'
}

export function intervalField(key: string): IntervalField | undefined {
  return FIELDS.find((field) => field === key.toLowerCase())
}

/** Undefined unless both fields are of one kind and in order. */
export function intervalType(start: IntervalField, end: IntervalField): DataType | undefined {
  if (FIELDS.indexOf(start) > FIELDS.indexOf(end)) return undefined
  if (isYearMonth(start)) return isYearMonth(end) ? { kind: 'year_month_interval', start, end } : undefined
  return isYearMonth(end) ? undefined : { kind: 'day_time_interval', start, end }
}

function formatError(subcondition: string, text: string, reason: string): SparkError {
  const detail = `Error parsing '${excerpt(text)}' to interval. ${reason}`
  return new SparkError(`INVALID_INTERVAL_FORMAT.${subcondition}`, detail)
}

function overflow(text: string): SparkError {
  return formatError('ARITHMETIC_EXCEPTION', text, 'The value is out of range.')
}

function intervalOf(type: DataType, amount: bigint): Interval | undefined {
  const inMonths = type.kind === 'year_month_interval'
  if (BigInt.asIntN(inMonths ? 32 : 64, amount) !== amount) return undefined
  return { type, value: inMonths ? Number(amount) : amount }
}

function measure(term: Term): { readonly field: IntervalField; readonly amount: bigint } {
  const text = `${term.amount} ${term.unit}`
  const match = AMOUNT.exec(term.amount.trim())
  if (!match) throw formatError('INVALID_VALUE', text, 'The value is not a number.')
  const [, sign, whole = '', fraction = ''] = match
  if (fraction.length > 9)
    throw formatError('INVALID_PRECISION', text, 'Nanoseconds are the finest precision.')
  const unit = UNITS.get(term.unit.toLowerCase().replace(/s$/, ''))
  if (/[1-9]/.test(fraction) && unit?.size !== MICROS_PER_SECOND) {
    throw formatError('INVALID_FRACTION', text, 'Only seconds can have a fractional part.')
  }
  if (!unit) throw formatError('INVALID_UNIT', text, `Invalid unit ${excerpt(term.unit)}.`)
  const count = signedInteger(whole, unit.field === 'day' ? 32 : 64)
  if (count === undefined) throw overflow(text)
  const amount = count * unit.size + microsOfFraction(fraction)
  return { field: unit.field, amount: sign === '-' ? -amount : amount }
}

/** `1 day 2 hours`: the type runs from the largest unit named to the smallest. */
function sumOfTerms(terms: readonly Term[], text: string): Interval {
  const measured = terms.map(measure)
  const fields = FIELDS.filter((field) => measured.some((term) => term.field === field))
  const type = intervalType(at(fields, 0), at(fields, -1))
  if (!type) {
    throw new SparkError('PARSE_SYNTAX_ERROR', `Cannot mix year-month and day-time fields: ${excerpt(text)}.`)
  }
  const total = measured.reduce((sum, term) => sum + term.amount, 0n)
  const interval = intervalOf(type, total)
  if (interval) return interval
  if (type.kind === 'year_month_interval' || at(fields, 0) !== 'day') throw overflow(text)
  const detail = 'Integer overflow while operating with intervals.'
  throw new SparkError('INTERVAL_ARITHMETIC_OVERFLOW.WITHOUT_SUGGESTION', detail)
}

/** `'1 02:03' DAY TO MINUTE` */
function fieldRange(text: string, negated: boolean, start: IntervalField, end: IntervalField): Interval {
  const type = start === end ? undefined : intervalType(start, end)
  if (!type)
    throw formatError('UNSUPPORTED_FROM_TO_EXPRESSION', text, `There is no ${start} to ${end} interval.`)
  const fields = FIELDS.slice(FIELDS.indexOf(start), FIELDS.indexOf(end) + 1)
  const later = fields.slice(1).map((field) => LATER_FIELDS[field]?.pattern)
  const match = new RegExp(`^([+-]?)(\\d+)${later.join('')}$`).exec(text.trim())
  if (!match) {
    const subcondition = isYearMonth(start)
      ? 'UNMATCHED_FORMAT_STRING'
      : 'UNMATCHED_FORMAT_STRING_WITH_NOTICE'
    throw formatError(subcondition, text, `It does not have the form of ${start} to ${end}.`)
  }
  const [, sign, ...numbers] = match
  let amount = microsOfFraction(numbers[fields.length] ?? '')
  for (const [index, field] of fields.entries()) {
    const count = signedInteger(at(numbers, index), 64)
    if (count === undefined || (index > 0 && count > (LATER_FIELDS[field]?.largest ?? 0n))) {
      throw formatError('INTERVAL_PARSING', text, `The ${field} is out of range.`)
    }
    amount += count * (UNITS.get(field)?.size ?? 0n)
  }
  const interval = intervalOf(type, (sign === '-') === negated ? amount : -amount)
  if (!interval) throw formatError('INTERVAL_PARSING', text, 'The value is out of range.')
  return interval
}

/** `INTERVAL '1 day 2 hours'` */
function intervalOfText(text: string): Interval {
  const pieces = text
    .replace(/([+-])\s+/g, '$1')
    .trim()
    .split(/\s+/)
  if (pieces[0]?.toLowerCase() === 'interval') pieces.shift()
  const terms: Term[] = []
  do {
    terms.push({ amount: pieces[terms.length * 2] ?? '', unit: pieces[terms.length * 2 + 1] ?? '' })
  } while (terms.length * 2 < pieces.length)
  try {
    terms.forEach(measure)
  } catch (cause) {
    const detail = `The value of the typed literal "INTERVAL" is invalid: '${excerpt(text)}'.`
    throw new SparkError('INVALID_TYPED_LITERAL', detail, { cause })
  }
  return sumOfTerms(terms, text)
}

function atTerm(cursor: Cursor, ahead: number): boolean {
  let next = ['+', '-'].includes(cursor.key(ahead)) ? ahead + 1 : ahead
  if (cursor.kind(next) !== 'string' && !isPlainNumber(cursor, next)) return false
  while (cursor.kind(next) === 'string' && cursor.kind(next + 1) === 'string') next++
  return UNIT_KEYWORD.test(cursor.key(next + 1))
}

export function atInterval(cursor: Cursor): boolean {
  return cursor.key() === 'INTERVAL' && (cursor.kind(1) === 'string' || atTerm(cursor, 1))
}

function negate(amount: string): string {
  return amount.startsWith('-') ? amount.slice(1) : `-${amount}`
}

function intervalBody(cursor: Cursor, start: number): Interval {
  if (!atTerm(cursor, 0)) return intervalOfText(stringLiteral(cursor))
  const terms: Term[] = []
  while (atTerm(cursor, 0)) {
    const negated = cursor.acceptOneOf('+', '-') === '-'
    const quoted = cursor.kind() === 'string'
    const amount = quoted ? stringLiteral(cursor) : cursor.take()
    const unit = cursor.take()
    const from = intervalField(unit)
    const to = intervalField(cursor.key(1))
    if (from && to && cursor.key() === 'TO') {
      cursor.skip(2)
      if (!quoted) throw cursor.invalid('The value of a from-to interval must be a string.', start)
      if (terms.length === 0 && !atTerm(cursor, 0)) return fieldRange(amount, negated, from, to)
      throw cursor.invalid('A from-to interval cannot be combined with other units.', start)
    }
    if (cursor.at('TO') && UNIT_KEYWORD.test(cursor.key(1))) throw cursor.unexpected()
    terms.push({ amount: negated ? negate(amount) : amount, unit })
  }
  return sumOfTerms(terms, cursor.textFrom(start))
}

export function intervalLiteral(cursor: Cursor): LiteralNode {
  const start = cursor.offset
  cursor.expect('INTERVAL')
  try {
    return { kind: 'literal', ...intervalBody(cursor, start), span: cursor.spanFrom(start) }
  } catch (error) {
    if (error instanceof SparkError) error.span ??= cursor.spanFrom(start)
    throw error
  }
}
