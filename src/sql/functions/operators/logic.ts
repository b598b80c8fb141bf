import type { Expression, Sql } from '../../../core/expression.ts'
import { at } from '../../../core/lists.ts'
import { BOOLEAN } from '../../../core/types.ts'
import { plain } from '../arguments.ts'
import { coerce } from '../coercion.ts'
import { type FunctionCall, type FunctionDefinition, translated } from '../definition.ts'
import { wrongOperands } from './operands.ts'
import { constantsInOrder, withGuards } from './short-circuit.ts'

function booleanOperands(call: FunctionCall): Expression[] {
  const hasBoolean = call.args.some((arg) => arg.type.kind === 'boolean')
  return call.args.map((operand, index) => {
    const { type } = operand
    const isReadable = type.kind === 'string' && call.settings.ansi && hasBoolean
    if (type.kind === 'boolean' || type.kind === 'void' || isReadable) return coerce(operand, BOOLEAN, call)
    const other = at(call.args, index === 0 ? 1 : 0).type
    throw wrongOperands(call, 'BOOLEAN', type, other)
  })
}

const MOST_VISIBLE_ALTERNATIVES = 64

/** DuckDB's rewrites of OR take time that grows with the square of its length; COALESCE hides a long one. */
function joinedSql(operands: readonly Sql[], keyword: string): Sql {
  if (keyword === 'AND' || operands.length <= MOST_VISIBLE_ALTERNATIVES) return operands.join(` ${keyword} `)
  const half = operands.length >> 1
  const halves = [operands.slice(0, half), operands.slice(half)]
  return halves.map((part) => `coalesce(${joinedSql(part, keyword)}, NULL)`).join(' OR ')
}

function connective(name: 'and' | 'or', summary: string): FunctionDefinition {
  const keyword = name.toUpperCase()
  return {
    names: [name],
    summary,
    arity: [2, Number.POSITIVE_INFINITY],
    bind(call) {
      const operands = booleanOperands(call).flatMap((arg) =>
        arg.kind === 'call' && arg.name === name ? arg.args : [arg],
      )
      const ordered = constantsInOrder(name, operands, call)
      if (ordered) return ordered
      const args = call.settings.ansi ? withGuards(operands, name === 'or', call) : operands
      return translated({ name, args, type: BOOLEAN, sql: (...all) => joinedSql(all, keyword) })
    },
    label: (args) => args.reduce((left, right) => `(${left} ${keyword} ${right})`),
  }
}

export const logicFunctions: readonly FunctionDefinition[] = [
  connective('and', 'True if every operand is, false if any is, and otherwise NULL.'),
  connective('or', 'True if any operand is, false if all are, and otherwise NULL.'),
  plain({
    names: ['not', '!'],
    summary: 'The opposite of a boolean.',
    takes: [BOOLEAN],
    returns: BOOLEAN,
    sql: (value) => `NOT ${value}`,
    label: (args) => `(NOT ${at(args, 0)})`,
  }),
  plain({
    names: ['isnull'],
    summary: 'Whether a value is NULL.',
    takes: ['any'],
    returns: BOOLEAN,
    nullable: false,
    sql: (value) => `${value} IS NULL`,
    label: (args) => `(${at(args, 0)} IS NULL)`,
  }),
  plain({
    names: ['isnotnull'],
    summary: 'Whether a value is other than NULL.',
    takes: ['any'],
    returns: BOOLEAN,
    nullable: false,
    sql: (value) => `${value} IS NOT NULL`,
    label: (args) => `(${at(args, 0)} IS NOT NULL)`,
  }),
]
