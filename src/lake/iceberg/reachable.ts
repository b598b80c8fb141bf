import pMap, { pMapIterable } from 'p-map'
import { SparkError } from '../../core/errors.ts'
import { STORAGE_CONCURRENCY } from '../sweep.ts'
import { CONTENT, hasLiveFiles, type ManifestFile } from './manifest.ts'
import type { SnapshotJson } from './metadata.ts'
import type { IcebergState } from './state.ts'

export type FileKind = keyof typeof CONTENT | 'manifest' | 'manifestList' | 'statistics'

const CONTENT_KINDS = Object.keys(CONTENT) as (keyof typeof CONTENT)[]

/** The manifests of any of the snapshots, once each. */
export async function manifestsOf(
  state: IcebergState,
  snapshots: readonly SnapshotJson[],
): Promise<ManifestFile[]> {
  const listOf = (snapshot: SnapshotJson): Promise<readonly ManifestFile[]> =>
    state.services.manifests.list(snapshot, state.layout)
  const manifests = new Map<string, ManifestFile>()
  for await (const list of pMapIterable(snapshots, listOf, { concurrency: STORAGE_CONCURRENCY })) {
    for (const manifest of list) manifests.set(manifest.manifest_path, manifest)
  }
  return [...manifests.values()]
}

/**
 * Every file that these of the table's snapshots need, by location. Of expired snapshots, another process
 * may have deleted some metadata already.
 */
export async function reachableFiles(
  state: IcebergState,
  snapshots: readonly SnapshotJson[],
  areExpired = false,
): Promise<Map<string, FileKind>> {
  const { layout, metadata, services } = state
  const unlessGone = (error: unknown): undefined => {
    if (areExpired && error instanceof SparkError && error.condition.endsWith('FILE_NOT_EXIST'))
      return undefined
    throw error
  }
  const recorded = new Map<string, FileKind>()
  const manifests: ManifestFile[] = []
  const addList = async (snapshot: SnapshotJson): Promise<void> => {
    if (snapshot['manifest-list']) recorded.set(snapshot['manifest-list'], 'manifestList')
    for (const manifest of (await services.manifests.list(snapshot, layout).catch(unlessGone)) ?? []) {
      if (!recorded.has(manifest.manifest_path)) manifests.push(manifest)
      recorded.set(manifest.manifest_path, 'manifest')
    }
  }
  await pMap(snapshots, addList, { concurrency: STORAGE_CONCURRENCY })
  const addEntries = async (manifest: ManifestFile): Promise<void> => {
    const read = await services.manifests.read(manifest, layout).catch(unlessGone)
    for (const { path, content } of read?.entries ?? []) recorded.set(path, CONTENT_KINDS[content] ?? 'data')
  }
  await pMap(manifests.filter(hasLiveFiles), addEntries, { concurrency: STORAGE_CONCURRENCY })
  const ids = new Set(snapshots.map((snapshot) => snapshot['snapshot-id']))
  for (const file of [...metadata.statistics, ...metadata['partition-statistics']]) {
    if (ids.has(file['snapshot-id'])) recorded.set(file['statistics-path'], 'statistics')
  }

  const files = new Map<string, FileKind>()
  for (const [path, kind] of recorded) {
    const location = layout.paths.locationOf(path)
    // Another spelling may reach the table's own folder by a link.
    files.set(
      location.startsWith(`${layout.paths.folder}/`) ? location : await services.storage.resolve(location),
      kind,
    )
  }
  return files
}
