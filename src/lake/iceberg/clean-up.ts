import { posix } from 'node:path'
import type { Execution } from '../../core/execution.ts'
import type { FileStatus } from '../../core/storage.ts'
import type { TableHandle, VacuumRequest } from '../format.ts'
import { changeMetadata, checkWritable } from './commit.ts'
import { invalidArgument } from './errors.ts'
import { type Retention, withoutExpired } from './expiry.ts'
import type { SnapshotJson } from './metadata.ts'
import { isMetadataFile, VERSION_HINT, versionInName } from './metadata-files.ts'
import { DATA_FOLDER, METADATA_FOLDER } from './paths.ts'
import { DAY_MILLIS, flagOf, numberOf } from './properties.ts'
import { type FileKind, reachableFiles } from './reachable.ts'
import type { IcebergState } from './state.ts'

export const RETENTION_CHECK = 'spark.databricks.delta.retentionDurationCheck.enabled'

type Table = TableHandle<IcebergState>

export interface ExpiredFile extends FileStatus {
  readonly kind: FileKind | undefined
}

/** A younger file that no snapshot lists may belong to another process's write in flight. */
export function leastOrphanAge({ settings }: Execution): number {
  const isUnchecked =
    settings.get(RETENTION_CHECK)?.toLowerCase() === 'false' || settings.get('spark.testing') === 'true'
  return isUnchecked ? 0 : DAY_MILLIS
}

function checkCollectable({ snapshot, address }: Table): void {
  checkWritable(snapshot, address.name)
  if (flagOf(snapshot.layout.properties, 'gc.enabled')) return
  throw invalidArgument(
    `Cannot delete files of ${address.name}: gc.enabled is false, so other tables may share them.`,
  )
}

/** Goes by a file's name and its folder's: another engine may have recorded it by a mount or host unknown to us. */
async function needTest(
  state: IcebergState,
  snapshots: readonly SnapshotJson[],
): Promise<(location: string) => boolean> {
  const endOf = (location: string): string => location.split('/').slice(-2).join('/')
  const ends = new Set([...(await reachableFiles(state, snapshots)).keys()].map(endOf))
  return (location) => ends.has(endOf(location))
}

/** The commit comes first, so a crash leaves only orphans. */
export async function expireSnapshots(
  table: Table,
  retention: Retention,
  dryRun: boolean,
  execution: Execution,
): Promise<ExpiredFile[]> {
  checkCollectable(table)
  const before = table.snapshot
  const expiredBy = (kept: readonly SnapshotJson[]): SnapshotJson[] => {
    const ids = new Set(kept.map((snapshot) => snapshot['snapshot-id']))
    return before.metadata.snapshots.filter((snapshot) => !ids.has(snapshot['snapshot-id']))
  }
  if (!dryRun) await changeMetadata(table, execution, (metadata) => withoutExpired(metadata, retention))
  if (expiredBy(withoutExpired(before.metadata, retention).snapshots).length === 0) return []
  const { manifests } = before.services
  let released = new Map<string, FileKind>()
  const unneeded = async (stored: readonly FileStatus[], latest: IcebergState): Promise<FileStatus[]> => {
    const { snapshots } = dryRun ? withoutExpired(latest.metadata, retention) : latest.metadata
    const expired = expiredBy(snapshots)
    released = await reachableFiles(before, expired, true)
    if (!dryRun) for (const snapshot of expired) manifests.forgetList(snapshot, before.layout)
    const mayBeNeeded = await needTest(latest, snapshots)
    return stored.filter(({ location }) => released.has(location) && !mayBeNeeded(location))
  }
  const files = await table.sweep({ dryRun, enters: () => true, unneeded }, execution)
  if (!dryRun) manifests.forgetDeleted(new Set(files.map(({ location }) => location)))
  return files.map((file) => ({ ...file, kind: released.get(file.location) }))
}

export interface OrphanRequest {
  readonly olderThanMillis: number
  readonly dryRun: boolean
  /** A folder within the table's, to which the search is confined. */
  readonly within?: string
}

/** Looks only under `data` and `metadata`: whatever else lies in the table's folder is not known to be its own. */
export function removeOrphans(
  table: Table,
  request: OrphanRequest,
  execution: Execution,
): Promise<readonly FileStatus[]> {
  checkCollectable(table)
  const { olderThanMillis, dryRun, within = table.address.location } = request
  const folders = [DATA_FOLDER, METADATA_FOLDER]
  const isOurs = ({ location, name }: FileStatus): boolean =>
    posix.dirname(location) !== table.address.location &&
    location.startsWith(`${within}/`) &&
    !/^[._]/.test(name)
  const unneeded = async (stored: readonly FileStatus[], latest: IcebergState): Promise<FileStatus[]> => {
    const mayBeNeeded = await needTest(latest, latest.metadata.snapshots)
    const isSpared = sparedMetadata(latest)
    return stored.filter(
      (file) =>
        file.modifiedMillis <= olderThanMillis &&
        isOurs(file) &&
        !mayBeNeeded(file.location) &&
        !isSpared(file.name),
    )
  }
  const enters = (folder: string): boolean => folders.includes(folder.split('/')[0] ?? '')
  return table.sweep({ dryRun, enters, unneeded }, execution)
}

/** Of the metadata files, only numbered ones that have left the log are orphans. */
function sparedMetadata({ metadata, head }: IcebergState): (name: string) => boolean {
  const logged = new Set(metadata['metadata-log'].map((entry) => posix.basename(entry['metadata-file'])))
  const isOld = (name: string): boolean =>
    (versionInName(name) ?? Number.POSITIVE_INFINITY) < (head.version ?? 0)
  return (name) => name === VERSION_HINT || logged.has(name) || (isMetadataFile(name) && !isOld(name))
}

/** Expires snapshots, and then removes orphans. */
export async function vacuum(
  table: Table,
  { retainMillis, dryRun }: VacuumRequest,
  execution: Execution,
): Promise<readonly FileStatus[]> {
  const nowMillis = Date.now()
  const age = retainMillis ?? numberOf(table.snapshot.layout.properties, 'history.expire.max-snapshot-age-ms')
  const expired = await expireSnapshots(
    table,
    { nowMillis, olderThanMillis: nowMillis - age },
    dryRun,
    execution,
  )
  const olderThanMillis = nowMillis - Math.max(age, leastOrphanAge(execution))
  return [...expired, ...(await removeOrphans(table, { olderThanMillis, dryRun }, execution))]
}
