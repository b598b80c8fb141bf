import { messageOf, tooNewText } from '../../core/errors.ts'
import type { Execution } from '../../core/execution.ts'
import type { Storage } from '../../core/storage.ts'
import { METADATA_FOLDER } from './config.ts'
import { decoding, hudiError, isMissingFile } from './errors.ts'
import type { Timeline } from './timeline.ts'

// Two writers' instants differ, so Hudi's timeline cannot tell who came first. Our writers therefore race
// for numbered records. A record lists the timeline files that make up its commit; whoever finds it
// unpublished writes them, and then empties it. Only the last record can be unpublished.

const FOLDER = `${METADATA_FOLDER}/.sluice`
const RECORD_VERSION = 1
const NUMBER_DIGITS = 20
const KEPT_RECORDS = 8

/** Paths are relative to the table. */
export type Step =
  | { readonly kind: 'create' | 'replace'; readonly path: string; readonly base64: string }
  | { readonly kind: 'delete'; readonly path: string }

interface CommitRecord {
  readonly version: number
  /** The instant that it completes or schedules, if any. */
  readonly time: string | undefined
  /** The last completed instant that its writer knew of. */
  readonly follows: string
  readonly steps: readonly Step[]
}

export function fileStep(kind: 'create' | 'replace', path: string, bytes: Buffer = Buffer.alloc(0)): Step {
  return { kind, path, base64: bytes.toString('base64') }
}

export class CommitOrder {
  constructor(
    private readonly location: string,
    private readonly storage: Storage,
  ) {}

  async last(): Promise<{ number: number; isPublished: boolean }> {
    const entries = await this.storage.list(`${this.location}/${FOLDER}`)
    const last = entries.findLast(({ name }) => /^\d+$/.test(name))
    return { number: Number(last?.name ?? 0), isPublished: !last?.size }
  }

  /** False if the number was taken. */
  async commit(number: number, content: Omit<CommitRecord, 'version'>): Promise<boolean> {
    const record = { version: RECORD_VERSION, ...content }
    const location = this.#locationOf(number)
    if (!(await this.storage.createIfAbsent(location, Buffer.from(JSON.stringify(record))))) {
      // S3 cannot tell that a record was ours if its reply was lost and another writer has emptied it since.
      return !location.startsWith('/') && this.#shows(record)
    }
    if ((await this.last()).number > number) {
      // Either a successor has published it, or the number was used and cleared away while we stalled.
      return this.#shows(record)
    }
    await this.#publish(record)
    await this.#retire(number)
    return true
  }

  /** Publishes the record of a writer that died, or is slow. False if that failed, as it does for a mere reader. */
  async finish(
    number: number,
    timeline: () => Promise<Timeline | undefined>,
    execution: Execution,
  ): Promise<boolean> {
    const record = await this.#read(number)
    if (!record) return true
    const newest = (await timeline())?.newestCompleted ?? ''
    // If another engine has written since, it has taken this for a failed write.
    const isCurrent = newest <= record.follows || newest === record.time
    try {
      if (isCurrent && (await this.#read(number))) await this.#publish(record)
      await this.#retire(number)
      return true
    } catch (error) {
      execution.log(`An unfinished commit to ${this.location} was left as it is: ${messageOf(error)}`)
      return false
    }
  }

  async #read(number: number): Promise<CommitRecord | undefined> {
    const location = this.#locationOf(number)
    const bytes = await readIfPresent(location, this.storage)
    if (!bytes?.length) return undefined
    return decoding(location, () => {
      const record: CommitRecord = JSON.parse(bytes.toString())
      if (record.version > RECORD_VERSION) {
        throw hudiError(
          'COMMIT_RECORD_TOO_NEW',
          '0A000',
          tooNewText(location, record.version, RECORD_VERSION),
        )
      }
      if (record.version !== RECORD_VERSION) throw new Error(`its version is ${record.version}`)
      const stray = record.steps.find(({ path }) => !isInMetadataFolder(path))
      if (stray) throw new Error(`it names ${stray.path}`)
      return record
    })
  }

  async #publish({ steps }: CommitRecord): Promise<void> {
    for (const step of steps) {
      const location = `${this.location}/${step.path}`
      if (step.kind === 'delete') await this.storage.delete(location)
      else if (step.kind === 'replace')
        await this.storage.replace(location, Buffer.from(step.base64, 'base64'))
      else await this.storage.createIfAbsent(location, Buffer.from(step.base64, 'base64'))
    }
  }

  async #retire(number: number): Promise<void> {
    await this.storage.replace(this.#locationOf(number), Buffer.alloc(0))
    if (number > KEPT_RECORDS) await this.storage.delete(this.#locationOf(number - KEPT_RECORDS))
  }

  async #shows({ steps }: CommitRecord): Promise<boolean> {
    const last = steps.findLast((step) => step.kind !== 'delete')
    const stored = last && (await readIfPresent(`${this.location}/${last.path}`, this.storage))
    return stored !== undefined && stored.toString('base64') === last?.base64
  }

  #locationOf(number: number): string {
    return `${this.location}/${FOLDER}/${String(number).padStart(NUMBER_DIGITS, '0')}`
  }
}

function isInMetadataFolder(path: string): boolean {
  return path.startsWith(`${METADATA_FOLDER}/`) && !path.split('/').includes('..')
}

export async function readIfPresent(location: string, storage: Storage): Promise<Buffer | undefined> {
  try {
    return await storage.read(location)
  } catch (error) {
    if (isMissingFile(error)) return undefined
    throw error
  }
}
