import type { Expression } from '../../core/expression.ts'
import { at } from '../../core/lists.ts'
import { type Plan, passThrough, project } from '../../core/plan.ts'
import { referencesOf } from '../../core/plan-walk.ts'
import { type DataFile, FILE_COLUMN, type Report } from '../../lake/format.ts'
import { scannedFiles } from '../../lake/pruning.ts'
import { constantTable, scanOf } from '../../lake/relations.ts'
import { LakeTable } from '../../lake/table.ts'
import { applyWhere } from '../../sql/analysis/select.ts'
import { scanTable } from '../../sql/analysis/table.ts'
import type { ObjectName } from '../../sql/syntax/statements.ts'
import type { ExpressionNode } from '../../sql/syntax/tree.ts'
import type { StatementContext } from '../context.ts'
import { type Found, loadTable } from '../names.ts'
import { runQuery } from '../query.ts'
import { withAnalysis } from '../resolve.ts'
import type { StatementResult } from '../result.ts'
import { committedResult, isShown, rowsResult, type Shown } from '../rows.ts'
import { tableLacks } from './errors.ts'
import { requireTable } from './targets.ts'

// What the commands that only lake tables have share.

export interface LakeTarget {
  readonly found: Found
  readonly table: LakeTable
}

export async function requireLakeTable(
  name: ObjectName,
  operation: string,
  context: StatementContext,
  adviceForFiles?: string,
): Promise<LakeTarget> {
  const found = await requireTable(name, operation, context)
  const table = await loadTable(found, context)
  if (table instanceof LakeTable) return { found, table }
  const isPlainFiles = found.entry.location !== undefined
  throw tableLacks(found.parts, operation, isPlainFiles ? adviceForFiles : undefined)
}

/** The files that hold a row for which the condition is true. `checkColumns` is told the columns it reads. */
export async function filesWhere(
  { found, table }: LakeTarget,
  condition: ExpressionNode,
  context: StatementContext,
  checkColumns: (names: readonly string[]) => void = () => {},
): Promise<readonly DataFile[]> {
  const rows = await withAnalysis(condition, context, (analysis) => {
    const { plan, scope } = scanTable(table, found.parts, analysis)
    return applyWhere(plan, condition, { analysis, scope })
  })
  if (rows.kind === 'filter') checkColumns(columnsReadBy(rows.condition, rows))
  return filesHolding(rows, table, context)
}

export function columnsReadBy(expression: Expression, plan: Plan): string[] {
  const ids = referencesOf(expression)
  return plan.columns.filter((column) => ids.has(column.id)).map((column) => column.name)
}

/** The files that the rows, which are some of the table's with its hidden columns, lie in. */
export async function filesHolding(
  selected: Plan,
  table: LakeTable,
  context: StatementContext,
): Promise<readonly DataFile[]> {
  const file = at(
    selected.columns.filter((column) => column.name === FILE_COLUMN),
    -1,
  )
  const ids = project(selected, [passThrough(file)])
  const sql = `SELECT DISTINCT _0 AS id FROM (${await context.plans.open(ids, context)})`
  const rows = await context.services.engine.rows(sql, { signal: context.signal })
  const matching = new Set(rows.map((row) => row.id))
  return (await scannedFiles(table.snapshot, table.scans, context)).filter((file) => matching.has(file.id))
}

export async function reportResult(report: Report, context: StatementContext): Promise<StatementResult> {
  const { schema, rows } = report
  if (schema.every(({ type }) => isShown(type))) return rowsResult(schema, rows as readonly Shown[][])
  return runQuery(scanOf(constantTable('report', report)), context)
}

/** The report of a command that has committed, which a cancel no longer stops. */
export function committedReport(report: Report, context: StatementContext): Promise<StatementResult> {
  return context.apart(context.session, new AbortController().signal, async (unstoppable) =>
    committedResult(await reportResult(report, unstoppable), context),
  )
}
