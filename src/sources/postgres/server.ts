import type { Execution } from '../../core/execution.ts'
import { at } from '../../core/lists.ts'
import type { Plan } from '../../core/plan.ts'
import type { Predicate } from '../../core/predicate.ts'
import type { Remote } from '../../core/remote.ts'
import type { ScanPlan, ScanRequest, Table, TableWriter } from '../../core/table.ts'
import { field, type Schema } from '../../core/types.ts'
import { scratchFile } from '../../datafiles/scratch-file.ts'
import type { Engine } from '../../engine/engine.ts'
import { fieldOf, type StoredColumn } from './columns.ts'
import type { Database } from './database.ts'
import type { PgSql } from './literals.ts'
import type { Clock } from './mapping.ts'
import { fetchRows, selectedItems } from './read.ts'
import { type Rows, SelectBuilder, selectSql } from './select.ts'
import { Snapshots } from './snapshots.ts'
import { ifExact, inexact, predicateSql, type Term } from './terms.ts'

/** A table, a view or a query of the user's own. */
export interface StoredRelation {
  readonly name: string
  readonly columns: readonly StoredColumn[]
  /** What follows FROM, given an alias. */
  from(alias: PgSql): PgSql
  /** The name that the column has there. */
  columnSql(column: StoredColumn, index: number): PgSql
  readonly estimatedRows?: number
  readonly writer?: TableWriter
  /** The user's query may leave something in its session, such as an advisory lock. */
  readonly isNative?: boolean
}

interface Readable {
  readonly name: string
  readonly schema: Schema
  readonly rows: Rows<string>
  /** The relations that it reads. */
  readonly relations: readonly StoredRelation[]
}

const MOST_SHOWN_CHARACTERS = 2000

/** One database's tables, and the queries over them that it can answer. */
export class PostgresServer implements Remote {
  readonly database: Database
  readonly engine: Engine
  readonly clock: Clock
  readonly #snapshots: Snapshots
  readonly #relations = new WeakMap<Table, StoredRelation>()

  constructor(database: Database, engine: Engine, clock: Clock) {
    this.database = database
    this.engine = engine
    this.clock = clock
    this.#snapshots = new Snapshots(database)
  }

  tableOf(relation: StoredRelation): Table {
    const { name, columns, writer } = relation
    const readable = {
      name,
      schema: columns.map(fieldOf),
      rows: rowsOf(relation, 't'),
      relations: [relation],
    }
    const table = { ...this.#table(readable), writer }
    this.#relations.set(table, relation)
    return table
  }

  tableFor(plan: Plan, names: readonly string[]): Table | undefined {
    const relations: StoredRelation[] = []
    const builder = new SelectBuilder((table, alias) => {
      const relation = this.#relations.get(table)
      if (relation) relations.push(relation)
      return relation && rowsOf(relation, alias)
    })
    return ifExact(() => {
      const rows = builder.rows(plan)
      const terms = plan.columns.map(
        ({ id }, index) => [at(names, index), rows.terms.get(id) ?? inexact()] as const,
      )
      return this.#table({
        name: [...new Set(relations.map(({ name }) => name))].join(', '),
        schema: plan.columns.map(({ type }, index) => field(at(names, index), type)),
        rows: { ...rows, terms: new Map(terms) },
        relations,
      })
    })
  }

  holdSnapshot(execution: Execution): () => Promise<void> {
    return this.#snapshots.hold(execution)
  }

  #table(readable: Readable): Table {
    const { name, schema } = readable
    const planScan = async (request: ScanRequest): Promise<ScanPlan> => this.#planScan(readable, request)
    return { name, schema, hiddenColumns: [], partitionColumns: [], remote: this, planScan }
  }

  #planScan({ rows, relations }: Readable, request: ScanRequest): ScanPlan {
    const termOf = (column: string): Term => {
      const term = rows.terms.get(column)
      if (!term) throw new Error(`A scan asked for the unknown column ${column}`)
      return term
    }
    const where = [...rows.where]
    const remaining: Predicate[] = []
    for (const predicate of request.predicates) {
      const test = ifExact(() => predicateSql(predicate, termOf))
      if (test === undefined) remaining.push(predicate)
      else where.push(test)
    }
    const terms = request.columns.map(termOf)
    const limit = request.limit === undefined || remaining.length > 0 ? '' : ` LIMIT ${request.limit}`
    const query = selectSql(selectedItems(terms), { from: rows.from, where }) + limit

    const sizes = relations.map(({ estimatedRows }) => estimatedRows ?? Number.NaN)
    const largest = Math.max(...sizes)
    return {
      description: `PostgreSQL: ${shown(query)}`,
      remaining,
      estimatedRows: Number.isNaN(largest) ? undefined : largest,
      fetched: true,
      narrowable: true,
      open: (execution) =>
        this.#snapshots.read(
          execution,
          relations.some(({ isNative }) => isNative),
          (connection) => {
            const patience = this.database.atLength(execution.signal)
            return fetchRows(
              connection,
              query,
              terms,
              scratchFile('postgres', this.engine, execution),
              patience,
            )
          },
        ),
    }
  }
}

function rowsOf(relation: StoredRelation, alias: PgSql): Rows<string> {
  const terms = relation.columns.map((column, index): [string, Term] => {
    const { name, mapping, notNull } = column
    return [name, { sql: `${alias}.${relation.columnSql(column, index)}`, mapping, notNull }]
  })
  return { from: relation.from(alias), where: [], terms: new Map(terms) }
}

function shown(query: PgSql): string {
  const line = query.replace(/\s*\n\s*/g, ' ')
  return line.length > MOST_SHOWN_CHARACTERS ? `${line.slice(0, MOST_SHOWN_CHARACTERS)} …` : line
}
