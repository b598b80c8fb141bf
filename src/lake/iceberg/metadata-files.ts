import { posix } from 'node:path'
import { gunzipSync } from 'node:zlib'
import { LRUCache } from 'lru-cache'
import { SparkError } from '../../core/errors.ts'
import type { MetadataKeeper } from '../../core/keeper.ts'
import { at } from '../../core/lists.ts'
import type { FileStatus, Storage } from '../../core/storage.ts'
import { inflateWithin } from '../../datafiles/compression/zlib.ts'
import { damagedFile, formatError, unsupportedFeatures } from '../errors.ts'
import { decoding } from './errors.ts'
import {
  checkedMetadata,
  ICEBERG,
  metadataText,
  NEWEST_FORMAT_VERSION,
  parseJson,
  type TableMetadata,
} from './metadata.ts'
import { METADATA_FOLDER } from './paths.ts'

export const VERSION_HINT = 'version-hint.text'

const SUFFIXES = ['.metadata.json', '.gz.metadata.json', '.metadata.json.gz']
const NUMBERED_NAME = /^v(\d+)(\.gz)?\.metadata\.json(\.gz)?$/
const CATALOG_NAME = /^(\d+)-.*\.metadata\.json(\.gz)?$/
const GZIP_MAGIC = Buffer.from([0x1f, 0x8b])
const MOST_UNZIPPED_BYTES = 256 * 2 ** 20

/** The metadata file that holds a table's state. */
export interface Head {
  readonly file: FileStatus
  /** The N of the last `vN.metadata.json`. Absent where only a catalog commits, or the user named the file. */
  readonly version: number | undefined
  /** Present where the table's catalog takes our commits. `file` is in its spelling, once the table has a name. */
  readonly kept?: { readonly file: string | undefined }
}

export function isMetadataFile(location: string): boolean {
  return SUFFIXES.some((suffix) => location.endsWith(suffix))
}

/** The N of `vN.metadata.json`. */
export function versionInName(name: string): number | undefined {
  const digits = NUMBERED_NAME.exec(name)?.[1]
  return digits === undefined ? undefined : Number(digits)
}

/**
 * The table's folder, if its metadata file lies in it. `opened` is the table's folder as a catalog or the user
 * gave it, or the file itself. A folder elsewhere may be called `metadata` too.
 */
export function folderAround(file: string, opened: string, metadata: TableMetadata): string | undefined {
  const folder = posix.dirname(posix.dirname(file))
  if (posix.dirname(file) !== `${folder}/${METADATA_FOLDER}`) return undefined
  const isKeptApart = metadata.properties['write.metadata.path'] !== undefined
  return opened === folder || (opened === file && !isKeptApart) ? folder : undefined
}

/** Finds, reads and creates metadata files. */
export class MetadataFiles {
  /** The name of the file that each of a catalog's files follows. */
  readonly #predecessors = new LRUCache<string, string>({ max: 10_000 })

  /** What we have just written, which the next statement need not parse. */
  readonly #written = new LRUCache<string, { bytes: Buffer; metadata: TableMetadata }>({ max: 8 })

  constructor(private readonly storage: Storage) {}

  async head(location: string): Promise<Head | undefined> {
    if (isMetadataFile(location)) {
      const file = await this.storage.stat(location)
      return file && { file, version: undefined }
    }
    const folder = `${location}/${METADATA_FOLDER}`
    const hint = await this.#hint(folder)
    const numbered = (await this.#fromHint(folder, hint)) ?? (await this.#fromListing(folder, hint))
    if (numbered) return { ...numbered, file: await this.#followCatalog(numbered.file, folder) }
    const file = await this.#lastOfCatalog(folder)
    return file && { file, version: undefined }
  }

  async keptHead(location: string, keeper: MetadataKeeper, signal: AbortSignal): Promise<Head | undefined> {
    const named = await keeper.currentFile(signal)
    if (named === undefined) {
      const head = await this.head(location)
      return head && { ...head, kept: { file: undefined } }
    }
    const file = await this.storage.stat(await this.storage.resolve(named))
    if (!file) throw damagedFile(ICEBERG, named, 'the catalog names it, but it is missing')
    return { file, version: undefined, kept: { file: named } }
  }

  async read({ location }: FileStatus): Promise<TableMetadata> {
    const bytes = await this.storage.read(location)
    const written = this.#written.get(location)
    this.#written.delete(location)
    if (written?.bytes.equals(bytes)) return written.metadata
    return decoding(location, () => {
      const json = parseJson(unzipped(bytes).toString())
      if (Number(json['format-version']) > NEWEST_FORMAT_VERSION) {
        throw unsupportedFeatures(ICEBERG, 'read', location, [`format version ${json['format-version']}`])
      }
      return checkedMetadata(json)
    })
  }

  /** False if the file existed. */
  create(location: string, metadata: TableMetadata): Promise<boolean> {
    const bytes = Buffer.from(metadataText(metadata))
    this.#written.set(location, { bytes, metadata })
    return this.storage.createIfAbsent(location, bytes)
  }

  /** The hint is written after the commit, so it may lag. */
  async #fromHint(folder: string, hint: number | undefined): Promise<Head | undefined> {
    if (hint === undefined) return undefined
    let head: Head | undefined
    for (let version = hint; ; version++) {
      const file = await this.#numbered(folder, version)
      if (!file) return head
      head = { file, version }
    }
  }

  /** The hint is never ahead, so an earlier file is not the table's state. */
  async #fromListing(folder: string, hint: number | undefined): Promise<Head | undefined> {
    const head = lastNumbered(await this.storage.list(folder))
    if (head?.version === undefined || head.version >= (hint ?? 0)) return head
    throw damagedFile(
      ICEBERG,
      `${folder}/v${hint}.metadata.json`,
      `${VERSION_HINT} names it, but it is missing`,
    )
  }

  async #hint(folder: string): Promise<number | undefined> {
    try {
      const text = (await this.storage.read(`${folder}/${VERSION_HINT}`)).toString().trim()
      return /^\d+$/.test(text) ? Number(text) : undefined
    } catch (error) {
      if (error instanceof SparkError && error.condition === 'PATH_NOT_FOUND') return undefined
      throw error
    }
  }

  async #numbered(folder: string, version: number): Promise<FileStatus | undefined> {
    for (const suffix of SUFFIXES) {
      const file = await this.storage.stat(`${folder}/v${version}${suffix}`)
      if (file) return file
    }
    return undefined
  }

  /** A catalog in which the table was registered continues it under names of its own. */
  async #followCatalog(start: FileStatus, folder: string): Promise<FileStatus> {
    // Its first thousand names begin so, and few manifests do.
    if (catalogFiles(await this.storage.list(folder, { prefix: '00' })).length === 0) return start
    const files = catalogFiles(await this.storage.list(folder, { prefix: '0' }))
    const links = await Promise.all(
      files.map(async (file) => ({ file, after: await this.#predecessor(file) })),
    )
    let generation = [start]
    for (let step = 0; step < links.length; step++) {
      const next = links.filter(({ after }) => generation.some(({ name }) => name === after))
      if (next.length === 0) break
      generation = next.map(({ file }) => file)
    }
    return onlyOne(generation)
  }

  async #predecessor(file: FileStatus): Promise<string> {
    const known = this.#predecessors.get(file.location)
    if (known !== undefined) return known
    const name = posix.basename((await this.read(file))['metadata-log'].at(-1)?.['metadata-file'] ?? '')
    this.#predecessors.set(file.location, name)
    return name
  }

  async #lastOfCatalog(folder: string): Promise<FileStatus | undefined> {
    const stored = await this.storage.list(folder)
    const files = catalogFiles(stored)
    const numberOf = (file: FileStatus): number => Number.parseInt(file.name, 10)
    const last = files.reduce((greatest, file) => Math.max(greatest, numberOf(file)), 0)
    const candidates =
      files.length > 0
        ? files.filter((file) => numberOf(file) === last)
        : stored.filter(({ name }) => isMetadataFile(name) && !name.startsWith('.'))
    return candidates.length > 0 ? onlyOne(candidates) : undefined
  }
}

function catalogFiles(stored: readonly FileStatus[]): FileStatus[] {
  return stored.filter(({ name }) => CATALOG_NAME.test(name))
}

function lastNumbered(stored: readonly FileStatus[]): Head | undefined {
  const heads = stored.flatMap((file) => {
    const version = versionInName(file.name)
    return version === undefined ? [] : [{ file, version }]
  })
  return heads.sort((left, right) => left.version - right.version).at(-1)
}

function onlyOne(candidates: readonly FileStatus[]): FileStatus {
  if (candidates.length === 1) return at(candidates, 0)
  const locations = candidates.map((file) => file.location).join(', ')
  const detail = `Only the table's catalog knows which of these is current: ${locations}. Give that file as the table's path.`
  throw formatError(ICEBERG, 'AMBIGUOUS_METADATA', '42K03', detail)
}

function unzipped(bytes: Buffer): Buffer {
  const isZipped = bytes.subarray(0, GZIP_MAGIC.length).equals(GZIP_MAGIC)
  return isZipped ? inflateWithin(gunzipSync, bytes, MOST_UNZIPPED_BYTES) : bytes
}
