import { PUSH_DOWN } from '../config/session-keys.ts'
import { SparkError } from '../core/errors.ts'
import type { Execution, PlanRunner, Relation } from '../core/execution.ts'
import type { Expression } from '../core/expression.ts'
import { at } from '../core/lists.ts'
import type { Plan, Scan } from '../core/plan.ts'
import { forEachPlan } from '../core/plan-walk.ts'
import type { ScanRequest } from '../core/table.ts'
import type { Engine } from '../engine/engine.ts'
import { analyzeExpression } from '../sql/analysis/expression.ts'
import { Scope } from '../sql/analysis/scope.ts'
import { emitPlan } from '../sql/emit/plan.ts'
import { delegate, remotesOf } from '../sql/optimize/delegate.ts'
import { describePlan } from '../sql/optimize/describe-plan.ts'
import { type KeyFilter, keyFilters, scansIn } from '../sql/optimize/key-filters.ts'
import type { Constants } from '../sql/optimize/predicates.ts'
import { pruneColumns } from '../sql/optimize/prune-columns.ts'
import { scanRequests } from '../sql/optimize/scan-requests.ts'
import { withSemiJoins } from '../sql/optimize/semi-joins.ts'
import { parseExpression } from '../sql/syntax/parser.ts'
import { checkConstants, evaluateAll, loadValues, longValuesLists } from './constants.ts'
import { forKeptText, type Services, type StatementContext } from './context.ts'
import { type OpenedScan, ScanOpener } from './open-scans.ts'
import { withAnalysis } from './resolve.ts'
import type { PlannedScan } from './shared-scans.ts'

/** A plan that is ready to be routed: nothing has been opened or read. */
export interface OptimizedPlan {
  readonly plan: Plan
  readonly scans: ReadonlyMap<Scan, PlannedScan>
  readonly keyFilters: readonly KeyFilter[]
}

export function planRunner({ engine }: Services): PlanRunner {
  return {
    open: async (plan, execution) => openPlan(await optimize(plan, engine, execution), engine, execution),
    bind: async (text, columns, execution) => {
      const node = parseExpression(text)
      // Every execution that a table is handed is a statement's context.
      return withAnalysis(node, forKeptText(execution as StatementContext), (analysis) => {
        return analyzeExpression(node, { analysis, scope: Scope.of(columns) })
      })
    },
  }
}

export async function optimize(analyzed: Plan, engine: Engine, execution: Execution): Promise<OptimizedPlan> {
  const pushesDown = execution.settings.get(PUSH_DOWN)?.trim().toLowerCase() !== 'false'
  const pruned = pruneColumns(analyzed)
  await checkConstants(pruned, engine, execution.signal)
  const delegated =
    pushesDown && remotesOf(pruned).size > 0
      ? pruneColumns(await withConstants((constants) => delegate(pruned, constants), engine, execution))
      : pruned
  const plan = withSemiJoins(delegated)
  const requests = pushesDown ? await narrowRequests(plan, engine, execution) : wholeRequests(plan)
  const planned = await Promise.all(
    [...requests].map(
      async ([scan, request]) =>
        [scan, { request, plan: await scan.table.planScan(request, execution) }] as const,
    ),
  )
  const scans = new Map(planned)
  await execution.admitScan?.(planned.reduce((sum, [, { plan }]) => sum + (plan.estimatedBytes ?? 0), 0))
  return { plan, scans, keyFilters: pushesDown ? keyFilters(plan, scans) : [] }
}

async function narrowRequests(
  plan: Plan,
  engine: Engine,
  execution: Execution,
): Promise<Map<Scan, ScanRequest>> {
  if (scansIn(plan).length === 0) return new Map()
  return withConstants((constants) => scanRequests(plan, constants), engine, execution)
}

function wholeRequests(plan: Plan): Map<Scan, ScanRequest> {
  return new Map(
    scansIn(plan).map((scan) => [scan, { columns: scan.columns.map(({ name }) => name), predicates: [] }]),
  )
}

/** A first pass finds the constant expressions that `work` asks for; the engine evaluates them in one go. */
async function withConstants<Result>(
  work: (constants: Constants) => Result,
  engine: Engine,
  { signal }: Execution,
): Promise<Result> {
  const wanted = new Set<Expression>()
  const without = work((foldable) => void wanted.add(foldable))
  if (wanted.size === 0) return without
  try {
    const values = await evaluateAll([...wanted], engine, signal)
    const known = new Map([...wanted].map((foldable, index) => [foldable, at(values, index)]))
    return work((foldable) => known.get(foldable))
  } catch (error) {
    // Whether a failing constant matters is for the query itself to find out.
    signal.throwIfAborted()
    if (error instanceof SparkError) return without
    throw error
  }
}

export async function openPlan(
  { plan, scans, keyFilters }: OptimizedPlan,
  engine: Engine,
  execution: Execution,
  onOpened?: (scan: Scan, opened: OpenedScan) => void,
): Promise<Relation> {
  execution.planned?.(() => describePlan(plan, scans, keyFilters))
  const sources = new Map<Plan, Relation>()
  for (const values of longValuesLists(plan)) sources.set(values, await loadValues(values, engine, execution))
  for (const [scan, opened] of await new ScanOpener(scans, keyFilters, engine, execution).openAll()) {
    onOpened?.(scan, opened)
    sources.set(scan, opened.relation)
  }
  return emitPlan(plan, sources)
}

export function readsNoTables({ plan, scans }: OptimizedPlan): boolean {
  let light = scans.size === 0 && longValuesLists(plan).length === 0
  forEachPlan(plan, (node) => {
    light &&= node.kind !== 'range' && node.kind !== 'generate' && node.kind !== 'with'
  })
  return light
}
