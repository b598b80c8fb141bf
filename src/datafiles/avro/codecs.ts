import { inflateRawSync } from 'node:zlib'
import { TooLarge } from '../compression/limit.ts'
import { uncompressSnappy } from '../compression/snappy.ts'
import { inflateWithin } from '../compression/zlib.ts'
import { uncompressZstd } from '../compression/zstd.ts'

const SNAPPY_CHECKSUM_BYTES = 4

/** For the blocks of one file, which together may come to `mostBytes`. */
export function blockDecompressor(codec: string, mostBytes: number): (stored: Buffer) => Buffer {
  let room = mostBytes
  return (stored) => {
    try {
      // zlib takes no limit of 0.
      const block = decompress(codec, stored, Math.max(room, 1))
      room -= block.length
      if (room >= 0) return block
    } catch (error) {
      if (!(error instanceof TooLarge)) throw error
    }
    throw new TooLarge(mostBytes)
  }
}

function decompress(codec: string, stored: Buffer, mostBytes: number): Buffer {
  switch (codec) {
    case 'null':
      return stored
    case 'deflate':
      return inflateWithin(inflateRawSync, stored, mostBytes)
    case 'zstandard':
      return uncompressZstd(stored, mostBytes)
    case 'snappy':
      return uncompressSnappy(stored.subarray(0, -SNAPPY_CHECKSUM_BYTES))
    default:
      throw new Error(`the Avro codec ${codec} is not supported`)
  }
}
