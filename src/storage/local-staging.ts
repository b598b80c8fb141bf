import { randomUUID } from 'node:crypto'
import { renameSync } from 'node:fs'
import { mkdir, readdir, rm, stat } from 'node:fs/promises'
import path from 'node:path'
import type { Staging } from '../core/storage.ts'
import type { AllowedRoots } from './confinement.ts'
import { makeFolder, makeFolderDurably, sync } from './durable.ts'
import { attempt, ignoreMissing } from './failures.ts'
import { forEach } from './for-each.ts'
import { shareEventLoop } from './time-slice.ts'

const PREFIX = '.sluice-staging-'
const ABANDONED_AFTER_MILLIS = 7 * 24 * 3600 * 1000

type StagedFiles = Parameters<Staging['publish']>[0]

/** Stages inside the target, so that publishing is a rename, and under a name that every engine skips. */
export async function openStaging(folder: string, roots: AllowedRoots): Promise<Staging> {
  await makeFolderDurably(folder)
  await removeAbandoned(folder)
  const stagingPath = path.join(folder, PREFIX + randomUUID())
  await mkdir(stagingPath)
  return {
    path: stagingPath,
    publish: (files) => attempt('write to', folder, () => publish(files, roots)),
    discard: () => attempt('delete', stagingPath, () => rm(stagingPath, { recursive: true, force: true })),
  }
}

/** A killed server leaves its staging folders behind. */
async function removeAbandoned(folder: string): Promise<void> {
  for (const name of await readdir(folder)) {
    if (!name.startsWith(PREFIX)) continue
    const status = await stat(path.join(folder, name)).catch(ignoreMissing)
    if (status && Date.now() - status.mtimeMs > ABANDONED_AFTER_MILLIS) {
      await rm(path.join(folder, name), { recursive: true, force: true })
    }
  }
}

/** Works in passes, so that the disk flushes many files at once and the renames fall close together. */
async function publish(files: StagedFiles, roots: AllowedRoots): Promise<void> {
  await forEach(files, (file) => sync(file.stagedPath))
  const realFolders = new Map<string, string>()
  const changedFolders = new Set<string>()
  await forEach(new Set(files.map((file) => path.dirname(file.location))), async (folder) => {
    const real = roots.confine(folder)
    realFolders.set(folder, real)
    for (const changed of [real, ...(await makeFolder(real))]) changedFolders.add(changed)
  })
  const moved: string[] = []
  try {
    await forEach(files, async ({ stagedPath, location }) => {
      const target = path.join(realFolders.get(path.dirname(location)) as string, path.basename(location))
      await shareEventLoop()
      renameSync(stagedPath, target)
      moved.push(target)
    })
    await forEach(changedFolders, sync)
  } catch (error) {
    await forEach(moved, (target) => rm(target, { force: true }))
    throw error
  }
}
