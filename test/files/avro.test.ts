import { deflateRawSync } from 'node:zlib'
import { expect, test } from 'vitest'
import { BIGINT, DATE, INT, STRING, TIMESTAMP } from '../../src/core/types.ts'
import { blockDecompressor } from '../../src/datafiles/avro/codecs.ts'
import {
  avroType,
  decodeAt,
  openAvroFile,
  readAvroRecords,
  writeAvroFile,
} from '../../src/datafiles/avro/files.ts'
import { type AvroSchema, fieldsOf, shapeOf } from '../../src/datafiles/avro/shape.ts'
import { fieldReader } from '../../src/datafiles/avro/values.ts'

const A_TRILLION = '80c0a8ca9a3a'

function decode(schema: object, hex: string) {
  return decodeAt(avroType(JSON.stringify(schema)), Buffer.from(hex, 'hex'), 0).value
}

test.each([
  { type: 'array', items: 'int' },
  { type: 'array', items: 'null' },
  { type: 'map', values: 'int' },
])('%o with a count beyond its bytes is refused at once', (schema) => {
  expect(() => decode(schema, `${A_TRILLION}00`)).toThrow('more items than bytes')
})

test('an array in several blocks reads whole, also where a block states its size', () => {
  expect(decode({ type: 'array', items: 'int' }, '040204' + '010206' + '00')).toEqual([1, 2, 3])
})

test('a map keeps the key __proto__', () => {
  const key = Buffer.from('__proto__').toString('hex')
  const map = decode({ type: 'map', values: 'int' }, `0212${key}0e00`)
  expect(Object.entries(map as object)).toEqual([['__proto__', 7]])
})

test('a block that counts fewer records than it holds is an error', () => {
  const schema = { type: 'record', name: 'row', fields: [{ name: 'n', type: 'int' }] }
  const countPlace = writeAvroFile(schema, []).length
  const bytes = writeAvroFile(schema, [{ n: 1 }, { n: 2 }])
  expect(readAvroRecords(bytes)).toHaveLength(2)
  bytes[countPlace] = 2
  expect(() => readAvroRecords(bytes)).toThrow('holds more than its count says')
})

test('a file may fill its limit once uncompressed, but not pass it', () => {
  const schema = { type: 'record', name: 'row', fields: [{ name: 'flag', type: 'boolean' }] }
  const bytes = writeAvroFile(schema, Array(5000).fill({ flag: true }))
  expect(openAvroFile(bytes, 5000).blocks).toHaveLength(1)
  expect(() => openAvroFile(bytes, 4999)).toThrow('it holds more than 4999 bytes')
})

test.each([
  ['null', Buffer.from('abc')],
  ['deflate', deflateRawSync('abc')],
  ['snappy', Buffer.from('0308616263352441c2', 'hex')],
  ['zstandard', Buffer.from('28b52ffd0000190000616263', 'hex')],
])('the blocks of the codec %s share one limit', (codec, abc) => {
  const decompress = blockDecompressor(codec, 6)
  expect([abc, abc].map(decompress).join('')).toBe('abcabc')
  expect(() => decompress(abc)).toThrow('it holds more than 6 bytes')
})

test('a snappy block is held to its checksum', () => {
  const changed = Buffer.from('0308616264352441c2', 'hex')
  expect(() => blockDecompressor('snappy', 6)(changed)).toThrow('does not match its checksum')
})

test("a file's zstd blocks share the limit on the decoder's work", () => {
  // 512 empty blocks in a window of 64 MiB use it up.
  const costly = Buffer.from(`28b52ffd0080${'000000'.repeat(511)}010000`, 'hex')
  const decompress = blockDecompressor('zstandard', 6)
  expect(decompress(costly)).toHaveLength(0)
  expect(() => decompress(costly)).toThrow('too many blocks')
})

function recordOf(types: Record<string, AvroSchema>) {
  const fields = Object.entries(types).map(([name, type]) => ({ name, type }))
  return shapeOf({ type: 'record', name: 'shop.Row', fields })
}

test('milliseconds are read as a timestamp, and as nothing else', () => {
  const record = recordOf({ at: { type: 'long', logicalType: 'timestamp-millis' } })
  expect(fieldReader(record, 'at', TIMESTAMP)?.({ at: 5n })).toBe(5000n)
  for (const type of [BIGINT, DATE, STRING]) {
    expect(() => fieldReader(record, 'at', type)).toThrow('it holds timestamp where the table has')
  }
})

test('fields whose names differ only in case keep their own values', () => {
  const record = recordOf({ ab: 'int', AB: 'int' })
  const read = (name: string) => fieldReader(record, name, INT)?.({ ab: 1, AB: 2 })
  expect(['ab', 'AB'].map(read)).toEqual([1, 2])
})

test('a logical type on a type that it does not fit is ignored', () => {
  const record = recordOf({
    day: { type: 'long', logicalType: 'date' },
    at: { type: 'string', logicalType: 'timestamp-millis' },
    price: { type: 'string', logicalType: 'decimal', precision: 5, scale: 2 },
  })
  expect(fieldsOf(record).map(({ type }) => type)).toEqual([BIGINT, STRING, STRING])
})

test('a dotted name gives its namespace to the types inside it', () => {
  const record = recordOf({ first: { type: 'enum', name: 'Size' }, second: 'shop.Size', third: 'Size' })
  expect(fieldsOf(record).map(({ type }) => type)).toEqual([STRING, STRING, STRING])
})
