import type { Properties } from '../../core/provider.ts'
import { type DataType, isFloating } from '../../core/types.ts'
import type { Value } from '../../core/value.ts'
import type { LeafStatistics } from '../../datafiles/parquet/written-statistics.ts'
import type { ByFieldId, Metrics } from './manifest.ts'
import { boundLength } from './properties.ts'
import { truncated } from './transforms.ts'
import { encodeBound } from './values.ts'

const LAST_BEFORE_SURROGATES = 0xd7ff
const LAST_CODE_POINT = 0x10ffff

type Pair<Item> = ByFieldId<Item>[number]

interface Bounds {
  readonly lower?: Buffer
  readonly upper?: Buffer
}

/** A written file's statistics, as far as the table's metrics modes want them. */
export function metricsOf(statistics: readonly LeafStatistics[], properties: Properties): Metrics {
  const counts = (): Pair<bigint>[] => []
  const metrics = {
    column_sizes: counts(),
    value_counts: counts(),
    null_value_counts: counts(),
    nan_value_counts: counts(),
    lower_bounds: [] as Pair<Buffer>[],
    upper_bounds: [] as Pair<Buffer>[],
  }
  for (const leaf of statistics) {
    const length = boundLength(properties, leaf.path.join('.'))
    const { id: key, type } = leaf.field
    if (length === undefined || key === undefined) continue
    addCount(metrics.column_sizes, key, leaf.bytes)
    addCount(metrics.value_counts, key, leaf.rowCount)
    addCount(metrics.null_value_counts, key, leaf.nullCount)
    addCount(metrics.nan_value_counts, key, leaf.nanCount)
    // Spark orders NaN above every bound, and Iceberg's pruning does not allow for that.
    if (length === 0 || (isFloating(type) && leaf.nanCount !== 0)) continue
    const { lower, upper } = encodeBounds(leaf.min, leaf.max, type, length)
    if (lower) metrics.lower_bounds.push({ key, value: lower })
    if (upper) metrics.upper_bounds.push({ key, value: upper })
  }
  return metrics
}

function addCount(counts: Pair<bigint>[], key: number, count: number | undefined): void {
  if (count !== undefined) counts.push({ key, value: BigInt(count) })
}

/** Text is cut to `length` characters. Iceberg orders -0 before 0, and SQL takes them for equal. */
export function encodeBounds(
  min: Value | undefined,
  max: Value | undefined,
  type: DataType,
  length: number,
): Bounds {
  const encode = (value: Value | undefined): Buffer | undefined =>
    value === undefined || value === null ? undefined : encodeBound(value, type)
  return {
    lower: encode(typeof min === 'string' ? truncated(min, length) : min === 0 ? -0 : min),
    upper: encode(typeof max === 'string' ? roundedUp(max, length) : max === 0 ? 0 : max),
  }
}

function roundedUp(text: string, length: number): string | undefined {
  const points = Array.from(text, (character) => character.codePointAt(0) ?? 0)
  if (points.length <= length) return text
  const last = points
    .slice(0, length)
    .findLastIndex((point) => point !== LAST_CODE_POINT && point !== LAST_BEFORE_SURROGATES)
  return last < 0 ? undefined : String.fromCodePoint(...points.slice(0, last), (points[last] ?? 0) + 1)
}
