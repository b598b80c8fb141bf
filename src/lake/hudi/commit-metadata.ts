import * as z from 'zod'
import { at, groupBy } from '../../core/lists.ts'
import type { Properties } from '../../core/provider.ts'
import type { FileStatus, Storage } from '../../core/storage.ts'
import { readAvroRecords, writeAvroFile } from '../../datafiles/avro/files.ts'
import { damagedFile } from '../errors.ts'
import type { TableConfig } from './config.ts'
import { decoding, HUDI } from './errors.ts'
import type { TableLayout } from './layout.ts'
import { COMMIT, REPLACE_COMMIT } from './metadata-schemas.ts'
import type { Instant } from './timeline.ts'

/** JSON gives numbers, and Avro bigints. */
const optionalCount = z.union([z.int(), z.bigint()]).nullish()

const COUNTS = z.object({
  numWrites: optionalCount,
  numInserts: optionalCount,
  numUpdateWrites: optionalCount,
  numDeletes: optionalCount,
  totalWriteBytes: optionalCount,
  totalWriteErrors: optionalCount,
  fileSizeInBytes: optionalCount,
})

export interface WriteStat extends Readonly<z.infer<typeof COUNTS>> {
  readonly fileId: string
  /** Relative to the table. */
  readonly path: string | null
  readonly partitionPath: string
  readonly prevCommit: string | null
  readonly logVersion?: number | null
  readonly logOffset?: z.infer<typeof optionalCount>
  readonly baseFile?: string | null
  readonly logFiles?: readonly string[] | null
}

export interface CommitMetadata {
  readonly partitionToWriteStats?: Readonly<Record<string, readonly WriteStat[]>> | null
  readonly partitionToReplaceFileIds?: Readonly<Record<string, readonly string[]>> | null
  readonly extraMetadata?: Readonly<Record<string, string>> | null
  readonly operationType?: string | null
  readonly compacted?: boolean | null
}

export interface Commit extends Instant {
  readonly metadata: CommitMetadata
}

const optionalText = z.string().nullish()

/** The parts that decide which files are read, and those that are shown. */
const COMMIT_SHAPE = z.object({
  partitionToWriteStats: z
    .record(
      z.string(),
      z.array(
        COUNTS.extend({
          path: optionalText,
          partitionPath: optionalText,
          baseFile: optionalText,
          logFiles: z.array(z.string()).nullish(),
        }),
      ),
    )
    .nullish(),
  partitionToReplaceFileIds: z.record(z.string(), z.array(z.string())).nullish(),
  extraMetadata: z.record(z.string(), optionalText).nullish(),
  operationType: optionalText,
})

/** In `extraMetadata`: the kind of statement that made one of our commits. */
export const OPERATION_KEY = 'sluice.operation'
/** In `extraMetadata` of a REPLACE TABLE: what hoodie.properties said until then, as JSON. */
export const REPLACED_PROPERTIES_KEY = 'sluice.replaced.properties'

/** The content of a timeline file, which is Avro or JSON. An empty file says nothing. */
export async function readMetadata<Content>(file: FileStatus, storage: Storage): Promise<Partial<Content>> {
  const bytes = await storage.read(file.location)
  return decoding(file.location, () => {
    if (bytes.length === 0) return {}
    const isAvro = bytes.toString('latin1', 0, 3) === 'Obj'
    return isAvro ? at(readAvroRecords<Content>(bytes), 0) : JSON.parse(bytes.toString())
  })
}

export async function readCommitMetadata(file: FileStatus, storage: Storage): Promise<CommitMetadata> {
  const metadata = await readMetadata<CommitMetadata>(file, storage)
  const { error } = COMMIT_SHAPE.safeParse(metadata)
  if (!error) return metadata
  const [{ path = [], message = '' } = {}] = error.issues
  throw damagedFile(HUDI, file.location, `${['commit', ...path].join('.')}: ${message}`)
}

export function writeStatsOf({ partitionToWriteStats }: CommitMetadata): WriteStat[] {
  return Object.values(partitionToWriteStats ?? {}).flat()
}

export function totalOf(stats: readonly WriteStat[], figure: keyof WriteStat): number {
  return stats.reduce((sum, stat) => sum + Number(stat[figure] ?? 0), 0)
}

export function metadataOf(
  stats: readonly WriteStat[],
  layout: TableLayout,
  operationType: string,
  operation: string,
  extra: Properties,
): CommitMetadata {
  return {
    partitionToWriteStats: Object.fromEntries(groupBy(stats, (stat) => stat.partitionPath)),
    compacted: false,
    extraMetadata: { schema: JSON.stringify(layout.avro), [OPERATION_KEY]: operation, ...extra },
    operationType,
  }
}

export function commitBytes(metadata: CommitMetadata, config: TableConfig): Buffer {
  if (!config.hasCompletionTimes) return Buffer.from(JSON.stringify(metadata))
  return writeAvroFile(metadata.partitionToReplaceFileIds ? REPLACE_COMMIT : COMMIT, [forAvro(metadata)])
}

export function forAvro(metadata: CommitMetadata): CommitMetadata {
  const withLongs = (stat: WriteStat): unknown => {
    const entries = Object.entries(stat).map(([key, value]) => {
      return [key, Number.isInteger(value) && key !== 'logVersion' ? BigInt(value) : value]
    })
    return Object.fromEntries(entries)
  }
  const partitions = Object.entries(metadata.partitionToWriteStats ?? {})
  const converted = partitions.map(([partition, stats]) => [partition, stats.map(withLongs)])
  return { ...metadata, partitionToWriteStats: Object.fromEntries(converted) }
}
