import duckdb, { type DataChunk, type Vector as NativeVector } from '@duckdb/node-bindings'
import type { HostFunction } from '../core/host-function.ts'
import { readNulls } from './batches.ts'
import {
  forEachRun,
  INLINE_BYTES,
  INLINE_OFFSET,
  type Run,
  readStringSlots,
  STRING_BYTES,
  STRING_WORDS,
  startInRun,
} from './string-slots.ts'

type Evaluate = NonNullable<HostFunction['evaluateInPlace']>

/** Applies a function from BINARY and INT to INT to the bytes where the engine holds them. */
export function evaluateInPlace(evaluate: Evaluate, input: DataChunk, output: NativeVector): void {
  const rowCount = duckdb.data_chunk_get_size(input)
  const [strings, numbers] = [duckdb.data_chunk_get_vector(input, 0), duckdb.data_chunk_get_vector(input, 1)]
  const [nullStrings, nullNumbers] = [readNulls(strings, rowCount), readNulls(numbers, rowCount)]
  const words = readStringSlots(strings, rowCount, nullStrings)
  const numberBytes = duckdb.vector_get_data(numbers, rowCount * Int32Array.BYTES_PER_ELEMENT)
  // Each row's second argument is replaced by its result.
  const values = new Int32Array(numberBytes.buffer, numberBytes.byteOffset, rowCount).slice()

  evaluateShort(evaluate, words, values)
  forEachRun(words, (run) => evaluateLong(evaluate, words, run, values))
  duckdb.copy_data_to_vector(output, 0, values.buffer, 0, values.byteLength)
  if (nullStrings || nullNumbers) writeNulls(output, rowCount, nullStrings, nullNumbers)
}

function evaluateShort(evaluate: Evaluate, words: Uint32Array, values: Int32Array): void {
  const slots = new DataView(words.buffer, words.byteOffset, words.byteLength)
  for (let row = 0; row < values.length; row++) {
    const length = words[row * STRING_WORDS] as number
    if (length > INLINE_BYTES) continue
    const start = row * STRING_BYTES + INLINE_OFFSET
    values[row] = evaluate(slots, start, start + length, values[row] as number)
  }
}

function evaluateLong(evaluate: Evaluate, words: Uint32Array, run: Run, values: Int32Array): void {
  const { view, lowWord, firstRow, endRow } = run
  for (let row = firstRow; row < endRow; row++) {
    const length = words[row * STRING_WORDS] as number
    if (length <= INLINE_BYTES) continue
    const start = startInRun(words, row, lowWord)
    values[row] = evaluate(view, start, start + length, values[row] as number)
  }
}

function writeNulls(output: NativeVector, rowCount: number, first?: Uint8Array, second?: Uint8Array): void {
  const validity = new Uint8Array(Math.ceil(rowCount / 8))
  for (const index of validity.keys()) validity[index] = ~((first?.[index] ?? 0) | (second?.[index] ?? 0))
  duckdb.vector_ensure_validity_writable(output)
  duckdb.copy_data_to_vector_validity(output, 0, validity.buffer, 0, validity.length)
}
