import { type Expression, literal } from '../../core/expression.ts'
import { at } from '../../core/lists.ts'
import { BIGINT, type DataType, DOUBLE, INT } from '../../core/types.ts'
import { castSql } from '../emit/engine-types.ts'
import { argument, constantArgument, mismatch, strictArgument } from './arguments.ts'
import { type FunctionCall, type FunctionDefinition, translated } from './definition.ts'

/** DuckDB numbers rows with a BIGINT. */
function numbered(call: FunctionCall, type: DataType, args: readonly Expression[] = []): Expression {
  const request = { engineFunction: call.name, args, nullable: false }
  if (type.kind === 'double') return call.aggregate({ ...request, type })
  const number = call.aggregate({ ...request, type: BIGINT })
  return translated({ name: call.name, args: [number], type, sql: (value) => castSql(value, type) })
}

function ranking(label: string, summary: string, type: DataType): FunctionDefinition {
  const names = [label.toLowerCase()]
  return {
    names,
    kind: 'window',
    summary,
    // Spark lets the ranks have arguments, and ignores them.
    arity: [0, label.endsWith('RANK') ? Number.POSITIVE_INFINITY : 0],
    bind: (call) => numbered(call, type),
    label: () => `${label}()`,
  }
}

function positiveConstant(call: FunctionCall, index: number, parameter: string): Expression {
  const value = constantArgument(call, index, INT)
  if (typeof value === 'number' && value > 0) return literal(value, INT)
  throw mismatch(
    call,
    'VALUE_OUT_OF_RANGE',
    `The ${parameter} must be greater than 0 (current value = ${value}).`,
  )
}

function bindNtile(call: FunctionCall): Expression {
  if (call.args.length === 0) return numbered(call, INT, [literal(1, INT)])
  strictArgument(call, 0, INT)
  return numbered(call, INT, [positiveConstant(call, 0, 'buckets')])
}

function offsetFunction(name: 'lag' | 'lead', summary: string): FunctionDefinition {
  return {
    names: [name],
    kind: 'window',
    summary,
    arity: [1, 3],
    accepts: ['nullTreatment'],
    label: ([value, offset = '1', otherwise = 'NULL']) => `${name}(${value}, ${offset}, ${otherwise})`,
    bind(call) {
      const value = at(call.args, 0)
      const offset = literal(call.args.length > 1 ? constantArgument(call, 1, INT) : 1, INT)
      if (offset.value === null) throw mismatch(call, 'UNEXPECTED_NULL', 'The offset must not be null.')
      const otherwise = call.args.length > 2 ? [argument(call, 2, value.type)] : []
      const nullable = value.nullable || otherwise.every((fallback) => fallback.nullable)
      const args = [value, offset, ...otherwise]
      return call.aggregate({
        engineFunction: name,
        args,
        type: value.type,
        nullable,
        ignoreNulls: call.ignoreNulls,
      })
    },
  }
}

export const windowFunctions: readonly FunctionDefinition[] = [
  ranking('row_number', "The row's number in its partition, from 1.", INT),
  ranking('RANK', 'One more than the number of rows that come strictly before.', INT),
  ranking('DENSE_RANK', 'The rank without gaps after ties.', INT),
  ranking('PERCENT_RANK', 'The rank as a fraction from 0 to 1.', DOUBLE),
  ranking('cume_dist', 'The share of the rows that come before or tie.', DOUBLE),
  {
    names: ['ntile'],
    kind: 'window',
    summary: 'Which of so many groups of nearly equal size the row falls in, from 1.',
    arity: [0, 1],
    bind: bindNtile,
    label: ([buckets = '1']) => `ntile(${buckets})`,
  },
  offsetFunction('lag', 'The value so many rows earlier, or a default.'),
  offsetFunction('lead', 'The value so many rows later, or a default.'),
  {
    names: ['nth_value'],
    kind: 'window',
    summary: 'The value in the nth row of the frame, from 1.',
    arity: [2, 2],
    accepts: ['nullTreatment'],
    label: (args, call) => `nth_value(${args.join(', ')})${call.ignoreNulls ? ' ignore nulls' : ''}`,
    bind(call) {
      const value = at(call.args, 0)
      const args = [value, positiveConstant(call, 1, 'offset')]
      return call.aggregate({
        engineFunction: 'nth_value',
        args,
        type: value.type,
        nullable: true,
        ignoreNulls: call.ignoreNulls,
      })
    },
  },
]
