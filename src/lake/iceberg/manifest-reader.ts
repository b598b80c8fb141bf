import { LRUCache } from 'lru-cache'
import pMap from 'p-map'
import { groupBy } from '../../core/lists.ts'
import type { Storage } from '../../core/storage.ts'
import { asReadFailure } from '../../datafiles/data-file.ts'
import { STORAGE_CONCURRENCY } from '../sweep.ts'
import { decoding } from './errors.ts'
import { type Entry, hasLiveFiles, type ManifestFile } from './manifest.ts'
import { decodeManifest, decodeManifestList, describeManifest } from './manifest-decoder.ts'
import type { SnapshotJson } from './metadata.ts'
import type { TableLayout } from './table-layout.ts'

const MEGABYTE = 1024 * 1024
const BYTES_PER_LISTED_MANIFEST = 1000

export interface Manifest {
  readonly location: string
  readonly entries: readonly Entry[]
  /** The entries again, by partition. */
  readonly partitions: readonly (readonly Entry[])[]
  readonly memoryBytes: number
}

/** Reads manifests and their lists, which never change, through caches. */
export class ManifestReader {
  readonly #lists = new LRUCache<string, readonly ManifestFile[]>({
    maxSize: 32 * MEGABYTE,
    sizeCalculation: (list) => (list.length + 1) * BYTES_PER_LISTED_MANIFEST,
  })
  readonly #manifests = new LRUCache<string, Manifest>({
    maxSize: 384 * MEGABYTE,
    sizeCalculation: (manifest) => manifest.memoryBytes,
  })

  constructor(private readonly storage: Storage) {}

  /** `known` is the caller's earlier answer, which it is given again if it may still read the list. */
  async list(
    snapshot: SnapshotJson | undefined,
    layout: TableLayout,
    known?: readonly ManifestFile[],
  ): Promise<readonly ManifestFile[]> {
    if (!snapshot) return []
    const path = snapshot['manifest-list']
    if (path !== undefined) await this.storage.checkReadable?.(layout.paths.locationOf(path))
    if (known) return known
    const key = listKey(snapshot, layout)
    const list = this.#lists.get(key) ?? (await this.#readList(snapshot, layout))
    this.#lists.set(key, list)
    return list
  }

  async read(file: ManifestFile, layout: TableLayout): Promise<Manifest> {
    const location = layout.paths.locationOf(file.manifest_path)
    const spec = decoding(location, () => layout.spec(file.partition_spec_id))
    const key = cacheKey(file, layout)
    await this.storage.checkReadable?.(location)
    const known = this.#manifests.get(key)
    if (known) return known
    const decoded = await this.#decode(location, (bytes) => decodeManifest(bytes, file, spec))
    const manifest = {
      ...decoded,
      location,
      partitions: [...groupBy(decoded.entries, (entry) => entry.partitionKey).values()],
    }
    this.#manifests.set(key, manifest)
    return manifest
  }

  /** Frees the memory of manifests that the table's latest snapshot no longer has. */
  forget(files: readonly ManifestFile[], layout: TableLayout): void {
    for (const file of files) this.#manifests.delete(cacheKey(file, layout))
  }

  /** For a snapshot that is no longer the table's latest. */
  forgetList(snapshot: SnapshotJson, layout: TableLayout): void {
    this.#lists.delete(listKey(snapshot, layout))
  }

  forgetDeleted(locations: ReadonlySet<string>): void {
    for (const [key, { location }] of [...this.#manifests.entries()]) {
      if (locations.has(location)) this.#manifests.delete(key)
    }
  }

  readAll(files: readonly ManifestFile[], layout: TableLayout, signal?: AbortSignal): Promise<Manifest[]> {
    return pMap(files, (file) => this.read(file, layout), { concurrency: STORAGE_CONCURRENCY, signal })
  }

  /** The live entries of all the manifests. */
  async entries(files: readonly ManifestFile[], layout: TableLayout): Promise<Entry[]> {
    return (await this.readAll(files.filter(hasLiveFiles), layout)).flatMap((manifest) => manifest.entries)
  }

  async #readList(snapshot: SnapshotJson, layout: TableLayout): Promise<ManifestFile[]> {
    const { 'manifest-list': list, 'snapshot-id': id, manifests } = snapshot
    const { paths } = layout
    if (list !== undefined) {
      return this.#decode(paths.locationOf(list), (bytes) =>
        checkedList(decodeManifestList(bytes, id), snapshot),
      )
    }
    const inline = decoding(paths.folder, () => {
      if (!manifests) throw new Error(`its snapshot ${id} names no manifests`)
      return manifests
    })
    return pMap(
      inline,
      (path) => this.#decode(paths.locationOf(path), (bytes) => describeManifest(path, bytes, id)),
      {
        concurrency: STORAGE_CONCURRENCY,
      },
    )
  }

  async #decode<Result>(location: string, decode: (bytes: Buffer) => Result): Promise<Result> {
    const bytes = await this.storage.read(location).catch((error) => {
      throw asReadFailure(error, location)
    })
    return decoding(location, () => decode(bytes))
  }
}

function listKey(snapshot: SnapshotJson, layout: TableLayout): string {
  return `${snapshot['snapshot-id']}:${layout.paths.folder}:${snapshot['manifest-list']}`
}

/** Copies of a table may share a manifest, whose paths then mean other files in each. */
function cacheKey(file: ManifestFile, layout: TableLayout): string {
  const table = [layout.paths.folder, layout.metadata.location]
  const { signature } = layout.spec(file.partition_spec_id)
  return [
    ...table,
    file.manifest_path,
    file.manifest_length,
    file.sequence_number,
    file.first_row_id,
    signature,
  ].join()
}

/** An Avro file that ends after its header looks whole. */
function checkedList(list: ManifestFile[], { summary }: SnapshotJson): ManifestFile[] {
  const counts = ['added-data-files', 'added-delete-files', 'total-data-files']
  if (list.length === 0 && counts.some((count) => Number(summary?.[count]) > 0)) {
    throw new Error('it lists no manifest, though its snapshot has files')
  }
  return list
}
