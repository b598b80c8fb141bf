import type { Execution, Relation } from '../../core/execution.ts'
import type { Predicate } from '../../core/predicate.ts'
import type { TableAddress, TableDefinition } from '../../core/provider.ts'
import type { FileStatus } from '../../core/storage.ts'
import type { AsOf, Table } from '../../core/table.ts'
import type { Schema } from '../../core/types.ts'
import type { IcebergAction } from '../../sql/syntax/statements.ts'
import type { CommitFeed } from '../commit-feed.ts'
import type {
  FileSet,
  HistoryEntry,
  TableDetail,
  TableHandle,
  Transaction,
  VacuumRequest,
  Write,
} from '../format.ts'
import { cycleIn } from '../job-cycles.ts'
import { altered } from './alterations.ts'
import { vacuum } from './clean-up.ts'
import { changeMetadata, checkWritable } from './commit.ts'
import { icebergFeed } from './commit-feed.ts'
import { FileIndex, type IcebergFile } from './file-index.ts'
import { type Entry, MANIFEST_CONTENT, type ManifestFile } from './manifest.ts'
import { currentSnapshot, type SnapshotJson, type TableMetadata } from './metadata.ts'
import type { Head } from './metadata-files.ts'
import { metadataTable } from './metadata-tables.ts'
import { numberOf } from './properties.ts'
import { hiddenColumnsOf, lineageFields, readFiles } from './scan.ts'
import { checkReadNotStaged } from './staging.ts'
import type { IcebergServices, IcebergState } from './state.ts'
import { TableLayout } from './table-layout.ts'
import { asOfInName, asOfInOptions, destinationOf, historyOf } from './time-travel.ts'
import { IcebergTransaction } from './transaction.ts'

const MEMORY_PER_STORED_BYTE = 5

export class IcebergSnapshot implements IcebergState {
  readonly metadata: TableMetadata
  readonly definition: TableDefinition
  readonly hiddenColumns: Schema
  readonly carriedColumns: readonly string[]
  readonly #index: FileIndex
  #manifests: readonly ManifestFile[] | undefined

  constructor(
    readonly services: IcebergServices,
    readonly head: Head,
    readonly layout: TableLayout,
    readonly snapshot: SnapshotJson | undefined = currentSnapshot(layout.metadata),
  ) {
    this.metadata = layout.metadata
    this.definition = layout.definition
    this.hiddenColumns = hiddenColumnsOf(layout)
    this.carriedColumns = lineageFields(layout).map(({ name }) => name)
    this.#index = new FileIndex(layout, services.manifests)
  }

  get version(): string {
    return `${this.snapshot?.['snapshot-id'] ?? 'none'} of ${this.head.file.name}`
  }

  get definitionId(): string {
    return this.layout.fingerprint
  }

  get targetFileBytes(): number {
    return numberOf(this.layout.properties, 'write.target-file-size-bytes')
  }

  get memoryBytes(): number {
    return this.head.file.size * MEMORY_PER_STORED_BYTE
  }

  /** Kept here, since the shared cache drops a list once another commit follows it. */
  async manifests(): Promise<readonly ManifestFile[]> {
    this.#manifests = await this.services.manifests.list(this.snapshot, this.layout, this.#manifests)
    return this.#manifests
  }

  async deletes(): Promise<readonly Entry[]> {
    const manifests = (await this.manifests()).filter(({ content }) => content === MANIFEST_CONTENT.deletes)
    return this.services.manifests.entries(manifests, this.layout)
  }

  async files(predicates: readonly Predicate[], { signal }: Execution): Promise<readonly IcebergFile[]> {
    return this.#index.select(await this.manifests(), predicates, signal)
  }

  read(files: readonly IcebergFile[], columns: readonly string[], execution: Execution): Promise<Relation> {
    return readFiles(files, columns, { layout: this.layout, services: this.services, execution })
  }

  async metadataLocations(): Promise<readonly string[]> {
    const manifests = (await this.manifests()).map((manifest) => manifest.manifest_path)
    return manifests
      .concat(this.snapshot?.['manifest-list'] ?? [])
      .map((path) => this.layout.paths.locationOf(path))
  }

  async at(asOf: AsOf): Promise<IcebergSnapshot> {
    const { snapshot, schema } = destinationOf(asOf, this.metadata)
    const layout =
      schema === this.layout.schema
        ? this.layout
        : new TableLayout(this.metadata, this.layout.paths.folder, schema)
    return new IcebergSnapshot(this.services, this.head, layout, snapshot)
  }

  async view({ options }: TableAddress, execution: Execution): Promise<FileSet | undefined> {
    checkReadNotStaged(this.metadata, execution)
    const asOf = asOfInOptions(options, execution.settings.timeZone)
    return asOf && this.at(asOf)
  }

  async metadataTable(name: string, table: TableHandle, execution: Execution): Promise<Table | undefined> {
    const asOf = asOfInName(name)
    if (asOf) return table.readable(await this.at(asOf), execution)
    return metadataTable(name.toLowerCase(), this, table.address.name)
  }

  commitFeed(): CommitFeed {
    return icebergFeed(this)
  }

  storedCycle(job: string): number | undefined {
    return cycleIn(this.metadata.properties, job)
  }

  async history(limit: number): Promise<readonly HistoryEntry[]> {
    return historyOf(this.metadata).slice(0, limit)
  }

  async detail(): Promise<TableDetail> {
    return {
      id: this.metadata['table-uuid'],
      createdMillis: undefined,
      modifiedMillis: this.metadata['last-updated-ms'],
      readerVersion: this.layout.formatVersion,
      writerVersion: this.layout.formatVersion,
      features: [],
    }
  }

  async begin(write: Write): Promise<Transaction> {
    checkWritable(this, write.tableName)
    return new IcebergTransaction(this.layout, this.services, write)
  }

  alterIceberg(action: IcebergAction, table: TableHandle<IcebergState>, execution: Execution): Promise<void> {
    return changeMetadata(table, execution, (metadata) => altered(metadata, action))
  }

  vacuum(
    request: VacuumRequest,
    table: TableHandle<IcebergState>,
    execution: Execution,
  ): Promise<readonly FileStatus[]> {
    return vacuum(table, request, execution)
  }
}
