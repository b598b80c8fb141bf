import { NOT_SUPPORTED, SparkError } from '../../core/errors.ts'
import {
  type ColumnId,
  type Expression,
  findExpression,
  literal,
  type Sql,
  type Subquery,
} from '../../core/expression.ts'
import { at } from '../../core/lists.ts'
import { type Plan, project, referenceTo } from '../../core/plan.ts'
import { expressionsOf, forEachExpression, forEachPlan } from '../../core/plan-walk.ts'
import { BOOLEAN } from '../../core/types.ts'
import { failSql } from '../emit/template.ts'
import { isOrderable, quotedType } from '../functions/arguments.ts'
import { coerce, widerType } from '../functions/coercion.ts'
import { type Binder, translated } from '../functions/definition.ts'
import { labelled, labelOf } from '../functions/labels.ts'
import { afterEvaluating, mayFail } from '../functions/operators/short-circuit.ts'
import type { InSubqueryNode, SubqueryNode } from '../syntax/tree.ts'
import { computed } from './columns.ts'
import { isConstantNull, mayBeConstantNull } from './constant-null.ts'
import type { ExpressionContext } from './context.ts'
import { typeMismatch } from './errors.ts'
import { analyzeExpression } from './expression.ts'
import { lookUpColumn } from './names.ts'
import { analyzeQuery, outputOf } from './query.ts'

/** Where an expression stands in a tree of AND, OR and NOT. */
export interface LogicalPlace {
  /** Under an odd number of NOTs. */
  readonly negated: boolean
  /** The tree only decides whether a row is kept, so NULL and false are alike. */
  readonly filters: boolean
}

export function analyzeSubquery(
  node: SubqueryNode | InSubqueryNode,
  context: ExpressionContext,
  place: LogicalPlace = { negated: false, filters: false },
): Expression {
  const correlated = new Map<ColumnId, string>()
  const outer = (name: readonly string[]): Expression | undefined => {
    const found = lookUpColumn(name, { ...context, inside: 'subquery' })
    const column = found && findExpression(found, (part) => part.kind === 'column')
    if (column?.kind === 'column') correlated.set(column.id, labelOf(column))
    return found
  }
  const plan = outputOf(
    analyzeQuery(node.query, {
      ...context.analysis,
      outer,
      lateralScope: undefined,
      inHaving: context.isHaving,
    }),
  )
  const references = mentionsOf(correlated, plan).join(', ')
  switch (node.kind) {
    case 'exists':
      return {
        kind: 'subquery',
        form: 'exists',
        plan,
        values: [],
        type: BOOLEAN,
        nullable: false,
        label: `exists(${references})`,
      }
    case 'scalarSubquery':
      return scalarSubquery(plan, `scalarsubquery(${references})`)
    case 'inSubquery': {
      const test = inSubquery(node, plan, `listquery(${references})`, context)
      return withSparksNulls({ ...test, correlated: correlated.size > 0 }, place, context.analysis)
    }
  }
}

/** What `IN` gives for NULL depends on where it stands, and on whether Spark's optimizer sees the NULL coming. */
function withSparksNulls(test: Subquery, place: LogicalPlace, binder: Binder): Expression {
  const { values } = test
  const { ansi } = binder.settings
  const sought = values.length === 1 ? at(values, 0) : undefined
  const seeksNull = sought !== undefined && isConstantNull(sought, binder)
  // With ANSI off, Spark's optimizer gives NULL for that even if the subquery has no rows.
  if (seeksNull && !ansi) return labelled(literal(null, BOOLEAN), labelOf(test))
  // Spark runs IN and NOT IN as joins, in which an unknown outcome makes either one false.
  const plain = place.filters ? sought !== undefined || !test.correlated : seeksNull
  const result = { ...test, whenUnknown: plain ? undefined : place.negated }
  const foldingShows = !place.filters || (place.negated && !ansi)
  if (sought && foldingShows && !seeksNull && mayBeConstantNull(sought, binder)) {
    return afterEvaluating(result, refusingNull(sought))
  }
  return place.filters ? result : values.filter(mayFail).reduce(afterEvaluating, result)
}

function refusingNull(value: Expression): Expression {
  const reason =
    'A NULL that constants may decide, on the left of IN with a subquery, is not supported by Sluice.'
  const sql = (given: Sql): Sql =>
    `CASE WHEN ${given} IS NULL THEN ${failSql(BOOLEAN, NOT_SUPPORTED, reason)} END`
  return translated({ name: 'not_null', args: [value], type: BOOLEAN, nullable: true, sql })
}

/** Spark's name for a subquery lists each mention of an outer column, from the top of its plan down. */
function mentionsOf(names: ReadonlyMap<ColumnId, string>, plan: Plan): string[] {
  if (names.size === 0) return []
  // A translation may use one mention several times.
  const parts = new Set<Expression>()
  forEachPlan(plan, (node) => {
    for (const root of expressionsOf(node)) forEachExpression(root, (part) => parts.add(part))
  })
  return [...parts].flatMap((part) => (part.kind === 'column' ? (names.get(part.id) ?? []) : []))
}

function scalarSubquery(plan: Plan, label: string): Expression {
  if (plan.columns.length !== 1) {
    throw new SparkError(
      'INVALID_SUBQUERY_EXPRESSION.SCALAR_SUBQUERY_RETURN_MORE_THAN_ONE_OUTPUT_COLUMN',
      `Invalid subquery: Scalar subquery must return only one column, but got ${plan.columns.length}.`,
    )
  }
  return {
    kind: 'subquery',
    form: 'scalar',
    plan,
    values: [],
    type: at(plan.columns, 0).type,
    nullable: true,
    label,
  }
}

function inSubquery(
  node: InSubqueryNode,
  plan: Plan,
  listLabel: string,
  context: ExpressionContext,
): Subquery {
  const { analysis } = context
  const nodes = node.value.kind === 'row' ? node.value.items.map((item) => item.value) : [node.value]
  const written = nodes.map((value) => analyzeExpression(value, context))
  const members = written.map((value, index) => {
    return `'${value.kind === 'column' ? labelOf(value) : `_${index}`}', ${labelOf(value)}`
  })
  const valueLabel = written.length === 1 ? labelOf(at(written, 0)) : `named_struct(${members.join(', ')})`
  const result = {
    kind: 'subquery',
    form: 'in',
    plan,
    values: written,
    type: BOOLEAN,
    nullable: [...written, ...plan.columns].some((part) => part.nullable),
    label: `(${valueLabel} IN (${listLabel}))`,
  } as const
  if (written.length !== plan.columns.length) {
    const reason = `The left hand side of an IN subquery has ${written.length} columns, and its output has ${plan.columns.length}.`
    throw typeMismatch('IN_SUBQUERY_LENGTH_MISMATCH', result, reason)
  }
  const types = plan.columns.map((column, index) => {
    const left = at(written, index).type
    const type = widerType([left, column.type], analysis.settings)
    if (!type) {
      const reason = `The left hand side of an IN subquery has ${quotedType(left)} where its output has ${quotedType(column.type)}.`
      throw typeMismatch('IN_SUBQUERY_DATA_TYPE_MISMATCH', result, reason)
    }
    if (!isOrderable(type)) {
      throw typeMismatch(
        'INVALID_ORDERING_TYPE',
        result,
        `The \`insubquery\` does not support ordering on type ${quotedType(type)}.`,
      )
    }
    return type
  })
  const items = plan.columns.map((column, index) =>
    computed(column.name, coerce(referenceTo(column), at(types, index), analysis)),
  )
  const values = written.map((value, index) => coerce(value, at(types, index), analysis))
  return { ...result, plan: project(plan, items), values }
}
