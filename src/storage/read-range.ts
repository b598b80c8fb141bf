import { closeSync, constants, fstatSync, openSync, read } from 'node:fs'
import { promisify } from 'node:util'
import type { ByteRange } from '../core/storage.ts'

const readInto = promisify(read)

/** Gives fewer bytes than asked only where the file ends. */
export async function readRange(file: string, { offset, length }: ByteRange): Promise<Buffer> {
  // A named pipe would otherwise hold the event loop.
  const descriptor = openSync(file, constants.O_RDONLY | constants.O_NONBLOCK)
  try {
    const available = Math.max(0, fstatSync(descriptor).size - offset)
    const bytes = Buffer.allocUnsafe(Math.min(length, available))
    let filled = 0
    while (filled < bytes.length) {
      const { bytesRead } = await readInto(descriptor, bytes, filled, bytes.length - filled, offset + filled)
      if (bytesRead === 0) break
      filled += bytesRead
    }
    return bytes.subarray(0, filled)
  } finally {
    closeSync(descriptor)
  }
}
