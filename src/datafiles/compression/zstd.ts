import { Decompress } from 'fzstd'
import { TooLarge } from './limit.ts'
import { zstdFrames } from './zstd-frames.ts'

/** As in libzstd's streaming decoder, unless it is told otherwise. */
const MOST_WINDOW_BYTES = 2 ** 27
/** The decoder moves its whole window after each block, however short. This much takes it some seconds. */
const MOST_MOVED_BYTES = 2 ** 35

/** Damaged bytes throw a plain error. */
export function uncompressZstd(stored: Buffer, mostBytes: number): Buffer {
  checkFrames(stored, mostBytes)
  const pieces: Uint8Array[] = []
  let size = 0
  const decoder = new Decompress((piece) => {
    size += piece.length
    if (size > mostBytes) throw new TooLarge(mostBytes)
    pieces.push(piece)
  })
  decoder.push(stored, true)
  return Buffer.concat(pieces)
}

function checkFrames(stored: Buffer, mostBytes: number): void {
  let statedBytes = 0
  let movedBytes = 0
  for (const { contentBytes, windowBytes, blockCount } of zstdFrames(stored)) {
    statedBytes += contentBytes
    movedBytes += windowBytes * blockCount
    if (statedBytes > mostBytes) throw new TooLarge(mostBytes)
    if (windowBytes > MOST_WINDOW_BYTES) {
      throw new Error(`its zstd window of ${windowBytes} bytes is above ${MOST_WINDOW_BYTES}`)
    }
    if (movedBytes > MOST_MOVED_BYTES) {
      throw new Error(`its zstd data has too many blocks for a window of ${windowBytes} bytes`)
    }
  }
}
