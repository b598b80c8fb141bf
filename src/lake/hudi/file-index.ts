import pMap from 'p-map'
import type { Storage } from '../../core/storage.ts'
import type { DataFile as ParquetFile } from '../../datafiles/data-file.ts'
import { damagedFile, unsupportedFeatures } from '../errors.ts'
import { STORAGE_CONCURRENCY } from '../sweep.ts'
import type { Commit, WriteStat } from './commit-metadata.ts'
import { METADATA_FOLDER, type TableConfig } from './config.ts'
import { HUDI } from './errors.ts'
import { type FileName, joinPath, lastSegment, PARTITION_MARKER, parseFileName } from './file-names.ts'
import { isSafePartitionPath } from './partitions.ts'
import type { Timeline } from './timeline.ts'

export interface ListedFile extends FileName, ParquetFile {
  readonly partition: string
}

export interface StoredFile extends ListedFile {
  /** The active commits that wrote to it. */
  readonly commits: readonly string[]
  /** It holds, or may hold, what an archived commit wrote. */
  readonly isOld: boolean
  /** For such a file, where the active timeline began when it was listed. */
  readonly archivedUpTo?: string
  readonly completion: string
  readonly rowCount?: number
}

export interface PartitionFiles {
  readonly path: string
  readonly files: Map<string, StoredFile>
  /** When each replaced file group was replaced, by its file id. */
  readonly replaced: Map<string, string>
}

/**
 * Every committed file, by partition. The active commits name theirs, so that a missing one is noticed;
 * only those of archived commits come from a listing. A partition's entry is shared until it changes.
 */
export type FileIndex = ReadonlyMap<string, PartitionFiles>

/** The base and log files in the table's partitions, committed or not. */
export async function listDataFiles(config: TableConfig, storage: Storage): Promise<ListedFile[]> {
  const found: ListedFile[] = []
  const visit = async (partition: string): Promise<string[]> => {
    const entries = await storage.list(joinPath(config.location, partition))
    const isPartition = entries.some(({ name }) => name.startsWith(PARTITION_MARKER))
    for (const { name, location, size, isFolder } of isPartition ? entries : []) {
      const parsed = isFolder ? undefined : parseFileName(name, config.hasCompletionTimes)
      if (parsed) found.push({ partition, ...parsed, location, size, modifiedMillis: 0 })
    }
    if (partition !== '' && entries.some(({ name }) => name === METADATA_FOLDER)) return []
    const folders = entries.filter(({ isFolder, name }) => isFolder && name !== METADATA_FOLDER)
    return folders.map(({ name }) => joinPath(partition, name))
  }
  for (let level = ['']; level.length > 0; ) {
    level = (await pMap(level, visit, { concurrency: STORAGE_CONCURRENCY })).flat()
  }
  return found
}

/** `completions` has the completion times of archived instants. */
export function archivedFiles(
  listed: readonly ListedFile[],
  timeline: Timeline,
  completions: ReadonlyMap<string, string>,
): FileIndex {
  const index = new Map<string, PartitionFiles>()
  for (const file of listed) {
    // A savepoint keeps a slice's first commit on the timeline, but not those that wrote its logs.
    const isOld = file.writer ? timeline.isArchived(file.writer) : file.instant < timeline.start
    if (!isOld) continue
    const partition = index.get(file.partition) ?? copyOf(file.partition, undefined)
    const completion = completions.get(file.instant) ?? file.instant
    partition.files.set(file.name, {
      commits: [],
      ...file,
      isOld: true,
      archivedUpTo: timeline.start,
      completion,
    })
    index.set(file.partition, partition)
  }
  return index
}

export function withCommits(earlier: FileIndex, commits: readonly Commit[], config: TableConfig): FileIndex {
  if (commits.length === 0) return earlier
  const index = new Map(earlier)
  const changing = (path: string, commit: Commit): PartitionFiles => {
    if (!isSafePartitionPath(path))
      throw damagedFile(HUDI, commit.file.location, `it names the folder ${path}`)
    const known = index.get(path)
    const partition = known && known !== earlier.get(path) ? known : copyOf(path, known)
    index.set(path, partition)
    return partition
  }
  for (const commit of commits) {
    for (const [path, stats] of Object.entries(commit.metadata.partitionToWriteStats ?? {})) {
      for (const stat of stats) addWritten(changing(path, commit), stat, commit, config)
    }
    for (const [path, fileIds] of Object.entries(commit.metadata.partitionToReplaceFileIds ?? {})) {
      const { replaced } = changing(path, commit)
      for (const fileId of fileIds) if (!replaced.has(fileId)) replaced.set(fileId, commit.time)
    }
  }
  return index
}

function copyOf(path: string, partition: PartitionFiles | undefined): PartitionFiles {
  return { path, files: new Map(partition?.files), replaced: new Map(partition?.replaced) }
}

function addWritten(partition: PartitionFiles, stat: WriteStat, commit: Commit, config: TableConfig): void {
  if (!stat.path) return
  const ownName = lastSegment(stat.path)
  // A write that rolled over to a further log file may name the earlier ones only in this list.
  const rolledOver = (stat.logFiles ?? []).map(lastSegment).filter((name) => !partition.files.has(name))
  for (const name of new Set([...rolledOver, ownName])) {
    const parsed = parseFileName(name, config.hasCompletionTimes)
    if (!parsed && name === ownName) {
      const feature = `the file ${stat.path}, which is not named as Hudi names its own`
      throw unsupportedFeatures(HUDI, 'read', config.location, [feature])
    }
    if (!parsed || (name !== ownName && (parsed.writer ?? commit.time) !== commit.time)) continue
    const known = partition.files.get(name)
    const numWrites = stat.numWrites ?? undefined
    // With the spread first, V8 would give each file a shape of its own, and scans would slow down.
    partition.files.set(name, {
      partition: partition.path,
      ...parsed,
      location: joinPath(config.location, partition.path, name),
      size: name === ownName ? Number(stat.fileSizeInBytes || stat.totalWriteBytes || 0) : 0,
      modifiedMillis: 0,
      commits: [...(known?.commits ?? []), commit.time],
      isOld: known?.isOld ?? false,
      archivedUpTo: known?.archivedUpTo,
      completion: commit.completion,
      rowCount: parsed.logVersion === undefined && numWrites !== undefined ? Number(numWrites) : undefined,
    })
  }
}
