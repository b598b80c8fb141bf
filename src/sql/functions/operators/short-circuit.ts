import {
  type ColumnId,
  childrenOf,
  type Expression,
  findExpression,
  isFoldable,
  literal,
  type Sql,
} from '../../../core/expression.ts'
import { at } from '../../../core/lists.ts'
import { BOOLEAN } from '../../../core/types.ts'
import { coerce } from '../coercion.ts'
import { type Binder, translated } from '../definition.ts'
import type { Pair } from './operands.ts'

// Spark stops at the first operand of AND or OR that decides it, so people write `n <> 0 AND total / n > 1`.
// DuckDB may evaluate them all. Such an operand is put under the earlier ones that look like its guards; the
// others are left as they are, for DuckDB to join on and push down.

export const DIVISIONS = new Set(['/', '%', 'div', 'mod', 'pmod'])
/** Calls that fail on ordinary data, whichever argument is to blame. */
const PARTIAL = new Set([
  'getarrayitem',
  'element_at',
  'to_date',
  'to_timestamp',
  'to_timestamp_ltz',
  'to_timestamp_ntz',
  'unix_timestamp',
  'to_unix_timestamp',
])
const RAISING = new Set(['raise_error', 'assert_true'])
const MOST_GUARDS = 4
const MOST_WAITING = 16

/** `decisive` is the value that settles the connective: false for AND. */
export function withGuards(operands: readonly Expression[], decisive: boolean, binder: Binder): Expression[] {
  // Each test is filed under its first column.
  const tests = new Map<ColumnId, Expression[]>()
  return operands.map((operand) => {
    const risky = new Set(isJoinCondition(operand) ? [] : riskyColumns(operand))
    const guards = [...risky]
      .flatMap((id) => tests.get(id) ?? [])
      .filter((test) => columnsOf(test).every((id) => risky.has(id)))
    const [subject] = risky.size === 0 && isRepeatable(operand) ? columnsOf(operand) : []
    if (subject !== undefined)
      tests.set(subject, [...(tests.get(subject) ?? []), operand].slice(-MOST_GUARDS))
    if (guards.length === 0) return operand
    const outcome = literal(decisive, BOOLEAN)
    const exits = guards.flatMap((guard) => [decisive ? guard : binder.apply('not', guard), outcome])
    return asGuard(binder.apply('when', ...exits, operand))
  })
}

export interface FilterPlace {
  /** Whether a NULL drops the row as FALSE does, which holds but under NOT. */
  readonly dropsUnknown: boolean
  readonly tableOf: (column: ColumnId) => string | undefined
}

/**
 * For a connective in WHERE, HAVING or ON. Spark moves each test to its table and keeps their order there, so an
 * operand that may fail waits for the earlier ones on its own tables. Join conditions stay bare.
 */
export function withFilterGuards(
  name: 'and' | 'or',
  operands: readonly Expression[],
  { dropsUnknown, tableOf }: FilterPlace,
  binder: Binder,
): readonly Expression[] {
  if (!operands.every(isTruthValue)) return operands
  const tablesOf = (part: Expression): Set<string | undefined> => new Set(columnsOf(part).map(tableOf))
  const joins = (part: Expression): boolean => isJoinCondition(part) && tablesOf(part).size > 1
  const passes = (guard: Sql): Sql => {
    if (name === 'or') return `${guard} IS NOT TRUE`
    return dropsUnknown ? guard : `${guard} IS NOT FALSE`
  }
  return operands.map((operand, index) => {
    if (!mustWait(operand, binder) || findExpression(operand, joins)) return operand
    const tables = tablesOf(operand)
    const precedes = (test: Expression): boolean =>
      tables.size === 0 || [...tablesOf(test)].every((table) => tables.has(table))
    const guards = operands
      .slice(Math.max(0, index - MOST_WAITING), index)
      .filter((test) => isRepeatable(test) && precedes(test))
    if (guards.length === 0) return operand
    const sql = (result: Sql, ...tests: Sql[]): Sql =>
      tests.reduceRight(
        (rest, test) => `CASE WHEN ${passes(test)} THEN ${rest} ELSE ${name === 'or'} END`,
        result,
      )
    const args = [operand, ...guards].map((part) => coerce(part, BOOLEAN, binder))
    const guarded = translated({ name: 'when', args, type: BOOLEAN, sql })
    return asGuard({ ...guarded, label: operand.label })
  })
}

/**
 * For a connective whose value is wanted, which nothing joins on or pushes down: an operand that may fail waits
 * for all those before it. Undefined if none need wait.
 */
export function inOrder(
  name: 'and' | 'or',
  operands: readonly Expression[],
  binder: Binder,
): Expression | undefined {
  const waits = (operand: Expression, index: number): boolean => index > 0 && mustWait(operand, binder)
  const count = operands.filter(waits).length
  if (!operands.every(isTruthValue) || count === 0 || count > MOST_WAITING) return undefined
  const joined = (parts: readonly Expression[]): Expression =>
    parts.length === 1 ? at(parts, 0) : binder.apply(name, ...parts)
  let earlier: Expression[] = []
  for (const [index, operand] of operands.entries()) {
    if (!waits(operand, index)) {
      earlier.push(operand)
      continue
    }
    earlier = [oneAfterTheOther(name, [joined(earlier), operand], binder)]
  }
  return joined(earlier)
}

/** Spark works a constant connective out from the left. DuckDB would let a later operand settle it unseen. */
export function constantsInOrder(
  name: 'and' | 'or',
  operands: readonly Expression[],
  binder: Binder,
): Expression | undefined {
  const isComputed =
    operands.some(({ kind }) => kind === 'call') && operands.every((part) => isFoldable(part))
  if (!isComputed || operands.length > MOST_WAITING) return undefined
  return operands.reduce((before, next) => oneAfterTheOther(name, [before, next], binder))
}

function oneAfterTheOther(name: 'and' | 'or', pair: Pair, binder: Binder): Expression {
  const decisive = name === 'or'
  const ordered = translated({
    name: 'when',
    args: pair.map((operand) => coerce(operand, BOOLEAN, binder)),
    type: BOOLEAN,
    sql: (before, next) =>
      `CASE WHEN ${before} = ${decisive} THEN ${decisive} ELSE ${before} ${name.toUpperCase()} ${next} END`,
  })
  return asGuard(ordered)
}

function asGuard(expression: Expression): Expression {
  return expression.kind === 'call' ? { ...expression, isGuard: true } : expression
}

function isTruthValue({ type }: Expression): boolean {
  return type.kind === 'boolean' || type.kind === 'void'
}

function mustWait(operand: Expression, { settings }: Binder): boolean {
  return raises(operand) || (settings.ansi && mayFail(operand))
}

function raises(expression: Expression): boolean {
  if (expression.kind !== 'call' || (expression.name === 'when' && !expression.isGuard)) return false
  return RAISING.has(expression.name) || expression.args.some(raises)
}

/** An aggregate's argument. DuckDB computes it even for the rows that FILTER leaves out, where it may fail. */
export function onlyWhere(filter: Expression, value: Expression): Expression {
  if (value.kind !== 'call' || isFoldable(value)) return value
  const guarded = translated({
    name: 'when',
    args: [filter, value],
    type: value.type,
    nullable: value.nullable,
    sql: (condition, result) => `CASE WHEN ${condition} THEN ${result} END`,
  })
  return asGuard({ ...guarded, label: value.label })
}

/** The result, once `value` has been evaluated. DuckDB skips a value that it can see to make no difference. */
export function afterEvaluating(result: Expression, value: Expression): Expression {
  const both = translated({
    name: 'when',
    args: [value, result],
    type: result.type,
    nullable: result.nullable,
    sql: (first, second) => `CASE WHEN ${first} IS NULL THEN ${second} ELSE ${second} END`,
  })
  return asGuard({ ...both, label: result.label })
}

function isJoinCondition(operand: Expression): boolean {
  return (
    operand.kind === 'call' && operand.name === '=' && operand.args.every((side) => side.kind !== 'literal')
  )
}

export function mayFail(expression: Expression): boolean {
  return riskyColumns(expression).length > 0
}

/** The columns whose values may make the expression fail: those in a divisor, a cast string or a partial call. */
function riskyColumns(expression: Expression): ColumnId[] {
  if (expression.kind !== 'call' || expression.name === 'when') return []
  const [first, second] = expression.args
  const own = DIVISIONS.has(expression.name) && second ? columnsOf(second) : []
  const parsed = expression.name === 'cast' && first?.type.kind === 'string' ? columnsOf(first) : []
  if (PARTIAL.has(expression.name)) return columnsOf(expression)
  return [...own, ...parsed, ...expression.args.flatMap(riskyColumns)]
}

function columnsOf(expression: Expression): ColumnId[] {
  if (expression.kind !== 'column') return childrenOf(expression).flatMap(columnsOf)
  // A lambda's parameters have negative numbers.
  return expression.id < 0 ? [] : [expression.id]
}

/** Whether evaluating it a second time is cheap and gives the same value. */
export function isRepeatable(expression: Expression): boolean {
  return !findExpression(
    expression,
    (node) => node.kind === 'subquery' || (node.kind === 'call' && node.volatile === true),
  )
}
