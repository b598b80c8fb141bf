import type { DataType } from '../../../core/types.ts'
import type { Value } from '../../../core/value.ts'
import { type EncodedField, integerField } from '../compact-edits.ts'
import { CONVERTED_TYPE, ELEMENT, NODE, PHYSICAL_TYPE, REPETITION } from '../field-ids.ts'
import { pageOfBits, pagesOfRuns } from './pages.ts'

export interface Rows {
  readonly rowCount: number
}

/** A column of the stitched file that the small files do not have. */
export interface AddedColumn<File> {
  /** Its schema element, without a name. */
  readonly element: readonly EncodedField[]
  pagesFor(files: readonly File[]): Buffer
}

interface Encoder {
  readonly type: number
  readonly convertedType?: number
  encode(value: Value): Buffer
}

function encodeInt(value: Value): Buffer {
  const bytes = Buffer.allocUnsafe(4)
  bytes.writeInt32LE(value as number)
  return bytes
}

function encodeLong(value: Value): Buffer {
  const bytes = Buffer.allocUnsafe(8)
  bytes.writeBigInt64LE(value as bigint)
  return bytes
}

function encodeText(value: Value): Buffer {
  const text = Buffer.from(value as string)
  return Buffer.concat([encodeInt(text.length), text])
}

const ENCODERS: Partial<Record<DataType['kind'], Encoder>> = {
  int: { type: PHYSICAL_TYPE.int32, encode: encodeInt },
  date: { type: PHYSICAL_TYPE.int32, convertedType: CONVERTED_TYPE.date, encode: encodeInt },
  bigint: { type: PHYSICAL_TYPE.int64, encode: encodeLong },
  string: { type: PHYSICAL_TYPE.bytes, convertedType: CONVERTED_TYPE.text, encode: encodeText },
}

export function canBeAdded({ kind }: DataType): boolean {
  return ENCODERS[kind] !== undefined
}

/** One value for all the rows of a file, of a type that can be added. */
export function perFileColumn<File extends Rows>(
  { kind }: DataType,
  valueFor: (file: File) => Value,
): AddedColumn<File> {
  const { type, convertedType, encode } = ENCODERS[kind] as Encoder
  const meaning = convertedType === undefined ? [] : [integerField(ELEMENT.convertedType, convertedType)]
  return {
    element: [
      integerField(ELEMENT.type, type),
      integerField(NODE.repetition, REPETITION.optional),
      ...meaning,
    ],
    pagesFor: (files) => {
      const runs = files.map((file) => {
        const value = valueFor(file)
        return { value: value === null ? undefined : encode(value), rowCount: file.rowCount }
      })
      return pagesOfRuns(runs)
    },
  }
}

/** True for the rows at the given positions. One that its file does not have marks no other's. */
export function markColumn<File extends Rows>(
  positionsIn: (file: File) => readonly number[] | undefined,
): AddedColumn<File> {
  return {
    element: [
      integerField(ELEMENT.type, PHYSICAL_TYPE.boolean),
      integerField(NODE.repetition, REPETITION.required),
    ],
    pagesFor: (files) => {
      const bits = Buffer.alloc(markBytes(rowsOf(files)))
      let firstRow = 0
      for (const file of files) {
        for (const position of positionsIn(file) ?? []) {
          if (position < 0 || position >= file.rowCount) continue
          const row = firstRow + position
          bits[row >>> 3] = (bits[row >>> 3] as number) | (1 << (row & 7))
        }
        firstRow += file.rowCount
      }
      return pageOfBits(bits, firstRow)
    },
  }
}

export function markBytes(rowCount: number): number {
  return Math.ceil(rowCount / 8)
}

export function rowsOf(files: readonly Rows[]): number {
  return files.reduce((sum, file) => sum + file.rowCount, 0)
}
