import { randomUUID } from 'node:crypto'
import { at } from '../../core/lists.ts'
import type { Storage } from '../../core/storage.ts'
import { frameVector, unframeVector, VECTOR_FRAME_BYTES } from '../deletion-vectors.ts'
import { damagedFile } from '../errors.ts'
import { decodeVector } from '../roaring.ts'
import { DELTA, type VectorDescriptor } from './actions.ts'
import { locationOf } from './paths.ts'

const Z85 = '0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#'
const ENCODED_UUID_LENGTH = 20
const FILE_VERSION = 1
/** In the log, at a path, and in a file that is named by a UUID. */
const STORAGE_TYPES = ['i', 'p', 'u']

/** Nothing for a vector that the log holds itself. */
export function vectorLocation(vector: VectorDescriptor, tableLocation: string): string | undefined {
  const { storageType, pathOrInlineDv } = vector
  if (!STORAGE_TYPES.includes(storageType) || typeof pathOrInlineDv !== 'string') {
    throw damagedFile(DELTA, inLogOf(tableLocation), new Error('it does not say where it is stored'))
  }
  if (storageType === 'i') return undefined
  if (storageType === 'p') return locationOf(pathOrInlineDv, tableLocation)
  const prefix = pathOrInlineDv.slice(0, -ENCODED_UUID_LENGTH)
  const hex = decodeZ85(pathOrInlineDv.slice(-ENCODED_UUID_LENGTH)).toString('hex')
  const uuid = hex.replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-')
  return `${tableLocation}/${prefix && `${prefix}/`}deletion_vector_${uuid}.bin`
}

/** The deleted positions, ascending. */
export async function readVector(
  vector: VectorDescriptor,
  tableLocation: string,
  storage: Storage,
): Promise<number[]> {
  const location = vectorLocation(vector, tableLocation)
  const range = { offset: vector.offset ?? 0, length: vector.sizeInBytes + VECTOR_FRAME_BYTES }
  const framed = location && (await storage.read(location, range))
  try {
    const positions = framed ? unframeVector(framed) : decodeVector(decodeZ85(vector.pathOrInlineDv))
    if (positions.length !== vector.cardinality)
      throw new Error('the deletion vector is not of the recorded cardinality')
    return positions
  } catch (error) {
    throw damagedFile(DELTA, location ?? inLogOf(tableLocation), error)
  }
}

function inLogOf(tableLocation: string): string {
  return `a deletion vector in the log of ${tableLocation}`
}

export interface VectorFile {
  readonly location: string
  readonly bytes: Buffer
  readonly descriptors: readonly VectorDescriptor[]
}

/** One file with a vector for each list of ascending positions. */
export function packVectors(lists: readonly (readonly number[])[], tableLocation: string): VectorFile {
  const uuid = randomUUID()
  const pathOrInlineDv = encodeZ85(Buffer.from(uuid.replaceAll('-', ''), 'hex'))
  const frames = lists.map(frameVector)
  let end = 1
  const descriptors = frames.map((frame, index) => {
    const offset = end
    end += frame.length
    const sizeInBytes = frame.length - VECTOR_FRAME_BYTES
    return { storageType: 'u', pathOrInlineDv, offset, sizeInBytes, cardinality: at(lists, index).length }
  })
  const bytes = Buffer.concat([Buffer.of(FILE_VERSION), ...frames])
  return { location: `${tableLocation}/deletion_vector_${uuid}.bin`, bytes, descriptors }
}

function decodeZ85(text: string): Buffer {
  const bytes = Buffer.alloc(Math.floor(text.length / 5) * 4)
  for (let word = 0; word * 4 < bytes.length; word++) {
    const digits = [...text.slice(word * 5, word * 5 + 5)]
    bytes.writeUInt32BE(digits.reduce((sum, digit) => sum * 85 + Z85.indexOf(digit), 0) >>> 0, word * 4)
  }
  return bytes
}

function encodeZ85(bytes: Buffer): string {
  let text = ''
  for (let offset = 0; offset < bytes.length; offset += 4) {
    const word = bytes.readUInt32BE(offset)
    for (let power = 4; power >= 0; power--) text += Z85[Math.floor(word / 85 ** power) % 85]
  }
  return text
}
