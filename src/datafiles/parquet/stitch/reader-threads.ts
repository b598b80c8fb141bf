import { Worker } from 'node:worker_threads'
import { answerRequests, type RangeReply, type RangeRequest, readRanges } from './read-ranges.ts'

// Opening thousands of small files is most of their cost, and the engine is idle meanwhile. Node's own thread pool
// would cost the event loop more for each call than the call takes, so threads of ours are given whole batches.

export const READER_THREADS = 2
const MOST_IDLE_MILLIS = 30_000

const PROGRAM = `(${answerRequests})(require('node:worker_threads').parentPort, require('node:fs'), ${readRanges})`

const threads = new Set<ReaderThread>()

/** Gives the request's room back, filled. */
export async function readInThread(request: RangeRequest): Promise<ArrayBuffer> {
  const reply = await leastBusyThread().ask(request)
  if ('failure' in reply) throw new Error(reply.failure)
  return reply.room
}

function leastBusyThread(): ReaderThread {
  const [thread] = [...threads].sort((left, right) => left.backlog - right.backlog)
  if (thread && (thread.backlog === 0 || threads.size >= READER_THREADS)) return thread
  const started: ReaderThread = new ReaderThread(() => threads.delete(started))
  threads.add(started)
  return started
}

/** Replies in the order of the requests. It keeps the process alive only while it owes a reply, and ends when idle. */
class ReaderThread {
  readonly #waiting: ((reply: RangeReply) => void)[] = []
  readonly #worker = new Worker(PROGRAM, {
    eval: true,
    // The host's flags and loaders are not for it.
    execArgv: [],
    env: {},
    resourceLimits: { maxYoungGenerationSizeMb: 2 },
  })

  constructor(onEnd: () => void) {
    const idle = setTimeout(() => {
      if (this.backlog > 0) return
      onEnd()
      void this.#worker.terminate()
    }, MOST_IDLE_MILLIS).unref()
    const end = (failure: string): void => {
      onEnd()
      for (const answer of this.#waiting.splice(0)) answer({ failure })
    }
    this.#worker.on('error', (error) => end(`A reader thread failed: ${error.message}`))
    this.#worker.on('exit', () => end('A reader thread ended.'))
    this.#worker.on('message', (reply: RangeReply) => {
      this.#waiting.shift()?.(reply)
      if (this.backlog > 0) return
      this.#worker.unref()
      idle.refresh()
    })
  }

  get backlog(): number {
    return this.#waiting.length
  }

  ask(request: RangeRequest): Promise<RangeReply> {
    return new Promise((answer) => {
      this.#worker.postMessage(request, [request.room])
      this.#waiting.push(answer)
      this.#worker.ref()
    })
  }
}
