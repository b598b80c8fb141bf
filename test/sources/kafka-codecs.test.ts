import { gzipSync } from 'node:zlib'
import { compressFrameSync } from 'lz4-napi'
import { expect, test } from 'vitest'
import { decompress } from '../../src/sources/kafka/client/codecs.ts'

const CODEC = { none: 0, gzip: 1, snappy: 2, lz4: 3, zstd: 4 }

const hex = (digits: string) => Buffer.from(digits.replaceAll(' ', ''), 'hex')

function framedSnappy(...blocks: Buffer[]) {
  const framed = blocks.flatMap((block) => [Buffer.of(0, 0, 0, block.length), block])
  return Buffer.concat([Buffer.from('\x82SNAPPY\0', 'latin1'), hex('00000001 00000001'), ...framed])
}

const ABC = Buffer.from('abc')
const SNAPPY_ABC = hex('03 08 616263')
/** Long literals, short matches and long ones. */
const MIXED = Buffer.concat([
  Buffer.from(Array.from({ length: 30_000 }, (_, n) => `row ${n * n}`).join()),
  Buffer.from(Array.from({ length: 256 }, (_, n) => n)),
  Buffer.alloc(5 * 2 ** 20),
])

test.each([
  ['no codec', CODEC.none, ABC, ABC],
  ['gzip', CODEC.gzip, gzipSync(MIXED), MIXED],
  ['snappy', CODEC.snappy, SNAPPY_ABC, ABC],
  ['framed snappy', CODEC.snappy, framedSnappy(SNAPPY_ABC, SNAPPY_ABC), Buffer.from('abcabc')],
  ['lz4', CODEC.lz4, compressFrameSync(MIXED), MIXED],
  [
    'lz4 with checksums',
    CODEC.lz4,
    compressFrameSync(MIXED, { blockChecksums: true, contentChecksum: true }),
    MIXED,
  ],
  ['lz4 with a stored block', CODEC.lz4, compressFrameSync(ABC), ABC],
  ['zstd without a size', CODEC.zstd, hex('28b52ffd 00 00 190000 616263'), ABC],
  ['zstd with a size', CODEC.zstd, hex('28b52ffd a0 03000000 190000 616263'), ABC],
])('%s may fill the limit, but not pass it', (_, codec, stored, whole) => {
  expect(decompress(codec, stored, whole.length).equals(whole)).toBe(true)
  expect(() => decompress(codec, stored, whole.length - 1)).toThrow(`more than ${whole.length - 1} bytes`)
})

/** A header that claims one byte, and a block with one match of over 256 MiB. */
function lyingLz4() {
  const block = Buffer.concat([hex('1f 61 0100'), Buffer.alloc(Math.ceil(2 ** 28 / 255), 255), hex('00')])
  const length = Buffer.alloc(4)
  length.writeUInt32LE(block.length)
  return Buffer.concat([hex('04224d18 68 70 0100000000000000 00'), length, block])
}

// None of these could be decoded, so the limit's error shows that no decoder was asked.
test.each([
  ['snappy', CODEC.snappy, hex('8180808001')],
  ['framed snappy', CODEC.snappy, framedSnappy(hex('80808040'), hex('81808040'))],
  ['lz4', CODEC.lz4, lyingLz4()],
  ['zstd', CODEC.zstd, hex('28b52ffd a0 01000010')],
  ['zstd with a long size', CODEC.zstd, hex('28b52ffd c0 00 0000000001000000')],
])('%s of over 256 MiB is refused before it is decoded', (_, codec, stored) => {
  expect(() => decompress(codec, stored)).toThrow(`it holds more than ${2 ** 28} bytes`)
})

test("lz4's legacy format is refused", () => {
  expect(() => decompress(CODEC.lz4, hex('02214c18 04000000 30616263'))).toThrow('the lz4 data is damaged')
})

const ZSTD_ABC = '28b52ffd 00 00 190000 616263'
/** As `zstd --check` writes it. */
const CHECKED_ABC = '28b52ffd 04 58 190000 616263 990977ad'
/** The byte `a`, repeated once. */
const RUN_OF_ONE = '0a0000 61'

test.each([
  ['a size of over 256 MiB', '28b52ffd a0 01000010', `more than ${2 ** 28} bytes`],
  ['513 blocks in a window of 128 MiB', `28b52ffd 00 88 ${RUN_OF_ONE.repeat(513)}`, 'too many blocks'],
  ['a size that its one block cannot fill', '28b52ffd a0 00001008 190000 616263', 'damaged'],
  ['another size than it has', '28b52ffd 20 04 190000 616263', 'damaged'],
  ['a changed byte', CHECKED_ABC.replace('616263', '616264'), 'damaged'],
  ['half a checksum', CHECKED_ABC.slice(0, -4), 'unexpected EOF'],
  ['no last block', `28b52ffd 00 00 ${RUN_OF_ONE}`, 'unexpected EOF'],
])('a zstd frame with %s is refused, wherever it comes', (_, frame, refusal) => {
  const skippable = '5a2a4d18 02000000 ffff'
  for (const before of ['', ZSTD_ABC, CHECKED_ABC, skippable]) {
    expect(() => decompress(CODEC.zstd, hex(before + frame)), before).toThrow(refusal)
  }
})

test('zstd may have several frames, and ask for a far larger window than it needs', () => {
  const stored = hex(`${CHECKED_ABC} 28b52ffd 00 f8 ${RUN_OF_ONE} 190000 616263`)
  expect(decompress(CODEC.zstd, stored).toString()).toBe('abcaabc')
})
