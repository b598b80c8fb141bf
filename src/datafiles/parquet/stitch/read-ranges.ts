import type * as NodeFs from 'node:fs'
import type { MessagePort } from 'node:worker_threads'

// A reader thread is started from the text of these two functions, so they may use nothing but their arguments.
// Nor may they name an inner function, which some compilers wrap in a helper of their own.

export interface RangeRequest {
  readonly paths: readonly string[]
  /** The same number for each file. A range is its start, its length, and its place in `room`. */
  readonly ranges: Uint32Array
  /** Moves to the thread, and comes back with the reply. */
  readonly room: ArrayBuffer
}

export type RangeReply = { readonly room: ArrayBuffer } | { readonly failure: string }

export function readRanges(fs: typeof NodeFs, { paths, ranges, room }: RangeRequest): void {
  const { O_RDONLY, O_NOFOLLOW, O_NONBLOCK } = fs.constants
  const target = Buffer.from(room)
  // Reading this much takes no longer than one more call does.
  const head = Buffer.allocUnsafe(8 * 1024)
  const numbersPerFile = ranges.length / paths.length
  for (const [index, path] of paths.entries()) {
    const [first, end] = [index * numbersPerFile, (index + 1) * numbersPerFile]
    let headBytes = 0
    for (let next = first; next < end; next += 3) {
      const rangeEnd = (ranges[next] as number) + (ranges[next + 1] as number)
      if (rangeEnd <= head.length) headBytes = Math.max(headBytes, rangeEnd)
    }
    const descriptor = fs.openSync(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK)
    try {
      if (headBytes > 0) headBytes = fs.readSync(descriptor, head, 0, headBytes, 0)
      for (let next = first; next < end; next += 3) {
        const start = ranges[next] as number
        const length = ranges[next + 1] as number
        const place = ranges[next + 2] as number
        const read =
          start + length <= headBytes
            ? head.copy(target, place, start, start + length)
            : fs.readSync(descriptor, target, place, length, start)
        if (read < length) throw new Error(`${path} is shorter than its footer says.`)
      }
    } finally {
      fs.closeSync(descriptor)
    }
  }
}

export function answerRequests(port: MessagePort, fs: typeof NodeFs, read: typeof readRanges): void {
  port.on('message', (request: RangeRequest) => {
    try {
      read(fs, request)
      port.postMessage({ room: request.room } satisfies RangeReply, [request.room])
    } catch (error) {
      port.postMessage({ failure: (error as Error).message } satisfies RangeReply)
    }
  })
}
