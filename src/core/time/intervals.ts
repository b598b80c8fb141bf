import { at } from '../lists.ts'
import { typeSql } from '../type-names.ts'
import type { DayTimeField, DayTimeIntervalType, YearMonthField, YearMonthIntervalType } from '../types.ts'
import {
  fitsInt64,
  MICROS_PER_DAY,
  MICROS_PER_HOUR,
  MICROS_PER_MINUTE,
  MICROS_PER_SECOND,
} from './calendar.ts'
import { fractionText, padded } from './format.ts'
import { trimBlanks } from './parse.ts'

export type AnsiIntervalType = YearMonthIntervalType | DayTimeIntervalType
export type IntervalField = YearMonthField | DayTimeField

export interface CalendarInterval {
  readonly months: number
  readonly days: number
  readonly micros: bigint
}

/** Each field's size in months or microseconds, and what precedes it when it is not the first. */
export const INTERVAL_FIELDS: Readonly<Record<IntervalField, { size: bigint; separator: string }>> = {
  year: { size: 12n, separator: '' },
  month: { size: 1n, separator: '-' },
  day: { size: MICROS_PER_DAY, separator: '' },
  hour: { size: MICROS_PER_HOUR, separator: ' ' },
  minute: { size: MICROS_PER_MINUTE, separator: ':' },
  second: { size: MICROS_PER_SECOND, separator: ':' },
}

const FIELD_ORDER = Object.keys(INTERVAL_FIELDS) as readonly IntervalField[]

export function fieldsOf(type: AnsiIntervalType): readonly IntervalField[] {
  return FIELD_ORDER.slice(FIELD_ORDER.indexOf(type.start), FIELD_ORDER.indexOf(type.end) + 1)
}

/** The type that has the fields of both, which are of one kind. */
export function spanningInterval(left: AnsiIntervalType, right: AnsiIntervalType): AnsiIntervalType {
  const fields = FIELD_ORDER.filter((name) => fieldsOf(left).includes(name) || fieldsOf(right).includes(name))
  return { kind: left.kind, start: at(fields, 0), end: at(fields, -1) } as AnsiIntervalType
}

/** `INTERVAL '1 02' DAY TO HOUR`, from months or microseconds. */
export function ansiIntervalText(value: number | bigint, type: AnsiIntervalType): string {
  let rest = BigInt(value < 0 ? -value : value)
  let text = value < 0 ? '-' : ''
  for (const name of fieldsOf(type)) {
    const { size, separator } = INTERVAL_FIELDS[name]
    const width = type.kind === 'day_time_interval' && name !== 'day' ? 2 : 1
    text += (name === type.start ? '' : separator) + padded(rest / size, width)
    rest %= size
  }
  if (type.end === 'second') text += fractionText(rest)
  return typeSql(type).replace(' ', ` '${text}' `)
}

/** `1 years 2 months 3.5 seconds`. */
export function calendarIntervalText({ months, days, micros }: CalendarInterval): string {
  const seconds = micros % MICROS_PER_MINUTE
  const size = seconds < 0n ? -seconds : seconds
  const amounts = {
    years: Math.trunc(months / 12),
    months: months % 12,
    days,
    hours: micros / MICROS_PER_HOUR,
    minutes: (micros % MICROS_PER_HOUR) / MICROS_PER_MINUTE,
    seconds: `${seconds < 0n ? '-' : ''}${size / MICROS_PER_SECOND}${fractionText(size % MICROS_PER_SECOND)}`,
  }
  const shown = Object.entries(amounts).filter(([, amount]) => Number(amount) !== 0)
  return shown.map(([unit, amount]) => `${amount} ${unit}`).join(' ') || '0 seconds'
}

/** What CAST makes of `1 02:03` or `INTERVAL '1 02:03' DAY TO MINUTE`: months or microseconds, or what is wrong. */
export function parseAnsiInterval(text: string, type: AnsiIntervalType): bigint | 'malformed' | 'outOfRange' {
  const trimmed = trimBlanks(text)
  const [, outerSign, quoted, units] = /^interval\s+([+-]?)'([^']*)'\s+(.*)$/is.exec(trimmed) ?? []
  const wanted = type.start === type.end ? type.start : `${type.start} to ${type.end}`
  if (units !== undefined && units.toLowerCase().replace(/\s+/g, ' ') !== wanted) return 'malformed'
  const body = quoted ?? trimmed
  const fields = fieldsOf(type)
  const leading = type.kind === 'year_month_interval' ? '(\\d+)' : '(\\d{1,19})'
  const following = type.kind === 'year_month_interval' ? '(\\d+)' : '(\\d{1,2})'
  const shape = fields.map((name, index) => (index ? INTERVAL_FIELDS[name].separator + following : leading))
  const fraction = type.end === 'second' ? '(?:\\.(\\d{1,9}))?' : ''
  const [, sign, ...digits] = new RegExp(`^([+-]?)${shape.join('')}${fraction}$`).exec(body) ?? []
  if (sign === undefined) return 'malformed'

  let total = microsOfFraction(digits[fields.length] ?? '')
  for (const [index, name] of fields.entries()) {
    const amount = BigInt(at(digits, index)) * INTERVAL_FIELDS[name].size
    if (index > 0 && amount >= INTERVAL_FIELDS[at(fields, index - 1)].size) return 'outOfRange'
    total += amount
  }
  const value = (sign === '-') === (outerSign === '-') ? total : -total
  const bits = type.kind === 'year_month_interval' ? 32 : 64
  return BigInt.asIntN(bits, value) === value ? value : 'outOfRange'
}

const CALENDAR_UNITS: Readonly<Record<string, readonly [keyof CalendarInterval, bigint]>> = {
  year: ['months', 12n],
  month: ['months', 1n],
  week: ['days', 7n],
  day: ['days', 1n],
  hour: ['micros', MICROS_PER_HOUR],
  minute: ['micros', MICROS_PER_MINUTE],
  second: ['micros', MICROS_PER_SECOND],
  millisecond: ['micros', 1000n],
  microsecond: ['micros', 1n],
}
const CALENDAR_TERM = new RegExp(
  String.raw`([+-]?)\s*(?=\.?\d)(\d*)(?:\.(\d{0,9}))?\s+(${Object.keys(CALENDAR_UNITS).join('|')})s?(?:\s+|$)`,
  'y',
)

/** Reads `1 year -2 days`, with or without a leading `interval`. */
export function parseCalendarInterval(text: string): CalendarInterval | undefined {
  const terms = trimBlanks(text)
    .toLowerCase()
    .replace(/^interval\s+/, '')
  const totals = { months: 0n, days: 0n, micros: 0n }
  CALENDAR_TERM.lastIndex = 0
  do {
    const [, sign, whole = '', fraction = '', unit = ''] = CALENDAR_TERM.exec(terms) ?? []
    const [part, size] = CALENDAR_UNITS[unit] ?? []
    if (!part || !size || (unit !== 'second' && Number(fraction) > 0)) return undefined
    const amount = BigInt(whole) * size + microsOfFraction(fraction)
    totals[part] += sign === '-' ? -amount : amount
  } while (CALENDAR_TERM.lastIndex < terms.length)
  const { months, days, micros } = totals
  const fits = fitsInt64(micros) && [months, days].every((amount) => BigInt.asIntN(32, amount) === amount)
  return fits ? { months: Number(months), days: Number(days), micros } : undefined
}

export function microsOfFraction(digits: string): bigint {
  return BigInt(digits.slice(0, 6).padEnd(6, '0'))
}
