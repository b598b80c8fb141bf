import { randomUUID } from 'node:crypto'
import { redactStatement } from '../../config/statement-secrets.ts'
import { messageOf, type OtherCondition, SparkError } from '../../core/errors.ts'
import type { JobDirectory, JobStatus } from '../../core/job.ts'
import { quoteName } from '../../core/type-names.ts'
import { sameName } from '../../core/types.ts'
import type { Progress } from '../cycle.ts'
import { pause } from '../pause.ts'
import { Checkpoints } from './checkpoints.ts'
import { type Holder, type JobDefinition, JobLog, type JobRecord } from './job-log.ts'
import { openQuery } from './job-run.ts'
import type { JobHost } from './landing.ts'
import type { Report } from './report.ts'
import { type JobSurroundings, Scheduler } from './scheduler.ts'

const ALREADY_EXISTS: OtherCondition = { name: 'SLUICE_JOB_ALREADY_EXISTS', sqlState: '42710' }
const POLL_MILLIS = 50
/** A source that is slower than this to answer leaves the lag unknown. */
const LAG_MILLIS = 2000

export interface NewJob {
  readonly definition: JobDefinition
  /** Absent where it is to be named after its target. */
  readonly name: string | undefined
  /** The target's full name. */
  readonly target: readonly string[]
  readonly origin: Progress
}

export function jobNotFound(name: string): SparkError {
  const detail = `You have no job ${quoteName(name)}. SHOW JOBS lists them.`
  return new SparkError({ name: 'SLUICE_JOB_NOT_FOUND', sqlState: '42704' }, detail)
}

/** The jobs of a warehouse. Whoever calls it checks the rights. */
export class Jobs implements JobDirectory {
  readonly #log: JobLog
  readonly #scheduler: Scheduler

  constructor(private readonly surroundings: JobSurroundings) {
    this.#log = new JobLog(surroundings.storage, `${surroundings.folder}/log`)
    this.#scheduler = new Scheduler(surroundings, this.#log)
  }

  /** For a server: from now on, it runs every job that no other does. */
  serve(log: (line: string) => void): Promise<void> {
    return this.#scheduler.adoptAll(log)
  }

  /** Runs the job's statement as its owner, outside any run. */
  hostOf(definition: JobDefinition): JobHost {
    return this.surroundings.hostOf(definition, () => {})
  }

  close(): Promise<void> {
    return this.#scheduler.close()
  }

  async find(name: string): Promise<JobRecord | undefined> {
    return (await this.#log.read()).find((job) => sameName(job.name, name))
  }

  async list(isShown: (owner: string) => boolean = () => true): Promise<JobStatus[]> {
    const jobs = (await this.#log.read()).filter((job) => isShown(job.user))
    return Promise.all(jobs.map((job) => this.status(job)))
  }

  async create({ definition, name, target, origin }: NewJob, signal: AbortSignal): Promise<JobRecord> {
    const id = randomUUID()
    await this.#checkpointsOf(id).write(0, origin, signal)
    try {
      await this.#log.change((jobs) => {
        const chosen = name ?? nameFor(definition, target, jobs)
        if (jobs.some((job) => sameName(job.name, chosen)))
          throw new SparkError(ALREADY_EXISTS, `There is already a job ${quoteName(chosen)}.`)
        return [...jobs, { ...definition, id, name: chosen, target: target.join('.'), state: 'active' }]
      })
    } catch (error) {
      const isRefused = error instanceof SparkError && error.condition === ALREADY_EXISTS.name
      if (isRefused) await this.surroundings.storage.deleteFolder(this.#scheduler.folderOf(id))
      throw error
    }
    await this.#scheduler.adopt(id)
    return this.#current({ id, name: name ?? id })
  }

  /** Resolves when no server runs it. */
  async stop(job: JobRecord, signal: AbortSignal): Promise<JobRecord> {
    await this.#log.update(job.id, ({ state }) => (state === 'active' ? { state: 'stopped' } : undefined))
    await this.#scheduler.stop(job.id)
    for (;;) {
      const now = await this.#current(job)
      if (now.state === 'active' || !(await this.#scheduler.isHeld(now))) return now
      await pause(POLL_MILLIS, signal)
    }
  }

  /** `groups` are the owner's, as they are now. */
  async resume(job: JobRecord, groups: readonly string[]): Promise<JobRecord> {
    await this.#refuseIfNewer(job)
    await this.#log.update(job.id, ({ state }) =>
      state === 'stopped' || state === 'failed' ? { state: 'active', error: undefined, groups } : undefined,
    )
    await this.#scheduler.adopt(job.id)
    return this.#current(job)
  }

  async drop(job: JobRecord, signal: AbortSignal): Promise<void> {
    await this.#refuseIfNewer(job)
    await this.stop(job, signal)
    await this.#log.change((jobs) => jobs.filter(({ id }) => id !== job.id))
    await this.surroundings.storage.deleteFolder(this.#scheduler.folderOf(job.id))
  }

  /** Waits until it has ended or, if it never will, has dealt with all that its streams hold now. */
  async catchUp(job: JobRecord, signal: AbortSignal): Promise<JobRecord> {
    const since = Date.now()
    for (;;) {
      await this.#scheduler.adopt(job.id)
      const now = await this.#current(job)
      if (now.state === 'failed') {
        const detail = `The job ${quoteName(job.name)} has failed: ${now.error}`
        throw new SparkError({ name: 'SLUICE_JOB_FAILED', sqlState: '55000' }, detail)
      }
      const report = await this.#scheduler.reportOf(job.id)
      if (now.state !== 'active' || (!report?.isBounded && (report?.caughtUpMillis ?? 0) > since)) return now
      await pause(POLL_MILLIS, signal)
    }
  }

  async status(job: JobRecord): Promise<JobStatus> {
    const { report, holder, refusal } = await this.#newsOf(job)
    const state = job.state === 'active' ? activeState(holder !== undefined, report) : job.state
    return {
      name: job.name,
      owner: job.user,
      target: job.target,
      state,
      server: holder && `${holder.host}:${holder.pid}`,
      cycles: report?.cycles ?? 0,
      rowsWritten: report?.rows ?? 0,
      lateRows: report?.lateRows ?? 0,
      lag: state === 'finished' ? undefined : await this.#lagOf(job).catch(() => undefined),
      watermarkMillis: report?.watermarkMillis,
      lastCycleMillis: report?.lastCycleMillis,
      error: refusal ?? (state === 'retrying' ? report?.outage : job.error),
      sql: redactStatement(job.sql),
    }
  }

  /** A newer Sluice's report spoils only its own job's row. */
  async #newsOf(job: JobRecord): Promise<{ report?: Report; holder?: Holder; refusal?: string }> {
    try {
      const report = await this.#scheduler.reportOf(job.id)
      return { report, holder: (await this.#scheduler.isHeld(job)) ? job.holder : undefined }
    } catch (error) {
      return { holder: job.holder, refusal: messageOf(error) }
    }
  }

  async #lagOf(job: JobRecord): Promise<number | undefined> {
    const signal = AbortSignal.timeout(LAG_MILLIS)
    const ofRun = this.#scheduler.runOf(job.id)?.lag(signal)
    if (ofRun) return ofRun
    const checkpoints = this.#checkpointsOf(job.id)
    const [landed = 0] = await checkpoints.numbers()
    const positions = (await checkpoints.read(landed))?.positions
    const host = this.hostOf(job)
    return (
      positions &&
      host.within(signal, async (context) => (await openQuery(host, context)).lag(positions, context))
    )
  }

  #checkpointsOf(id: string): Checkpoints {
    return new Checkpoints(this.surroundings, this.#scheduler.folderOf(id))
  }

  /** Reading the report fails if a newer Sluice wrote it, and so before anything of that job is changed. */
  async #refuseIfNewer({ id }: JobRecord): Promise<void> {
    await this.#scheduler.reportOf(id)
  }

  async #current({ id, name }: Pick<JobRecord, 'id' | 'name'>): Promise<JobRecord> {
    const job = (await this.#log.read()).find((each) => each.id === id)
    if (!job) throw jobNotFound(name)
    return job
  }
}

function activeState(isHeld: boolean, report: Report | undefined): JobStatus['state'] {
  if (!isHeld) return 'waiting'
  return report?.outage === undefined ? 'running' : 'retrying'
}

/** A statement that is sent twice, as by a script that is run again, must not land each row twice. */
function nameFor(definition: JobDefinition, target: readonly string[], jobs: readonly JobRecord[]): string {
  const twin = jobs.find(
    (job) => job.sql === definition.sql && job.target === target.join('.') && job.state !== 'finished',
  )
  if (twin) {
    const detail = `The job ${quoteName(twin.name)} already has this statement. For a second one, write CREATE JOB name AS INSERT ….`
    throw new SparkError(ALREADY_EXISTS, detail)
  }
  const stem = (target.at(-1) ?? '').replace(/^.*\/(?=.)/, '').replace(/\W+/g, '_')
  for (let number = 1; ; number++) {
    if (!jobs.some((job) => sameName(job.name, `${stem}_${number}`))) return `${stem}_${number}`
  }
}
