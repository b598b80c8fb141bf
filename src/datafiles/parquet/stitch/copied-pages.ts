import { pMapIterable } from 'p-map'
import { at } from '../../../core/lists.ts'
import type { ChunkPlaces } from '../chunk-places.ts'
import type { CopiedColumn } from './copied-columns.ts'
import { areWholePages } from './pages.ts'
import { READER_THREADS, readInThread } from './reader-threads.ts'

export interface SmallFile {
  readonly path: string
  readonly rowCount: number
  readonly chunks: ChunkPlaces
}

interface CopiedBatch<File> {
  readonly batch: readonly File[]
  /** Each column's pages from all the files, one after another. The next batches overwrite them. */
  readonly pages: readonly Buffer[]
}

/** Each thread has its next batch at hand. */
const BATCHES_AT_ONCE = 2 * READER_THREADS

/** Reads ahead, and gives the batches in order. Throws if a file is not as its footer says. */
export async function* copyPages<File extends SmallFile>(
  batches: readonly (readonly File[])[],
  columns: readonly CopiedColumn[],
): AsyncIterable<CopiedBatch<File>> {
  const roomBytes = Math.max(...batches.map((batch) => copiedBytes(batch, columns)))
  const spareRooms: ArrayBuffer[] = []
  const read = async (batch: readonly File[]): Promise<[readonly File[], ArrayBuffer]> => {
    const paths = batch.map(({ path }) => path)
    const room = spareRooms.pop() ?? Buffer.allocUnsafeSlow(roomBytes).buffer
    return [batch, await readInThread({ paths, ranges: rangesOf(batch, columns), room })]
  }
  for await (const [batch, room] of pMapIterable(batches, read, { concurrency: BATCHES_AT_ONCE })) {
    yield { batch, pages: checkedPages(batch, columns, Buffer.from(room)) }
    spareRooms.push(room)
  }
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

function chunkBytes({ spans }: ChunkPlaces, leaf: number): number {
  return spans[2 * leaf + 1] ?? Infinity
}

/** Listed file by file, and placed column by column. */
function rangesOf(files: readonly SmallFile[], columns: readonly CopiedColumn[]): Uint32Array {
  const ranges = new Uint32Array(3 * files.length * columns.length)
  let place = 0
  for (const [column, { leaf }] of columns.entries()) {
    for (let file = 0; file < files.length; file++) {
      const { chunks } = at(files, file)
      const next = 3 * (file * columns.length + column)
      ranges[next] = chunks.spans[2 * leaf] as number
      ranges[next + 1] = chunkBytes(chunks, leaf)
      ranges[next + 2] = place
      place += chunkBytes(chunks, leaf)
    }
  }
  return ranges
}

function checkedPages(files: readonly SmallFile[], columns: readonly CopiedColumn[], room: Buffer): Buffer[] {
  let end = 0
  return columns.map(({ leaf }) => {
    const columnStart = end
    for (const { path, chunks, rowCount } of files) {
      const start = end
      end += chunkBytes(chunks, leaf)
      if (!areWholePages(room, start, end, rowCount)) {
        throw new Error(`The pages of ${path} are not as its footer says.`)
      }
    }
    return room.subarray(columnStart, end)
  })
}
