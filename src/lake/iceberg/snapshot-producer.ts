import { randomBytes, randomUUID } from 'node:crypto'
import pMap from 'p-map'
import { groupBy } from '../../core/lists.ts'
import { compareValues } from '../../core/value.ts'
import type { Write } from '../format.ts'
import { deleteFiles, STORAGE_CONCURRENCY } from '../sweep.ts'
import {
  type ContentFile,
  type Entry,
  hasLiveFiles,
  keyOf,
  MANIFEST_CONTENT,
  type ManifestFile,
  STATUS,
} from './manifest.ts'
import {
  encodeManifest,
  encodeManifestList,
  type Listing,
  manifestContentOf,
  type NewManifest,
  rowCountOf,
} from './manifest-encoder.ts'
import {
  currentSnapshot,
  MAIN_BRANCH,
  type SnapshotJson,
  type TableMetadata,
  withBranchAt,
} from './metadata.ts'
import { flagOf, numberOf } from './properties.ts'
import type { IcebergServices } from './state.ts'
import { type SnapshotOperation, snapshotSummary } from './summary.ts'
import type { TableLayout } from './table-layout.ts'

/** Small enough that a filter skips most manifests of a large table, and that a change rewrites little. */
export const MOST_MANIFEST_ENTRIES = 2000

export interface FileChanges {
  readonly operation: SnapshotOperation
  /** The same for every attempt. */
  readonly added: readonly ContentFile[]
  /** By `keyOf`. */
  readonly removed: ReadonlySet<string>
  /** The paths of manifests whose files are to be listed afresh. */
  readonly regrouped: ReadonlySet<string>
}

/** Writes the manifests and the list of one new snapshot, once for each attempt to commit it. */
export class SnapshotProducer {
  readonly snapshotId = randomBytes(8).readBigUInt64LE() >> 1n
  #addedManifests: readonly NewManifest[] | undefined
  readonly #written: string[] = []
  #lastingCount = 0
  #replaced: readonly ManifestFile[] = []
  #parent: SnapshotJson | undefined

  constructor(
    private readonly layout: TableLayout,
    private readonly services: Pick<IcebergServices, 'storage' | 'manifests'>,
    write: Pick<Write, 'onAbort'>,
  ) {
    write.onAbort(() => deleteFiles(services.storage, this.#written))
  }

  /** The metadata with the new snapshot at the head of `main`. */
  async produce(base: TableMetadata, changes: FileChanges, millis: number): Promise<TableMetadata> {
    const version = this.layout.formatVersion
    this.#addedManifests ??= await this.#writeManifests(
      changes.added.map((file) => ({ status: STATUS.added, file })),
    )
    this.#lastingCount = this.#written.length
    const parent = currentSnapshot(base)
    const { kept, replaced, relisted } = await this.#sortOut(
      await this.services.manifests.list(parent, this.layout),
      changes,
    )
    this.#replaced = replaced
    this.#parent = parent
    const sequence = version === 1 ? 0 : base['last-sequence-number'] + 1
    const written = [...this.#addedManifests, ...(await this.#writeManifests(relisted))].map((manifest) => ({
      ...manifest,
      sequence_number: BigInt(sequence),
      min_sequence_number: manifest.min_sequence_number ?? BigInt(sequence),
    }))
    const all = [...written, ...(await pMap(kept, (manifest) => this.#withCounts(manifest)))]
    const firstRowId = base['next-row-id'] ?? 0
    const { manifests, nextRowId } = withRowIds(all, firstRowId, version)
    const removed = relisted.flatMap(({ status, file }) => (status === STATUS.deleted ? [file] : []))
    const location = this.layout.paths.metadataLocation(`snap-${this.snapshotId}-${randomUUID()}.avro`)
    const snapshot: SnapshotJson = {
      'sequence-number': version === 1 ? undefined : sequence,
      'snapshot-id': this.snapshotId,
      'parent-snapshot-id': parent?.['snapshot-id'],
      'timestamp-ms': millis,
      summary: snapshotSummary(changes.operation, changes.added, removed, parent),
      'manifest-list': this.layout.paths.recordedPath(location),
      'schema-id': base['current-schema-id'],
      ...(version >= 3 ? { 'first-row-id': firstRowId, 'added-rows': nextRowId - firstRowId } : {}),
    }
    await this.#store(location, encodeManifestList(manifests, snapshot, version))
    const next = {
      ...base,
      'last-sequence-number': sequence,
      'next-row-id': version >= 3 ? nextRowId : undefined,
      snapshots: [...base.snapshots, snapshot],
    }
    return withBranchAt(next, MAIN_BRANCH, this.snapshotId)
  }

  /** After the attempt that won. */
  forgetReplaced(): void {
    this.services.manifests.forget(this.#replaced, this.layout)
    if (this.#parent) this.services.manifests.forgetList(this.#parent, this.layout)
  }

  /** After an attempt that another writer won. */
  discardAttempt(): Promise<void> {
    return deleteFiles(this.services.storage, this.#written.splice(this.#lastingCount))
  }

  /** The manifests that stay as they are, the others, and their files. */
  async #sortOut(
    listed: readonly ManifestFile[],
    { removed, regrouped }: FileChanges,
  ): Promise<{ kept: ManifestFile[]; replaced: ManifestFile[]; relisted: Listing[] }> {
    const { manifests: reader } = this.services
    const live = listed.filter(hasLiveFiles)
    const isRemoved = (entry: Entry): boolean => removed.has(keyOf(entry))
    const contents = removed.size > 0 ? await reader.readAll(live, this.layout) : []
    const merged = new Set(this.#dueForMerging(live))
    const isReplaced = (manifest: ManifestFile, index: number): boolean =>
      merged.has(manifest) ||
      regrouped.has(manifest.manifest_path) ||
      !!contents[index]?.entries.some(isRemoved)
    const replaced = new Set(live.filter(isReplaced))
    const entries = await reader.entries([...replaced], this.layout)
    return {
      kept: live.filter((manifest) => !replaced.has(manifest)),
      replaced: [...replaced],
      relisted: entries.map((file) => ({ status: isRemoved(file) ? STATUS.deleted : STATUS.existing, file })),
    }
  }

  #dueForMerging(manifests: readonly ManifestFile[]): ManifestFile[] {
    const { properties } = this.layout
    if (!flagOf(properties, 'commit.manifest-merge.enabled')) return []
    const targetBytes = numberOf(properties, 'commit.manifest.target-size-bytes')
    const small = manifests.filter(
      (manifest) =>
        (manifest.added_files_count ?? 0) + (manifest.existing_files_count ?? 0) <
          MOST_MANIFEST_ENTRIES / 2 && manifest.manifest_length < targetBytes / 2,
    )
    // The commit's own manifest counts too.
    const least = Math.max(2, numberOf(properties, 'commit.manifest.min-count-to-merge') - 1)
    const groups = groupBy(small, (manifest) => `${manifest.content} ${manifest.partition_spec_id}`)
    return [...groups.values()].filter((group) => group.length >= least).flat()
  }

  #writeManifests(listings: readonly Listing[]): Promise<NewManifest[]> {
    const { paths } = this.layout
    const chunks: Listing[][] = []
    for (const group of groupBy(
      listings,
      ({ file }) => `${manifestContentOf(file)} ${file.specId}`,
    ).values()) {
      group.sort((left, right) => comparePartitions(left.file, right.file))
      while (group.length > 0) chunks.push(group.splice(0, MOST_MANIFEST_ENTRIES))
    }
    const writeOne = async (chunk: readonly Listing[], index: number): Promise<NewManifest> => {
      const location = paths.metadataLocation(`${randomUUID()}-m${index}.avro`)
      const { bytes, manifest } = encodeManifest(
        chunk,
        paths.recordedPath(location),
        this.snapshotId,
        this.layout,
      )
      await this.#store(location, bytes)
      return manifest
    }
    return pMap(chunks, writeOne, { concurrency: STORAGE_CONCURRENCY })
  }

  /** Version 1 may lack the counts, which later versions require. */
  async #withCounts(manifest: ManifestFile): Promise<ManifestFile> {
    if (manifest.added_rows_count !== null && manifest.added_files_count !== null) return manifest
    const { entries } = await this.services.manifests.read(manifest, this.layout)
    const added = entries.filter(({ status }) => status === STATUS.added)
    return {
      ...manifest,
      added_files_count: added.length,
      existing_files_count: entries.length - added.length,
      deleted_files_count: manifest.deleted_files_count ?? 0,
      added_rows_count: rowCountOf(added),
      existing_rows_count: rowCountOf(entries) - rowCountOf(added),
      deleted_rows_count: manifest.deleted_rows_count ?? 0n,
    }
  }

  async #store(location: string, bytes: Buffer): Promise<void> {
    this.#written.push(location)
    await this.services.storage.replace(location, bytes)
  }
}

function comparePartitions(left: ContentFile, right: ContentFile): number {
  for (const [index, value] of left.partition.entries()) {
    const other = right.partition[index] ?? null
    const order =
      value === null || other === null
        ? Number(other === null) - Number(value === null)
        : compareValues(value, other)
    if (order !== 0) return order
  }
  return 0
}

/** Each data manifest that has no row ids yet gets a range from which its files inherit theirs. */
function withRowIds(
  listed: readonly ManifestFile[],
  firstRowId: number,
  version: number,
): { manifests: ManifestFile[]; nextRowId: number } {
  let next = BigInt(firstRowId)
  const manifests = listed.map((manifest) => {
    if (version < 3 || manifest.content !== MANIFEST_CONTENT.data || manifest.first_row_id !== null)
      return manifest
    const numbered = { ...manifest, first_row_id: next }
    next += (manifest.added_rows_count ?? 0n) + (manifest.existing_rows_count ?? 0n)
    return numbered
  })
  return { manifests, nextRowId: Number(next) }
}
