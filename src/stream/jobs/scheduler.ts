import { randomUUID } from 'node:crypto'
import { hostname } from 'node:os'
import { messageOf } from '../../core/errors.ts'
import { Turns } from '../../core/turns.ts'
import { Checkpoints, type JobServices } from './checkpoints.ts'
import type { JobDefinition, JobLog, JobRecord } from './job-log.ts'
import { JobRun } from './job-run.ts'
import type { JobHost } from './landing.ts'
import { hasDied, hasLease, type Report, readReport, writeReport } from './report.ts'

const ROUND_MILLIS = 2000

export interface JobSurroundings extends JobServices {
  /** Holds the log, and a folder for each job. */
  readonly folder: string
  hostOf(definition: JobDefinition, log: (line: string) => void): JobHost
}

interface Running {
  readonly run: JobRun
  readonly ended: Promise<void>
}

/**
 * Decides which jobs this process runs. A lease keeps two servers from running one job at once. Should that fail,
 * the target's commit still lets only one of them land a cycle.
 */
export class Scheduler {
  readonly #running = new Map<string, Running>()
  #timer: NodeJS.Timeout | undefined
  readonly #turns = new Turns()
  #log: (line: string) => void = () => {}
  #adoptsAll = false
  #isClosed = false
  #lastProblem = ''

  constructor(
    private readonly surroundings: JobSurroundings,
    private readonly jobs: JobLog,
  ) {}

  /** From now on, runs every job that no other server does. */
  async adoptAll(log: (line: string) => void): Promise<void> {
    this.#log = log
    this.#adoptsAll = true
    await this.#round({ isFirst: true })
  }

  /** Runs the job here, if it is meant to run and nobody has it. */
  adopt(id: string): Promise<void> {
    return this.#turns.take(async () => {
      const job = (await this.jobs.read()).find((each) => each.id === id)
      if (job) await this.#claim(job, true)
    })
  }

  runOf(id: string): JobRun | undefined {
    return this.#running.get(id)?.run
  }

  /** Resolves when the job no longer runs here. */
  async stop(id: string): Promise<void> {
    await this.#turns.take(async () => this.runOf(id)?.stop())
    await this.#running.get(id)?.ended
  }

  folderOf(id: string): string {
    return `${this.surroundings.folder}/${id}`
  }

  async reportOf(id: string): Promise<Report | undefined> {
    return this.runOf(id)?.report ?? readReport(this.surroundings.storage, this.folderOf(id))
  }

  /** Whether some server has it. Only a statement or a start trusts a process id, since containers can share a name. */
  async isHeld({ id, holder }: JobRecord, trustsPid = true): Promise<boolean> {
    if (this.#running.has(id)) return true
    return (
      holder !== undefined && !(trustsPid && hasDied(holder)) && hasLease(holder, await this.reportOf(id))
    )
  }

  /** Leaves its jobs to the next server. */
  async close(): Promise<void> {
    this.#isClosed = true
    clearTimeout(this.#timer)
    await this.#turns.ended()
    await Promise.all([...this.#running.keys()].map((id) => this.stop(id)))
  }

  #planRound(): void {
    if (this.#isClosed || this.#timer) return
    this.#timer = setTimeout(() => {
      this.#timer = undefined
      void this.#round({ isFirst: false })
    }, ROUND_MILLIS).unref()
  }

  async #round({ isFirst }: { readonly isFirst: boolean }): Promise<void> {
    try {
      await this.#turns.take(async () => {
        const jobs = await this.jobs.read()
        for (const [id, { run }] of this.#running) {
          const job = jobs.find((each) => each.id === id)
          if (job?.state !== 'active' || job.holder?.claim !== run.report.claim) run.stop()
          else await writeReport(this.surroundings.storage, this.folderOf(id), run.report)
        }
        if (this.#adoptsAll) await this.#claimAll(jobs, isFirst)
      })
      this.#lastProblem = ''
    } catch (error) {
      if (messageOf(error) !== this.#lastProblem)
        this.#log(`Stream jobs cannot be kept up: ${messageOf(error)}`)
      this.#lastProblem = messageOf(error)
    }
    if (this.#adoptsAll || this.#running.size > 0) this.#planRound()
  }

  /** One job that cannot be taken does not hold up the others. */
  async #claimAll(jobs: readonly JobRecord[], trustsPid: boolean): Promise<void> {
    const failures: unknown[] = []
    for (const job of jobs) await this.#claim(job, trustsPid).catch((error) => failures.push(error))
    if (failures.length > 0) throw failures[0]
  }

  async #claim(job: JobRecord, trustsPid: boolean): Promise<void> {
    if (this.#isClosed || job.state !== 'active' || (await this.isHeld(job, trustsPid))) return
    const { id } = job
    const report = await this.reportOf(id)
    const holder = { claim: randomUUID(), host: hostname(), pid: process.pid, sinceMillis: Date.now() }
    const isStillFree = (now: JobRecord): boolean =>
      now.state === 'active' && now.holder?.claim === job.holder?.claim
    if (!(await this.jobs.update(id, (now) => (isStillFree(now) ? { holder } : undefined)))) return

    const { surroundings } = this
    const log = (line: string): void => this.#log(`Job ${job.name}: ${line}`)
    const checkpoints = new Checkpoints(surroundings, this.folderOf(id))
    const host = (): JobHost => surroundings.hostOf(job, log)
    const run = new JobRun({ id, claim: holder.claim, host, checkpoints, report, log })
    const ended = this.#runAndRelease(id, run, log).finally(() => this.#running.delete(id))
    this.#running.set(id, { run, ended })
    this.#planRound()
  }

  async #runAndRelease(id: string, run: JobRun, log: (line: string) => void): Promise<void> {
    const outcome = await run.run()
    if (outcome.error) log(`It has failed: ${outcome.error}`)
    const isOurs = (job: JobRecord): boolean => job.id === id && job.holder?.claim === run.report.claim
    try {
      if (!(await this.jobs.read()).some(isOurs)) return
      await writeReport(this.surroundings.storage, this.folderOf(id), run.report)
      await this.jobs.update(id, (job) => (isOurs(job) ? { ...outcome, holder: undefined } : undefined))
    } catch (error) {
      log(`Its end could not be recorded: ${messageOf(error)}`)
    }
  }
}
