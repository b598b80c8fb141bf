import { type ColumnId, childrenOf, type Expression } from './expression.ts'
import type { Plan } from './plan.ts'

export function inputsOf(plan: Plan): readonly Plan[] {
  switch (plan.kind) {
    case 'scan':
    case 'values':
    case 'range':
    case 'cteReference':
      return []
    case 'join':
      return [plan.left, plan.right]
    case 'setOperation':
      return plan.inputs
    case 'with': {
      const tables = plan.tables.flatMap((table) => [
        table.plan,
        ...(table.recursion ? [table.recursion.step] : []),
      ])
      return [...tables, plan.input]
    }
    default:
      return [plan.input]
  }
}

/** The node over changed inputs, which must keep their columns. */
export function mapInputs(plan: Plan, change: (input: Plan) => Plan): Plan {
  switch (plan.kind) {
    case 'scan':
    case 'values':
    case 'range':
    case 'cteReference':
      return plan
    case 'join':
      return { ...plan, left: change(plan.left), right: change(plan.right) }
    case 'setOperation':
      return { ...plan, inputs: plan.inputs.map((input) => change(input)) }
    case 'with': {
      const tables = plan.tables.map((table) => ({ ...table, plan: change(table.plan) }))
      return { ...plan, tables, input: change(plan.input) }
    }
    default:
      return { ...plan, input: change(plan.input) }
  }
}

export function expressionsOf(plan: Plan): readonly Expression[] {
  switch (plan.kind) {
    case 'values':
      return plan.isConstant ? [] : plan.rows.flat()
    case 'project':
      return plan.expressions
    case 'filter':
      return [plan.condition]
    case 'join':
      return plan.condition ? [plan.condition] : []
    case 'aggregate':
      return plan.aggregates.map((aggregate) => aggregate.expression)
    case 'generate':
      return [plan.rows]
    case 'sort':
      return plan.keys.map((key) => key.expression)
    default:
      return []
  }
}

export function forEachExpression(root: Expression, visit: (expression: Expression) => void): void {
  visit(root)
  for (const child of childrenOf(root)) forEachExpression(child, visit)
}

/** The plans of the subqueries in a node's own expressions. */
export function subqueriesOf(plan: Plan): Plan[] {
  const plans: Plan[] = []
  for (const root of expressionsOf(plan)) {
    forEachExpression(root, (expression) => {
      if (expression.kind === 'subquery') plans.push(expression.plan)
    })
  }
  return plans
}

/** Visits every node, those of subqueries too. */
export function forEachPlan(root: Plan, visit: (plan: Plan) => void): void {
  visit(root)
  for (const child of [...inputsOf(root), ...subqueriesOf(root)]) forEachPlan(child, visit)
}

/** How many places read each common table, by its id. */
export function readerCounts(root: Plan): Map<number, number> {
  const counts = new Map<number, number>()
  forEachPlan(root, (node) => {
    if (node.kind === 'cteReference') counts.set(node.tableId, (counts.get(node.tableId) ?? 0) + 1)
  })
  return counts
}

/** Adds every column that the expression reads, in its subqueries too. */
export function addReferences(root: Expression, references: Set<ColumnId>): Set<ColumnId> {
  forEachExpression(root, (expression) => {
    if (expression.kind === 'column') references.add(expression.id)
    if (expression.kind === 'subquery') addPlanReferences(expression.plan, references)
  })
  return references
}

export function addPlanReferences(plan: Plan, references: Set<ColumnId>): Set<ColumnId> {
  for (const expression of expressionsOf(plan)) addReferences(expression, references)
  for (const input of inputsOf(plan)) addPlanReferences(input, references)
  return references
}

export function referencesOf(expression: Expression): Set<ColumnId> {
  return addReferences(expression, new Set())
}
