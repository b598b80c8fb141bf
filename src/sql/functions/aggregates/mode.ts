import { type Expression, isFoldable, type SortKey } from '../../../core/expression.ts'
import { at } from '../../../core/lists.ts'
import { BOOLEAN, isFloating, isIntegral, STRING } from '../../../core/types.ts'
import { castSql } from '../../emit/engine-types.ts'
import { constantArgument, ensureOrderable } from '../arguments.ts'
import { type FunctionCall, type FunctionDefinition, translated } from '../definition.ts'
import { orderKey } from '../ordering.ts'
import { aggregateFunction } from './building.ts'
import { integerMode } from './mode-ties.ts'
import { orderLabel, soleOrdering, withinGroupError } from './within-group.ts'

/** The order whose first value wins a tie, if the call asks for one. */
function modeOrdering(call: FunctionCall): SortKey | undefined {
  if (call.args.length === 0) return soleOrdering(call)
  if (call.withinGroup.length > 0)
    throw withinGroupError(call, 'WRONG_NUM_ORDERINGS', 'The function requires 0 orderings.')
  const isDeterministic = call.args.length > 1 && constantArgument(call, 1, BOOLEAN) === true
  return isDeterministic ? { expression: at(call.args, 0), descending: false, nullsFirst: true } : undefined
}

function bindMode(call: FunctionCall): Expression {
  const ordering = modeOrdering(call)
  const value = ordering?.expression ?? at(call.args, 0)
  if (ordering) ensureOrderable(call, value.type)
  else if (isIntegral(value.type) && !call.windowed) return integerMode(call, value)
  // Of equally frequent values, DuckDB gives the one that it saw first. It takes a constant key for a percentile.
  const inputOrder =
    ordering && !isFoldable(value) ? [{ ...ordering, expression: orderKey(value) }] : undefined
  const modeOf = (counted: Expression): Expression =>
    call.aggregate({
      engineFunction: 'mode',
      args: [counted],
      type: counted.type,
      nullable: true,
      inputOrder,
    })
  if (!isFloating(value.type)) return modeOf(value)
  // Spark counts 0.0 and -0.0 apart. DuckDB does so only by their text, which gives each number back exactly.
  const text = translated({
    name: 'exact_text',
    args: [value],
    type: STRING,
    sql: (number) => `CASE WHEN isnan(${number}) THEN 'nan' ELSE ${castSql(number, STRING)} END`,
  })
  const { type } = value
  return translated({ name: 'mode', args: [modeOf(text)], type, sql: (found) => castSql(found, type) })
}

function modeLabel(args: readonly string[], call: FunctionCall): string {
  const ordering = modeOrdering(call)
  // Spark names the direction the wrong way round.
  return ordering ? `mode() ${orderLabel(ordering.expression, !ordering.descending)}` : `mode(${at(args, 0)})`
}

export const modeFunction: FunctionDefinition = aggregateFunction(
  ['mode'],
  'The most frequent value.',
  [0, 2],
  bindMode,
  { accepts: ['withinGroup'], label: modeLabel },
)
