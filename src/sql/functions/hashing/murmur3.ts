import type { Sql } from '../../../core/expression.ts'
import type { HostFunction } from '../../../core/host-function.ts'
import { BINARY, INT } from '../../../core/types.ts'
import { withValue } from '../../emit/template.ts'
import type { Hasher } from './hasher.ts'

// The 32-bit MurmurHash3, with Spark's departure: each byte past the last whole word is mixed as a word.

const WORD_FACTORS = [0xcc9e2d51, 0x1b873593] as const
const ROUND_ADDEND = 0xe6546b64
const FINAL_FACTORS = [0x85ebca6b, 0xc2b2ae35] as const
const LOW_32 = 2 ** 32 - 1

function lowWordSql(number: Sql): Sql {
  return `CAST(${number} & ${LOW_32} AS UBIGINT)`
}

function signedSql(word: Sql): Sql {
  return `CAST(CAST(xor(${word}, ${2 ** 31}) AS BIGINT) - ${2 ** 31} AS INTEGER)`
}

function timesSql(word: Sql, factor: number): Sql {
  return `((${word} * ${factor}) & ${LOW_32})`
}

/** Doubling the word into both halves lets one shift rotate it. */
function rotateSql(word: Sql, bits: number): Sql {
  return `(((${word} * ${2 ** 32 + 1}) >> ${32 - bits}) & ${LOW_32})`
}

function roundSql(hash: Sql, word: Sql): Sql {
  const mixed = timesSql(rotateSql(timesSql(word, WORD_FACTORS[0]), 15), WORD_FACTORS[1])
  return `((${rotateSql(`xor(${hash}, ${mixed})`, 13)} * 5 + ${ROUND_ADDEND}) & ${LOW_32})`
}

function finishSql(hash: Sql, length: number): Sql {
  const fold = (sql: Sql, bits: number): Sql =>
    withValue(sql, (value) => `xor(${value}, ${value} >> ${bits})`)
  const first = timesSql(fold(`xor(${hash}, ${length})`, 16), FINAL_FACTORS[0])
  return fold(timesSql(fold(first, 13), FINAL_FACTORS[1]), 16)
}

function bytesSql(blob: Sql, signedSeed: Sql): Sql {
  return `sluice_murmur3(${blob}, ${signedSeed})`
}

export const MURMUR3: Hasher = {
  type: INT,
  word32: (word, seed) => finishSql(roundSql(seed, word), 4),
  word64: (word, seed) =>
    finishSql(
      withValue(word, (both) => roundSql(roundSql(seed, lowWordSql(both)), lowWordSql(`(${both} >> 32)`))),
      8,
    ),
  bytes: (blob, seed) => lowWordSql(`CAST(${bytesSql(blob, signedSql(seed))} AS BIGINT)`),
  signedBytes: bytesSql,
  signed: signedSql,
}

// The factors are written out, since V8 would load a bundle's constants again for each word.

function scramble(word: number): number {
  const product = Math.imul(word, 0xcc9e2d51)
  return Math.imul((product << 15) | (product >>> 17), 0x1b873593)
}

function round(hash: number, word: number): number {
  const mixed = hash ^ scramble(word)
  return (Math.imul((mixed << 13) | (mixed >>> 19), 5) + 0xe6546b64) | 0
}

function mixWholeWords(data: DataView, start: number, end: number, seed: number): number {
  let hash = seed | 0
  for (let next = start; next + 4 <= end; next += 4) hash = round(hash, data.getInt32(next, true))
  return hash
}

function finish(mixed: number, length: number): number {
  let hash = mixed ^ length
  hash = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b)
  hash = Math.imul(hash ^ (hash >>> 13), 0xc2b2ae35)
  return hash ^ (hash >>> 16)
}

function murmur3InPlace(data: DataView, start: number, end: number, seed: number): number {
  let hash = mixWholeWords(data, start, end, seed)
  for (let next = end - ((end - start) & 3); next < end; next++) hash = round(hash, data.getInt8(next))
  return finish(hash, end - start)
}

function viewOf(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.length)
}

export function murmur3(bytes: Uint8Array, seed: number): number {
  return murmur3InPlace(viewOf(bytes), 0, bytes.length, seed)
}

/** Without Spark's departure, with seed 0, and signed. */
export function standardMurmur3(bytes: Uint8Array): number {
  const rest = bytes.subarray(bytes.length & ~3).reduceRight((word, byte) => (word << 8) | byte, 0)
  return finish(mixWholeWords(viewOf(bytes), 0, bytes.length, 0) ^ scramble(rest), bytes.length)
}

/** In SQL, cutting bytes into words alone takes longer than this does. */
export const murmur3HostFunction: HostFunction = {
  name: 'sluice_murmur3',
  parameters: [BINARY, INT],
  returns: INT,
  evaluate: murmur3,
  evaluateInPlace: murmur3InPlace,
}
