import { unsupported } from '../../../core/errors.ts'
import type { Expression, Sql } from '../../../core/expression.ts'
import { at } from '../../../core/lists.ts'
import { BOOLEAN, type DataType, INT, isFloating, isNested } from '../../../core/types.ts'
import { fieldSql, structSql } from '../../emit/engine-types.ts'
import { failSql, invokeSql, withValue } from '../../emit/template.ts'
import { constantArgument, mismatch, quotedType, strictArgument } from '../arguments.ts'
import { type FunctionCall, type FunctionDefinition, translated } from '../definition.ts'
import { filterSql, labelWithDefaults, transformSql } from '../idioms.ts'
import { orderKeySql } from '../ordering.ts'
import { type ArrayExpression, arrayArgument, orderableArray } from './operands.ts'

type Direction = 'ASC' | 'DESC'

/** The list in the order of its elements' keys; equal ones stay as they were. */
function sortByKeySql(items: Sql, key: (item: Sql, position: Sql) => Sql): Sql {
  return withValue(items, (list) => {
    const keyed = transformSql(list, (item, position) => structSql([key(item, position), position]))
    return `list_select(${list}, ${transformSql(`list_sort(${keyed})`, (entry) => fieldSql(entry, 1))})`
  })
}

function sortSql(items: Sql, element: DataType, direction: Direction, nulls: 'FIRST' | 'LAST'): Sql {
  const order = `'${direction}', 'NULLS ${nulls}'`
  // The engine's sort would turn -0.0 into 0.0.
  if (!isNested(element) && !isFloating(element)) return `list_sort(${items}, ${order})`
  return withValue(items, (list) => {
    const keys = transformSql(list, (item) => orderKeySql(item, element))
    return `list_select(${list}, list_grade_up(${keys}, ${order}))`
  })
}

function sorted(
  array: ArrayExpression,
  direction: Direction,
  nulls: 'FIRST' | 'LAST',
  name = 'sort_array',
): Expression {
  const { type } = array
  return translated({
    name,
    args: [array],
    type,
    sql: (list) => sortSql(list, type.element, direction, nulls),
  })
}

function sortArray(call: FunctionCall): Expression {
  arrayArgument(call, 0)
  if (call.args.length > 1) strictArgument(call, 1, BOOLEAN)
  const array = orderableArray(call)
  const [ascending, descending] = [sorted(array, 'ASC', 'FIRST'), sorted(array, 'DESC', 'LAST')]
  if (call.args.length === 1) return ascending
  const isAscending = constantArgument(call, 1, BOOLEAN)
  if (isAscending === null) return { kind: 'literal', value: null, type: array.type, nullable: true }
  return isAscending ? ascending : descending
}

/** SQL cannot sort by a comparison, so an element's key is the number of those that come before it. */
function sortByComparator(call: FunctionCall): Expression {
  const array = arrayArgument(call, 0)
  const element = { type: array.type.element, nullable: array.type.containsNull }
  const comparator = call.lambda(1, [element, element])
  if (comparator.type.kind !== 'int') {
    const detail = `The \`lambdafunction\` requires return "INT" type, but the actual is ${quotedType(comparator.type)} type.`
    throw mismatch(call, 'UNEXPECTED_RETURN_TYPE', detail)
  }
  const gaveNull = failSql(
    INT,
    'COMPARATOR_RETURNS_NULL',
    'The comparator has returned a NULL. It should return a positive, zero or negative integer.',
  )
  return translated({
    name: 'array_sort',
    args: [array, comparator],
    type: array.type,
    nullable: array.nullable,
    sql: (list, compare) =>
      sortByKeySql(list, (item, position) => {
        // Like Java's sort, ask only whether the later element is less than the earlier one.
        const isLess = (later: Sql, earlier: Sql): Sql =>
          `coalesce(${invokeSql(compare, later, earlier)}, ${gaveNull}) < 0`
        const before = filterSql(list, (other, place) => {
          return `CASE WHEN ${place} > ${position} THEN ${isLess(other, item)} WHEN ${place} < ${position} THEN NOT ${isLess(item, other)} END`
        })
        return `len(${before})`
      }),
  })
}

function extreme(call: FunctionCall): Expression {
  const array = orderableArray(call)
  const type = array.type.element
  const isLeast = call.name === 'array_min'
  // Of 0.0 and -0.0, Spark keeps the first and DuckDB the last.
  const arranged = (list: Sql): Sql => (isFloating(type) ? `list_reverse(${list})` : list)
  return translated({
    name: call.name,
    args: [array],
    type,
    nullable: true,
    sql: (list) =>
      isNested(type)
        ? `list_extract(${sortSql(list, type, isLeast ? 'ASC' : 'DESC', 'LAST')}, 1)`
        : `list_aggregate(${arranged(list)}, '${isLeast ? 'min' : 'max'}')`,
  })
}

/** Spark names the column after the comparator that it supplies. */
const DEFAULT_COMPARATOR =
  'lambdafunction((IF(((_ IS NULL) AND (_ IS NULL)), 0, (IF((_ IS NULL), 1, (IF((_ IS NULL), -1, (IF((_ < _), -1, (IF((_ > _), 1, 0)))))))))), _, _)'.replaceAll(
    '_',
    'namedlambdavariable()',
  )

export const sortingFunctions: readonly FunctionDefinition[] = [
  {
    names: ['sort_array'],
    summary: 'An array in ascending order with NULLs first or, given false, the other way round.',
    arity: [1, 2],
    label: labelWithDefaults(1, ['true']),
    bind: sortArray,
  },
  {
    names: ['array_sort'],
    summary: 'An array in ascending order with NULLs last, or in the order of a comparator.',
    arity: [1, 2],
    label: labelWithDefaults(1, [DEFAULT_COMPARATOR]),
    bind: (call) =>
      call.args.length > 1 ? sortByComparator(call) : sorted(orderableArray(call), 'ASC', 'LAST', call.name),
  },
  {
    names: ['array_min', 'array_max'],
    summary: 'The least or greatest element that is not NULL.',
    arity: [1, 1],
    bind: extreme,
  },
  {
    names: ['shuffle'],
    summary: 'An array in random order.',
    arity: [1, 2],
    bind(call) {
      if (call.args.length > 1) throw unsupported('shuffle with a seed')
      const args = [arrayArgument(call, 0)]
      const sql = (list: Sql): Sql => sortByKeySql(list, () => 'random()')
      return translated({ name: 'shuffle', args, type: at(args, 0).type, volatile: true, sql })
    },
  },
]
