import type { Sql } from '../../core/expression.ts'
import { positionName } from '../../sql/emit/engine-types.ts'
import { FILE_COLUMN, ROW_COLUMN } from '../format.ts'
import { isAfterSql } from './merge.ts'
import { RECORD_KEY } from './schema.ts'
import type { FileSlice } from './slices.ts'
import type { HudiSnapshot } from './snapshot.ts'
import type { WriteContext } from './write-context.ts'

/** These columns of stored rows, aliased `old`, after their file, row and key. */
export class StoredRows {
  readonly identity = 'old._0 AS file_id, old._1 AS row_key, old._2 AS record_key'
  readonly isInLog = 'old._1 < 0'

  static async read(
    snapshot: HudiSnapshot,
    slices: readonly FileSlice[],
    names: readonly string[],
    context: WriteContext,
  ): Promise<StoredRows> {
    const columns = [...new Set([FILE_COLUMN, ROW_COLUMN, RECORD_KEY, ...names])]
    return new StoredRows(`(${await snapshot.read(slices, columns, context.execution)}) old`, columns)
  }

  private constructor(
    readonly from: Sql,
    private readonly names: readonly string[],
  ) {}

  columns(names: readonly string[]): Sql[] {
    return names.map((name) => `old.${positionName(this.names.indexOf(name))}`)
  }

  /** Whether the row has the same values in these columns as the aliased record. */
  agreesWith(alias: string, names: readonly string[], context: WriteContext): Sql {
    const values = context.columnsOf(alias, names)
    const tests = this.columns(names).map(
      (stored, index) => `${stored} IS NOT DISTINCT FROM ${values[index]}`,
    )
    return tests.join(' AND ') || 'true'
  }

  /** Whether the row's ordering value beats that of the aliased record. */
  outranks(alias: string, context: WriteContext, names = context.layout.config.eventTimeFields): Sql {
    return isAfterSql(this.columns(names), context.columnsOf(alias, names))
  }
}

export function anyNull(values: readonly Sql[]): Sql {
  return `(${values.map((value) => `${value} IS NULL`).join(' OR ') || 'false'})`
}
