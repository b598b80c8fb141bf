import { INT } from '../../core/types.ts'
import type { PartitionSpec, SpecField } from './partition-spec.ts'
import { decimalBytes } from './values.ts'

// The Avro schemas of manifests and their lists, by format version. Readers go by the field ids.

type Avro = string | object

function required(id: number, name: string, type: Avro): object {
  return { name, type, 'field-id': id }
}

function optional(id: number, name: string, type: Avro): object {
  return { name, type: ['null', type], default: null, 'field-id': id }
}

function record(name: string, fields: readonly object[]): object {
  return { type: 'record', name, fields }
}

function list(elementId: number, items: Avro): object {
  return { type: 'array', items, 'element-id': elementId }
}

function byFieldId(keyId: number, values: Avro): object {
  const pair = [required(keyId, 'key', 'int'), required(keyId + 1, 'value', values)]
  return { type: 'array', logicalType: 'map', items: record(`k${keyId}_v${keyId + 1}`, pair) }
}

/** Iceberg's spelling of a name that Avro does not allow. */
export function avroName(name: string): string {
  const escaped = name.replace(
    /\W/g,
    (character) => `_x${character.charCodeAt(0).toString(16).toUpperCase()}`,
  )
  return /^\d/.test(escaped) ? `_${escaped}` : escaped
}

function partitionType({ id, type = INT }: SpecField): Avro {
  switch (type.kind) {
    case 'bigint':
      return 'long'
    case 'binary':
      return 'bytes'
    case 'void':
      return 'int'
    case 'date':
      return { type: 'int', logicalType: 'date' }
    case 'timestamp':
    case 'timestamp_ntz':
      return { type: 'long', logicalType: 'timestamp-micros', 'adjust-to-utc': type.kind === 'timestamp' }
    case 'decimal': {
      const { precision, scale } = type
      return {
        type: 'fixed',
        name: `decimal_${id}`,
        size: decimalBytes(precision),
        logicalType: 'decimal',
        precision,
        scale,
      }
    }
    default:
      return type.kind
  }
}

export function entrySchema(version: number, spec: Pick<PartitionSpec, 'fields'>): object {
  const since = (first: number, ...fields: object[]): object[] => (version >= first ? fields : [])
  const partition = spec.fields.map((field) => optional(field.id, avroName(field.name), partitionType(field)))
  const file = record('r2', [
    ...since(2, required(134, 'content', 'int')),
    required(100, 'file_path', 'string'),
    required(101, 'file_format', 'string'),
    required(102, 'partition', record('r102', partition)),
    required(103, 'record_count', 'long'),
    required(104, 'file_size_in_bytes', 'long'),
    ...(version === 1 ? [required(105, 'block_size_in_bytes', 'long')] : []),
    optional(108, 'column_sizes', byFieldId(117, 'long')),
    optional(109, 'value_counts', byFieldId(119, 'long')),
    optional(110, 'null_value_counts', byFieldId(121, 'long')),
    optional(137, 'nan_value_counts', byFieldId(138, 'long')),
    optional(125, 'lower_bounds', byFieldId(126, 'bytes')),
    optional(128, 'upper_bounds', byFieldId(129, 'bytes')),
    optional(131, 'key_metadata', 'bytes'),
    optional(132, 'split_offsets', list(133, 'long')),
    ...since(2, optional(135, 'equality_ids', list(136, 'int'))),
    optional(140, 'sort_order_id', 'int'),
    ...since(3, optional(142, 'first_row_id', 'long')),
    ...since(2, optional(143, 'referenced_data_file', 'string')),
    ...since(3, optional(144, 'content_offset', 'long'), optional(145, 'content_size_in_bytes', 'long')),
  ])
  return record('manifest_entry', [
    required(0, 'status', 'int'),
    (version === 1 ? required : optional)(1, 'snapshot_id', 'long'),
    ...since(2, optional(3, 'sequence_number', 'long'), optional(4, 'file_sequence_number', 'long')),
    required(2, 'data_file', file),
  ])
}

export function listSchema(version: number): object {
  const since = (first: number, ...fields: object[]): object[] => (version >= first ? fields : [])
  const requiredSince2 = version === 1 ? optional : required
  const summary = record('r508', [
    required(509, 'contains_null', 'boolean'),
    optional(518, 'contains_nan', 'boolean'),
    optional(510, 'lower_bound', 'bytes'),
    optional(511, 'upper_bound', 'bytes'),
  ])
  return record('manifest_file', [
    required(500, 'manifest_path', 'string'),
    required(501, 'manifest_length', 'long'),
    required(502, 'partition_spec_id', 'int'),
    ...since(2, required(517, 'content', 'int')),
    ...since(2, required(515, 'sequence_number', 'long'), required(516, 'min_sequence_number', 'long')),
    required(503, 'added_snapshot_id', 'long'),
    requiredSince2(504, 'added_files_count', 'int'),
    requiredSince2(505, 'existing_files_count', 'int'),
    requiredSince2(506, 'deleted_files_count', 'int'),
    requiredSince2(512, 'added_rows_count', 'long'),
    requiredSince2(513, 'existing_rows_count', 'long'),
    requiredSince2(514, 'deleted_rows_count', 'long'),
    optional(507, 'partitions', list(508, summary)),
    optional(519, 'key_metadata', 'bytes'),
    ...since(3, optional(520, 'first_row_id', 'long')),
  ])
}
