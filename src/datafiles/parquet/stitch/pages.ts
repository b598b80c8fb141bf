import { integerField, structField, structOf, varint } from '../compact-edits.ts'
import { CompactReader } from '../compact-reader.ts'
import { ENCODING, PAGE, PAGE_TYPE, PAGE_VALUES } from '../field-ids.ts'

/** Equal values in a row, already in the plain encoding. Undefined stands for NULL. */
export interface Run {
  readonly value: Buffer | undefined
  readonly rowCount: number
}

const INDEX_BITS = 8
export const MOST_RUNS = 2 ** INDEX_BITS

/**
 * Whether these bytes are whole pages that hold exactly so many values and need no other dictionary. One that
 * did not would shift or change the values of the files that are stitched on after it.
 */
export function areWholePages(bytes: Buffer, start: number, end: number, valueCount: number): boolean {
  const reader = new CompactReader(bytes, start)
  let values = 0
  let hasDictionary = false
  let lacksDictionary = false
  let length = -1
  let kind = -1
  const readValues = (id: number, type: number): void => {
    const encodingId = kind === PAGE_TYPE.data ? PAGE_VALUES.encoding : PAGE_VALUES.encodingV2
    if (id === PAGE_VALUES.count) values += reader.integer()
    else if (id === encodingId) lacksDictionary ||= needsDictionary(reader.integer()) && !hasDictionary
    else reader.skip(type)
  }
  const readHeader = (id: number, type: number): void => {
    if (id === PAGE.type) kind = reader.integer()
    else if (id === PAGE.bytes) length = reader.integer()
    else if (id === PAGE.data && kind === PAGE_TYPE.data) reader.struct(readValues)
    else if (id === PAGE.dataV2 && kind === PAGE_TYPE.dataV2) reader.struct(readValues)
    else reader.skip(type)
  }
  while (reader.offset < end) {
    length = -1
    reader.struct(readHeader)
    if (length < 0 || lacksDictionary) return false
    hasDictionary ||= kind === PAGE_TYPE.dictionary
    reader.advance(length)
  }
  return reader.offset === end && values === valueCount
}

function needsDictionary(encoding: number): boolean {
  return encoding === ENCODING.dictionary || encoding === ENCODING.plainDictionary
}

/** The uncompressed pages of an optional column, for at most `MOST_RUNS` runs. */
export function pagesOfRuns(runs: readonly Run[]): Buffer {
  const entries: Buffer[] = []
  const levels: number[] = []
  const indexes = [INDEX_BITS]
  let rows = 0
  for (const { value, rowCount } of runs) {
    const header = varint(rowCount * 2)
    levels.push(...header, value ? 1 : 0)
    if (value) indexes.push(...header, entries.push(value) - 1)
    rows += rowCount
  }
  const levelBytes = Buffer.alloc(Uint32Array.BYTES_PER_ELEMENT)
  levelBytes.writeUInt32LE(levels.length)
  return Buffer.concat([
    page('dictionary', ENCODING.plain, entries.length, Buffer.concat(entries)),
    page(
      'data',
      ENCODING.dictionary,
      rows,
      Buffer.concat([levelBytes, Buffer.from(levels), Buffer.from(indexes)]),
    ),
  ])
}

/** The uncompressed page of a required column of booleans, with a bit for each row. */
export function pageOfBits(bits: Buffer, rowCount: number): Buffer {
  return page('data', ENCODING.plain, rowCount, bits)
}

function page(kind: 'dictionary' | 'data', encoding: number, valueCount: number, body: Buffer): Buffer {
  const isData = kind === 'data'
  const header = structOf([
    integerField(PAGE.type, PAGE_TYPE[kind]),
    integerField(PAGE.rawBytes, body.length),
    integerField(PAGE.bytes, body.length),
    structField(PAGE[kind], [
      integerField(PAGE_VALUES.count, valueCount),
      integerField(PAGE_VALUES.encoding, encoding),
      ...(isData ? PAGE_VALUES.levelEncodings.map((id) => integerField(id, ENCODING.runs)) : []),
    ]),
  ])
  return Buffer.concat([header, body])
}
