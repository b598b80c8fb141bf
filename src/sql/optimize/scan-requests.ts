import type { Expression } from '../../core/expression.ts'
import { at } from '../../core/lists.ts'
import type { Column, Join, Plan, Scan, With } from '../../core/plan.ts'
import { readerCounts, subqueriesOf } from '../../core/plan-walk.ts'
import type { EntryTest, Predicate } from '../../core/predicate.ts'
import type { ScanRequest } from '../../core/table.ts'
import { isFloating, sameType } from '../../core/types.ts'
import { isPadded, needsMatch, type Side } from './conditions.ts'
import { impliedEntryTests } from './entry-tests.ts'
import {
  type Constants,
  conjunctsOf,
  impliedPredicates,
  rejectsNulls,
  renamePredicates,
} from './predicates.ts'

/** What is asked of a node's rows. Those that fail a predicate, and those past the limit, go unused. */
interface Demand {
  readonly predicates: readonly Predicate[]
  /** They go down through filters, projections and joins. */
  readonly entryTests?: readonly EntryTest[]
  readonly limit?: number
}

const EVERYTHING: Demand = { predicates: [] }

/** Works out what each scan may leave unread. The plan keeps its filters, so nothing is moved or lost. */
export function scanRequests(plan: Plan, constants: Constants): Map<Scan, ScanRequest> {
  const collector = new Collector(plan, constants)
  collector.visit(plan, EVERYTHING)
  return collector.requests
}

class Collector {
  readonly requests = new Map<Scan, ScanRequest>()
  private readonly constants: Constants
  private readonly readers: ReadonlyMap<number, number>
  private readonly demandOfTables = new Map<number, Demand>()

  constructor(plan: Plan, constants: Constants) {
    this.constants = constants
    this.readers = readerCounts(plan)
  }

  visit(plan: Plan, demand: Demand): void {
    for (const subquery of subqueriesOf(plan)) this.visit(subquery, EVERYTHING)
    const { predicates, entryTests = [], limit } = demand
    switch (plan.kind) {
      case 'values':
      case 'range':
        break
      case 'scan': {
        const names = plan.columns.map((column) => column.name)
        const request = { columns: names, predicates: carry(predicates, plan.columns, names), limit }
        const tests = carryTests(entryTests, plan.columns, names)
        this.requests.set(plan, tests.length === 0 ? request : { ...request, entryTests: tests })
        break
      }
      case 'cteReference':
        if (this.readers.get(plan.tableId) !== 1) break
        this.demandOfTables.set(plan.tableId, {
          predicates: carry(predicates, plan.columns, plan.sources.map(String)),
          limit,
        })
        break
      case 'project': {
        const sources = plan.expressions.map((expression) =>
          expression.kind === 'column' ? String(expression.id) : undefined,
        )
        const seesOtherRows = plan.expressions.some((expression) => expression.kind === 'window')
        const carried = {
          predicates: carry(predicates, plan.columns, sources),
          entryTests: carryTests(entryTests, plan.columns, sources),
          limit,
        }
        this.visit(plan.input, seesOtherRows ? EVERYTHING : carried)
        break
      }
      case 'filter': {
        const all = [...predicates, ...impliedPredicates(plan.condition, this.constants)]
        this.visit(plan.input, {
          predicates: [...all, ...acrossEqualities(all, plan.condition)],
          entryTests: [...entryTests, ...impliedEntryTests(plan.condition, this.constants)],
        })
        break
      }
      case 'join':
        this.join(plan, predicates, entryTests)
        break
      case 'aggregate':
        this.visit(plan.input, plan.sets ? EVERYTHING : { predicates: within(predicates, plan.groups) })
        break
      case 'generate':
      case 'sort':
      case 'distinct':
        this.visit(plan.input, { predicates: within(predicates, plan.input.columns) })
        break
      case 'limit':
        this.visit(plan.input, {
          predicates: [],
          limit: plan.count === undefined ? undefined : plan.count + plan.offset,
        })
        break
      case 'setOperation':
        for (const input of plan.inputs) {
          const inputLimit = plan.operator === 'union' && plan.all ? limit : undefined
          this.visit(input, {
            predicates: carry(predicates, plan.columns, keysOf(input.columns)),
            limit: inputLimit,
          })
        }
        break
      case 'with':
        this.with(plan, demand)
        break
    }
  }

  private with(plan: With, demand: Demand): void {
    this.visit(plan.input, demand)
    for (const table of plan.tables.toReversed()) {
      if (table.recursion) this.visit(table.recursion.step, EVERYTHING)
      this.visit(table.plan, (table.recursion ? undefined : this.demandOfTables.get(table.id)) ?? EVERYTHING)
    }
  }

  private join(plan: Join, above: readonly Predicate[], entryTests: readonly EntryTest[]): void {
    // Leaving out a row of a side that is padded with nulls may add a padded row, which must fail too.
    const fromAbove = (side: Side): Predicate[] => {
      const own = within(above, plan[side].columns)
      return isPadded(plan, side) ? own.filter(rejectsNulls) : own
    }
    const { condition } = plan
    const implied = condition ? impliedPredicates(condition, this.constants) : []
    const known = [...implied, ...fromAbove('left'), ...fromAbove('right')]
    const onMatch = condition ? [...implied, ...acrossEqualities(known, condition)] : []
    for (const side of ['left', 'right'] as const) {
      const { columns } = plan[side]
      this.visit(plan[side], {
        predicates: [...fromAbove(side), ...(needsMatch(plan, side) ? within(onMatch, columns) : [])],
        // A padded row has no entries, so it fails any test of them.
        entryTests: carryTests(entryTests, columns, keysOf(columns)),
      })
    }
  }
}

function keysOf(columns: readonly Column[]): string[] {
  return columns.map((column) => String(column.id))
}

/** The predicates on `columns`, each renamed to its partner in `targets`. */
function carry(
  predicates: readonly Predicate[],
  columns: readonly Column[],
  targets: readonly (string | undefined)[],
): Predicate[] {
  if (predicates.length === 0) return []
  const partners = new Map(keysOf(columns).map((key, index) => [key, targets[index]]))
  return renamePredicates(predicates, (column) => partners.get(column))
}

function carryTests(
  tests: readonly EntryTest[],
  columns: readonly Column[],
  targets: readonly (string | undefined)[],
): EntryTest[] {
  return tests.flatMap((test) => {
    const column = targets[keysOf(columns).indexOf(test.column)]
    return column === undefined ? [] : [{ ...test, column }]
  })
}

function within(predicates: readonly Predicate[], columns: readonly Column[]): Predicate[] {
  return carry(predicates, columns, keysOf(columns))
}

/** From `a = b` and a test of `a` follows the same test of `b`. */
function acrossEqualities(predicates: readonly Predicate[], condition: Expression): Predicate[] {
  const tests = predicates.filter((predicate) => predicate.kind === 'compare' || predicate.kind === 'in')
  if (tests.length === 0) return []
  return conjunctsOf(condition).flatMap((conjunct) => {
    if (conjunct.kind !== 'call' || conjunct.name !== '=') return []
    const [left, right] = [at(conjunct.args, 0), at(conjunct.args, 1)]
    if (
      left.kind !== 'column' ||
      right.kind !== 'column' ||
      !sameType(left.type, right.type) ||
      isFloating(left.type)
    )
      return []
    const partners = new Map([
      [String(left.id), String(right.id)],
      [String(right.id), String(left.id)],
    ])
    return renamePredicates(tests, (column) => partners.get(column))
  })
}
