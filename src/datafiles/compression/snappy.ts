import { snappyUncompress } from 'hyparquet'

/** No element of three bytes gives more than 64. */
const GREATEST_RATIO = 22

/** A block begins with its full length, seven bits to a byte. */
export function snappySize(stored: Buffer): number {
  const last = stored.findIndex((byte) => byte < 0x80)
  return stored.subarray(0, last + 1).reduceRight((sum, byte) => sum * 0x80 + (byte & 0x7f), 0)
}

/** One block, without framing. Damaged bytes throw a plain error. */
export function uncompressSnappy(stored: Buffer): Buffer {
  const length = snappySize(stored)
  if (length > GREATEST_RATIO * stored.length) throw new Error('the snappy data is damaged')
  const bytes = Buffer.alloc(length)
  snappyUncompress(stored, bytes)
  return bytes
}
