import { childrenOf, type Expression, isFoldable } from '../../core/expression.ts'
import type { Plan } from '../../core/plan.ts'
import { expressionsOf, forEachPlan, subqueriesOf } from '../../core/plan-walk.ts'
import { CONDITIONALS, isComputedConstant, isWrittenNull } from '../analysis/constant-null.ts'

/**
 * The constant operands that Spark works out while it plans, so that a bad one fails the statement even if no row
 * needs it. DuckDB would pass over it.
 */
export function earlyConstants(plan: Plan): Expression[] {
  const found = new Set<Expression>()
  const visit = (expression: Expression): void => {
    const isConditional =
      expression.kind === 'call' && CONDITIONALS.has(expression.name) && !expression.isGuard
    if (isConditional || isWrittenNull(expression)) return
    for (const operand of childrenOf(expression)) {
      if (!isFoldable(operand)) visit(operand)
      else if (isComputedConstant(operand)) found.add(operand)
    }
  }
  forEachPlan(plan, (node) => {
    for (const root of expressionsOf(node)) if (!isFoldable(root)) visit(root)
    // A query's own constant columns fail as it runs, but DuckDB may never run a subquery.
    for (const root of subqueriesOf(node).flatMap(expressionsOf))
      if (isComputedConstant(root)) found.add(root)
  })
  return [...found]
}
