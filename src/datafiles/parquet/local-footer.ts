import { closeSync, fstatSync, ftruncateSync, openSync, readSync, writeFileSync } from 'node:fs'
import { TRAILER_BYTES } from '../../storage/remote/parquet-ranges.ts'
import { MAGIC } from './field-ids.ts'

// For a local file that was just written, and so is in memory: waiting for the thread pool would take longer.

export interface LocalFooter {
  /** The footer and the trailer. */
  readonly tail: Buffer
  readonly fileBytes: number
}

export function readLocalFooter(path: string): LocalFooter {
  return withFile(path, 'r', footerIn)
}

export function replaceFooter(path: string, change: (footer: Buffer) => Buffer): LocalFooter {
  return withFile(path, 'a+', (descriptor) => {
    const { tail, fileBytes } = footerIn(descriptor)
    const changed = withTrailer(change(tail.subarray(0, -TRAILER_BYTES)))
    const start = fileBytes - tail.length
    ftruncateSync(descriptor, start)
    writeFileSync(descriptor, changed)
    return { tail: changed, fileBytes: start + changed.length }
  })
}

export function withTrailer(footer: Buffer): Buffer {
  const trailer = Buffer.from(MAGIC.padStart(TRAILER_BYTES))
  trailer.writeUInt32LE(footer.length)
  return Buffer.concat([footer, trailer])
}

function withFile<Result>(path: string, flags: string, use: (descriptor: number) => Result): Result {
  const descriptor = openSync(path, flags)
  try {
    return use(descriptor)
  } finally {
    closeSync(descriptor)
  }
}

function footerIn(descriptor: number): LocalFooter {
  const { size } = fstatSync(descriptor)
  const lastBytes = (length: number): Buffer => {
    const bytes = Buffer.allocUnsafe(length)
    return bytes.subarray(0, readSync(descriptor, bytes, 0, length, size - length))
  }
  return { tail: lastBytes(lastBytes(TRAILER_BYTES).readUInt32LE() + TRAILER_BYTES), fileBytes: size }
}
