import { setImmediate as yieldToOthers } from 'node:timers/promises'
import { damagedFile } from '../errors.ts'

// The log's actions, as JSON holds them. A checkpoint gives null where a commit leaves a field out.

export const DELTA = 'delta'

export type TextMap = Readonly<Record<string, string | null>>

export interface Protocol {
  readonly minReaderVersion: number
  readonly minWriterVersion: number
  readonly readerFeatures?: readonly string[] | null
  readonly writerFeatures?: readonly string[] | null
}

export interface Metadata {
  readonly id: string
  readonly name?: string | null
  readonly description?: string | null
  readonly format: { readonly provider: string; readonly options?: TextMap | null }
  readonly schemaString: string
  readonly partitionColumns: readonly string[]
  readonly configuration?: Readonly<Record<string, string>> | null
  readonly createdTime?: number | null
}

export interface VectorDescriptor {
  readonly storageType: string
  readonly pathOrInlineDv: string
  readonly offset?: number | null
  readonly sizeInBytes: number
  readonly cardinality: number
}

export interface FileAction {
  /** A URI, relative to the table unless it is absolute. */
  readonly path: string
  readonly dataChange: boolean
  readonly partitionValues?: TextMap | null
  readonly size?: number | null
  readonly deletionVector?: VectorDescriptor | null
  readonly tags?: TextMap | null
}

export interface Add extends FileAction {
  readonly size: number
  readonly modificationTime: number
  readonly stats?: string | null
  /** Ours, never stored: a checkpoint's `stats_parsed` as JSON, in forms that other readers may not share. */
  readonly structStats?: string
}

export interface Remove extends FileAction {
  readonly deletionTimestamp?: number | null
  readonly extendedFileMetadata?: boolean | null
}

export interface ApplicationVersion {
  readonly appId: string
  /** Text where it is too large for a number. */
  readonly version: number | string
  readonly lastUpdated?: number | null
}

export interface DomainMetadata {
  readonly domain: string
  readonly configuration: string
  readonly removed: boolean
}

/** Writers may store anything here. */
export type CommitInfo = Readonly<Record<string, unknown>>

export interface Action {
  readonly commitInfo?: CommitInfo | null
  readonly protocol?: Protocol | null
  readonly metaData?: Metadata | null
  readonly add?: Add | null
  readonly remove?: Remove | null
  readonly cdc?: FileAction | null
  readonly txn?: ApplicationVersion | null
  readonly domainMetadata?: DomainMetadata | null
  readonly sidecar?: { readonly path: string } | null
}

const LINES_PER_TURN = 2000
const LARGE_VERSION = /("version"\s*:\s*)(-?\d{16,})/
const QUOTED_VERSION = /("version":)"(-?\d+)"/

/** `location` names the file in errors. */
export async function parseActions(lines: readonly string[], location: string): Promise<Action[]> {
  const actions: Action[] = []
  for (const [index, line] of lines.entries()) {
    if (index % LINES_PER_TURN === LINES_PER_TURN - 1) await yieldToOthers()
    if (line.trim() === '') continue
    try {
      actions.push(parseAction(line))
    } catch (error) {
      throw damagedFile(DELTA, `${location}, line ${index + 1}`, error)
    }
  }
  return actions
}

function parseAction(line: string): Action {
  const action: Action | null = JSON.parse(line)
  if (typeof action !== 'object' || action === null) throw new Error('it holds no action')
  const { add, remove, cdc, sidecar, metaData, txn } = action
  if (add && (typeof add.path !== 'string' || typeof add.size !== 'number')) {
    throw new Error('an add action lacks its path or size')
  }
  const file = remove ?? cdc ?? sidecar
  if (file && typeof file.path !== 'string') throw new Error('an action lacks the path of its file')
  if (metaData && !Array.isArray(metaData.partitionColumns)) throw new Error('the metadata is incomplete')
  return txn ? JSON.parse(line.replace(LARGE_VERSION, '$1"$2"')) : action
}

export function actionsText(actions: readonly Action[]): Buffer {
  return Buffer.concat(actions.map((action) => Buffer.from(`${actionLine(action)}\n`)))
}

function actionLine(action: Action): string {
  const stored = action.add?.structStats ? { add: { ...action.add, structStats: undefined } } : action
  const line = JSON.stringify(stored)
  return action.txn ? line.replace(QUOTED_VERSION, '$1$2') : line
}

export function commitInfoIn(actions: readonly Action[]): CommitInfo {
  return actions.find((action) => action.commitInfo)?.commitInfo ?? {}
}

export function vectorId(action: FileAction): string {
  const vector = action.deletionVector
  if (!vector) return ''
  return `${vector.storageType}${vector.pathOrInlineDv}${vector.offset == null ? '' : `@${vector.offset}`}`
}
