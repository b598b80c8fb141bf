import { hostname } from 'node:os'
import * as z from 'zod'
import { SparkError } from '../../core/errors.ts'
import type { Storage } from '../../core/storage.ts'
import type { Holder } from './job-log.ts'
import { encode, readStored, TOO_NEW } from './stored.ts'

/** A server that has not reported for this long has lost its jobs. */
export const LEASE_MILLIS = 20_000

const REPORT = z.object({
  claim: z.string(),
  writtenMillis: z.number(),
  cycles: z.number(),
  rows: z.number(),
  lateRows: z.number(),
  watermarkMillis: z.number().optional(),
  lastCycleMillis: z.number().optional(),
  /** All that the streams held at this time has been dealt with. */
  caughtUpMillis: z.number().optional(),
  /** It ends by itself. */
  isBounded: z.boolean().optional(),
  /** What it is retrying after. */
  outage: z.string().optional(),
})

/** What the server that runs a job tells the others. Nothing but the lease depends on it. */
export type Report = Readonly<z.infer<typeof REPORT>>

/** One that cannot be read is as none, unless a newer Sluice wrote it: that one may still be running the job. */
export function readReport(storage: Storage, jobFolder: string): Promise<Report | undefined> {
  return readStored(storage, `${jobFolder}/report.json`, REPORT).catch((error: unknown) => {
    if (error instanceof SparkError && error.condition === TOO_NEW.name) throw error
    return undefined
  })
}

export function writeReport(storage: Storage, jobFolder: string, report: Report): Promise<void> {
  return storage.replace(`${jobFolder}/report.json`, encode({ ...report, writtenMillis: Date.now() }))
}

export function hasLease(holder: Holder, report: Report | undefined): boolean {
  const heardMillis = report?.claim === holder.claim ? report.writtenMillis : holder.sinceMillis
  return Date.now() - heardMillis < LEASE_MILLIS
}

/** Whether it was a process of this machine that has ended. */
export function hasDied({ host, pid }: Holder): boolean {
  if (host !== hostname()) return false
  try {
    process.kill(pid, 0)
    return false
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'ESRCH'
  }
}
