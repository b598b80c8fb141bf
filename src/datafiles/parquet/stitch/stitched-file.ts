import { closeSync, openSync, writeFileSync } from 'node:fs'
import { at } from '../../../core/lists.ts'
import { shareEventLoop } from '../../../storage/time-slice.ts'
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
import { copiedBytes, copyPages, type SmallFile } from './copied-pages.ts'
import { MOST_RUNS } from './pages.ts'

/** The files share a schema and a codec. The stitched file has the copied columns, and then the added ones. */
export interface Stitching<File> {
  readonly files: readonly File[]
  readonly copied: readonly CopiedColumn[]
  readonly added: readonly AddedColumn<File>[]
}

/** A row group is one thread's task. */
const MOST_ROWS = 120_000
/** Several batches are in memory at once. */
const MOST_BATCH_BYTES = 4 * 1024 * 1024

/** Writes one file that holds the rows of all, in order. Throws if any of them is not as its footer says. */
export async function writeStitched<File extends SmallFile>(
  path: string,
  stitching: Stitching<File>,
  signal: AbortSignal,
): Promise<void> {
  const { files, copied, added } = stitching
  const elements = [...copied, ...added].map(({ element }) => element)
  const rowGroups: Buffer[] = []
  const descriptor = openSync(path, 'wx')
  try {
    writeFileSync(descriptor, MAGIC)
    let offset = MAGIC.length
    for await (const { batch, pages } of copyPages([...batchesOf(stitching)], copied)) {
      await shareEventLoop()
      signal.throwIfAborted()
      const chunks = [...pages, ...added.map((column) => column.pagesFor(batch))]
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

function* batchesOf<File extends SmallFile>({ files, copied }: Stitching<File>): Iterable<File[]> {
  let batch: File[] = []
  let rows = 0
  let bytes = 0
  for (const file of files) {
    batch.push(file)
    rows += file.rowCount
    bytes += copiedBytes([file], copied)
    if (batch.length < MOST_RUNS && rows < MOST_ROWS && bytes < MOST_BATCH_BYTES) continue
    yield batch
    batch = []
    rows = 0
    bytes = 0
  }
  if (batch.length > 0) yield batch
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
