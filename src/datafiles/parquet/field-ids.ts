// The numbers of fields, and the values of enums, in parquet.thrift.

export const FILE = { version: 1, schema: 2, rowCount: 3, rowGroups: 4, notes: 5 }
export const NOTE = { key: 1, value: 2 }
/** Those that give a schema element its type. */
export const ELEMENT = { type: 1, length: 2, convertedType: 6, scale: 7, precision: 8, logicalType: 10 }
export const NODE = { repetition: 3, name: 4, childCount: 5 }
export const LOGICAL = { decimal: 5, scale: 1, precision: 2 }
export const ROW_GROUP = { columns: 1, bytes: 2, rowCount: 3 }
export const CHUNK = { offset: 2, metadata: 3, columnIndex: [6, 7] }
export const METADATA = {
  type: 1,
  encodings: 2,
  path: 3,
  codec: 4,
  valueCount: 5,
  rawBytes: 6,
  bytes: 7,
  dataOffset: 9,
  dictionaryOffset: 11,
  statistics: 12,
}
export const STATISTICS = { nullCount: 3, max: 5, min: 6, nanCount: 9 }
export const PAGE = { type: 1, rawBytes: 2, bytes: 3, data: 5, dictionary: 7, dataV2: 8 }
/** Within a page's `data`, `dictionary` or `dataV2`. */
export const PAGE_VALUES = { count: 1, encoding: 2, levelEncodings: [3, 4], encodingV2: 4 }

export const PHYSICAL_TYPE = { boolean: 0, int32: 1, int64: 2, bytes: 6, fixedLength: 7 }
export const CONVERTED_TYPE = { text: 0, decimal: 5, date: 6 }
export const PAGE_TYPE = { data: 0, dictionary: 2, dataV2: 3 }
export const ENCODING = { plain: 0, plainDictionary: 2, runs: 3, dictionary: 8 }
export const REPETITION = { required: 0, optional: 1 }
export const UNCOMPRESSED = 0

export const MAGIC = 'PAR1'
