import { randomUUID } from 'node:crypto'
import { closeSync, fsync, mkdirSync, openSync } from 'node:fs'
import { open, rm } from 'node:fs/promises'
import path from 'node:path'
import { promisify } from 'node:util'
import { shareEventLoop } from './time-slice.ts'

/** Flushes a file's bytes, or a folder's entries, to the disk. */
export async function sync(target: string): Promise<void> {
  const descriptor = openSync(target, 'r')
  try {
    await promisify(fsync)(descriptor)
  } finally {
    closeSync(descriptor)
  }
}

/** Makes a folder and its parents, and returns the folders that gained an entry. */
export async function makeFolder(folder: string): Promise<string[]> {
  await shareEventLoop()
  const firstMade = mkdirSync(folder, { recursive: true })
  const changed: string[] = []
  if (firstMade === undefined) return changed
  for (let made = folder; made.length >= firstMade.length; made = path.dirname(made)) {
    changed.push(path.dirname(made))
  }
  return changed
}

export async function makeFolderDurably(folder: string): Promise<void> {
  await Promise.all((await makeFolder(folder)).map(sync))
}

/** Writes the bytes to a hidden file beside `target`, has `install` give them their name, and flushes both. */
export async function writeThenInstall<Result>(
  target: string,
  bytes: Uint8Array,
  install: (temporary: string) => Promise<Result>,
): Promise<Result> {
  const folder = path.dirname(target)
  await makeFolderDurably(folder)
  const temporary = path.join(folder, `.${randomUUID()}.tmp`)
  try {
    const handle = await open(temporary, 'wx')
    try {
      await handle.writeFile(bytes)
      await handle.sync()
    } finally {
      await handle.close()
    }
    const result = await install(temporary)
    await sync(folder)
    return result
  } finally {
    await rm(temporary, { force: true })
  }
}
