import { xxh64 } from '@node-rs/xxhash'
import type { Sql } from '../../../core/expression.ts'
import type { HostFunction } from '../../../core/host-function.ts'
import { BIGINT, BINARY } from '../../../core/types.ts'
import { withValue } from '../../emit/template.ts'
import { type Hasher, reinterpretSql } from './hasher.ts'

const PRIME_1 = 0x9e3779b185ebca87n
const PRIME_2 = 0xc2b2ae3d27d4eb4fn
const PRIME_3 = 0x165667b19e3779f9n
const PRIME_4 = 0x85ebca77c2b2ae63n
const PRIME_5 = 0x27d4eb2f165667c5n

function wideSql(value: Sql | bigint): Sql {
  return `CAST(${value} AS UHUGEINT)`
}

/** `word * factor + addend`, wrapped to 64 bits. */
function affineSql(word: Sql, factor: bigint, addend = 0n): Sql {
  const product = factor === 1n ? wideSql(word) : `${wideSql(word)} * ${wideSql(factor)}`
  const sum = addend === 0n ? product : `${product} + ${wideSql(addend)}`
  return `CAST((${sum}) & ${wideSql(2n ** 64n - 1n)} AS UBIGINT)`
}

function rotateSql(word: Sql, bits: bigint): Sql {
  const kept = 64n - bits
  return withValue(word, (value) => `(((${value} & ${2n ** kept - 1n}) << ${bits}) | (${value} >> ${kept}))`)
}

function finishSql(hash: Sql): Sql {
  const fold = (sql: Sql, bits: number): Sql =>
    withValue(sql, (value) => `xor(${value}, ${value} >> ${bits})`)
  return fold(affineSql(fold(affineSql(fold(hash, 33), PRIME_2), 29), PRIME_3), 32)
}

function bytesSql(blob: Sql, signedSeed: Sql): Sql {
  return `sluice_xxhash64(${blob}, ${signedSeed})`
}

export const XXHASH64: Hasher = {
  type: BIGINT,
  word32(word, seed) {
    const mixed = `xor(${affineSql(seed, 1n, PRIME_5 + 4n)}, ${affineSql(word, PRIME_1)})`
    return finishSql(affineSql(rotateSql(mixed, 23n), PRIME_2, PRIME_3))
  },
  word64(word, seed) {
    const lane = affineSql(rotateSql(affineSql(reinterpretSql(word, 'UBIGINT'), PRIME_2), 31n), PRIME_1)
    const mixed = `xor(${affineSql(seed, 1n, PRIME_5 + 8n)}, ${lane})`
    return finishSql(affineSql(rotateSql(mixed, 27n), PRIME_1, PRIME_4))
  },
  bytes: (blob, seed) => reinterpretSql(bytesSql(blob, reinterpretSql(seed, 'BIGINT')), 'UBIGINT'),
  signedBytes: bytesSql,
  signed: (hash) => reinterpretSql(hash, 'BIGINT'),
}

export const xxhash64HostFunction: HostFunction = {
  name: 'sluice_xxhash64',
  parameters: [BINARY, BIGINT],
  returns: BIGINT,
  evaluate: (bytes: Uint8Array, seed: bigint) => BigInt.asIntN(64, xxh64(bytes, BigInt.asUintN(64, seed))),
}
