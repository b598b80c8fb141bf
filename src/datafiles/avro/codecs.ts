import { crc32, inflateRawSync } from 'node:zlib'
import { TooLarge } from '../compression/limit.ts'
import { uncompressSnappy } from '../compression/snappy.ts'
import { inflateWithin } from '../compression/zlib.ts'
import { ZstdDecoder } from '../compression/zstd.ts'

type Decoder = (stored: Buffer, mostBytes: number) => Buffer

const SNAPPY_CHECKSUM_BYTES = 4

/** For the blocks of one file, which together may come to `mostBytes`. */
export function blockDecompressor(codec: string, mostBytes: number): (stored: Buffer) => Buffer {
  const decode = decoderOf(codec)
  let room = mostBytes
  return (stored) => {
    try {
      // zlib takes no limit of 0.
      const block = decode(stored, Math.max(room, 1))
      room -= block.length
      if (room >= 0) return block
    } catch (error) {
      if (!(error instanceof TooLarge)) throw error
    }
    throw new TooLarge(mostBytes)
  }
}

function decoderOf(codec: string): Decoder {
  switch (codec) {
    case 'null':
      return (stored) => stored
    case 'deflate':
      return (stored, mostBytes) => inflateWithin(inflateRawSync, stored, mostBytes)
    case 'zstandard': {
      const decoder = new ZstdDecoder()
      return (stored, mostBytes) => decoder.uncompress(stored, mostBytes)
    }
    case 'snappy':
      return checkedSnappy
    default:
      // A file without blocks needs no codec.
      return () => {
        throw new Error(`the Avro codec ${codec} is not supported`)
      }
  }
}

function checkedSnappy(stored: Buffer): Buffer {
  const block = uncompressSnappy(stored.subarray(0, -SNAPPY_CHECKSUM_BYTES))
  const checksum = stored.readUInt32BE(stored.length - SNAPPY_CHECKSUM_BYTES)
  if (crc32(block) !== checksum) throw new Error('an Avro block does not match its checksum')
  return block
}
