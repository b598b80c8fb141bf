import type { AggregateCall, Call, ColumnId, Expression } from '../../core/expression.ts'
import { at } from '../../core/lists.ts'
import type { Comparison } from '../../core/predicate.ts'
import { type DataType, isFloating, isIntegral, sameType } from '../../core/types.ts'
import { canUpCast } from '../../sql/functions/cast/cast.ts'
import { integerDigits, isExact } from '../../sql/functions/number-types.ts'
import { MIRRORED } from '../../sql/optimize/predicates.ts'
import { computedTypeSql, type PgSql } from './literals.ts'
import {
  amongValues,
  compareTerms,
  compareWithValue,
  exactSql,
  holdsText,
  inexact,
  nullTest,
  orderedSql,
  type Term,
  valueSql,
} from './terms.ts'
import { computedMapping } from './types.ts'

// Only what cannot fail and has one meaning in both systems is translated. So there is no division, no integer
// arithmetic, which may overflow, and nothing that depends on a time zone or a language.

export type Terms = ReadonlyMap<ColumnId, Term>

const WILDCARDS: Readonly<Record<string, readonly [string, string]>> = {
  startswith: ['', '%'],
  endswith: ['%', ''],
  contains: ['%', '%'],
}

export function computedTerm(sql: PgSql, type: DataType): Term {
  if (!computedTypeSql(type)) inexact()
  return { sql, mapping: computedMapping(type), isComputed: true }
}

export function termOf(expression: Expression, terms: Terms): Term {
  const { type } = expression
  switch (expression.kind) {
    case 'column':
      return terms.get(expression.id) ?? inexact()
    case 'literal': {
      // ORDER BY refuses a bare constant, or takes it for a position.
      const cast = isIntegral(type) || type.kind === 'boolean' ? `::${computedTypeSql(type)}` : ''
      return computedTerm(`(${valueSql(expression.value, type)})${cast}`, type)
    }
    case 'call':
      // A CHAR column is stored padded.
      if (expression.name === 'char_padded') return termOf(at(expression.args, 0), terms)
      return computedTerm(callSql(expression, terms), type)
    case 'aggregate':
      return computedTerm(aggregateSql(expression, terms), type)
    default:
      return inexact()
  }
}

export function expressionSql(expression: Expression, terms: Terms): PgSql {
  return exactSql(termOf(expression, terms))
}

function callSql(call: Call, terms: Terms): PgSql {
  const { name, args } = call
  const operands = (): PgSql[] => args.map((arg) => expressionSql(arg, terms))
  const subject = (): Term => termOf(at(args, 0), terms)
  switch (name) {
    case 'and':
    case 'or':
      return `(${operands().join(` ${name.toUpperCase()} `)})`
    case 'not':
      return `(NOT ${operands()})`
    case 'isnull':
    case 'isnotnull':
      return nullTest(subject(), name === 'isnull')
    case '=':
    case '<':
    case '<=':
    case '>':
    case '>=':
      return comparisonSql(name, call, terms)
    case '<=>':
      return `(${operands().join(' IS NOT DISTINCT FROM ')})`
    case 'in':
      return amongValues(
        subject(),
        args.slice(1).map((item) => (item.kind === 'literal' ? item.value : inexact())),
      )
    case 'startswith':
    case 'endswith':
    case 'contains': {
      const part = at(args, 1)
      const [before = '', after = ''] = WILDCARDS[name] ?? []
      if (part.kind !== 'literal' || typeof part.value !== 'string') inexact()
      return holdsText(subject(), before, part.value, after)
    }
    case 'coalesce':
      return `coalesce(${operands().join(', ')})`
    case 'when':
      return call.isGuard ? inexact() : caseSql(operands())
    case 'cast':
      return wideningSql(at(operands(), 0), at(args, 0).type, call.type)
    case '+':
    case '-':
    case '*':
      return isLossless(call) ? `(${operands().join(` ${name} `)})` : inexact()
    default:
      return inexact()
  }
}

function comparisonSql(operator: Comparison, { args }: Call, terms: Terms): PgSql {
  const [left, right] = [at(args, 0), at(args, 1)]
  const isValue = right.kind === 'literal' && right.value !== null && sameType(left.type, right.type)
  if (isValue) return compareWithValue(termOf(left, terms), operator, right.value)
  if (left.kind === 'literal' && left.value !== null && sameType(left.type, right.type)) {
    return compareWithValue(termOf(right, terms), MIRRORED[operator] as Comparison, left.value)
  }
  return compareTerms(termOf(left, terms), operator, termOf(right, terms))
}

/** From conditions and results in turn, and perhaps a last result. */
function caseSql(parts: readonly PgSql[]): PgSql {
  const clauses = parts.map((part, index) => {
    if (index % 2 === 1) return `THEN ${part}`
    return index === parts.length - 1 ? `ELSE ${part}` : `WHEN ${part}`
  })
  return `CASE ${clauses.join(' ')} END`
}

function wideningSql(sql: PgSql, from: DataType, to: DataType): PgSql {
  if (sameType(from, to)) return sql
  if (!canUpCast(from, to)) inexact()
  // PostgreSQL compares integers of any two sizes, and can then still use an index.
  if (isIntegral(from) && isIntegral(to)) return sql
  if (isExact(from) && to.kind === 'decimal') return `(${sql})::numeric`
  return (isIntegral(from) || isFloating(from)) && to.kind === 'double' ? `(${sql})::float8` : inexact()
}

/** Whether it is decimal arithmetic whose type holds every digit of every result. */
function isLossless({ name, args, type }: Call): boolean {
  const [left, right] = args.map((arg) => arg.type)
  if (type.kind !== 'decimal' || left?.kind !== 'decimal' || right?.kind !== 'decimal') return false
  const [leftDigits, rightDigits] = [integerDigits(left), integerDigits(right)]
  const scale = name === '*' ? left.scale + right.scale : Math.max(left.scale, right.scale)
  const digits = name === '*' ? leftDigits + rightDigits : Math.max(leftDigits, rightDigits) + 1
  return type.scale >= scale && integerDigits(type) >= digits
}

/** Spark's sum starts from zero, and so is never -0.0. */
function doubleSumSql(sum: PgSql): PgSql {
  return `(${sum} + 0)`
}

/** These are the engine's aggregates. What makes Spark's of them, such as a check for overflow, is done here. */
function aggregateSql(call: AggregateCall, terms: Terms): PgSql {
  const { engineFunction, args, distinct, filter, inputOrder } = call
  if (inputOrder.length > 0 || args.length > 1) inexact()
  const only = filter ? ` FILTER (WHERE ${expressionSql(filter, terms)})` : ''
  const over = (name: string, sql: PgSql): PgSql => `${name}(${distinct ? 'DISTINCT ' : ''}${sql})${only}`
  if (engineFunction === 'count_star') return over('count', '*')

  const term = termOf(args[0] ?? inexact(), terms)
  const { type } = term.mapping
  switch (engineFunction) {
    case 'count':
      return over('count', distinct ? exactSql(term) : term.sql)
    case 'min':
    case 'max':
      if (type.kind !== 'boolean') return `(${over(engineFunction, orderedSql(term))})`
      return over(engineFunction === 'min' ? 'bool_and' : 'bool_or', exactSql(term))
    case 'bool_and':
    case 'bool_or':
      return over(engineFunction, exactSql(term))
    case 'sum':
      if (type.kind === 'double') return doubleSumSql(over('sum', exactSql(term)))
      return isExact(type) ? over('sum', exactSql(term)) : inexact()
    case 'avg':
      // PostgreSQL's own average also sums squares, which may overflow.
      if (type.kind !== 'double') inexact()
      return `(${doubleSumSql(over('sum', exactSql(term)))} / nullif(${over('count', exactSql(term))}, 0))`
    default:
      return inexact()
  }
}
