import { randomBytes } from 'node:crypto'
import { deflateRawSync } from 'node:zlib'
import avro from 'avsc'
import { LRUCache } from 'lru-cache'
import { blockDecompressor } from './codecs.ts'
import { checkCollectionCounts } from './collections.ts'

// Avro container files. Every `long` is a bigint. Damaged bytes throw a plain error; the caller names the file.

export type AvroType = avro.Type

export interface AvroBlock {
  readonly count: number
  /** Decompressed. */
  readonly bytes: Buffer
}

export interface AvroFile {
  readonly metadata: ReadonlyMap<string, string>
  /** The writer's schema, as JSON. */
  readonly schemaText: string
  readonly blocks: readonly AvroBlock[]
}

checkCollectionCounts()

const MAGIC = Buffer.from('Obj\x01', 'latin1')
const SYNC_BYTES = 16
const MOST_UNCOMPRESSED_BYTES = 2 ** 30

const COUNT = avro.Type.forSchema('long')
const HEADER_MAP = avro.Type.forSchema({ type: 'map', values: 'bytes' })
const EXACT_LONG = avro.types.LongType.__with({
  fromBuffer: (bytes: Buffer) => bytes.readBigInt64LE(),
  toBuffer: (value: bigint) => {
    const bytes = Buffer.allocUnsafe(8)
    bytes.writeBigInt64LE(value)
    return bytes
  },
  fromJSON: BigInt,
  toJSON: Number,
  isValid: (value: unknown) => typeof value === 'bigint',
  compare: (left: bigint, right: bigint) => Number(left > right) - Number(left < right),
})

const types = new LRUCache<string, AvroType>({ max: 200 })

/** Logical types are left as they are stored. A union's value is wrapped only where it would be ambiguous. */
export function avroType(schemaText: string): AvroType {
  const known = types.get(schemaText)
  if (known) return known
  const type = avro.Type.forSchema(JSON.parse(schemaText), {
    typeHook: (schema) => (isLong(schema) ? EXACT_LONG : undefined),
  })
  types.set(schemaText, type)
  return type
}

function isLong(schema: unknown): boolean {
  return schema === 'long' || (schema as { type?: unknown } | null)?.type === 'long'
}

/** One value, and where the next begins. A resolver reads data of another schema. */
export function decodeAt<Item>(
  type: AvroType,
  bytes: Buffer,
  offset: number,
  resolver?: avro.Resolver,
): { value: Item; offset: number } {
  const decoded = type.decode(bytes, offset, resolver)
  if (decoded.offset < 0) throw new Error('the Avro data is cut short')
  return decoded
}

export function openAvroFile(bytes: Buffer, mostBytes: number = MOST_UNCOMPRESSED_BYTES): AvroFile {
  if (!bytes.subarray(0, MAGIC.length).equals(MAGIC)) throw new Error('it is not an Avro file')
  const header = decodeAt<Record<string, Buffer>>(HEADER_MAP, bytes, MAGIC.length)
  const metadata = new Map(Object.entries(header.value).map(([key, value]) => [key, value.toString()]))
  const sync = bytes.subarray(header.offset, header.offset + SYNC_BYTES)
  if (sync.length < SYNC_BYTES) throw new Error('the Avro header is cut short')
  const decompress = blockDecompressor(metadata.get('avro.codec') ?? 'null', mostBytes)
  const blocks: AvroBlock[] = []
  for (let offset = header.offset + SYNC_BYTES; offset < bytes.length; ) {
    const count = decodeAt<number>(COUNT, bytes, offset)
    const size = decodeAt<number>(COUNT, bytes, count.offset)
    const end = size.offset + size.value
    if (size.value < 0 || !bytes.subarray(end, end + SYNC_BYTES).equals(sync)) {
      throw new Error('an Avro block is cut short or damaged')
    }
    blocks.push({ count: count.value, bytes: decompress(bytes.subarray(size.offset, end)) })
    offset = end + SYNC_BYTES
  }
  return { metadata, schemaText: metadata.get('avro.schema') ?? '', blocks }
}

/** `renamed` may give the writer's schema other field names. */
export function readAvroRecords<Item>(bytes: Buffer, renamed?: (schemaText: string) => string): Item[] {
  const { schemaText, blocks } = openAvroFile(bytes)
  const type = avroType(renamed?.(schemaText) ?? schemaText)
  const records: Item[] = []
  for (const block of blocks) {
    let offset = 0
    for (let index = 0; index < block.count; index++) {
      const decoded = decodeAt<Item>(type, block.bytes, offset)
      records.push(decoded.value)
      offset = decoded.offset
    }
    if (offset !== block.bytes.length) throw new Error('an Avro block holds more than its count says')
  }
  return records
}

/** The header gets the schema as given, with the attributes that avsc would drop. */
export function writeAvroFile(
  schema: object,
  records: Iterable<unknown>,
  metadata: Readonly<Record<string, string>> = {},
): Buffer {
  const schemaText = JSON.stringify(schema)
  const entries = Object.entries({ ...metadata, 'avro.schema': schemaText, 'avro.codec': 'deflate' })
  const header = HEADER_MAP.toBuffer(
    Object.fromEntries(entries.map(([key, text]) => [key, Buffer.from(text)])),
  )
  const sync = randomBytes(SYNC_BYTES)
  const type = avroType(schemaText)
  const encoded = Array.from(records, (record) => type.toBuffer(record))
  if (encoded.length === 0) return Buffer.concat([MAGIC, header, sync])
  const block = deflateRawSync(Buffer.concat(encoded))
  const sizes = [encoded.length, block.length].map((size) => COUNT.toBuffer(size))
  return Buffer.concat([MAGIC, header, sync, ...sizes, block, sync])
}
