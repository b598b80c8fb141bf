import { closeSync, constants, openSync, readSync, writeFileSync } from 'node:fs'
import { at } from '../../../core/lists.ts'
import { shareEventLoop } from '../../../storage/time-slice.ts'
import type { ChunkPlaces } from '../chunk-places.ts'
import {
  type EncodedField,
  integerField,
  listField,
  longField,
  structField,
  structOf,
  textField,
} from '../compact-edits.ts'
import { TYPES } from '../compact-reader.ts'
import { CHUNK, ELEMENT, FILE, MAGIC, METADATA, NODE, ROW_GROUP, UNCOMPRESSED } from '../field-ids.ts'
import { withTrailer } from '../local-footer.ts'
import { type AddedColumn, rowsOf } from './added-columns.ts'
import type { CopiedColumn } from './copied-columns.ts'
import { areWholePages, MOST_RUNS } from './pages.ts'

export interface SmallFile {
  readonly path: string
  readonly rowCount: number
  readonly chunks: ChunkPlaces
}

/** The files share a schema and a codec. The stitched file has the copied columns, and then the added ones. */
export interface Stitching<File> {
  readonly files: readonly File[]
  readonly copied: readonly CopiedColumn[]
  readonly added: readonly AddedColumn<File>[]
}

/** A row group is one thread's task. */
const MOST_ROWS = 120_000
/** Reading this much takes no longer than one more call does. */
const HEAD_BYTES = 8 * 1024

/** Writes one file that holds the rows of all, in order. Throws if any of them is not as its footer says. */
export async function writeStitched<File extends SmallFile>(
  path: string,
  stitching: Stitching<File>,
  signal: AbortSignal,
): Promise<void> {
  const { files, copied, added } = stitching
  const elements = [...copied, ...added].map(({ element }) => element)
  const batches = [...batchesOf(files)]
  const room = Buffer.allocUnsafeSlow(Math.max(...batches.map((batch) => copiedBytes(batch, copied))))
  const rowGroups: Buffer[] = []
  const descriptor = openSync(path, 'wx')
  try {
    writeFileSync(descriptor, MAGIC)
    let offset = MAGIC.length
    for (const batch of batches) {
      signal.throwIfAborted()
      const chunks = [
        ...(await copyChunks(batch, copied, room)),
        ...added.map((column) => column.pagesFor(batch)),
      ]
      const rowCount = rowsOf(batch)
      const start = offset
      const described = chunks.map((chunk, index) => {
        const codec = index < copied.length ? at(batch, 0).chunks.codec : UNCOMPRESSED
        const metadata = describeChunk(at(elements, index), { offset, bytes: chunk.length, codec, rowCount })
        writeFileSync(descriptor, chunk)
        offset += chunk.length
        return metadata
      })
      rowGroups.push(describeRowGroup(described, offset - start, rowCount))
    }
    writeFileSync(descriptor, withTrailer(describeFile(elements, rowGroups, rowsOf(files))))
  } finally {
    closeSync(descriptor)
  }
}

function* batchesOf<File extends SmallFile>(files: readonly File[]): Iterable<File[]> {
  let batch: File[] = []
  let rows = 0
  for (const file of files) {
    batch.push(file)
    rows += file.rowCount
    if (batch.length < MOST_RUNS && rows < MOST_ROWS) continue
    yield batch
    batch = []
    rows = 0
  }
  if (batch.length > 0) yield batch
}

function chunkStart({ spans }: ChunkPlaces, leaf: number): number {
  return spans[2 * leaf] as number
}

function chunkBytes({ spans }: ChunkPlaces, leaf: number): number {
  return spans[2 * leaf + 1] ?? Infinity
}

export function copiedBytes(
  files: readonly Pick<SmallFile, 'chunks'>[],
  columns: readonly CopiedColumn[],
): number {
  let bytes = 0
  for (const { chunks } of files) {
    for (const { leaf } of columns) bytes += chunkBytes(chunks, leaf)
  }
  return bytes
}

/** Each column's pages from all the files, one after another, in parts of `room`. */
async function copyChunks(
  files: readonly SmallFile[],
  columns: readonly CopiedColumn[],
  room: Buffer,
): Promise<Buffer[]> {
  let taken = 0
  const targets = columns.map((column) => {
    const bytes = room.subarray(taken, taken + copiedBytes(files, [column]))
    taken += bytes.length
    return { leaf: column.leaf, bytes, filled: 0 }
  })
  const head = Buffer.allocUnsafe(HEAD_BYTES)
  for (const { path, chunks, rowCount } of files) {
    await shareEventLoop()
    const descriptor = openSync(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK)
    try {
      const headBytes = readHead(descriptor, chunks, columns, head)
      for (const target of targets) {
        const { leaf, bytes, filled } = target
        const [start, length] = [chunkStart(chunks, leaf), chunkBytes(chunks, leaf)]
        const read =
          start + length <= headBytes
            ? head.copy(bytes, filled, start, start + length)
            : readSync(descriptor, bytes, filled, length, start)
        target.filled += length
        if (read === length && areWholePages(bytes, filled, target.filled, rowCount)) continue
        throw new Error(`The pages of ${path} are not as its footer says.`)
      }
    } finally {
      closeSync(descriptor)
    }
  }
  return targets.map(({ bytes }) => bytes)
}

/** Reads the start of a file in one call, if that holds several of the columns. Gives the number of bytes. */
function readHead(
  descriptor: number,
  chunks: ChunkPlaces,
  columns: readonly CopiedColumn[],
  head: Buffer,
): number {
  let count = 0
  let length = 0
  for (const { leaf } of columns) {
    const end = chunkStart(chunks, leaf) + chunkBytes(chunks, leaf)
    if (end > head.length) continue
    count += 1
    length = Math.max(length, end)
  }
  return count > 1 ? readSync(descriptor, head, 0, length, 0) : 0
}

function describeChunk(
  element: readonly EncodedField[],
  { offset, bytes, codec, rowCount }: Record<'offset' | 'bytes' | 'codec' | 'rowCount', number>,
): Buffer {
  const types = element.filter(({ id }) => id === ELEMENT.type)
  return structOf([
    longField(CHUNK.offset, 0),
    structField(CHUNK.metadata, [
      ...types.map((type) => ({ ...type, id: METADATA.type })),
      listField(METADATA.encodings, TYPES.i32, []),
      listField(METADATA.path, TYPES.binary, []),
      integerField(METADATA.codec, codec),
      longField(METADATA.valueCount, rowCount),
      longField(METADATA.rawBytes, bytes),
      longField(METADATA.bytes, bytes),
      longField(METADATA.dataOffset, offset),
    ]),
  ])
}

function describeRowGroup(chunks: readonly Buffer[], bytes: number, rowCount: number): Buffer {
  return structOf([
    listField(ROW_GROUP.columns, TYPES.struct, chunks),
    longField(ROW_GROUP.bytes, bytes),
    longField(ROW_GROUP.rowCount, rowCount),
  ])
}

/** The columns get names of their own, so that none hides one of the engine's, such as `file_row_number`. */
function describeFile(
  elements: readonly (readonly EncodedField[])[],
  rowGroups: readonly Buffer[],
  rowCount: number,
): Buffer {
  const root = [textField(NODE.name, 'stitched'), integerField(NODE.childCount, elements.length)]
  const renamed = elements.map((element, index) => [
    ...element.filter(({ id }) => id !== NODE.name),
    textField(NODE.name, `_${index}`),
  ])
  return structOf([
    integerField(FILE.version, 1),
    listField(FILE.schema, TYPES.struct, [root, ...renamed].map(structOf)),
    longField(FILE.rowCount, rowCount),
    listField(FILE.rowGroups, TYPES.struct, rowGroups),
  ])
}
