import { type ColumnId, type Expression, mapChildren } from '../../core/expression.ts'
import type { Join, Plan, With } from '../../core/plan.ts'
import { addReferences, forEachPlan, mapInputs, subqueriesOf } from '../../core/plan-walk.ts'
import { isRepeatable } from '../functions/operators/short-circuit.ts'
import { hasWindow, joinKeys, readsOnly } from './conditions.ts'
import { mapExpressions } from './map-expressions.ts'
import { conjunctsOf, MIRRORED, testedColumn } from './predicates.ts'

/** The columns that a node's reader uses, where it cannot tell how often a row comes. */
type Sought = ReadonlySet<ColumnId>

/**
 * IN and EXISTS ask only whether a row is there. So under them, a join that takes no column from one side needs one
 * match for each row of the other, and not every pair. The plan must have been pruned of unused columns.
 */
export function withSemiJoins(plan: Plan): Plan {
  const readers = new Map<number, number>()
  let hasJoin = false
  let hasSubquery = false
  forEachPlan(plan, (node) => {
    hasJoin ||= node.kind === 'join'
    hasSubquery ||= subqueriesOf(node).length > 0
    if (node.kind === 'cteReference') readers.set(node.tableId, (readers.get(node.tableId) ?? 0) + 1)
  })
  return hasJoin && hasSubquery ? new Rewriter(readers).rewrite(plan) : plan
}

class Rewriter {
  /** For each common table, what those of its readers seek that cannot tell repeats. */
  readonly #soughtOfTables = new Map<number, (readonly ColumnId[])[]>()

  /** `readers` counts all the readers of each common table. */
  constructor(private readonly readers: ReadonlyMap<number, number>) {}

  rewrite(original: Plan, sought?: Sought): Plan {
    const plan = mapExpressions(original, (expression) => this.#expression(expression))
    if (plan.kind === 'with') return this.#with(plan, sought)
    if (!sought) return mapInputs(plan, (input) => this.rewrite(input))
    if (plan.kind === 'cteReference') {
      const known = this.#soughtOfTables.get(plan.tableId) ?? []
      this.#soughtOfTables.set(plan.tableId, [...known, plan.sources])
    }
    const node = asSemiJoin(plan, sought) ?? plan
    const below = soughtBelow(node, sought)
    return withInputColumns(mapInputs(node, (input) => this.rewrite(input, below)))
  }

  /** A table is read only by the body and by later tables, so they are taken last to first. */
  #with(plan: With, sought: Sought | undefined): Plan {
    const input = this.rewrite(plan.input, sought)
    const tables = plan.tables.toReversed().map((table) => {
      const seekers = this.#soughtOfTables.get(table.id) ?? []
      const isOnlySought = !table.recursion && seekers.length === this.readers.get(table.id)
      return { ...table, plan: this.rewrite(table.plan, isOnlySought ? new Set(seekers.flat()) : undefined) }
    })
    return { ...plan, input, columns: input.columns, tables: tables.reverse() }
  }

  #expression(expression: Expression): Expression {
    const rest = mapChildren(expression, (child) => this.#expression(child))
    if (rest.kind !== 'subquery') return rest
    const sought = rest.form === 'scalar' ? undefined : new Set(rest.plan.columns.map(({ id }) => id))
    return { ...rest, plan: this.rewrite(rest.plan, sought) }
  }
}

/** Undefined where the number of an input's rows may show in the node's. */
function soughtBelow(plan: Plan, sought: Sought): Sought | undefined {
  const reading = (kept: Iterable<ColumnId>, expressions: readonly Expression[]): Sought | undefined =>
    expressions.every(isRepeatable)
      ? expressions.reduce((all, expression) => addReferences(expression, all), new Set(kept))
      : undefined
  switch (plan.kind) {
    case 'project':
      return hasWindow(plan) ? undefined : reading([], plan.expressions)
    case 'filter':
      return reading(sought, [plan.condition])
    case 'join': {
      const own = plan.columns.map(({ id }) => id)
      return plan.lateral ? undefined : reading(own, plan.condition ? [plan.condition] : [])
    }
    default:
      return undefined
  }
}

/** A filter's input may have lost the columns of a join's other side. */
function withInputColumns(plan: Plan): Plan {
  return plan.kind === 'filter' ? { ...plan, columns: plan.input.columns } : plan
}

/** For a join, or a filter of one that has no condition of its own. */
function asSemiJoin(plan: Plan, sought: Sought): Join | undefined {
  const isFilteredProduct = plan.kind === 'filter' && plan.input.kind === 'join' && !plan.input.condition
  const join = isFilteredProduct ? { ...plan.input, condition: plan.condition } : plan
  if (join.kind !== 'join' || !isPlainInnerJoin(join)) return undefined
  const isUnused = (side: Plan): boolean => !side.columns.some(({ id }) => sought.has(id))
  if (!isUnused(join.left) && !isUnused(join.right)) return undefined
  const [left, right] = isUnused(join.right) ? [join.left, join.right] : [join.right, join.left]
  return { ...join, type: 'semi', left, right, columns: left.columns }
}

/** A longer chain of joins is better left for the engine to order. */
function isPlainInnerJoin(join: Join): boolean {
  const { type, lateral, left, right, condition } = join
  if (type !== 'inner' || lateral || !condition || left.kind === 'join' || right.kind === 'join') return false
  const both = { ...join, columns: [...left.columns, ...right.columns] }
  const comparesSides = (test: Expression): boolean =>
    readsOnly(test, both) && !readsOnly(test, left) && !readsOnly(test, right)
  return cannotFail(condition) && conjunctsOf(condition).every(comparesSides) && joinKeys(join, []).length > 0
}

/** Another test may fail on a pair that a semi join never comes to. */
function cannotFail(test: Expression): boolean {
  if (test.kind !== 'call') return false
  if (['and', 'or', 'not'].includes(test.name)) return test.args.every(cannotFail)
  return test.name in MIRRORED && test.args.every(testedColumn)
}
