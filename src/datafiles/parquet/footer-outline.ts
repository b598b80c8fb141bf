import { type ChunkPlaces, readChunkPlaces } from './chunk-places.ts'
import { CompactReader } from './compact-reader.ts'
import { FILE, NOTE } from './field-ids.ts'

// Nearly all of a footer describes row groups, of which we need little. Stepping over the rest in Thrift's
// compact encoding is some fifty times as quick as decoding it.

/** The parts of a `FileMetaData` that say how the file is laid out. */
export interface FooterOutline {
  readonly rowCount: number
  /** The schema, still encoded. */
  readonly schema: Buffer
  /** The key-value metadata, with the values still encoded as UTF-8. */
  readonly notes: ReadonlyMap<string, Buffer>
  readonly chunks: ChunkPlaces | undefined
}

const NO_BYTES: Buffer = Buffer.alloc(0)

/** Damaged bytes throw a plain error. */
export function outlineOf(footer: Buffer): FooterOutline {
  const reader = new CompactReader(footer)
  const notes = new Map<string, Buffer>()
  let schema: Buffer | undefined
  let rowCount: number | undefined
  let chunks: ChunkPlaces | undefined
  reader.struct((id, type) => {
    if (id === FILE.schema) schema = reader.encoded(type)
    else if (id === FILE.rowCount) rowCount = reader.integer()
    else if (id === FILE.rowGroups) chunks = readChunkPlaces(reader)
    else if (id === FILE.notes) reader.list(() => notes.set(...readNote(reader)))
    else reader.skip(type)
  })
  if (!schema || rowCount === undefined || rowCount < 0) throw new Error('it gives no schema or no row count')
  return { rowCount, schema, notes, chunks }
}

function readNote(reader: CompactReader): [key: string, value: Buffer] {
  let key = ''
  let value = NO_BYTES
  reader.struct((id, type) => {
    if (id === NOTE.key) key = reader.binary().toString()
    else if (id === NOTE.value) value = reader.binary()
    else reader.skip(type)
  })
  return [key, value]
}
