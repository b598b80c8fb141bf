// What the headers in zstd data say (RFC 8878, 3.1), found without decoding it. Damage is left to the decoder.

export interface ZstdFrame {
  /** 0 where the header does not say. */
  readonly contentBytes: number
  /** How much of its output a decoder has to keep at hand. */
  readonly windowBytes: number
  readonly blockCount: number
}

const MAGIC = 0xfd2fb528
const SKIPPABLE_MAGIC = 0x184d2a50
const SKIPPABLE_HEADER_BYTES = 8
const FLAG = { checksum: 0x04, singleSegment: 0x20 }
const CHECKSUM_BYTES = 4
const BLOCK_HEADER_BYTES = 3
/** It stores one byte, and its size says how often to repeat that. */
const RUN_BLOCK = 1

export function* zstdFrames(stored: Buffer): Generator<ZstdFrame> {
  let start = 0
  while (start < stored.length) {
    const magic = numberAt(stored, start, 4)
    if (magic >>> 4 === SKIPPABLE_MAGIC >>> 4) {
      start += SKIPPABLE_HEADER_BYTES + numberAt(stored, start + 4, 4)
      continue
    }
    if (magic !== MAGIC) return
    const flags = numberAt(stored, start + 4, 1)
    const { contentBytes, windowBytes, headerEnd } = readHeader(stored, start + 5, flags)
    const { blockCount, blocksEnd } = passBlocks(stored, headerEnd)
    yield { contentBytes, windowBytes, blockCount }
    start = blocksEnd + (flags & FLAG.checksum ? CHECKSUM_BYTES : 0)
  }
}

function readHeader(
  stored: Buffer,
  start: number,
  flags: number,
): { contentBytes: number; windowBytes: number; headerEnd: number } {
  const hasWindow = !(flags & FLAG.singleSegment)
  const dictionaryWidth = [0, 1, 2, 4][flags & 3] ?? 0
  const sizeStart = start + (hasWindow ? 1 : 0) + dictionaryWidth
  const sizeWidth = [hasWindow ? 0 : 1, 2, 4, 8][flags >> 6] ?? 0
  const contentBytes = numberAt(stored, sizeStart, sizeWidth) + (sizeWidth === 2 ? 256 : 0)
  const windowBytes = hasWindow ? windowSize(numberAt(stored, start, 1)) : contentBytes
  return { contentBytes, windowBytes, headerEnd: sizeStart + sizeWidth }
}

function windowSize(descriptor: number): number {
  const base = 2 ** (10 + (descriptor >> 3))
  return base + (base / 8) * (descriptor & 7)
}

function passBlocks(stored: Buffer, start: number): { blockCount: number; blocksEnd: number } {
  let blockCount = 0
  let position = start
  while (position < stored.length) {
    const header = numberAt(stored, position, BLOCK_HEADER_BYTES)
    const [isLast, kind, size] = [header & 1, (header >> 1) & 3, header >> 3]
    position += BLOCK_HEADER_BYTES + (kind === RUN_BLOCK ? 1 : size)
    blockCount++
    if (isLast) break
  }
  return { blockCount, blocksEnd: position }
}

/** Little-endian. Bytes past the end count as 0. */
function numberAt(bytes: Buffer, start: number, width: number): number {
  let value = 0
  for (let position = start + width - 1; position >= start; position--) {
    value = value * 256 + (bytes[position] ?? 0)
  }
  return value
}
