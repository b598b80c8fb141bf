import type { Plan } from './plan.ts'
import type { DataType } from './types.ts'
import type { Value } from './value.ts'

/** DuckDB text. Only the quoting functions of `sql/emit/` put outside text into it. */
export type Sql = string

/** Unique in a statement, so no reference needs a qualifier, whether inner, outer or a lambda's. */
export type ColumnId = number

/** A typed expression. It is plain data. */
export type Expression = Literal | ColumnReference | Call | Lambda | AggregateCall | WindowCall | Subquery

interface Typed {
  readonly type: DataType
  /** As Spark would report it. Nothing is optimized on its strength. */
  readonly nullable: boolean
  /** Spark's text for the expression as the user wrote it; it names an unaliased column. */
  readonly label?: string
}

export interface Literal extends Typed {
  readonly kind: 'literal'
  readonly value: Value
  /** Computed rather than written. Only a written integer counts for its own digits beside a decimal. */
  readonly folded?: boolean
}

export interface ColumnReference extends Typed {
  readonly kind: 'column'
  readonly id: ColumnId
}

/** An operator, cast or scalar function, already translated. */
export interface Call extends Typed {
  readonly kind: 'call'
  /**
   * Push-down understands `and`, `or` (both n-ary), `not`, `=`, `<=>`, `<`, `<=`, `>`, `>=`, `in`,
   * `isnull`, `isnotnull`, `startswith` and `cast`, so those names promise Spark's meaning over `args`.
   */
  readonly name: string
  readonly args: readonly Expression[]
  /** DuckDB text with a placeholder for each use of an argument; see `sql/emit/template.ts`. */
  readonly template: Sql
  /** Where `template` holds a subquery: a slower one without, for inside a lambda. */
  readonly queryFree?: Sql
  /** May differ from one evaluation to the next, like rand(). */
  readonly volatile?: boolean
  /** The places of the arguments that are evaluated even if a NULL beside them settles the result. */
  readonly eager?: readonly number[]
  /** A `when` that Sluice added to keep Spark's order of evaluation. Its `args` need not be those of a CASE. */
  readonly isGuard?: boolean
}

/** The argument of a higher-order function. Its type is its body's. */
export interface Lambda extends Typed {
  readonly kind: 'lambda'
  readonly parameters: readonly ColumnId[]
  readonly body: Expression
}

export interface SortKey {
  readonly expression: Expression
  readonly descending: boolean
  readonly nullsFirst: boolean
}

/** One of DuckDB's own aggregate or window functions. A Spark aggregate is a `Call` over one or more. */
interface EngineAggregate extends Typed {
  readonly engineFunction: string
  readonly args: readonly Expression[]
  readonly distinct: boolean
  readonly filter?: Expression
  /** The order in which the function sees its input. */
  readonly inputOrder: readonly SortKey[]
}

export interface AggregateCall extends EngineAggregate {
  readonly kind: 'aggregate'
}

export interface WindowCall extends EngineAggregate {
  readonly kind: 'window'
  readonly ignoreNulls: boolean
  readonly partitionBy: readonly Expression[]
  readonly orderBy: readonly SortKey[]
  readonly frame?: WindowFrame
}

export interface WindowFrame {
  readonly unit: 'rows' | 'range'
  readonly start: FrameBound
  readonly end: FrameBound
}

export type FrameBound =
  | { readonly kind: 'unboundedPreceding' | 'currentRow' | 'unboundedFollowing' }
  | { readonly kind: 'preceding' | 'following'; readonly offset: Literal }

export interface Subquery extends Typed {
  readonly kind: 'subquery'
  readonly form: 'scalar' | 'exists' | 'in'
  readonly plan: Plan
  /** The left side of IN, one for each column of the plan. */
  readonly values: readonly Expression[]
  /** The plan reads columns of the query around it. */
  readonly correlated?: boolean
  /** What IN gives in place of NULL. Absent where the difference cannot show. */
  readonly whenUnknown?: boolean
}

export function literal(value: Value, type: DataType): Literal {
  return { kind: 'literal', value, type, nullable: value === null }
}

/** The expressions directly under this one. A subquery's plan is not among them. */
export function childrenOf(expression: Expression): readonly Expression[] {
  switch (expression.kind) {
    case 'literal':
    case 'column':
      return []
    case 'call':
      return expression.args
    case 'lambda':
      return [expression.body]
    case 'subquery':
      return expression.values
    case 'aggregate':
    case 'window': {
      const keys = [...expression.inputOrder, ...(expression.kind === 'window' ? expression.orderBy : [])]
      return [
        ...expression.args,
        ...(expression.filter ? [expression.filter] : []),
        ...(expression.kind === 'window' ? expression.partitionBy : []),
        ...keys.map((key) => key.expression),
      ]
    }
  }
}

export function mapChildren(expression: Expression, change: (child: Expression) => Expression): Expression {
  const changeKeys = (keys: readonly SortKey[]): SortKey[] =>
    keys.map((key) => ({ ...key, expression: change(key.expression) }))
  switch (expression.kind) {
    case 'literal':
    case 'column':
      return expression
    case 'call':
      return { ...expression, args: expression.args.map((arg) => change(arg)) }
    case 'lambda':
      return { ...expression, body: change(expression.body) }
    case 'subquery':
      return { ...expression, values: expression.values.map((value) => change(value)) }
    case 'aggregate':
    case 'window': {
      const shared = {
        args: expression.args.map((arg) => change(arg)),
        filter: expression.filter && change(expression.filter),
        inputOrder: changeKeys(expression.inputOrder),
      }
      if (expression.kind === 'aggregate') return { ...expression, ...shared }
      const partitionBy = expression.partitionBy.map((key) => change(key))
      return { ...expression, ...shared, partitionBy, orderBy: changeKeys(expression.orderBy) }
    }
  }
}

/** The first expression, outermost first, that passes the test. */
export function findExpression(
  root: Expression,
  test: (node: Expression) => boolean,
): Expression | undefined {
  if (test(root)) return root
  for (const child of childrenOf(root)) {
    const found = findExpression(child, test)
    if (found) return found
  }
  return undefined
}

export function isVolatile(expression: Expression): boolean {
  return findExpression(expression, (node) => node.kind === 'call' && node.volatile === true) !== undefined
}

/** Whether the expression has one value for the whole statement, known without reading any table. */
export function isFoldable(expression: Expression, lambdaParameters: readonly ColumnId[] = []): boolean {
  switch (expression.kind) {
    case 'literal':
      return true
    case 'column':
      return lambdaParameters.includes(expression.id)
    case 'call':
      return !expression.volatile && expression.args.every((arg) => isFoldable(arg, lambdaParameters))
    case 'lambda':
      return isFoldable(expression.body, [...lambdaParameters, ...expression.parameters])
    default:
      return false
  }
}
