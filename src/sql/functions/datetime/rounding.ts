import type { Expression, Sql } from '../../../core/expression.ts'
import { DATE, STRING, TIMESTAMP } from '../../../core/types.ts'
import { literalSql } from '../../emit/literals.ts'
import { failSql, withValue } from '../../emit/template.ts'
import { argument, plain } from '../arguments.ts'
import { type Binder, type FunctionDefinition, translated } from '../definition.ts'
import { WEEKDAY_NAMES } from './pattern-syntax.ts'
import { changeClockSql, instantSql, localSql } from './sql-clock.ts'

// Moving a date or timestamp to a boundary of the calendar.

/** DuckDB's name for each unit, by Spark's names in upper case. */
const DATE_UNITS: Readonly<Record<string, string>> = {
  YEAR: 'year',
  YYYY: 'year',
  YY: 'year',
  QUARTER: 'quarter',
  MONTH: 'month',
  MON: 'month',
  MM: 'month',
  WEEK: 'week',
}
const CLOCK_UNITS: Readonly<Record<string, string>> = {
  DAY: 'day',
  DD: 'day',
  HOUR: 'hour',
  MINUTE: 'minute',
  SECOND: 'second',
  MILLISECOND: 'milliseconds',
  MICROSECOND: 'microseconds',
}

/** An unknown unit gives NULL. */
function truncated(
  value: Expression,
  unit: Expression,
  units: Readonly<Record<string, string>>,
  binder: Binder,
  truncate: (value: Sql, engineUnit: string) => Sql,
): Expression {
  const shared = { name: 'trunc', type: value.type, nullable: true }
  const known = binder.constant(unit)
  if (known === undefined) {
    const branches = (time: Sql): Sql[] =>
      Object.entries(units).map(([name, engineUnit]) => `WHEN '${name}' THEN ${truncate(time, engineUnit)}`)
    const sql = (time: Sql, name: Sql): Sql => `CASE upper(${name}) ${branches(time).join(' ')} END`
    return translated({ ...shared, args: [value, unit], sql })
  }
  const engineUnit = typeof known === 'string' ? units[known.toUpperCase()] : undefined
  // No literal, since Spark's optimizer does not see that this is NULL.
  if (engineUnit === undefined)
    return translated({ ...shared, args: [value], sql: () => literalSql(null, value.type) })
  return translated({ ...shared, args: [value], sql: (time) => truncate(time, engineUnit) })
}

function truncateInstantSql(instant: Sql, unit: string, zone: string): Sql {
  const truncate = (local: Sql): Sql => `date_trunc('${unit}', ${local})`
  if (Object.values(DATE_UNITS).includes(unit)) return instantSql(truncate(localSql(instant, zone)), zone)
  return changeClockSql(instant, TIMESTAMP, unit.includes('second') ? 'UTC' : zone, truncate)
}

function nextDaySql(date: Sql, name: Sql, ansi: boolean): Sql {
  const branches = WEEKDAY_NAMES.map((weekday, index) => {
    const spellings = [weekday.slice(0, 2), weekday.slice(0, 3), weekday].map(
      (text) => `'${text.toUpperCase()}'`,
    )
    return `WHEN upper(${name}) IN (${spellings.join(', ')}) THEN ${index + 1}`
  })
  const illegal = failSql(DATE, 'ILLEGAL_DAY_OF_WEEK', 'Illegal input for day of week: ', { sql: name }, '.')
  return withValue(`CASE ${branches.join(' ')} END`, (weekday) => {
    const next = `${date} + CAST((${weekday} - isodow(${date}) + 6) % 7 + 1 AS INTEGER)`
    const isIllegal = `${weekday} IS NULL AND ${name} IS NOT NULL AND ${date} IS NOT NULL`
    return ansi ? `CASE WHEN ${isIllegal} THEN ${illegal} ELSE ${next} END` : next
  })
}

export const roundingFunctions: readonly FunctionDefinition[] = [
  {
    names: ['trunc'],
    summary: "The first day of a date's year, quarter, month or week.",
    arity: [2, 2],
    bind: (call) =>
      truncated(
        argument(call, 0, DATE),
        argument(call, 1, STRING),
        DATE_UNITS,
        call,
        (date, unit) => `CAST(date_trunc('${unit}', ${date}) AS DATE)`,
      ),
  },
  {
    names: ['date_trunc'],
    summary: 'The start of the year, day, hour or other unit in which a timestamp lies.',
    arity: [2, 2],
    bind(call) {
      const unit = argument(call, 0, STRING)
      const truncate = (instant: Sql, name: string): Sql =>
        truncateInstantSql(instant, name, call.settings.timeZone)
      return truncated(argument(call, 1, TIMESTAMP), unit, { ...DATE_UNITS, ...CLOCK_UNITS }, call, truncate)
    },
  },
  plain({
    names: ['last_day'],
    summary: "The last day of a date's month.",
    takes: [DATE],
    returns: DATE,
    sql: (date) => `last_day(${date})`,
  }),
  {
    names: ['next_day'],
    summary: 'The first date after the given one that falls on the named weekday.',
    arity: [2, 2],
    bind: (call) =>
      translated({
        name: call.name,
        args: [argument(call, 0, DATE), argument(call, 1, STRING)],
        type: DATE,
        nullable: true,
        sql: (date, name) => nextDaySql(date, name, call.settings.ansi),
      }),
  },
]
