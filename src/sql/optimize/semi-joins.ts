import { type ColumnId, type Expression, mapChildren } from '../../core/expression.ts'
import type { Join, Plan, With } from '../../core/plan.ts'
import { addReferences, forEachPlan, mapInputs, readerCounts, subqueriesOf } from '../../core/plan-walk.ts'
import { isRepeatable, mayFail } from '../functions/operators/short-circuit.ts'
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
  let hasJoin = false
  let hasSubquery = false
  forEachPlan(plan, (node) => {
    hasJoin ||= node.kind === 'join'
    hasSubquery ||= subqueriesOf(node).length > 0
  })
  return hasJoin && hasSubquery ? new Rewriter(readerCounts(plan)).rewrite(plan) : plan
}

class Rewriter {
  /** For each common table, what those of its readers seek that cannot tell repeats. */
  readonly #soughtOfTables = new Map<number, (readonly ColumnId[])[]>()

  constructor(private readonly readers: ReadonlyMap<number, number>) {}

  rewrite(original: Plan, sought?: Sought): Plan {
    const plan = mapExpressions(original, (expression) => this.#expression(expression))
    if (plan.kind === 'with') return this.#with(plan, sought)
    if (!sought) return mapInputs(plan, (input) => this.rewrite(input))
    if (plan.kind === 'cteReference') {
      const known = this.#soughtOfTables.get(plan.tableId) ?? []
      this.#soughtOfTables.set(plan.tableId, [...known, plan.sources])
    }
    const semiJoin = asSemiJoin(plan, sought)
    const isChain = [semiJoin?.left, semiJoin?.right].some((side) => side && this.#mayJoinOn(side))
    const node = semiJoin && !isChain ? semiJoin : plan
    const below = soughtBelow(node, sought)
    return withInputColumns(mapInputs(node, (input) => this.rewrite(input, below)))
  }

  /** The engine orders a chain of inner joins, but not across a semi join. It inlines a table that is read once. */
  #mayJoinOn(side: Plan): boolean {
    if (side.kind === 'cteReference') return this.readers.get(side.tableId) === 1
    return 'input' in side ? this.#mayJoinOn(side.input) : side.kind === 'join'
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

/**
 * Undefined where the number of an input's rows may show in the node's, where the engine may order the input's joins
 * with the node, or where what may fail must wait for a filter that a semi join would replace.
 */
function soughtBelow(plan: Plan, sought: Sought): Sought | undefined {
  const reading = (kept: Iterable<ColumnId>, expressions: readonly Expression[]): Sought | undefined =>
    expressions.every((expression) => isRepeatable(expression) && !mayFail(expression))
      ? expressions.reduce((all, expression) => addReferences(expression, all), new Set(kept))
      : undefined
  switch (plan.kind) {
    case 'project':
      return hasWindow(plan) ? undefined : reading([], plan.expressions)
    case 'filter':
      return reading(sought, [plan.condition])
    case 'join':
      if (plan.type !== 'semi' || plan.lateral) return undefined
      return reading(sought, plan.condition ? [plan.condition] : [])
    default:
      return undefined
  }
}

/** A semi join has all the columns of one side and none of the other, and a filter has those of its input. */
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

function isPlainInnerJoin(join: Join): boolean {
  const { type, lateral, left, right, condition } = join
  if (type !== 'inner' || lateral || !condition) return false
  const both = { ...join, columns: [...left.columns, ...right.columns] }
  const comparesSides = (test: Expression): boolean =>
    readsOnly(test, both) && !readsOnly(test, left) && !readsOnly(test, right)
  return cannotFail(condition) && conjunctsOf(condition).every(comparesSides) && joinKeys(join, []).length > 0
}

/** Another test may fail on a pair that a semi join never comes to. */
function cannotFail(test: Expression): boolean {
  if (test.kind !== 'call') return false
  if (['and', 'or', 'not'].includes(test.name)) return test.args.every(cannotFail)
  const isComparison = test.name in MIRRORED
  return isComparison && test.args.every(testedColumn)
}
