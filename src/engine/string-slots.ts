import duckdb, { type Vector as NativeVector } from '@duckdb/node-bindings'
import { isNullAt } from '../core/batch-rows.ts'

// DuckDB's string is four words: its length, then twelve bytes in place, or a prefix and a pointer.
export const STRING_WORDS = 4
export const STRING_BYTES = 16
export const INLINE_OFFSET = 4
export const INLINE_BYTES = 12
const POINTER_OFFSET = 8
/**
 * How far apart the strings of one run may lie; those from Parquet have their lengths between them.
 * It is less than a page, so the memory between two of them is always mapped.
 */
const RUN_GAP_BYTES = 1024

/** The stretch of the engine's memory that holds the long strings of these rows. */
export interface Run {
  readonly bytes: Uint8Array
  readonly view: DataView
  /** Of its address. */
  readonly lowWord: number
  readonly firstRow: number
  readonly endRow: number
}

/** A null row's slot may hold anything, a stale pointer included, so it is made empty. */
export function readStringSlots(
  vector: NativeVector,
  rowCount: number,
  nulls: Uint8Array | undefined,
): Uint32Array {
  const bytes = duckdb.vector_get_data(vector, rowCount * STRING_BYTES)
  const words = new Uint32Array(bytes.buffer, bytes.byteOffset, rowCount * STRING_WORDS)
  for (let row = 0; nulls && row < rowCount; row++) {
    if (isNullAt(nulls, row)) words[row * STRING_WORDS] = 0
  }
  return words
}

/** Where a long string starts in its run. The addresses' low words are enough, and make no garbage. */
export function startInRun(words: Uint32Array, row: number, lowWord: number): number {
  return ((words[row * STRING_WORDS + 2] as number) - lowWord) >>> 0
}

/** Long strings mostly lie close together, and following a pointer is slow, so each such run is read at once. */
export function forEachRun(words: Uint32Array, visit: (run: Run) => void): void {
  const rowCount = words.length / STRING_WORDS
  for (let row = 0; row < rowCount; ) {
    if ((words[row * STRING_WORDS] as number) <= INLINE_BYTES) row += 1
    else {
      const run = runFrom(words, row)
      visit(run)
      row = run.endRow
    }
  }
}

function runFrom(words: Uint32Array, firstRow: number): Run {
  let lowest = firstRow * STRING_WORDS
  let start = Infinity
  let end = 0
  let word = lowest
  for (; word < words.length; word += STRING_WORDS) {
    const length = words[word] as number
    if (length <= INLINE_BYTES) continue
    const address = (words[word + 2] as number) + (words[word + 3] as number) * 2 ** 32
    if (end > 0 && (address > end + RUN_GAP_BYTES || address + length < start - RUN_GAP_BYTES)) break
    if (address < start) {
      start = address
      lowest = word
    }
    if (address + length > end) end = address + length
  }
  const pointer = words.byteOffset + lowest * Uint32Array.BYTES_PER_ELEMENT + POINTER_OFFSET
  const bytes = duckdb.get_data_from_pointer(words.buffer as ArrayBuffer, pointer, end - start)
  const view = new DataView(bytes.buffer, bytes.byteOffset, end - start)
  return { bytes, view, lowWord: (words[lowest + 2] as number) | 0, firstRow, endRow: word / STRING_WORDS }
}
