import { MICROS_PER_DAY } from '../../core/time/calendar.ts'
import { parseDate, parseTimestamp, parseTimestampNtz } from '../../core/time/parse.ts'
import type { DataType } from '../../core/types.ts'
import type { Value } from '../../core/value.ts'
import { unscaledOf } from '../../datafiles/avro/values.ts'
import { parseDecimal } from '../../sql/functions/formats/number-text.ts'
import { twosComplement } from '../../sql/functions/hashing/bucket-hash.ts'
import type { IcebergType } from './metadata.ts'
import { sparkType } from './types.ts'

// Single values as Iceberg stores them: in bounds, in a manifest's partition, and in JSON.

/** A bound keeps the width that its column had when it was written. */
export function decodeBound(bytes: Buffer | null | undefined, type: DataType): Value | undefined {
  if (!bytes) return undefined
  const isNarrow = bytes.length === 4
  switch (type.kind) {
    case 'boolean':
      return bytes[0] !== 0
    case 'int':
    case 'date':
      return bytes.readInt32LE()
    case 'bigint':
      return isNarrow ? BigInt(bytes.readInt32LE()) : bytes.readBigInt64LE()
    case 'timestamp':
    case 'timestamp_ntz':
      return isNarrow ? BigInt(bytes.readInt32LE()) * MICROS_PER_DAY : bytes.readBigInt64LE()
    case 'float':
    case 'double':
      return isNarrow ? bytes.readFloatLE() : bytes.readDoubleLE()
    case 'decimal':
      return unscaledOf(bytes)
    case 'string': {
      // Some writers cut a bound in the middle of a character.
      const text = bytes.toString()
      return Buffer.from(text).equals(bytes) ? text : undefined
    }
    case 'binary':
      return bytes
    default:
      return undefined
  }
}

export function encodeBound(value: Value, type: DataType): Buffer {
  const bytes = Buffer.allocUnsafe(8)
  switch (type.kind) {
    case 'boolean':
      return Buffer.of(Number(value))
    case 'int':
    case 'date':
      return bytes.subarray(0, bytes.writeInt32LE(value as number))
    case 'float':
      return bytes.subarray(0, bytes.writeFloatLE(value as number))
    case 'double':
      return bytes.subarray(0, bytes.writeDoubleLE(value as number))
    case 'decimal':
      return twosComplement(value as bigint)
    case 'string':
      return Buffer.from(value as string)
    case 'binary':
      return Buffer.from(value as Uint8Array)
    default:
      return bytes.subarray(0, bytes.writeBigInt64LE(value as bigint))
  }
}

/** A partition value as a manifest holds it, perhaps from before its column was widened. */
export function fromAvro(datum: unknown, type: DataType | undefined): Value {
  if (datum === null || datum === undefined) return null
  switch (type?.kind) {
    case 'int':
    case 'date':
      return Number(datum)
    case 'bigint':
      return BigInt(datum as number)
    case 'timestamp':
    case 'timestamp_ntz':
      return typeof datum === 'number' ? BigInt(datum) * MICROS_PER_DAY : (datum as bigint)
    case 'decimal':
      return unscaledOf(datum as Buffer)
    case 'string':
      return typeof datum === 'string' ? datum : uuidText(datum as Buffer)
    default:
      return datum as Value
  }
}

function uuidText(bytes: Buffer): string {
  return bytes.toString('hex').replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-')
}

/** The fewest bytes that hold every decimal of this precision. */
export function decimalBytes(precision: number): number {
  return twosComplement(10n ** BigInt(precision) - 1n).length
}

export function toAvro(value: Value, type: DataType): unknown {
  if (value === null) return null
  if (type.kind === 'binary') return Buffer.from(value as Uint8Array)
  if (type.kind !== 'decimal') return value
  const digits = twosComplement(value as bigint)
  const sign = Buffer.alloc(decimalBytes(type.precision) - digits.length, (value as bigint) < 0n ? 0xff : 0)
  return Buffer.concat([sign, digits])
}

/** A default value. Throws a plain error if it is not of the type. */
export function fromJson(json: unknown, type: IcebergType): Value {
  if (json === null || json === undefined) return null
  if (typeof type === 'string') {
    const value = primitiveFromText(String(json), sparkType(type))
    if (value === undefined) throw new Error(`the default ${json} is not of type ${type}`)
    return value
  }
  switch (type.type) {
    case 'list':
      return (json as unknown[]).map((item) => fromJson(item, type.element))
    case 'map': {
      const { keys, values } = json as { keys: unknown[]; values: unknown[] }
      return keys.map((key, index) => [fromJson(key, type.key), fromJson(values[index], type.value)])
    }
    case 'struct':
      return type.fields.map((field) =>
        fromJson((json as Record<number, unknown>)[field.id] ?? field['initial-default'], field.type),
      )
  }
}

function primitiveFromText(text: string, type: DataType): Value | undefined {
  switch (type.kind) {
    case 'boolean':
      return text === 'true'
    case 'int':
    case 'double':
      return Number(text)
    case 'float':
      return Math.fround(Number(text))
    case 'bigint':
      return BigInt(text)
    case 'decimal':
      return parseDecimal(text, type)
    case 'date':
      return parseDate(text)
    case 'timestamp':
      return parseTimestamp(text, 'UTC')
    case 'timestamp_ntz':
      return parseTimestampNtz(text)
    case 'binary':
      return Buffer.from(text, 'hex')
    default:
      return text
  }
}
