import { gunzipSync } from 'node:zlib'
import { decompressFrameSync } from 'lz4-napi'
import { TooLarge } from '../../../datafiles/compression/limit.ts'
import { snappySize, uncompressSnappy } from '../../../datafiles/compression/snappy.ts'
import { inflateWithin } from '../../../datafiles/compression/zlib.ts'
import { ZstdDecoder } from '../../../datafiles/compression/zstd.ts'
import { lz4Size } from './lz4-size.ts'

const MOST_BATCH_BYTES = 256 * 2 ** 20

/** The Java client frames snappy: this mark, two versions, and then blocks that each follow their length. */
const SNAPPY_MARK = Buffer.from('\x82SNAPPY\0', 'latin1')
const SNAPPY_HEADER_BYTES = 16

const LZ4_MARK = Buffer.from('04224d18', 'hex')
/** No byte of lz4 gives more than this many. */
const LZ4_GREATEST_RATIO = 255

function startsWith(bytes: Buffer, mark: Buffer): boolean {
  return bytes.subarray(0, mark.length).equals(mark)
}

function plain(bytes: Buffer, mostBytes: number): Buffer {
  if (bytes.length > mostBytes) throw new TooLarge(mostBytes)
  return bytes
}

function gunzip(bytes: Buffer, mostBytes: number): Buffer {
  return inflateWithin(gunzipSync, bytes, mostBytes)
}

function* framedSnappyBlocks(bytes: Buffer): Generator<Buffer> {
  for (let position = SNAPPY_HEADER_BYTES; position < bytes.length; ) {
    const end = position + 4 + bytes.readUInt32BE(position)
    yield bytes.subarray(position + 4, end)
    position = end
  }
}

function unsnappy(bytes: Buffer, mostBytes: number): Buffer {
  const isFramed = startsWith(bytes, SNAPPY_MARK)
  let size = 0
  for (const block of isFramed ? framedSnappyBlocks(bytes) : [bytes]) size += snappySize(block)
  if (size > mostBytes) throw new TooLarge(mostBytes)
  if (!isFramed) return uncompressSnappy(bytes)
  return Buffer.concat(Array.from(framedSnappyBlocks(bytes), uncompressSnappy))
}

/** The library takes no limit, so a frame that is long enough to pass it is measured first. */
function unlz4(bytes: Buffer, mostBytes: number): Buffer {
  // The library would also take lz4's legacy format, which Kafka does not use and `lz4Size` cannot measure.
  if (!startsWith(bytes, LZ4_MARK)) throw new Error('the lz4 data is damaged')
  if (bytes.length * LZ4_GREATEST_RATIO > mostBytes && lz4Size(bytes) > mostBytes)
    throw new TooLarge(mostBytes)
  return decompressFrameSync(bytes)
}

function unzstd(bytes: Buffer, mostBytes: number): Buffer {
  return new ZstdDecoder().uncompress(bytes, mostBytes)
}

/** By the number in a batch's attributes. */
const CODECS = [plain, gunzip, unsnappy, unlz4, unzstd]

export function decompress(codec: number, bytes: Buffer, mostBytes: number = MOST_BATCH_BYTES): Buffer {
  const decode = CODECS[codec]
  if (!decode) throw new Error(`its compression codec, number ${codec}, is unknown`)
  return decode(bytes, mostBytes)
}
