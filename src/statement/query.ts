import { type Literal, literal } from '../core/expression.ts'
import { at } from '../core/lists.ts'
import { fieldOf, type Plan, project, referenceTo } from '../core/plan.ts'
import { hasFewRows } from '../core/row-bound.ts'
import type { DataType } from '../core/types.ts'
import { computed, ONE_ROW } from '../sql/analysis/columns.ts'
import { analyzeStandalone, rejectSetFunctions } from '../sql/analysis/expression.ts'
import * as analyzer from '../sql/analysis/query.ts'
import { cast } from '../sql/functions/cast/cast.ts'
import type { Binder } from '../sql/functions/definition.ts'
import { wireValue } from '../sql/functions/wire-format.ts'
import { describePlan } from '../sql/optimize/describe-plan.ts'
import { pruneColumns } from '../sql/optimize/prune-columns.ts'
import type { ExpressionNode, Query } from '../sql/syntax/tree.ts'
import type { StatementContext } from './context.ts'
import { openPlan, optimize, readsNoTables } from './plan-runner.ts'
import { withAnalysis } from './resolve.ts'
import type { StatementResult } from './result.ts'
import { isShown, rowsResult, type Shown } from './rows.ts'

export function analyzeQuery(query: Query, context: StatementContext): Promise<Plan> {
  return withAnalysis(query, context, (analysis) => analyzer.outputOf(analyzer.analyzeQuery(query, analysis)))
}

/** For building expressions by hand. `build` may be run more than once, so it must change nothing. */
export function withBinder<Result>(
  context: StatementContext,
  build: (binder: Binder) => Result,
): Promise<Result> {
  return withAnalysis({}, context, build)
}

export async function runQuery(plan: Plan, context: StatementContext): Promise<StatementResult> {
  const schema = plan.columns.map(fieldOf)
  const row = literalRow(plan)
  if (row) return rowsResult(schema, [row])

  const { engine } = context.services
  const optimized = await optimize(await wirePlan(plan, context), engine, context)
  const sql = await openPlan(optimized, engine, context)
  const options = {
    signal: context.signal,
    tableFree: readsNoTables(optimized),
    fewRows: hasFewRows(optimized.plan),
    onProgress: context.progress,
  }
  return { schema, batches: engine.stream(sql, options) }
}

/** The plan with each value as the wire carries it. */
export function wirePlan(plan: Plan, context: StatementContext): Promise<Plan> {
  return withBinder(context, (binder) => {
    const items = plan.columns.map((column) => computed(column.name, wireValue(referenceTo(column), binder)))
    return project(plan, items)
  })
}

/** A SELECT of plain values and no table needs no engine. Pools and BI tools send one before each query. */
function literalRow(plan: Plan): Shown[] | undefined {
  const reads = plan.kind === 'project' && plan.input.kind === 'project' ? plan.input.input : undefined
  const pruned = reads === ONE_ROW ? pruneColumns(plan) : undefined
  if (pruned?.kind !== 'project') return undefined
  const { expressions } = pruned
  const values = expressions.flatMap((item) => {
    return item.kind === 'literal' && isShown(item.type) ? [item.value as Shown] : []
  })
  return values.length === expressions.length ? values : undefined
}

export async function explainQuery(plan: Plan, context: StatementContext): Promise<string> {
  const optimized = await optimize(plan, context.services.engine, context)
  return describePlan(optimized.plan, optimized.scans, optimized.keyFilters)
}

/** The value of an expression that reads no columns. It may hold subqueries. */
export async function evaluateConstant(
  node: ExpressionNode,
  context: StatementContext,
  type?: DataType,
): Promise<Literal> {
  const expression = await withAnalysis(node, context, (analysis) => {
    const written = analyzeStandalone(node, analysis)
    rejectSetFunctions(written)
    return type ? cast(written, type, analysis) : written
  })
  if (expression.kind === 'literal') return expression
  const sql = await context.plans.open(project(ONE_ROW, [computed('value', expression)]), context)
  const rows = await context.services.engine.values(sql, [expression.type], { signal: context.signal })
  return literal(at(at(rows, 0), 0), expression.type)
}
