import pMap from 'p-map'
import type { Execution } from '../core/execution.ts'
import type { FileStatus, Storage } from '../core/storage.ts'
import { forgetFooter } from '../datafiles/parquet/footer.ts'
import { forgetDeletedRows } from './deleted-rows.ts'
import type { SweepRequest } from './format.ts'
import type { Target } from './lake.ts'

export const STORAGE_CONCURRENCY = 16

/** A file's time comes from a coarser clock than ours, and may lie a little before the write that made it. */
const CLOCK_SLACK_MILLIS = 1000
/** A remote store has a clock of its own. S3 refuses requests only once that differs from ours by this much. */
const REMOTE_CLOCK_SLACK_MILLIS = 15 * 60_000

/**
 * The order of the steps is what makes this safe. A listed file's write is either still in flight at the
 * next step, and spared by its age, or has ended, and then shows in the snapshot loaded after that.
 */
export async function sweep(
  table: Target,
  request: SweepRequest,
  execution: Execution,
): Promise<FileStatus[]> {
  const { storage, activity } = table.lake
  const { location } = table.address
  const stored = await listFiles(storage, location, request, execution.signal)
  const slack = location.startsWith('/') ? CLOCK_SLACK_MILLIS : REMOTE_CLOCK_SLACK_MILLIS
  const writingSince = activity.writingSince(location) - slack
  return activity.watchingHolds(location, execution, async (heldLocations) => {
    const unneeded = await request.unneeded(stored, (await table.refresh(execution)).snapshot)
    return activity.inDeletionTurn(location, async () => {
      const held = await heldLocations()
      const chosen = unneeded.filter((file) => file.modifiedMillis < writingSince && !held.has(file.location))
      if (request.dryRun) return chosen
      await request.beforeDeleting?.(chosen)
      if (chosen.length > 0) table.lake.dataCache.forget(location)
      await deleteFiles(
        storage,
        chosen.map((file) => file.location),
      )
      return chosen
    })
  })
}

export async function deleteFiles(storage: Storage, locations: Iterable<string>): Promise<void> {
  const remove = (location: string): Promise<void> => {
    forgetFooter(location)
    forgetDeletedRows(location)
    return storage.delete(location)
  }
  await pMap(locations, remove, { concurrency: STORAGE_CONCURRENCY })
}

async function listFiles(
  storage: Storage,
  root: string,
  request: SweepRequest,
  signal: AbortSignal,
): Promise<FileStatus[]> {
  const levels: FileStatus[][] = []
  for (let folders = [root]; folders.length > 0; ) {
    const lists = await pMap(folders, (folder) => storage.list(folder), {
      concurrency: STORAGE_CONCURRENCY,
      signal,
    })
    const entries = lists.flat()
    levels.push(entries.filter((entry) => !entry.isFolder))
    folders = entries
      .filter((entry) => entry.isFolder && request.enters(entry.location.slice(root.length + 1)))
      .map((entry) => entry.location)
  }
  return levels.flat()
}
