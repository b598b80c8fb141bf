import { withoutSecrets } from '../config/session-secrets.ts'
import type { Execution } from '../core/execution.ts'
import { hadoopLocation } from '../core/storage.ts'
import {
  arrayOf,
  BIGINT,
  BOOLEAN,
  type DataType,
  DOUBLE,
  field,
  INT,
  mapOf,
  STRING,
  structOf,
  TIMESTAMP,
} from '../core/types.ts'
import type { Value } from '../core/value.ts'
import type { CompactionReport, DataFile, HistoryEntry, Report, RestoreReport } from './format.ts'
import type { Target } from './lake.ts'
import { totalBytes } from './readable-table.ts'

// What the upkeep statements answer, in Delta's columns for every format.

type Cell = readonly [name: string, type: DataType, value: Value | undefined]

const TEXT_MAP = mapOf(STRING, STRING)
const JOB = textStruct('jobId', 'jobName', 'jobRunId', 'runId', 'jobOwnerId', 'triggerType')

function textStruct(...names: readonly string[]): DataType {
  return structOf(names.map((name) => field(name, STRING)))
}

function valuesOf(cells: readonly Cell[]): Value[] {
  return cells.map(([, , value]) => value ?? null)
}

function oneRow(cells: readonly Cell[]): Report {
  return { schema: cells.map(([name, type]) => field(name, type)), rows: [valuesOf(cells)] }
}

function struct(name: string, cells: readonly Cell[]): Cell {
  return [name, structOf(oneRow(cells).schema), valuesOf(cells)]
}

function count(name: string, value: number | undefined): Cell {
  return [name, BIGINT, value === undefined ? null : BigInt(value)]
}

function time(name: string, millis: number | undefined): Cell {
  return [name, TIMESTAMP, millis === undefined ? null : BigInt(Math.floor(millis)) * 1000n]
}

function textMap(name: string, map: Readonly<Record<string, string>> | undefined): Cell {
  return [name, TEXT_MAP, map && Object.entries(map)]
}

export function historyReport(entries: readonly HistoryEntry[]): Report {
  return {
    schema: oneRow(historyCells({})).schema,
    rows: entries.map((entry) => valuesOf(historyCells(entry))),
  }
}

function historyCells(entry: Partial<HistoryEntry>): Cell[] {
  return [
    ['version', BIGINT, entry.version],
    time('timestamp', entry.timestampMillis),
    ['userId', STRING, null],
    ['userName', STRING, entry.user],
    ['operation', STRING, entry.operation],
    textMap('operationParameters', entry.parameters),
    ['job', JOB, null],
    ['notebook', textStruct('notebookId'), null],
    ['clusterId', STRING, null],
    ['readVersion', BIGINT, entry.readVersion],
    ['isolationLevel', STRING, entry.isolationLevel],
    ['isBlindAppend', BOOLEAN, entry.isBlindAppend],
    textMap('operationMetrics', entry.metrics),
    ['userMetadata', STRING, entry.userMetadata],
    ['engineInfo', STRING, entry.engine],
  ]
}

export async function detailReport(
  { format, address, snapshot }: Target,
  name: string | null,
  execution: Execution,
): Promise<Report> {
  const [detail, files] = [await snapshot.detail(execution), await snapshot.files([], execution)]
  const { comment, partitioning, properties } = snapshot.definition
  const partitionColumns = partitioning.map(({ transform, column, argument }) =>
    transform === 'identity'
      ? column
      : `${transform}(${argument === undefined ? '' : `${argument}, `}${column})`,
  )
  return oneRow([
    ['format', STRING, format.name],
    ['id', STRING, detail.id],
    ['name', STRING, name],
    ['description', STRING, comment],
    ['location', STRING, hadoopLocation(address.location)],
    time('createdAt', detail.createdMillis),
    time('lastModified', detail.modifiedMillis),
    ['partitionColumns', arrayOf(STRING), partitionColumns],
    ['clusteringColumns', arrayOf(STRING), []],
    count('numFiles', files.length),
    count('sizeInBytes', totalBytes(files)),
    textMap('properties', withoutSecrets(detail.properties ?? properties)),
    ['minReaderVersion', INT, detail.readerVersion],
    ['minWriterVersion', INT, detail.writerVersion],
    ['tableFeatures', arrayOf(STRING), detail.features],
  ])
}

export function compactionReport(location: string, { added, removed, considered }: CompactionReport): Report {
  const metrics = struct('metrics', [
    count('numFilesAdded', added.length),
    count('numFilesRemoved', removed.length),
    fileSizes('filesAdded', added),
    fileSizes('filesRemoved', removed),
    count('partitionsOptimized', new Set(removed.map((file) => file.partition)).size),
    count('totalConsideredFiles', considered),
    count('totalFilesSkipped', considered - removed.length),
  ])
  return oneRow([['path', STRING, location], metrics])
}

function fileSizes(name: string, files: readonly DataFile[]): Cell {
  const sizes = files.map((file) => file.bytes).sort((left, right) => left - right)
  return struct(name, [
    count('min', sizes[0]),
    count('max', sizes.at(-1)),
    ['avg', DOUBLE, totalBytes(files) / Math.max(1, files.length)],
    count('totalFiles', files.length),
    count('totalSize', totalBytes(files)),
  ])
}

export function restoreReport({ files, removed, restored }: RestoreReport): Report {
  return oneRow([
    count('table_size_after_restore', totalBytes(files)),
    count('num_of_files_after_restore', files.length),
    count('num_removed_files', removed.length),
    count('num_restored_files', restored.length),
    count('removed_files_size', totalBytes(removed)),
    count('restored_files_size', totalBytes(restored)),
  ])
}
