import thrift from 'thrift'
import {
  CONVERTED_TYPE,
  ENCODING,
  MAGIC,
  PAGE_TYPE,
  REPETITION,
  UNCOMPRESSED,
} from '../../../datafiles/parquet/field-ids.ts'
import { withTrailer } from '../../../datafiles/parquet/local-footer.ts'
import { positionName } from '../../../sql/emit/engine-types.ts'
import type { StagedKind } from './pages.ts'

// The least Parquet that the engine reads: one row group, with one uncompressed page for each column.
// The numbers are the field ids of parquet.thrift.

export interface StagedColumn {
  readonly kind: StagedKind
  readonly body: readonly Buffer[]
}

/** A number is an i32, and a bigint an i64. */
type Item = number | bigint | string | readonly Item[] | Struct

interface Struct {
  readonly [fieldId: number]: Item | undefined
}

const PHYSICAL_TYPES: Readonly<Record<StagedKind, number>> = { number: 5, bytes: 6, text: 6 }

const { Type } = thrift.Thrift

function typeOf(item: Item | undefined): thrift.Thrift.Type {
  if (typeof item === 'number') return Type.I32
  if (typeof item === 'bigint') return Type.I64
  if (typeof item === 'string') return Type.STRING
  return Array.isArray(item) ? Type.LIST : Type.STRUCT
}

function write(item: Item, protocol: thrift.TCompactProtocol): void {
  if (typeof item === 'number') protocol.writeI32(item)
  else if (typeof item === 'bigint') protocol.writeI64(Number(item))
  else if (typeof item === 'string') protocol.writeString(item)
  else if (Array.isArray(item)) {
    protocol.writeListBegin(typeOf(item[0]), item.length)
    for (const element of item) write(element, protocol)
  } else {
    protocol.writeStructBegin('')
    for (const [id, member] of Object.entries(item)) {
      if (member === undefined) continue
      protocol.writeFieldBegin('', typeOf(member), Number(id))
      write(member, protocol)
    }
    protocol.writeFieldStop()
    protocol.writeStructEnd()
  }
}

function encode(struct: Struct): Buffer {
  let encoded: Buffer = Buffer.alloc(0)
  const transport = new thrift.TBufferedTransport(undefined, (bytes) => {
    encoded = bytes ?? encoded
  })
  write(struct, new thrift.TCompactProtocol(transport))
  transport.flush()
  return encoded
}

function sizeOf(pieces: readonly Buffer[]): number {
  return pieces.reduce((sum, piece) => sum + piece.length, 0)
}

/** A file's bytes, in pieces. Its columns are named by position. */
export function parquetFile(columns: readonly StagedColumn[], rowCount: number): Buffer[] {
  const pieces: Buffer[] = [Buffer.from(MAGIC)]
  const rows = BigInt(rowCount)
  const schema: Struct[] = [{ 4: 'records', 5: columns.length }]
  const chunks: Struct[] = []
  for (const [index, { kind, body }] of columns.entries()) {
    const [name, type, start] = [positionName(index), PHYSICAL_TYPES[kind], BigInt(sizeOf(pieces))]
    const dataPage = { 1: rowCount, 2: ENCODING.plain, 3: ENCODING.runs, 4: ENCODING.runs }
    pieces.push(encode({ 1: PAGE_TYPE.data, 2: sizeOf(body), 3: sizeOf(body), 5: dataPage }), ...body)
    const size = BigInt(sizeOf(pieces)) - start
    schema.push({
      1: type,
      3: REPETITION.optional,
      4: name,
      6: kind === 'text' ? CONVERTED_TYPE.text : undefined,
    })
    const metadata = {
      1: type,
      2: [ENCODING.plain, ENCODING.runs],
      3: [name],
      4: UNCOMPRESSED,
      5: rows,
      6: size,
      7: size,
      9: start,
    }
    chunks.push({ 2: start, 3: metadata })
  }
  const rowGroup = { 1: chunks, 2: BigInt(sizeOf(pieces)), 3: rows }
  const footer = encode({ 1: 1, 2: schema, 3: rows, 4: [rowGroup] })
  return [...pieces, withTrailer(footer)]
}
