import { parquetMetadata, parquetSchema } from 'hyparquet'
import { LRUCache } from 'lru-cache'
import pMap from 'p-map'
import { messageOf, SparkError } from '../../core/errors.ts'
import { checkAllReadable, type Storage, stampOf } from '../../core/storage.ts'
import { FIRST_READ_BYTES, TRAILER_BYTES } from '../../storage/remote/parquet-ranges.ts'
import { asReadFailure, type DataFile, unreadableFile } from '../data-file.ts'
import type { ChunkPlaces } from './chunk-places.ts'
import { MAGIC } from './field-ids.ts'
import { type FooterOutline, outlineOf } from './footer-outline.ts'
import { type PhysicalField, physicalFields } from './physical-schema.ts'

export const SPARK_SCHEMA_KEY = 'org.apache.spark.sql.parquet.row.metadata'

export interface Footer {
  readonly rowCount: number
  /** Files that are laid out alike usually share one object. */
  readonly layout: FileLayout
  readonly chunks: ChunkPlaces | undefined
}

export interface FileLayout {
  readonly fields: readonly PhysicalField[]
  /** The same, still encoded. */
  readonly schema: Buffer
  /** The schema as JSON, if Spark's key for it is there. */
  readonly sparkSchema?: string
  /** Early dates are Julian, as Spark 2 wrote them. */
  readonly hybridCalendar: boolean
}

const MEGABYTE = 1024 * 1024
const MOST_FOOTER_BYTES = 256 * MEGABYTE

interface KnownFooter {
  readonly size: number
  /** The tags or times by which the file may be known. */
  readonly stamps: readonly (string | number)[]
  readonly footer: Footer
}

/** By location. */
const footers = new LRUCache<string, KnownFooter>({
  maxSize: 64 * MEGABYTE,
  sizeCalculation: ({ footer: { chunks } }, key) =>
    key.length + 200 + (chunks ? 200 + chunks.spans.byteLength : 0),
})
const layouts = new LRUCache<string, FileLayout>({
  maxSize: 16 * MEGABYTE,
  sizeCalculation: (_, key) => 10 * key.length,
})

/** In the order of the files. A missing or damaged file is an error that names it. */
export async function readFooters(
  files: readonly DataFile[],
  storage: Pick<Storage, 'read' | 'checkReadable'>,
  signal: AbortSignal,
): Promise<Footer[]> {
  await checkAllReadable(storage, files, ({ location }) => [location])
  const found = files.map(knownFooter)
  const uncached = [...files.entries()].filter(([index]) => !found[index])
  const read = async ([index, file]: [number, DataFile]): Promise<void> => {
    const footer = await readFooter(file, storage)
    footers.set(file.location, { size: file.size, stamps: [stampOf(file)], footer })
    found[index] = footer
  }
  await pMap(uncached, read, { concurrency: 8, signal })
  return found as Footer[]
}

function knownFooter(file: DataFile): Footer | undefined {
  const known = footers.get(file.location)
  return known?.size === file.size && known.stamps.includes(stampOf(file)) ? known.footer : undefined
}

/** Saves the next scan a read. Iceberg and Hudi record no time for a file, and give 0. */
export function rememberFooter(file: DataFile, footer: Footer): void {
  footers.set(file.location, { size: file.size, stamps: [stampOf(file), 0], footer })
}

export function forgetFooter(location: string): void {
  footers.delete(location)
}

/** `tail` is the footer and the trailer. Damaged bytes throw a plain error. */
export function footerOf(tail: Buffer): Footer {
  const outline = outlineOf(tail.subarray(0, -TRAILER_BYTES))
  return { rowCount: outline.rowCount, layout: layoutOf(outline, tail), chunks: outline.chunks }
}

async function readFooter(file: DataFile, storage: Pick<Storage, 'read'>): Promise<Footer> {
  try {
    return footerOf(await readTail(file, storage))
  } catch (error) {
    if (error instanceof SparkError) throw asReadFailure(error, file.location)
    const detail = `Could not read footer. Please ensure that the file is in Parquet format and whole (${messageOf(error)}).`
    throw unreadableFile('CANNOT_READ_FILE_FOOTER', file.location, detail, error)
  }
}

/** The footer and the trailer. */
async function readTail(file: DataFile, storage: Pick<Storage, 'read'>): Promise<Buffer> {
  const { location, size } = file
  const lastBytes = (length: number): Promise<Buffer> =>
    storage.read(location, { offset: Math.max(0, size - length), length: Math.min(size, length) }, file)
  const tail = await lastBytes(FIRST_READ_BYTES)
  if (tail.length < TRAILER_BYTES || tail.toString('latin1', tail.length - 4) !== MAGIC) {
    throw new Error(`it does not end in PAR1 at byte ${size}`)
  }
  const needed = tail.readUInt32LE(tail.length - TRAILER_BYTES) + TRAILER_BYTES
  if (needed > Math.min(size, MOST_FOOTER_BYTES)) throw new Error(`its footer claims ${needed} bytes`)
  return needed <= tail.length ? tail.subarray(-needed) : lastBytes(needed)
}

/** Decodes the footer only if no file with this schema has been seen. */
function layoutOf({ schema, notes }: FooterOutline, tail: Buffer): FileLayout {
  const sparkSchema = notes.get(SPARK_SCHEMA_KEY)?.toString()
  const hybridCalendar =
    notes.has('org.apache.spark.legacyDateTime') ||
    notes.has('org.apache.spark.legacyINT96') ||
    /^[12]\./.test(notes.get('org.apache.spark.version')?.toString() ?? '')
  const key = `${hybridCalendar} ${schema.length} ${schema.toString('latin1')}${sparkSchema ?? ''}`
  const shared = layouts.get(key)
  if (shared) return shared
  const metadata = parquetMetadata(tail, { geoparquet: false })
  const fields = physicalFields(parquetSchema(metadata))
  const layout = { fields, schema: Buffer.from(schema), sparkSchema, hybridCalendar }
  layouts.set(key, layout)
  return layout
}
