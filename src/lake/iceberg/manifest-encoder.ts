import { at } from '../../core/lists.ts'
import { INT, isFloating } from '../../core/types.ts'
import { compareValues, type Value } from '../../core/value.ts'
import { writeAvroFile } from '../../datafiles/avro/files.ts'
import {
  CONTENT,
  type ContentFile,
  type Entry,
  MANIFEST_CONTENT,
  type ManifestFile,
  type PartitionSummary,
  STATUS,
} from './manifest.ts'
import { avroName, entrySchema, listSchema } from './manifest-schemas.ts'
import { jsonText, type SnapshotJson } from './metadata.ts'
import { encodeBounds } from './metrics.ts'
import type { PartitionSpec, SpecField } from './partition-spec.ts'
import type { TableLayout } from './table-layout.ts'
import { toAvro } from './values.ts'

/** An added file inherits its sequence numbers, so its manifest serves every attempt to commit. */
export type Listing =
  | { readonly status: typeof STATUS.added; readonly file: ContentFile }
  | { readonly status: typeof STATUS.existing | typeof STATUS.deleted; readonly file: Entry }

/** A manifest that has not been committed yet. */
export interface NewManifest extends Omit<ManifestFile, 'sequence_number' | 'min_sequence_number'> {
  readonly min_sequence_number: bigint | undefined
}

/** Version 1 requires it, and nothing reads it. */
const BLOCK_BYTES = 64n * 1024n * 1024n

export function manifestContentOf({ content }: ContentFile): number {
  return content === CONTENT.data ? MANIFEST_CONTENT.data : MANIFEST_CONTENT.deletes
}

/** The files share a spec, and are all data or all deletes. */
export function encodeManifest(
  listings: readonly Listing[],
  path: string,
  snapshotId: bigint,
  layout: TableLayout,
): { bytes: Buffer; manifest: NewManifest } {
  const first = at(listings, 0).file
  const spec = layout.spec(first.specId)
  // One at a time, so that each one's metrics are garbage before the next's are made.
  function* records(): Iterable<object> {
    for (const listing of listings) yield entryRecord(listing, snapshotId, spec)
  }
  const bytes = writeAvroFile(entrySchema(layout.formatVersion, spec), records(), {
    schema: jsonText(layout.schema),
    'schema-id': String(layout.schema['schema-id']),
    'partition-spec': jsonText(spec.json.fields),
    'partition-spec-id': String(spec.id),
    'format-version': String(layout.formatVersion),
    content: first.content === CONTENT.data ? 'data' : 'deletes',
  })
  const withStatus = (status: number): ContentFile[] =>
    listings.flatMap((listing) => (listing.status === status ? [listing.file] : []))
  const [added, existing, deleted] = [
    withStatus(STATUS.added),
    withStatus(STATUS.existing),
    withStatus(STATUS.deleted),
  ]
  const sequences = listings.flatMap((listing) =>
    listing.status === STATUS.existing ? [listing.file.sequence] : [],
  )
  const manifest: NewManifest = {
    manifest_path: path,
    manifest_length: BigInt(bytes.length),
    partition_spec_id: spec.id,
    content: manifestContentOf(first),
    min_sequence_number: sequences.sort(compareValues)[0],
    added_snapshot_id: snapshotId,
    added_files_count: added.length,
    existing_files_count: existing.length,
    deleted_files_count: deleted.length,
    added_rows_count: rowCountOf(added),
    existing_rows_count: rowCountOf(existing),
    deleted_rows_count: rowCountOf(deleted),
    partitions: spec.fields.map((field, index) =>
      summarize(
        listings.map(({ file }) => file.partition[index] ?? null),
        field,
      ),
    ),
    key_metadata: null,
    first_row_id: null,
  }
  return { bytes, manifest }
}

export function rowCountOf(files: readonly ContentFile[]): bigint {
  return BigInt(files.reduce((sum, file) => sum + file.recordCount, 0))
}

function entryRecord(listing: Listing, snapshotId: bigint, spec: PartitionSpec): object {
  const { file, status } = listing
  const carried = listing.status === STATUS.added ? undefined : listing.file
  const partition = spec.fields.map(({ name, type = INT }, index) => [
    avroName(name),
    toAvro(file.partition[index] ?? null, type),
  ])
  return {
    status,
    snapshot_id: status === STATUS.existing ? carried?.snapshotId : snapshotId,
    sequence_number: carried?.sequence,
    file_sequence_number: carried?.fileSequence,
    data_file: {
      ...file.metrics(),
      content: file.content,
      file_path: file.path,
      file_format: file.format,
      partition: Object.fromEntries(partition),
      record_count: BigInt(file.recordCount),
      file_size_in_bytes: BigInt(file.size),
      block_size_in_bytes: BLOCK_BYTES,
      equality_ids: file.equalityIds,
      sort_order_id: file.sortOrderId,
      first_row_id: file.firstRowId,
      referenced_data_file: file.referencedPath,
      content_offset: file.blob && BigInt(file.blob.offset),
      content_size_in_bytes: file.blob && BigInt(file.blob.length),
    },
  }
}

function summarize(values: readonly Value[], { type = INT }: SpecField): PartitionSummary {
  const ordered = values.filter((value) => value !== null && !Number.isNaN(value)).sort(compareValues)
  const { lower, upper } = encodeBounds(ordered[0], ordered.at(-1), type, Number.POSITIVE_INFINITY)
  return {
    contains_null: values.includes(null),
    contains_nan: isFloating(type) && values.includes(Number.NaN),
    lower_bound: lower,
    upper_bound: upper,
  }
}

export function encodeManifestList(
  manifests: readonly ManifestFile[],
  snapshot: SnapshotJson,
  version: number,
): Buffer {
  return writeAvroFile(listSchema(version), manifests, {
    'snapshot-id': String(snapshot['snapshot-id']),
    'parent-snapshot-id': String(snapshot['parent-snapshot-id'] ?? null),
    'format-version': String(version),
    ...(version >= 2 ? { 'sequence-number': String(snapshot['sequence-number']) } : {}),
    ...(version >= 3 ? { 'first-row-id': String(snapshot['first-row-id']) } : {}),
  })
}
