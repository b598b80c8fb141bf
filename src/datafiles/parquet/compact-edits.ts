import { CompactReader, LONG_LIST, TYPES } from './compact-reader.ts'

// Takes a struct in Thrift's compact encoding apart, one level at a time, and puts it together again.

export interface EncodedField {
  readonly id: number
  readonly type: number
  readonly value: Buffer
}

const LONGEST_STEP = 15
const STOP = Buffer.of(0)

export function fieldsOf(struct: Buffer): EncodedField[] {
  const reader = new CompactReader(struct)
  const fields: EncodedField[] = []
  reader.struct((id, type) => fields.push({ id, type, value: reader.encoded(type) }))
  return fields
}

export function structOf(fields: readonly EncodedField[]): Buffer {
  let last = 0
  const parts = fields
    .toSorted((left, right) => left.id - right.id)
    .flatMap(({ id, type, value }) => {
      const step = id - last
      last = id
      return [Buffer.from(step <= LONGEST_STEP ? [(step << 4) | type] : [type, ...varint(id * 2)]), value]
    })
  return Buffer.concat([...parts, STOP])
}

/** The struct with one field's value changed, if it has that field. */
export function withField(struct: Buffer, id: number, change: (value: Buffer) => Buffer): Buffer {
  return structOf(
    fieldsOf(struct).map((field) => (field.id === id ? { ...field, value: change(field.value) } : field)),
  )
}

export function structsIn(list: Buffer): Buffer[] {
  const reader = new CompactReader(list)
  const items: Buffer[] = []
  reader.list((type) => items.push(reader.encoded(type)))
  return items
}

export function mapStructs(list: Buffer, change: (struct: Buffer, index: number) => Buffer): Buffer {
  return listOf(TYPES.struct, structsIn(list).map(change))
}

function listOf(itemType: number, items: readonly Buffer[]): Buffer {
  const count = Math.min(items.length, LONG_LIST)
  const header = [(count << 4) | itemType, ...(count === LONG_LIST ? varint(items.length) : [])]
  return Buffer.concat([Buffer.from(header), ...items])
}

/** For a value that is not negative. */
export function integerField(id: number, value: number): EncodedField {
  return { id, type: TYPES.i32, value: Buffer.from(varint(value * 2)) }
}

export function longField(id: number, value: number): EncodedField {
  return { ...integerField(id, value), type: TYPES.i64 }
}

export function textField(id: number, text: string): EncodedField {
  const bytes = Buffer.from(text)
  return { id, type: TYPES.binary, value: Buffer.concat([Buffer.from(varint(bytes.length)), bytes]) }
}

export function listField(id: number, itemType: number, items: readonly Buffer[]): EncodedField {
  return { id, type: TYPES.list, value: listOf(itemType, items) }
}

export function structField(id: number, fields: readonly EncodedField[]): EncodedField {
  return { id, type: TYPES.struct, value: structOf(fields) }
}

export function varint(value: number): number[] {
  return value < 0x80 ? [value] : [(value % 0x80) | 0x80, ...varint(Math.floor(value / 0x80))]
}
