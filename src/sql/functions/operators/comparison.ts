import { type Expression, isFoldable, isVolatile, literal, type Sql } from '../../../core/expression.ts'
import { at } from '../../../core/lists.ts'
import { BIGINT, BOOLEAN, type DataType, isIntegral, isNumeric, sameType } from '../../../core/types.ts'
import { ensureOrderable } from '../arguments.ts'
import { canUpCast, castModeOf, convertSql } from '../cast/cast.ts'
import { sameNumberAs } from '../cast/fold.ts'
import { coerce, comparisonType } from '../coercion.ts'
import { type FunctionCall, type FunctionDefinition, translated } from '../definition.ts'
import { labelOf } from '../labels.ts'
import { decimalFor, exactRange, isExact, powerOfTen } from '../number-types.ts'
import { orderKeySql } from '../ordering.ts'
import { decimalOperandType, differentTypes, infixLabel, operandsOf, type Pair } from './operands.ts'

type Comparison = '=' | '<=>' | '<' | '<=' | '>' | '>='

function commonType(comparison: Comparison, [left, right]: Pair, call: FunctionCall): DataType {
  const besideDecimal = left.type.kind === 'decimal' || right.type.kind === 'decimal'
  const typeOf = (operand: Expression): DataType =>
    besideDecimal && isExact(operand.type) ? decimalOperandType(operand) : operand.type
  const type = comparisonType(typeOf(left), typeOf(right), call.settings)
  if (type) {
    ensureOrderable(call, type)
    return type
  }
  const number = [left, right].find((operand) => isNumeric(operand.type))
  const hasBoolean = left.type.kind === 'boolean' || right.type.kind === 'boolean'
  if (number && hasBoolean && isEquality(comparison) && !call.settings.ansi) return number.type
  throw differentTypes(call, left.type, right.type)
}

function isEquality(comparison: Comparison): boolean {
  return comparison === '=' || comparison === '<=>'
}

/**
 * A literal of the common type as one of `subject`'s own, where that compares alike. The subject then needs
 * no cast, so a scan can use the comparison.
 */
export function narrowedLiteral(candidate: Expression, subject: DataType): Expression | undefined {
  const common = candidate.type
  if (candidate.kind !== 'literal' || !isExact(common) || !isExact(subject)) return undefined
  const value = canUpCast(subject, common) ? sameNumberAs(candidate.value, common, subject) : undefined
  return value === undefined ? undefined : { ...candidate, value, type: subject, folded: true }
}

function comparedSql(comparison: Comparison, left: Sql, right: Sql, type: DataType): Sql {
  if (isEquality(comparison)) return `${left} ${comparison === '=' ? '=' : 'IS NOT DISTINCT FROM'} ${right}`
  return `${orderKeySql(left, type)} ${comparison} ${orderKeySql(right, type)}`
}

/** Spark turns `i < 0.5` into `i < 1`, and `i < 1e30` into TRUE, before it names the column. */
function withWholeBound(comparison: Comparison, operands: Pair): Pair | boolean {
  const side = operands.findIndex((operand) => operand.kind === 'literal' && operand.type.kind === 'decimal')
  const [bound, subject] = [operands[side], operands[1 - side]]
  if (isEquality(comparison) || bound?.kind !== 'literal' || !subject || !isIntegral(subject.type))
    return operands
  if (bound.folded || typeof bound.value !== 'bigint') return operands
  const unit = powerOfTen(decimalFor(bound.type).scale)
  const [least, greatest] = exactRange(BIGINT)
  const isUpper = comparison.startsWith('<') === (side === 1)
  if (bound.value > greatest * unit) return isUpper
  if (bound.value < least * unit) return !isUpper
  const rest = ((bound.value % unit) + unit) % unit
  const roundsUp = rest > 0n && isUpper !== comparison.endsWith('=')
  const whole = literal((bound.value - rest) / unit + (roundsUp ? 1n : 0n), BIGINT)
  return side === 1 ? [subject, whole] : [whole, subject]
}

function comparisonLabel(comparison: Comparison, labels: readonly string[], call: FunctionCall): string {
  const operands = withWholeBound(comparison, operandsOf(call))
  if (typeof operands === 'boolean') return String(operands)
  const shown = operands.map((operand, index) =>
    operand === call.args[index] ? at(labels, index) : labelOf(operand),
  )
  return infixLabel(comparison)(shown, call)
}

function compare(comparison: Comparison, given: Pair, call: FunctionCall): Expression {
  const operands = withWholeBound(comparison, given)
  if (typeof operands === 'boolean') return literal(operands, BOOLEAN)
  const [left, right] = operands
  const type = commonType(comparison, [left, right], call)
  let args: Pair = [coerce(left, type, call), coerce(right, type, call)]
  if (!sameType(left.type, right.type)) {
    const narrowRight = narrowedLiteral(args[1], left.type)
    const narrowLeft = narrowedLiteral(args[0], right.type)
    if (narrowRight) args = [left, narrowRight]
    else if (narrowLeft) args = [narrowLeft, right]
  }
  return translated({
    name: comparison,
    args,
    type: BOOLEAN,
    nullable: comparison === '<=>' ? false : undefined,
    sql: (first, second) =>
      comparedSql(
        comparison,
        keptWholeSql(first, args[0], args[1]),
        keptWholeSql(second, args[1], args[0]),
        type,
      ),
  })
}

/** DuckDB would turn `x + 1 > 100` into `x > 99`, and so miss an overflow. COALESCE hides the sum from it. */
function keptWholeSql(sql: Sql, operand: Expression, other: Expression): Sql {
  const isMovable =
    operand.kind === 'call' &&
    ['+', '-', '*'].includes(operand.name) &&
    isIntegral(operand.type) &&
    operand.args.some((arg) => isFoldable(arg))
  return isMovable && isFoldable(other) ? `coalesce(${sql}, NULL)` : sql
}

/** A comparison over DuckDB text, for a translation that has another use for an operand. */
export function comparerOf(
  comparison: Comparison,
  operands: Pair,
  call: FunctionCall,
): (left: Sql, right: Sql) => Sql {
  const type = commonType(comparison, operands, call)
  const convert = (sql: Sql, operand: Expression): Sql =>
    `(${convertSql(sql, operand.type, type, castModeOf(call.settings), call.settings)})`
  return (left, right) =>
    comparedSql(comparison, convert(left, operands[0]), convert(right, operands[1]), type)
}

function bindBetween(call: FunctionCall): Expression {
  const [value, low] = operandsOf(call)
  const high = at(call.args, 2)
  if (!isVolatile(value))
    return call.apply('and', compare('>=', [value, low], call), compare('<=', [value, high], call))
  const atLeast = comparerOf('>=', [value, low], call)
  const atMost = comparerOf('<=', [value, high], call)
  const sql = (subject: Sql, from: Sql, to: Sql): Sql =>
    `${atLeast(subject, from)} AND ${atMost(subject, to)}`
  return translated({ name: 'between', args: call.args, type: BOOLEAN, sql })
}

function comparison(symbol: Comparison, summary: string, ...aliases: string[]): FunctionDefinition {
  return {
    names: [symbol, ...aliases],
    summary,
    arity: [2, 2],
    bind: (call) => compare(symbol, operandsOf(call), call),
    label: (labels, call) => comparisonLabel(symbol, labels, call),
  }
}

export const comparisonFunctions: readonly FunctionDefinition[] = [
  comparison('=', 'Whether two values are equal.', '=='),
  comparison('<=>', 'Whether two values are equal or both NULL.'),
  comparison('<', 'Whether the first value is less than the second.'),
  comparison('<=', 'Whether the first value is at most the second.'),
  comparison('>', 'Whether the first value is greater than the second.'),
  comparison('>=', 'Whether the first value is at least the second.'),
  {
    names: ['equal_null'],
    summary: 'Whether two values are equal or both NULL.',
    arity: [2, 2],
    bind: (call) => compare('<=>', operandsOf(call), call),
  },
  {
    names: ['between'],
    summary: 'Whether a value lies between two others, both included.',
    arity: [3, 3],
    parameters: [{ name: 'input' }, { name: 'lower' }, { name: 'upper' }],
    bind: bindBetween,
  },
]
