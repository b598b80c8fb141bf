import { xxh64 } from '@node-rs/xxhash'
import { Decompress } from 'fzstd'
import { TooLarge } from './limit.ts'
import { damagedZstd, withNeededWindow, type ZstdFrame, zstdFrames } from './zstd-frames.ts'

/** The library moves its whole window after each block, however short. This much takes it some seconds. */
const MOST_MOVED_BYTES = 2 ** 35

/** For one file or batch, whose parts share a limit on the work. Damaged bytes throw a plain error. */
export class ZstdDecoder {
  #movedBytes = 0

  uncompress(stored: Buffer, mostBytes: number): Buffer {
    const contents: Buffer[] = []
    let size = 0
    const reserve = (bytes: number): void => {
      size += bytes
      if (size > mostBytes) throw new TooLarge(mostBytes)
    }
    for (const frame of zstdFrames(stored)) {
      if (size + (frame.contentBytes ?? 0) > mostBytes) throw new TooLarge(mostBytes)
      contents.push(this.#contentOf(withNeededWindow(frame), reserve))
    }
    return Buffer.concat(contents)
  }

  #contentOf(frame: ZstdFrame, reserve: (bytes: number) => void): Buffer {
    this.#movedBytes += frame.windowBytes * frame.blockCount
    if (this.#movedBytes > MOST_MOVED_BYTES)
      throw new Error('its zstd data has too many blocks for their windows')
    const pieces: Uint8Array[] = []
    const decoder = new Decompress((piece) => {
      reserve(piece.length)
      pieces.push(piece)
    })
    decoder.push(frame.stored, true)
    const content = Buffer.concat(pieces)
    if (!isAsStated(content, frame)) throw damagedZstd()
    return content
  }
}

function isAsStated(content: Buffer, { contentBytes, checksum }: ZstdFrame): boolean {
  if (contentBytes !== undefined && content.length !== contentBytes) return false
  return checksum === undefined || Number(BigInt.asUintN(32, xxh64(content))) === checksum
}
