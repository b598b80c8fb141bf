import type { Batch } from '../core/batch.ts'
import { messageOf } from '../core/errors.ts'
import type { Execution } from '../core/execution.ts'
import { type DataType, field, type Schema, STRING } from '../core/types.ts'
import { vectorKindOf, vectorOf } from '../core/vectors.ts'
import type { StatementResult } from './result.ts'

/** A value of a command's answer, for a STRING, BOOLEAN or integer column. */
export type Shown = string | boolean | number | bigint | null

const SHOWN_KINDS = new Set<DataType['kind']>(['boolean', 'smallint', 'int', 'bigint', 'string'])

/** Whether the wire carries the type's values as they are. */
export function isShown({ kind }: DataType): boolean {
  return SHOWN_KINDS.has(kind)
}

export function textColumns(...names: readonly string[]): Schema {
  return names.map((name) => field(name, STRING))
}

/** An answer that is already in memory. */
export function rowsResult(schema: Schema, rows: readonly (readonly Shown[])[]): StatementResult {
  async function* batches(): AsyncGenerator<Batch> {
    if (rows.length === 0) return
    const vectors = schema.map(({ type }, index) => {
      const values = rows.map((row) => row[index] ?? null)
      return vectorOf(vectorKindOf(type), values)
    })
    yield { rowCount: rows.length, vectors }
  }
  return { schema, batches: batches() }
}

/** An answer of one text column. */
export function linesResult(column: string, lines: readonly string[]): StatementResult {
  return rowsResult(
    textColumns(column),
    lines.map((line) => [line]),
  )
}

export type ListingColumns<Item> = readonly (readonly [
  name: string,
  type: DataType,
  show: (item: Item) => Shown,
])[]

/** An answer with a row for each item. */
export function listingResult<Item>(columns: ListingColumns<Item>, items: readonly Item[]): StatementResult {
  return rowsResult(
    columns.map(([name, type]) => field(name, type)),
    items.map((item) => columns.map(([, , show]) => show(item))),
  )
}

/** How Spark answers a statement that has nothing to show. */
export function noResult(updateCount?: number): StatementResult {
  return { ...rowsResult(textColumns('Result'), []), updateCount }
}

/** The answer of a write, read at once: its statement ends before the client fetches, and nothing may fail it now. */
export async function committedResult(
  result: StatementResult,
  { log }: Pick<Execution, 'log'>,
): Promise<StatementResult> {
  const batches: Batch[] = []
  try {
    for await (const batch of result.batches) batches.push(batch)
  } catch (error) {
    log(`The statement has committed, but its report was lost: ${messageOf(error)}`)
  }
  return { ...result, batches: replay(batches), committed: true }
}

async function* replay(batches: readonly Batch[]): AsyncGenerator<Batch> {
  yield* batches
}
