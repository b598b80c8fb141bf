/**
 * Bytes by location. A location is an absolute local path, or a URL of a remote store.
 * Failures are `SparkError`s that name the location.
 */
export interface Storage {
  /** The one spelling of a location that a user or a table's metadata gave. Refuses one that SQL may not reach. */
  resolve(location: string): Promise<string>
  /** A folder's entries by name, or nothing if it is missing. */
  list(folder: string, options?: ListOptions): Promise<readonly FileStatus[]>
  stat(location: string): Promise<FileStatus | undefined>
  /** Given the file's `version`, a remote store may answer from its cache. */
  read(location: string, range?: ByteRange, version?: FileVersion): Promise<Buffer>
  /** Present under access rules. Whoever answers from a cache of a file awaits it first. */
  checkReadable?(location: string): Promise<void>
  /** The file appears whole and durable, or not at all. False if it already existed. */
  createIfAbsent(location: string, bytes: Uint8Array): Promise<boolean>
  /** Readers see the old bytes or the new. */
  replace(location: string, bytes: Uint8Array): Promise<void>
  createFolder(folder: string): Promise<void>
  /** A missing file is no error. */
  delete(location: string): Promise<void>
  deleteFolder(folder: string): Promise<void>
  /** Local paths, in the same order, at which the engine can read the files. */
  localize(files: readonly FileVersion[], options?: LocalizeOptions): Promise<LocalFiles>
  /** An empty local folder in which the engine writes files that are bound for `folder`. */
  stage(folder: string): Promise<Staging>
}

/** For whoever is about to answer from a cache of these files. */
export async function checkAllReadable<File>(
  storage: Pick<Storage, 'checkReadable'>,
  files: readonly File[],
  locationsOf: (file: File) => readonly string[],
): Promise<void> {
  if (!storage.checkReadable) return
  for (const location of files.flatMap(locationsOf)) await storage.checkReadable(location)
}

/** As Spark shows and stores a location. Hadoop would take a bare path to be in its default file system. */
export function hadoopLocation(location: string): string {
  return location.startsWith('/') ? `file:${location}` : location
}

export interface ListOptions {
  /** Skips names up to and including this one. */
  readonly startAfter?: string
  /** Only names that begin with this. */
  readonly prefix?: string
}

export interface LocalizeOptions {
  /** The files are Parquet, and the engine will read only these of their top-level columns. */
  readonly columns?: readonly string[]
  /** The caller may open them without the engine, with `O_NOFOLLOW`, so links in their folders are not left for the engine to check. */
  readonly readsDirectly?: boolean
  readonly signal?: AbortSignal
}

/** A file as a listing or a table's metadata gave it. It keys the caches, so a format without file times gives 0. */
export interface FileVersion {
  readonly location: string
  readonly size: number
  readonly modifiedMillis: number
  /** An object's ETag. S3 keeps times only to the second. */
  readonly tag?: string
}

/** A cache key that changes when the file does. */
export function fileIdentity(file: FileVersion): string {
  return `${file.size}:${stampOf(file)}:${file.location}`
}

/** With its size, this tells a file from an earlier one at its location. */
export function stampOf({ tag, modifiedMillis }: FileVersion): string | number {
  return tag ?? modifiedMillis
}

export interface FileStatus extends FileVersion {
  readonly name: string
  readonly isFolder: boolean
}

export interface ByteRange {
  readonly offset: number
  readonly length: number
}

export interface LocalFiles {
  readonly paths: readonly string[]
  release(): Promise<void>
}

export interface Staging {
  readonly path: string
  /** Moves staged files to their locations. They are durable when this resolves. */
  publish(files: readonly { readonly stagedPath: string; readonly location: string }[]): Promise<void>
  /** Removes whatever was not published. */
  discard(): Promise<void>
}
