import { setImmediate } from 'node:timers/promises'

// A call that only looks up or changes a name takes microseconds, and ten times as long through the thread pool. A query
// over 2,000 partitions makes 6,000 of them, so they are made directly, with pauses for other clients.

const SLICE_MILLIS = 5

let sliceEnd = 0
let pause: Promise<void> | undefined

/** Lets the event loop run, if such calls have held it for a while. */
export async function shareEventLoop(): Promise<void> {
  if (performance.now() < sliceEnd) return
  pause ??= setImmediate().then(() => {
    pause = undefined
    sliceEnd = performance.now() + SLICE_MILLIS
  })
  await pause
}
