import { lstatSync, realpathSync } from 'node:fs'
import path from 'node:path'
import { type OtherCondition, SparkError, unsupported } from '../core/errors.ts'
import { isMissing } from './failures.ts'
import { remoteUrlOf, schemeOf } from './urls.ts'

export const PATH_NOT_ALLOWED: OtherCondition = { name: 'SLUICE_PATH_NOT_ALLOWED', sqlState: '42501' }

/** An empty, `.` or `..` step may be there. Resolving is a good part of the cost of scanning a small file. */
const NEEDS_RESOLVING = /\/(?:[/.]|$)/

/** The absolute path that a location spells. As in Hadoop, a `file:` URL is not percent-decoded. */
export function localPathOf(location: string): string {
  if (location === '' || location.includes('\0')) {
    throw new SparkError('INVALID_EMPTY_LOCATION', 'A location cannot be empty or hold a NUL character.')
  }
  if (location.startsWith('/') && !NEEDS_RESOLVING.test(location)) return location
  const scheme = schemeOf(location)
  if (scheme === undefined) return path.resolve(location)
  if (scheme !== 'file') throw notAllowed(remoteUrlOf(location).location)
  const [, host = '', rest = ''] = /^file:(?:\/\/([^/]*))?(.*)$/is.exec(location) ?? []
  if (host !== '' && host !== 'localhost') throw unsupported(`A file: URL with a host ("${host}")`)
  return path.resolve('/', rest)
}

/** Follows the symbolic links in as much of the path as exists. */
export function followLinks(target: string): string {
  try {
    return realpathSync.native(target)
  } catch (error) {
    const parent = path.dirname(target)
    if (!isMissing(error) || parent === target) throw error
    return path.join(followLinks(parent), path.basename(target))
  }
}

function isRealFolder(folder: string): boolean {
  return lstatSync(folder, { throwIfNoEntry: false })?.isDirectory() === true
}

export function isWithin(folder: string, target: string): boolean {
  return target === folder || target.startsWith(folder.endsWith(path.sep) ? folder : folder + path.sep)
}

/** The folders that SQL may reach. */
export class AllowedRoots {
  readonly #roots: readonly string[]

  constructor(roots: readonly string[]) {
    this.#roots = roots.map((root) => followLinks(localPathOf(root)))
  }

  /** The location's real path, if that lies under a root. */
  confine(location: string): string {
    const spelled = localPathOf(location)
    try {
      const real = followLinks(spelled)
      if (this.#holds(real)) return real
    } catch (error) {
      // Whatever goes wrong outside the roots must look the same, or errors would tell what is there.
      if (this.#holds(spelled)) throw error
    }
    throw notAllowed(location)
  }

  /** Like `confine`, but leaves the links under a root for the engine, which has the same roots, to check. */
  confineForEngine(location: string): string {
    const spelled = localPathOf(location)
    return this.#holds(spelled) ? spelled : this.confine(location)
  }

  /**
   * Like `confine` for many files, at a fraction of the calls. A link in a file's own name may be left, so the file
   * must be opened without following one.
   */
  folderCheck(): (location: string) => string {
    const direct = new Map(this.#roots.map((root) => [root, true]))
    const isDirect = (folder: string): boolean => {
      const answer = direct.get(folder) ?? (isDirect(path.dirname(folder)) && isRealFolder(folder))
      direct.set(folder, answer)
      return answer
    }
    return (location) => {
      const spelled = localPathOf(location)
      const folder = path.dirname(spelled)
      return this.#holds(folder) && isDirect(folder) ? spelled : this.confine(location)
    }
  }

  #holds(target: string): boolean {
    return this.#roots.some((root) => isWithin(root, target))
  }
}

export function notAllowed(location: string): SparkError {
  return new SparkError(
    PATH_NOT_ALLOWED,
    `The path ${location} is outside the warehouse and the allowed paths. Start the server with --allow-path to reach it.`,
  )
}
