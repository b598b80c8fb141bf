// What lz4 data will come to, found without making room for it. Damage is left to the decoder.

const LZ4_FLAG = { dictionary: 0x01, contentSize: 0x08, blockChecksums: 0x10 }
const LZ4_FLAGS_POSITION = 4
const LZ4_LEAST_HEADER_BYTES = 7
const LZ4_STORED_BLOCK = 2 ** 31
const LZ4_LEAST_MATCH = 4

/** A block is a series of: a token with two lengths, literal bytes, and a match's offset. The last has no match. */
function lz4BlockSize(block: Buffer): number {
  let position = 0
  const lengthFrom = (nibble: number): number => {
    let length = nibble
    for (let goesOn = nibble === 15; goesOn; ) {
      const byte = block[position++] ?? 0
      length += byte
      goesOn = byte === 255
    }
    return length
  }
  let size = 0
  while (position < block.length) {
    const token = block[position++] ?? 0
    const literals = lengthFrom(token >> 4)
    size += literals
    position += literals
    if (position >= block.length) break
    position += 2
    size += LZ4_LEAST_MATCH + lengthFrom(token & 15)
  }
  return size
}

/** Of the first frame, which is all that is decoded. The header's own figure is optional and may lie, so this counts. */
export function lz4Size(frame: Buffer): number {
  const flags = frame[LZ4_FLAGS_POSITION] ?? 0
  const checksumBytes = flags & LZ4_FLAG.blockChecksums ? 4 : 0
  let position = LZ4_LEAST_HEADER_BYTES
  if (flags & LZ4_FLAG.contentSize) position += 8
  if (flags & LZ4_FLAG.dictionary) position += 4
  let size = 0
  while (position + 4 <= frame.length) {
    const mark = frame.readUInt32LE(position)
    if (mark === 0) break
    const end = position + 4 + (mark % LZ4_STORED_BLOCK)
    const block = frame.subarray(position + 4, end)
    size += mark >= LZ4_STORED_BLOCK ? block.length : lz4BlockSize(block)
    position = end + checksumBytes
  }
  return size
}
