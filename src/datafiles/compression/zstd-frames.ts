// The frames of zstd data (RFC 8878, 3.1), found without decoding them.

export interface ZstdFrame {
  readonly stored: Buffer
  /** Absent where the header does not say. */
  readonly contentBytes: number | undefined
  /** How much of its output a decoder has to keep at hand. */
  readonly windowBytes: number
  readonly blockCount: number
  /** The low four bytes of the content's XXH64, if it has them. */
  readonly checksum: number | undefined
}

const MAGIC = 0xfd2fb528
const SKIPPABLE_MAGIC = 0x184d2a50
const SKIPPABLE_HEADER_BYTES = 8
const FLAGS_PLACE = 4
const WINDOW_PLACE = 5
const FLAG = { checksum: 0x04, singleSegment: 0x20 }
const LEAST_WINDOW_LOG = 10
const CHECKSUM_BYTES = 4
const BLOCK_HEADER_BYTES = 3
const MOST_BLOCK_BYTES = 128 * 1024
/** It stores one byte, and its size says how often to repeat that. */
const RUN_BLOCK = 1

export function damagedZstd(): Error {
  return new Error('the zstd data is damaged')
}

/** The last may be cut short, which its decoder will find. */
export function* zstdFrames(data: Buffer): Generator<ZstdFrame> {
  let rest = data
  while (rest.length > 0) {
    const magic = numberAt(rest, 0, 4)
    if (magic >>> 4 === SKIPPABLE_MAGIC >>> 4) {
      rest = rest.subarray(SKIPPABLE_HEADER_BYTES + numberAt(rest, 4, 4))
      continue
    }
    if (magic !== MAGIC) throw damagedZstd()
    const frame = firstFrame(rest)
    yield frame
    rest = rest.subarray(frame.stored.length)
  }
}

/** A writer that streams asks for its level's whole window. The same frame, with no more than its blocks can fill. */
export function withNeededWindow(frame: ZstdFrame): ZstdFrame {
  const neededLog = Math.ceil(Math.log2(frame.blockCount * MOST_BLOCK_BYTES))
  if (frame.windowBytes <= 2 ** neededLog) return frame
  // A single segment's window is its content.
  if (numberAt(frame.stored, FLAGS_PLACE, 1) & FLAG.singleSegment) throw damagedZstd()
  const stored = Buffer.from(frame.stored)
  stored[WINDOW_PLACE] = (neededLog - LEAST_WINDOW_LOG) << 3
  return { ...frame, stored, windowBytes: 2 ** neededLog }
}

function firstFrame(data: Buffer): ZstdFrame {
  const flags = numberAt(data, FLAGS_PLACE, 1)
  const hasWindow = !(flags & FLAG.singleSegment)
  const dictionaryWidth = [0, 1, 2, 4][flags & 3] ?? 0
  const sizePlace = WINDOW_PLACE + (hasWindow ? 1 : 0) + dictionaryWidth
  const sizeWidth = [hasWindow ? 0 : 1, 2, 4, 8][flags >> 6] ?? 0
  const size = numberAt(data, sizePlace, sizeWidth) + (sizeWidth === 2 ? 256 : 0)
  const { blockCount, blocksEnd } = passBlocks(data, sizePlace + sizeWidth)
  const checksumWidth = flags & FLAG.checksum ? CHECKSUM_BYTES : 0
  return {
    stored: data.subarray(0, blocksEnd + checksumWidth),
    contentBytes: sizeWidth > 0 ? size : undefined,
    windowBytes: hasWindow ? windowSize(numberAt(data, WINDOW_PLACE, 1)) : size,
    blockCount,
    checksum: checksumWidth > 0 ? numberAt(data, blocksEnd, checksumWidth) : undefined,
  }
}

function windowSize(descriptor: number): number {
  const base = 2 ** (LEAST_WINDOW_LOG + (descriptor >> 3))
  return base + (base / 8) * (descriptor & 7)
}

function passBlocks(data: Buffer, start: number): { blockCount: number; blocksEnd: number } {
  let place = start
  for (let blockCount = 1; ; blockCount++) {
    const header = numberAt(data, place, BLOCK_HEADER_BYTES)
    const [isLast, kind, size] = [header & 1, (header >> 1) & 3, header >> 3]
    place += BLOCK_HEADER_BYTES + (kind === RUN_BLOCK ? 1 : size)
    if (isLast || place >= data.length) return { blockCount, blocksEnd: place }
  }
}

/** Little-endian. Bytes past the end count as 0. */
function numberAt(bytes: Buffer, start: number, width: number): number {
  let value = 0
  for (let place = start + width - 1; place >= start; place--) value = value * 256 + (bytes[place] ?? 0)
  return value
}
