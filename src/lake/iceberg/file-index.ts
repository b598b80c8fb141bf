import { unsupported } from '../../core/errors.ts'
import { at } from '../../core/lists.ts'
import type { Predicate } from '../../core/predicate.ts'
import { compareValues } from '../../core/value.ts'
import { type ColumnStatistics, statisticsOfValue } from '../../datafiles/pruning.ts'
import type { DataFile } from '../format.ts'
import { indexDeletes } from './delete-index.ts'
import { recordedStatistics, storedFile } from './known-files.ts'
import {
  CONTENT,
  type ContentFile,
  type Entry,
  hasLiveFiles,
  keyOf,
  type ManifestFile,
  summaryStatistics,
} from './manifest.ts'
import type { ManifestReader } from './manifest-reader.ts'
import type { PartitionTest } from './partition-spec.ts'
import type { TableLayout } from './table-layout.ts'

/** Many files may share many deletes, and each would then hold all their paths. */
const LONGEST_KEPT_REVISION = 1000

/** A data file, with the deletes that apply to it in one snapshot. */
export class IcebergFile implements DataFile {
  readonly id: string
  #revision: string | undefined

  constructor(
    readonly entry: Entry,
    readonly deletes: readonly Entry[],
    private readonly layout: TableLayout,
  ) {
    this.id = storedFile(entry, layout).location
  }

  get revision(): string {
    const revision = this.#revision ?? this.deletes.map(keyOf).sort().join('\n')
    if (revision.length <= LONGEST_KEPT_REVISION) this.#revision = revision
    return revision
  }

  get locations(): string[] {
    return [this.id, ...this.deletes.map((entry) => storedFile(entry, this.layout).location)]
  }

  get bytes(): number {
    return this.entry.size
  }

  /** Only a vector is sure to list each of its rows once. */
  get rowCount(): number | undefined {
    const [first, second] = this.deletes
    if (this.entry.recordCount < 0 || second || (first && !first.blob)) return undefined
    return this.entry.recordCount - (first?.recordCount ?? 0)
  }

  get hasDeletes(): boolean {
    return this.deletes.length > 0
  }

  get partition(): string {
    return partitionOf(this.entry, this.layout)
  }

  get positionDeletes(): Entry[] {
    return this.deletes.filter(({ content }) => content === CONTENT.positionDeletes)
  }

  statistics(column: string): ColumnStatistics | undefined {
    const { entry, layout } = this
    const field = layout.column(column)
    if (!field || typeof field.type !== 'string') return undefined
    const index = layout.spec(entry.specId).identityIndex(field.id)
    if (index >= 0) return statisticsOfValue(entry.partition[index] ?? null)
    return field.type === 'uuid' ? undefined : recordedStatistics(entry, field, layout)
  }
}

/** Once a table is unpartitioned, all its files are one partition, whatever spec they were written in. */
export function partitionOf(file: ContentFile, layout: TableLayout): string {
  return layout.defaultSpec.isUnpartitioned ? '' : file.partitionKey
}

/** Finds the data files of one snapshot. */
export class FileIndex {
  // Each scan asks again, and matching the deletes to a file is most of the work. A filter hides a delete that its
  // writer recorded under the wrong partition, so what filtered scans find never serves a whole one, or a compaction.
  readonly #ofWholeScans = new WeakMap<Entry, IcebergFile>()
  readonly #ofFilteredScans = new WeakMap<Entry, IcebergFile>()

  constructor(
    private readonly layout: TableLayout,
    private readonly reader: ManifestReader,
  ) {}

  /** Those of the partitions that may match. */
  async select(
    manifests: readonly ManifestFile[],
    predicates: readonly Predicate[],
    signal: AbortSignal,
  ): Promise<IcebergFile[]> {
    const entries = await this.#entries(manifests, predicates, signal)
    // Manifests are listed newest first. Without ORDER BY, people expect rows in the order they came.
    const data = entries.filter(({ content }) => content === CONTENT.data)
    data.sort((left, right) => compareValues(left.sequence, right.sequence))
    checkListedOnce(data)
    const files = predicates.length === 0 ? this.#ofWholeScans : this.#ofFilteredScans
    const unmatched = data.filter((entry) => !files.has(entry))
    if (unmatched.length > 0) {
      const deletes = entries.filter(({ content }) => content !== CONTENT.data)
      const deletesOf = indexDeletes(deletes, this.layout)
      for (const entry of unmatched) files.set(entry, new IcebergFile(entry, deletesOf(entry), this.layout))
    }
    return data.map((entry) => files.get(entry) as IcebergFile)
  }

  /** Manifests that hold no partition that may match are not opened. */
  async #entries(
    manifests: readonly ManifestFile[],
    predicates: readonly Predicate[],
    signal: AbortSignal,
  ): Promise<Entry[]> {
    const { layout, reader } = this
    const tests = new Map<number, PartitionTest>()
    const testOf = (specId: number): PartitionTest => {
      const test =
        tests.get(specId) ?? layout.spec(specId).test(predicates, (name) => layout.column(name)?.id)
      tests.set(specId, test)
      return test
    }
    const mayHoldMatch = ({ partition_spec_id: specId, partitions }: ManifestFile): boolean =>
      testOf(specId)((index) => {
        const [summary, type] = [partitions?.[index], layout.spec(specId).fields[index]?.type]
        return summary && type && summaryStatistics(summary, type)
      })
    const mayMatch = ({ specId, partition }: Entry): boolean =>
      testOf(specId)((index) => statisticsOfValue(partition[index] ?? null))

    const opened = await reader.readAll(manifests.filter(hasLiveFiles).filter(mayHoldMatch), layout, signal)
    const entries: Entry[] = []
    for (const { partitions } of opened) {
      for (const group of partitions) {
        if (mayMatch(at(group, 0))) for (const entry of group) entries.push(entry)
      }
    }
    return entries
  }
}

function checkListedOnce(entries: readonly Entry[]): void {
  const seen = new Set<string>()
  for (const { path } of entries) {
    if (seen.has(path)) throw unsupported(`An Iceberg snapshot that lists the file ${path} twice`)
    seen.add(path)
  }
}
