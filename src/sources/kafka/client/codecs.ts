import { gunzipSync } from 'node:zlib'
import { Decompress } from 'fzstd'
import { decompressFrameSync } from 'lz4-napi'
import { snappySize, uncompressSnappy } from '../../../datafiles/snappy.ts'
import { lz4Size, zstdSize } from './stated-sizes.ts'

const MOST_BATCH_BYTES = 256 * 2 ** 20

/** The Java client frames snappy: this mark, two versions, and then blocks that each follow their length. */
const SNAPPY_MARK = Buffer.from('\x82SNAPPY\0', 'latin1')
const SNAPPY_HEADER_BYTES = 16

const LZ4_MARK = Buffer.from('04224d18', 'hex')
/** No byte of lz4 gives more than this many. */
const LZ4_GREATEST_RATIO = 255

function tooLarge(mostBytes: number): Error {
  return new Error(`it holds more than ${mostBytes} bytes`)
}

function startsWith(bytes: Buffer, mark: Buffer): boolean {
  return bytes.subarray(0, mark.length).equals(mark)
}

function plain(bytes: Buffer, mostBytes: number): Buffer {
  if (bytes.length > mostBytes) throw tooLarge(mostBytes)
  return bytes
}

function gunzip(bytes: Buffer, mostBytes: number): Buffer {
  try {
    return gunzipSync(bytes, { maxOutputLength: mostBytes })
  } catch (error) {
    throw (error as NodeJS.ErrnoException).code === 'ERR_BUFFER_TOO_LARGE' ? tooLarge(mostBytes) : error
  }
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
  if (size > mostBytes) throw tooLarge(mostBytes)
  if (!isFramed) return uncompressSnappy(bytes)
  return Buffer.concat(Array.from(framedSnappyBlocks(bytes), uncompressSnappy))
}

/** The library takes no limit, so a frame that is long enough to pass it is measured first. */
function unlz4(bytes: Buffer, mostBytes: number): Buffer {
  // The library would also take lz4's legacy format, which Kafka does not use and `lz4Size` cannot measure.
  if (!startsWith(bytes, LZ4_MARK)) throw new Error('the lz4 data is damaged')
  if (bytes.length * LZ4_GREATEST_RATIO > mostBytes && lz4Size(bytes) > mostBytes) throw tooLarge(mostBytes)
  return decompressFrameSync(bytes)
}

function unzstd(bytes: Buffer, mostBytes: number): Buffer {
  if ((zstdSize(bytes) ?? 0) > mostBytes) throw tooLarge(mostBytes)
  const pieces: Uint8Array[] = []
  let size = 0
  const decoder = new Decompress((piece) => {
    size += piece.length
    if (size > mostBytes) throw tooLarge(mostBytes)
    pieces.push(piece)
  })
  decoder.push(bytes, true)
  return Buffer.concat(pieces)
}

/** By the number in a batch's attributes. */
const CODECS = [plain, gunzip, unsnappy, unlz4, unzstd]

export function decompress(codec: number, bytes: Buffer, mostBytes: number = MOST_BATCH_BYTES): Buffer {
  const decode = CODECS[codec]
  if (!decode) throw new Error(`its compression codec, number ${codec}, is unknown`)
  return decode(bytes, mostBytes)
}
