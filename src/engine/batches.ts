import duckdb, { type DataChunk, type Vector as NativeVector } from '@duckdb/node-bindings'
import type { Batch, BytesVector, FixedVector, Vector } from '../core/batch.ts'
import { isNullAt } from '../core/batch-rows.ts'
import { SparkError } from '../core/errors.ts'
import { forEachRun, INLINE_BYTES, readStringSlots, STRING_WORDS, startInRun } from './string-slots.ts'

const { Type } = duckdb

const FIXED_KINDS = new Map<number, { readonly kind: FixedVector['kind']; readonly width: number }>([
  [Type.BOOLEAN, { kind: 'boolean', width: 1 }],
  [Type.TINYINT, { kind: 'int8', width: 1 }],
  [Type.SMALLINT, { kind: 'int16', width: 2 }],
  [Type.INTEGER, { kind: 'int32', width: 4 }],
  [Type.BIGINT, { kind: 'int64', width: 8 }],
  [Type.DOUBLE, { kind: 'double', width: 8 }],
])

const LENGTH_BYTES = 4
/** Up to this length, a loop beats the fixed cost of a native copy. */
const LOOP_COPY_BYTES = 64

/** Copies a chunk, whose columns have these DuckDB type ids, out of the engine's memory. */
export function readBatch(chunk: DataChunk, typeIds: readonly number[]): Batch {
  const rowCount = duckdb.data_chunk_get_size(chunk)
  const vectors = typeIds.map((typeId, index) =>
    readVector(duckdb.data_chunk_get_vector(chunk, index), typeId, rowCount),
  )
  return { rowCount, vectors }
}

function readVector(vector: NativeVector, typeId: number, rowCount: number): Vector {
  if (typeId === Type.VARCHAR) return readBytesVector(vector, 'string', rowCount)
  if (typeId === Type.BLOB) return readBytesVector(vector, 'binary', rowCount)
  const fixed = FIXED_KINDS.get(typeId)
  if (!fixed) throw new SparkError('INTERNAL_ERROR', `A batch cannot hold the engine's ${Type[typeId]}.`)

  const nulls = readNulls(vector, rowCount)
  const bytes = duckdb.vector_get_data(vector, rowCount * fixed.width)
  if (nulls) zeroNullRows(bytes, nulls, fixed.width, rowCount)
  return { kind: fixed.kind, nulls, data: Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length) }
}

export function readNulls(vector: NativeVector, rowCount: number): Uint8Array | undefined {
  const validity: Uint8Array | null = duckdb.vector_get_validity(vector, Math.ceil(rowCount / 64) * 8)
  if (!validity) return undefined
  const nulls = new Uint8Array(Math.ceil(rowCount / 8))
  let seen = 0
  for (let index = 0; index < nulls.length; index++) {
    const rowsInByte = Math.min(8, rowCount - index * 8)
    const bits = ~(validity[index] as number) & ((1 << rowsInByte) - 1)
    nulls[index] = bits
    seen |= bits
  }
  return seen === 0 ? undefined : nulls
}

function zeroNullRows(bytes: Uint8Array, nulls: Uint8Array, width: number, rowCount: number): void {
  for (let row = 0; row < rowCount; row++) {
    if (!isNullAt(nulls, row)) continue
    for (let byte = row * width; byte < (row + 1) * width; byte++) bytes[byte] = 0
  }
}

export function readBytesVector(
  vector: NativeVector,
  kind: BytesVector['kind'],
  rowCount: number,
): BytesVector {
  const nulls = readNulls(vector, rowCount)
  const words = readStringSlots(vector, rowCount, nulls)

  const offsets = new Uint32Array(rowCount + 1)
  let size = 0
  for (let row = 0; row < rowCount; row++) {
    size += LENGTH_BYTES + (words[row * STRING_WORDS] as number)
    offsets[row + 1] = size
  }

  const data = Buffer.allocUnsafeSlow(size + INLINE_BYTES)
  const target = new DataView(data.buffer)
  if (copyLengthsAndShortStrings(words, offsets, target)) copyLongStrings(words, offsets, data, target)
  return { kind, nulls, offsets, data: data.subarray(0, size) }
}

/** Writes all twelve inline bytes of each row; the next row overwrites the excess. True if any row is long. */
function copyLengthsAndShortStrings(words: Uint32Array, offsets: Uint32Array, target: DataView): boolean {
  let hasLong = false
  for (let row = 0, word = 0; word < words.length; row++, word += STRING_WORDS) {
    const length = words[word] as number
    const offset = offsets[row] as number
    target.setUint32(offset, length)
    target.setUint32(offset + 4, words[word + 1] as number, true)
    target.setUint32(offset + 8, words[word + 2] as number, true)
    target.setUint32(offset + 12, words[word + 3] as number, true)
    hasLong ||= length > INLINE_BYTES
  }
  return hasLong
}

function copyLongStrings(words: Uint32Array, offsets: Uint32Array, data: Buffer, target: DataView): void {
  forEachRun(words, ({ bytes, view, lowWord, firstRow, endRow }) => {
    for (let row = firstRow; row < endRow; row++) {
      const length = words[row * STRING_WORDS] as number
      if (length <= INLINE_BYTES) continue
      const from = startInRun(words, row, lowWord)
      const to = (offsets[row] as number) + LENGTH_BYTES
      if (length > LOOP_COPY_BYTES) data.set(bytes.subarray(from, from + length), to)
      else copyWords(view, from, target, to, length)
    }
  })
}

/** For four bytes or more: the last word overlaps the one before. */
function copyWords(source: DataView, from: number, target: DataView, to: number, length: number): void {
  const last = length - 4
  for (let index = 0; index < last; index += 4) {
    target.setInt32(to + index, source.getInt32(from + index, true), true)
  }
  target.setInt32(to + last, source.getInt32(from + last, true), true)
}

/** The text of each row. Unlike the driver's decoder, this keeps a leading byte order mark. */
export function decodeStrings(vector: BytesVector): (string | null)[] {
  return mapRows(vector, (start, end) => vector.data.toString('utf8', start, end))
}

export function splitBinaries(vector: BytesVector): (Buffer | null)[] {
  return mapRows(vector, (start, end) => vector.data.subarray(start, end))
}

function mapRows<Item>(
  { offsets, nulls }: BytesVector,
  read: (start: number, end: number) => Item,
): (Item | null)[] {
  const items: (Item | null)[] = []
  for (let row = 0; row < offsets.length - 1; row++) {
    items.push(
      isNullAt(nulls, row) ? null : read((offsets[row] as number) + LENGTH_BYTES, offsets[row + 1] as number),
    )
  }
  return items
}
