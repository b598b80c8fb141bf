import type { CompactReader } from './compact-reader.ts'
import { CHUNK, MAGIC, METADATA, ROW_GROUP } from './field-ids.ts'

/** Where the pages of each column lie, in a file of one row group and one codec. */
export interface ChunkPlaces {
  readonly codec: number
  /** The offset and then the length of each, in the order of the schema's leaves. */
  readonly spans: Uint32Array
}

interface Chunk {
  codec?: number
  offset?: number
  bytes?: number
}

/** Reads a footer's list of row groups. */
export function readChunkPlaces(reader: CompactReader): ChunkPlaces | undefined {
  const chunks: Chunk[] = []
  let rowGroups = 0
  reader.list(() => {
    rowGroups += 1
    reader.struct((id, type) => {
      if (id === ROW_GROUP.columns && rowGroups === 1) reader.list(() => chunks.push(readChunk(reader)))
      else reader.skip(type)
    })
  })
  const codec = chunks[0]?.codec
  if (rowGroups !== 1 || codec === undefined || chunks.some((chunk) => chunk.codec !== codec))
    return undefined
  const numbers = chunks.flatMap(({ offset = -1, bytes = -1 }) => [offset, bytes])
  return numbers.every((number) => number >>> 0 === number)
    ? { codec, spans: new Uint32Array(numbers) }
    : undefined
}

function readChunk(reader: CompactReader): Chunk {
  const chunk: Chunk = {}
  const readMetadata = (id: number, type: number): void => {
    if (id === METADATA.codec) chunk.codec = reader.integer()
    else if (id === METADATA.bytes) chunk.bytes = reader.integer()
    else if (id === METADATA.dataOffset || id === METADATA.dictionaryOffset) {
      // Some writers give 0 for a dictionary that is not there.
      const offset = reader.integer()
      if (offset >= MAGIC.length) chunk.offset = Math.min(offset, chunk.offset ?? offset)
    } else reader.skip(type)
  }
  reader.struct((id, type) => (id === CHUNK.metadata ? reader.struct(readMetadata) : reader.skip(type)))
  return chunk
}
