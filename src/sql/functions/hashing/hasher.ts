import type { Sql } from '../../../core/expression.ts'
import type { DataType } from '../../../core/types.ts'

/**
 * A hash function over SQL. Hashes, seeds and words are UBIGINTs, since DuckDB has no arithmetic that
 * wraps. Each step gives NULL for NULL, evaluates the value once, and may use the seed freely.
 */
export interface Hasher {
  readonly type: DataType
  word32(word: Sql, seed: Sql): Sql
  /** The word may also be a BIGINT. */
  word64(word: Sql, seed: Sql): Sql
  bytes(blob: Sql, seed: Sql): Sql
  /** Like `bytes`, with a seed and a hash of `type`, which saves converting them. */
  signedBytes(blob: Sql, seed: Sql): Sql
  /** The hash as a signed number of `type`. */
  signed(hash: Sql): Sql
}

/** The same bits as another type of that width. */
export function reinterpretSql(value: Sql, engineType: Sql): Sql {
  return `CAST(CAST(${value} AS BIT) AS ${engineType})`
}
