import { type Call, type Expression, findExpression, isFoldable, literal } from '../../core/expression.ts'
import { at } from '../../core/lists.ts'
import { PLACEHOLDER_MARK } from '../emit/template.ts'
import type { Binder } from '../functions/definition.ts'
import { DIVISIONS, mayFail } from '../functions/operators/short-circuit.ts'

// Calls that may give NULL, but that Spark does not replace with NULL for one NULL argument.
const CHOOSING = new Set(['and', 'or', 'in', 'when', 'nullif', 'nanvl', 'greatest', 'least', 'elt'])
const EVALUATING = new Set([
  ...['concat', '||', 'concat_ws', 'array_join', 'format_string', 'get_json_object', 'mask'],
  ...['trim', 'btrim', 'ltrim', 'rtrim', 'locate', 'position', 'trunc', 'date_trunc'],
  ...['array_append', 'array_prepend', 'array_insert', 'array_repeat', 'sequence', 'map_concat'],
  ...['round', 'bround', 'aggregate', 'transform', 'filter', 'exists', 'forall', 'zip_with'],
])

const PASSING_NULL = new Set([
  ...['cast', '+', '-', '*', ...DIVISIONS, '&', '|', '^', 'pow', 'power', 'atan2'],
  ...['=', '<', '<=', '>', '>='],
])

const LOOK_UPS = new Set(['getarrayitem', 'getmapvalue', 'getstructfield'])
const CONSTRUCTORS = new Set(['array', 'map', 'named_struct'])

/** Under these, Spark leaves a failing constant to fail only when a row reaches it. */
export const CONDITIONALS = new Set(['when', 'coalesce', 'nanvl', 'nullif', 'assert_true'])
/** Spark takes these, and any call with a lambda, for no constants, whatever their arguments. */
const NEVER_CONSTANT = new Set(['raise_error', 'not_null', 'array_sort', 'array_compact'])

/** Whether Spark's optimizer sees that the expression is NULL in every row. */
export function isConstantNull(expression: Expression, binder: Binder): boolean {
  return expression.nullable && isNullLiteral(withNullsFolded(expression, binder))
}

/** Spark folds from the leaves up, so a call whose arguments have become constant is then worked out too. */
function withNullsFolded(expression: Expression, binder: Binder): Expression {
  if (expression.kind !== 'call' || !expression.nullable) return expression
  const nothing = literal(null, expression.type)
  if (isComputedConstant(expression)) return binder.constant(expression) === null ? nothing : expression
  const { name } = expression
  const args = expression.args.map((argument) => withNullsFolded(argument, binder))
  if (!waitsForRows(expression) && foldsToNull(name, args)) return nothing
  const folded = { ...expression, args }
  return isComputedConstant(folded) ? withNullsFolded(folded, binder) : folded
}

/** Whether Spark's optimizer may find it NULL in every row, by more rules than `isConstantNull` knows. */
export function mayBeConstantNull(expression: Expression, binder: Binder): boolean {
  if (expression.kind !== 'call' || !expression.nullable) return isNullLiteral(expression)
  if (isComputedConstant(expression)) return binder.constant(expression) === null
  const { name, args } = expression
  const mayBeNull = (part: Expression): boolean => mayBeConstantNull(part, binder)
  if (waitsForRows(expression)) return false
  if (name === 'coalesce') return args.every(mayBeNull)
  if (EVALUATING.has(name) || name === 'greatest' || name === 'least') {
    const varying = args.filter((argument) => !isFoldable(argument))
    return varying.length > 0 && varying.every(mayBeNull)
  }
  if (name !== 'when') return looksIntoConstructor(expression) || args.some(mayBeNull)
  const isTest = (index: number): boolean => index % 2 === 0 && index < args.length - 1
  const tests = args.filter((_, index) => isTest(index))
  const results = args.filter((_, index) => !isTest(index))
  const isDecided = tests.some((test) => mayBeNull(test) || hasConstantPart(test))
  return isDecided || results.every(mayBeNull)
}

function looksIntoConstructor({ name, args: [collection] }: Call): boolean {
  return LOOK_UPS.has(name) && collection?.kind === 'call' && CONSTRUCTORS.has(collection.name)
}

function hasConstantPart(test: Expression): boolean {
  if (isFoldable(test)) return true
  return test.kind === 'call' && ['and', 'or', 'not'].includes(test.name) && test.args.some(hasConstantPart)
}

function foldsToNull(name: string, args: readonly Expression[]): boolean {
  if (name === 'coalesce') return args.every(isNullLiteral)
  if (name === 'nullif') return args.slice(0, 1).every(isNullLiteral)
  return !CHOOSING.has(name) && !EVALUATING.has(name) && args.some(isNullLiteral)
}

function isNullLiteral(expression: Expression): boolean {
  return expression.kind === 'literal' && expression.value === null
}

/** DuckDB skips an argument where a NULL settles the result, and so would hide an error that Spark meets in it. */
export function meetingErrors(name: string, bound: Expression): Expression {
  if (bound.kind !== 'call') return bound
  const eager = EVALUATING.has(name) ? placesBeforeNull(bound.args) : placesEvaluatedFirst(bound)
  return eager.length > 0 ? { ...bound, eager } : bound
}

function placesBeforeNull(args: readonly Expression[]): number[] {
  const lastNull = args.findLastIndex(holdsPossibleNull)
  if (lastNull < 0) return []
  return [...args.keys()].filter((place) => place < lastNull || isComputedConstant(at(args, place)))
}

/** Spark evaluates a divisor first. It works a constant out beforehand, unless a written NULL removes the call. */
function placesEvaluatedFirst(call: Call): number[] {
  const { name, args } = call
  if (DIVISIONS.has(name) && (args.slice(1).some(mayFail) || args.slice(0, 1).some(hidesNull))) return [1]
  if (CONDITIONALS.has(name) || CHOOSING.has(name) || args.length < 2) return []
  const places = [...args.keys()]
  const lastHidden = args.findLastIndex(hidesNull)
  const constants = places.filter((place) => isComputedConstant(at(args, place)))
  if ((constants.length === 0 && lastHidden < 1) || isWrittenNull(call)) return []
  const nulls = places.filter((place) => holdsPossibleNull(at(args, place)))
  const meetsNull = (place: number): boolean => nulls.some((other) => other !== place)
  return places.filter((place) => place < lastHidden || (constants.includes(place) && meetsNull(place)))
}

/** Whether DuckDB may fold it to NULL while Spark still works it out for each row, as `concat(NULL, x)`. */
function hidesNull(argument: Expression): boolean {
  if (argument.kind !== 'call' || !argument.nullable || CONDITIONALS.has(argument.name)) return false
  if (!EVALUATING.has(argument.name)) return argument.args.some(hidesNull)
  const ignoresArguments = !argument.template.includes(PLACEHOLDER_MARK)
  return !isFoldable(argument) && (ignoresArguments || argument.args.some(holdsNullLiteral))
}

function holdsNullLiteral(argument: Expression): boolean {
  return argument.nullable && findExpression(argument, isNullLiteral) !== undefined
}

function waitsForRows(part: Expression): boolean {
  return (
    part.kind === 'call' && (NEVER_CONSTANT.has(part.name) || part.args.some(({ kind }) => kind === 'lambda'))
  )
}

/** A constant that Spark must work out, and may fail on. */
export function isComputedConstant(expression: Expression): boolean {
  return expression.kind === 'call' && isFoldable(expression) && !findExpression(expression, waitsForRows)
}

/**
 * Whether a NULL is sure to reach the top of the expression with no constant being worked out. Many functions pass
 * it on too, but others only seem to, and an error is better than an answer that Spark does not give.
 */
export function isWrittenNull(expression: Expression): boolean {
  if (expression.kind !== 'call') return isNullLiteral(expression)
  return PASSING_NULL.has(expression.name) && expression.args.some(isWrittenNull)
}

function holdsPossibleNull(argument: Expression): boolean {
  const mayBeNull = (part: Expression): boolean => part.nullable && isFoldable(part)
  return argument.nullable && findExpression(argument, mayBeNull) !== undefined
}
