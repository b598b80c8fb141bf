import { groupBy } from '../../core/lists.ts'
import type { Value } from '../../core/value.ts'
import { type ColumnStatistics, statisticsOfValue } from '../../datafiles/pruning.ts'
import type { DataFile } from '../format.ts'
import type { PartitionFiles, StoredFile } from './file-index.ts'
import { groupId } from './file-names.ts'
import { compareText } from './timeline.ts'

/** Later than any instant. */
export const LATEST = '~'

/** A file group at one instant: its base file, and the log files written over that. */
export class FileSlice implements DataFile {
  readonly id: string
  readonly revision: string
  readonly locations: readonly string[]
  readonly bytes: number
  readonly rowCount: number | undefined
  readonly hasDeletes: boolean

  constructor(
    readonly partition: string,
    readonly fileId: string,
    readonly base: StoredFile | undefined,
    /** In the order in which they apply. */
    readonly logs: readonly StoredFile[],
    readonly values: ReadonlyMap<string, Value>,
    asOf = LATEST,
  ) {
    const files = base ? [base, ...logs] : logs
    // Only a log file that does not name its writer can be appended to.
    const appends = logs.flatMap((log) =>
      log.writer ? [] : [log.archivedUpTo ?? '', ...log.commits.filter((time) => time <= asOf)],
    )
    // Nothing tells when an archived log's blocks were written, so any instant may see other ones.
    const moment = asOf !== LATEST && logs.some((log) => log.isOld) ? [`@${asOf}`] : []
    this.id = groupId(partition, fileId)
    this.revision = [...files.map((file) => file.name), ...appends, ...moment].join()
    this.locations = files.map((file) => file.location)
    this.bytes = files.reduce((sum, file) => sum + file.size, 0)
    this.hasDeletes = logs.length > 0
    this.rowCount = this.hasDeletes ? undefined : base?.rowCount
  }

  /** The instant at which the slice began. */
  get instant(): string {
    return (this.base ?? this.logs[0])?.instant ?? ''
  }

  statistics(column: string): ColumnStatistics | undefined {
    const value = this.values.get(column)
    return value === undefined ? undefined : statisticsOfValue(value)
  }

  withFiles(base: StoredFile | undefined, logs: readonly StoredFile[]): FileSlice {
    return new FileSlice(this.partition, this.fileId, base, logs, this.values)
  }
}

export function slicesOf(
  partition: PartitionFiles,
  values: ReadonlyMap<string, Value>,
  asOf: string,
  byCompletion: boolean,
): FileSlice[] {
  const isVisible = (file: StoredFile): boolean => {
    const replacedAt = partition.replaced.get(file.fileId)
    if (replacedAt !== undefined && replacedAt <= asOf) return false
    return (file.isOld && file.instant <= asOf) || file.commits.some((time) => time <= asOf)
  }
  // A log belongs to a slice by its completion, but Hudi applies a slice's logs in the order of their names.
  const placeOf = (log: StoredFile): string => (byCompletion ? log.completion : log.instant)
  const inLogOrder = (left: StoredFile, right: StoredFile): number =>
    compareText(left.instant, right.instant) ||
    Number(left.logVersion) - Number(right.logVersion) ||
    compareText(left.name, right.name)

  const groups = groupBy([...partition.files.values()].filter(isVisible), (file) => file.fileId)
  return [...groups].map(([fileId, files]) => {
    const bases = files.filter((file) => file.logVersion === undefined)
    const base = bases.sort((left, right) => compareText(left.instant, right.instant)).at(-1)
    const logs = files.filter(
      (file) => file.logVersion !== undefined && placeOf(file) >= (base?.instant ?? ''),
    )
    return new FileSlice(partition.path, fileId, base, logs.sort(inLogOrder), values, asOf)
  })
}
