import { LRUCache } from 'lru-cache'
import {
  type AvroType,
  avroType,
  decodeAt,
  openAvroFile,
  readAvroRecords,
} from '../../datafiles/avro/files.ts'
import { CONTENT, type Entry, MANIFEST_CONTENT, type ManifestFile, type Metrics, STATUS } from './manifest.ts'
import { withUsualNames } from './manifest-names.ts'
import type { PartitionSpec } from './partition-spec.ts'
import { fromAvro } from './values.ts'

// Damaged bytes throw a plain error.

interface StoredEntry {
  readonly status: number
  readonly snapshot_id: bigint | null
  readonly sequence_number?: bigint | null
  readonly file_sequence_number?: bigint | null
  readonly data_file: {
    readonly content?: number
    readonly file_path: string
    readonly file_format: string
    readonly partition: Readonly<Record<string, unknown>>
    readonly record_count: bigint
    readonly file_size_in_bytes: bigint
    readonly equality_ids?: readonly (number | bigint)[] | null
    readonly sort_order_id?: number | null
    readonly first_row_id?: bigint | null
    readonly referenced_data_file?: string | null
    readonly content_offset?: bigint | null
    readonly content_size_in_bytes?: bigint | null
  }
}

interface RecordSchema {
  fields: { name: string; type: RecordSchema }[]
}

interface EntryTypes {
  readonly whole: AvroType
  readonly brief: AvroType
  readonly skipMetrics: ReturnType<AvroType['createResolver']>
}

const REQUIRED_OF_ENTRIES = ['status', 'file_path', 'file_format', 'record_count', 'file_size_in_bytes']
const REQUIRED_OF_LISTS = ['manifest_path', 'manifest_length', 'partition_spec_id']
const METRICS = /_(sizes|counts|bounds|offsets)$/

const entryTypes = new LRUCache<string, EntryTypes>({ max: 100 })

function typesFor(schemaText: string): EntryTypes {
  const known = entryTypes.get(schemaText)
  if (known) return known
  const schema: RecordSchema = JSON.parse(withUsualNames(schemaText, REQUIRED_OF_ENTRIES))
  const file = member(schema, 'data_file')
  // Partition fields go by position: some writers give them names that Avro does not allow.
  for (const [index, field] of member(file, 'partition').fields.entries()) field.name = `_${index}`
  const whole = avroType(JSON.stringify(schema))
  file.fields = file.fields.filter(({ name }) => !METRICS.test(name))
  const brief = avroType(JSON.stringify(schema))
  const types = { whole, brief, skipMetrics: brief.createResolver(whole) }
  entryTypes.set(schemaText, types)
  return types
}

function member(record: RecordSchema, name: string): RecordSchema {
  const found = record.fields.find((field) => field.name === name)
  if (!found) throw new Error(`its schema has no field ${name}`)
  return found.type
}

/** The live entries, and roughly how much memory they hold. */
export function decodeManifest(
  bytes: Buffer,
  manifest: ManifestFile,
  spec: PartitionSpec,
): { entries: Entry[]; memoryBytes: number } {
  const { schemaText, blocks } = openAvroFile(bytes)
  const { whole, brief, skipMetrics } = typesFor(schemaText)
  const entries: Entry[] = []
  // A filter asks for one file's metrics once for each of its columns.
  let latest: { bytes: Buffer; start: number; metrics: Metrics } | undefined
  const metricsAt = (bytes: Buffer, start: number): Metrics => {
    if (latest?.bytes !== bytes || latest.start !== start) {
      latest = {
        bytes,
        start,
        metrics: decodeAt<{ data_file: Metrics }>(whole, bytes, start).value.data_file,
      }
    }
    return latest.metrics
  }
  let nextRowId = manifest.first_row_id ?? undefined
  for (const block of blocks) {
    let offset = 0
    for (let index = 0; index < block.count; index++) {
      const start = offset
      const decoded = decodeAt<StoredEntry>(brief, block.bytes, start, skipMetrics)
      offset = decoded.offset
      if (decoded.value.status === STATUS.deleted) continue
      const metrics = (): Metrics => metricsAt(block.bytes, start)
      const { first_row_id: ownRowId, record_count: rowCount } = decoded.value.data_file
      entries.push(entryOf(decoded.value, manifest, spec, ownRowId ?? nextRowId, metrics))
      if (nextRowId !== undefined && typeof ownRowId !== 'bigint') nextRowId += rowCount
    }
    if (offset !== block.bytes.length) throw new Error('its entries do not follow its schema')
  }
  const { added_files_count: added, existing_files_count: existing } = manifest
  if (entries.length < (added ?? 0) + (existing ?? 0))
    throw new Error('it holds fewer files than its list says')
  // A small block holds on to all of the larger buffer that it was decompressed into.
  const buffers = new Set(blocks.map((block) => block.bytes.buffer))
  const decompressed = [...buffers].reduce((sum, buffer) => sum + buffer.byteLength, 0)
  return { entries, memoryBytes: decompressed + (entries.length + 1) * 1000 }
}

function entryOf(
  stored: StoredEntry,
  manifest: ManifestFile,
  spec: PartitionSpec,
  firstRowId: bigint | undefined,
  metrics: () => Metrics,
): Entry {
  const file = stored.data_file
  const partition = spec.fields.map(({ type }, index) => fromAvro(file.partition[`_${index}`], type))
  const inherited = stored.status === STATUS.added || manifest.sequence_number === 0n
  const content = file.content ?? CONTENT.data
  if ((content === CONTENT.data) !== (manifest.content === MANIFEST_CONTENT.data)) {
    throw new Error('it and its list disagree on whether it holds data or deletes')
  }
  const isBlob = typeof file.content_offset === 'bigint'
  return {
    status: stored.status,
    snapshotId: stored.snapshot_id ?? manifest.added_snapshot_id,
    sequence: stored.sequence_number ?? manifest.sequence_number,
    fileSequence: stored.file_sequence_number ?? (inherited ? manifest.sequence_number : undefined),
    content,
    path: file.file_path,
    format: file.file_format.toUpperCase(),
    specId: spec.id,
    partition,
    partitionKey: spec.keyOf(partition),
    recordCount: Number(file.record_count),
    size: Number(file.file_size_in_bytes),
    equalityIds: file.equality_ids?.map(Number),
    sortOrderId: file.sort_order_id ?? undefined,
    firstRowId,
    referencedPath: file.referenced_data_file ?? undefined,
    blob: isBlob
      ? { offset: Number(file.content_offset), length: Number(file.content_size_in_bytes) }
      : undefined,
    metrics,
  }
}

type StoredManifestFile = Pick<ManifestFile, 'manifest_path' | 'manifest_length' | 'partition_spec_id'> &
  Partial<ManifestFile> & { readonly [Kind in keyof typeof STATUS as `${Kind}_data_files_count`]?: number }

export function decodeManifestList(bytes: Buffer, snapshotId: bigint): ManifestFile[] {
  const listed = readAvroRecords<StoredManifestFile>(bytes, (text) => withUsualNames(text, REQUIRED_OF_LISTS))
  return listed.map((stored) => completed(stored, snapshotId))
}

/** For a snapshot of version 1 that names its manifests itself. */
export function describeManifest(path: string, bytes: Buffer, snapshotId: bigint): ManifestFile {
  const specId = Number(openAvroFile(bytes).metadata.get('partition-spec-id') ?? 0)
  const known = { manifest_path: path, manifest_length: BigInt(bytes.length), partition_spec_id: specId }
  return completed(known, snapshotId)
}

function completed(stored: StoredManifestFile, snapshotId: bigint): ManifestFile {
  return {
    manifest_path: stored.manifest_path,
    manifest_length: stored.manifest_length,
    partition_spec_id: stored.partition_spec_id,
    content: stored.content ?? 0,
    sequence_number: stored.sequence_number ?? 0n,
    min_sequence_number: stored.min_sequence_number ?? 0n,
    added_snapshot_id: stored.added_snapshot_id ?? snapshotId,
    added_files_count: stored.added_files_count ?? stored.added_data_files_count ?? null,
    existing_files_count: stored.existing_files_count ?? stored.existing_data_files_count ?? null,
    deleted_files_count: stored.deleted_files_count ?? stored.deleted_data_files_count ?? null,
    added_rows_count: stored.added_rows_count ?? null,
    existing_rows_count: stored.existing_rows_count ?? null,
    deleted_rows_count: stored.deleted_rows_count ?? null,
    partitions: stored.partitions ?? null,
    key_metadata: stored.key_metadata ?? null,
    first_row_id: stored.first_row_id ?? null,
  }
}
