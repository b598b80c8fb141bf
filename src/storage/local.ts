import { type Dirent, readdirSync, type Stats, statSync } from 'node:fs'
import { link, readFile, rename, rm, unlink } from 'node:fs/promises'
import path from 'node:path'
import type {
  ByteRange,
  FileStatus,
  FileVersion,
  ListOptions,
  LocalFiles,
  LocalizeOptions,
  Staging,
  Storage,
} from '../core/storage.ts'
import { AllowedRoots, localPathOf } from './confinement.ts'
import { makeFolderDurably, writeThenInstall } from './durable.ts'
import { attempt, codeOf, ignoreMissing, unlessMissing } from './failures.ts'
import { openStaging } from './local-staging.ts'
import { readRange } from './read-range.ts'
import { shareEventLoop } from './time-slice.ts'

/** The local disk, as far as it lies under the given folders. They need not exist yet. */
export class LocalStorage implements Storage {
  readonly #roots: AllowedRoots

  constructor(allowedRoots: readonly string[]) {
    this.#roots = new AllowedRoots(allowedRoots)
  }

  resolve(location: string): Promise<string> {
    return attempt('reach', location, async () => this.#roots.confine(location))
  }

  list(folder: string, options: ListOptions = {}): Promise<readonly FileStatus[]> {
    return attempt('list', folder, async () => {
      await shareEventLoop()
      const real = this.#roots.confine(folder)
      const entries = unlessMissing(() => readdirSync(real, { withFileTypes: true })) ?? []
      const wanted = entries
        .filter(({ name }) => name > (options.startAfter ?? '') && name.startsWith(options.prefix ?? ''))
        .sort((left, right) => (left.name < right.name ? -1 : 1))
      const spelled = localPathOf(folder)
      const statuses: FileStatus[] = []
      for (const entry of wanted) {
        await shareEventLoop()
        const status = this.#describe(spelled, entry)
        if (status) statuses.push(status)
      }
      return statuses
    })
  }

  stat(location: string): Promise<FileStatus | undefined> {
    return attempt('reach', location, async () => {
      await shareEventLoop()
      const real = this.#roots.confine(location)
      return statusOf(
        localPathOf(location),
        unlessMissing(() => statSync(real)),
      )
    })
  }

  read(location: string, range?: ByteRange): Promise<Buffer> {
    return attempt('read', location, async () => {
      const real = this.#roots.confine(location)
      return range ? readRange(real, range) : readFile(real)
    })
  }

  createIfAbsent(location: string, bytes: Uint8Array): Promise<boolean> {
    return attempt('write', location, async () => {
      const target = this.#entry(location)
      // rename() would overwrite; link() fails if the name is taken.
      return writeThenInstall(target, bytes, async (temporary) => {
        try {
          await link(temporary, target)
          return true
        } catch (error) {
          if (codeOf(error) === 'EEXIST') return false
          throw error
        }
      })
    })
  }

  replace(location: string, bytes: Uint8Array): Promise<void> {
    return attempt('write', location, async () => {
      const target = this.#entry(location)
      await writeThenInstall(target, bytes, async (temporary) => {
        await removeChecksum(target)
        await rename(temporary, target)
      })
    })
  }

  createFolder(folder: string): Promise<void> {
    return attempt('create', folder, async () => makeFolderDurably(this.#roots.confine(folder)))
  }

  delete(location: string): Promise<void> {
    return attempt('delete', location, async () => {
      const target = this.#entry(location)
      await unlink(target).catch(ignoreMissing)
      await removeChecksum(target)
    })
  }

  deleteFolder(folder: string): Promise<void> {
    return attempt('delete', folder, async () => {
      await rm(this.#entry(folder), { recursive: true, force: true })
    })
  }

  async localize(files: readonly FileVersion[], options: LocalizeOptions = {}): Promise<LocalFiles> {
    const paths = options.readsDirectly
      ? await this.#confineFolders(files)
      : files.map((file) => this.#roots.confineForEngine(file.location))
    return { paths, release: async () => {} }
  }

  stage(folder: string): Promise<Staging> {
    return attempt('write to', folder, async () => openStaging(this.#roots.confine(folder), this.#roots))
  }

  async #confineFolders(files: readonly FileVersion[]): Promise<string[]> {
    const confine = this.#roots.folderCheck()
    const paths: string[] = []
    for (const { location } of files) {
      await shareEventLoop()
      paths.push(await attempt('reach', location, async () => confine(location)))
    }
    return paths
  }

  /** The real path of a name in its folder. A link is the entry itself, and a root is no entry of ours. */
  #entry(location: string): string {
    const spelled = localPathOf(location)
    return path.join(this.#roots.confine(path.dirname(spelled)), path.basename(spelled))
  }

  #describe(folder: string, entry: Dirent): FileStatus | undefined {
    const location = path.join(folder, entry.name)
    if (entry.isSymbolicLink()) this.#roots.confine(location)
    return statusOf(
      location,
      unlessMissing(() => statSync(location)),
    )
  }
}

/** Undefined for pipes and devices too, which could block a reader for ever. */
function statusOf(location: string, stats: Stats | undefined): FileStatus | undefined {
  if (!stats?.isFile() && !stats?.isDirectory()) return undefined
  const isFolder = stats.isDirectory()
  const size = isFolder ? 0 : stats.size
  return {
    location,
    name: path.basename(location),
    isFolder,
    size,
    modifiedMillis: Math.floor(stats.mtimeMs),
  }
}

/** Hadoop keeps a checksum beside each file it writes, and would reject other bytes under that name. */
async function removeChecksum(file: string): Promise<void> {
  await unlink(path.join(path.dirname(file), `.${path.basename(file)}.crc`)).catch(ignoreMissing)
}
