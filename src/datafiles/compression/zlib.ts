import type { ZlibOptions } from 'node:zlib'
import { TooLarge } from './limit.ts'

/** Runs one of zlib's synchronous decoders, which stops as soon as it passes `mostBytes`. */
export function inflateWithin(
  inflate: (stored: Buffer, options: ZlibOptions) => Buffer,
  stored: Buffer,
  mostBytes: number,
): Buffer {
  try {
    return inflate(stored, { maxOutputLength: mostBytes })
  } catch (error) {
    throw (error as NodeJS.ErrnoException).code === 'ERR_BUFFER_TOO_LARGE' ? new TooLarge(mostBytes) : error
  }
}
