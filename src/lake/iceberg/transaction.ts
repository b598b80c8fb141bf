import type { Relation } from '../../core/execution.ts'
import { CommitRefused } from '../../core/keeper.ts'
import type { TableDefinition } from '../../core/provider.ts'
import { BIGINT } from '../../core/types.ts'
import { selectList, unionOf } from '../../datafiles/file-source.ts'
import { castSql } from '../../sql/emit/engine-types.ts'
import { conflict } from '../errors.ts'
import type { Appended, ChangeSet, Layout, TableHandle, Transaction, Write } from '../format.ts'
import { withCycle } from '../job-cycles.ts'
import { positionNames } from '../relations.ts'
import { commitTime, MetadataCommitter } from './commit.ts'
import { DataWriter } from './data-writer.ts'
import { redefined, replacing } from './definition.ts'
import { DeleteWriter } from './delete-writer.ts'
import { invalidArgument } from './errors.ts'
import { type IcebergFile, partitionOf } from './file-index.ts'
import { CONTENT, type ContentFile, keyOf } from './manifest.ts'
import { rowCountOf } from './manifest-encoder.ts'
import { ICEBERG, MAIN_BRANCH, snapshotById, type TableMetadata, withBranchAt } from './metadata.ts'
import { mergesOnRead } from './properties.ts'
import { lineageFields } from './scan.ts'
import { SnapshotProducer } from './snapshot-producer.ts'
import { checkWriteNotStaged } from './staging.ts'
import type { IcebergServices, IcebergState } from './state.ts'
import type { SnapshotOperation } from './summary.ts'
import type { TableLayout } from './table-layout.ts'
import { allFields } from './types.ts'

export class IcebergTransaction implements Transaction {
  readonly #data: DataWriter
  readonly #deletes: DeleteWriter
  readonly #producer: SnapshotProducer
  readonly #committer: MetadataCommitter
  #added: readonly ContentFile[] = []
  #removed: readonly IcebergFile[] = []
  /** The files whose position deletes are all in `#added` now. */
  #withNewDeletes: readonly IcebergFile[] = []
  #regrouped: ReadonlySet<string> = new Set()
  #changeMetadata = (metadata: TableMetadata): TableMetadata => metadata

  /** For CREATE and REPLACE, the layout is the new one. */
  constructor(
    private readonly layout: TableLayout,
    services: IcebergServices,
    private readonly write: Write,
  ) {
    checkWriteNotStaged(layout.metadata, write.execution)
    this.#data = new DataWriter(layout, services, write)
    this.#deletes = new DeleteWriter({ layout, services, execution: write.execution }, this.#data, write)
    this.#producer = new SnapshotProducer(layout, services, write)
    this.#committer = new MetadataCommitter(layout.paths, services, write.keeper)
  }

  get added(): readonly ContentFile[] {
    return this.#added
  }

  async append(rows: Relation): Promise<Appended> {
    const files = this.#add(await this.#data.writeRows(rows, []))
    const partitions = new Set(files.map((file) => partitionOf(file, this.layout)))
    return { rowCount: Number(rowCountOf(files)), partitions }
  }

  async remove(files: readonly IcebergFile[]): Promise<void> {
    // A replaced table starts from no snapshot.
    if (this.write.operation !== 'replace') this.#removed = files
  }

  async change(changes: ChangeSet<IcebergFile>): Promise<void> {
    const { layout } = this
    const lineage = lineageFields(layout)
    const columns = [...layout.schema.fields, ...lineage].map(({ name }) => name)
    // A changed row keeps its id, and inherits this commit's sequence number.
    const restamped = selectList([...positionNames(columns.length - 1), castSql('NULL', BIGINT)])
    const newRows = lineage.length > 0 ? `SELECT ${restamped} FROM (${changes.newRows()})` : changes.newRows()
    if (!mergesOnRead(layout.properties, this.write.operation)) {
      this.#add(await this.#data.writeRows(unionOf([await changes.keptRows(columns), newRows], []), lineage))
      this.#removed = changes.files
      return
    }
    if (layout.formatVersion === 1) throw invalidArgument('Merge-on-read needs format-version 2 or later.')
    if (changes.counts.insert + changes.counts.update > 0)
      this.#add(await this.#data.writeRows(newRows, lineage))
    if (changes.files.length === 0) return
    const deleted = `SELECT file_id AS _0, row_key AS _1 FROM (${changes.all}) WHERE action <> 'insert'`
    this.#add(await this.#deletes.replaceDeletes(changes.files, deleted))
    this.#withNewDeletes = changes.files
  }

  async rewrite(files: readonly IcebergFile[], rows: Relation, arrangement: Layout): Promise<void> {
    this.#add(await this.#data.writeRows(rows, lineageFields(this.layout), arrangement))
    this.#removed = files
  }

  /** Gives each of the files one delete file of its own. */
  async rewriteDeletes(files: readonly IcebergFile[]): Promise<void> {
    if (files.length > 0) this.#add(await this.#deletes.replaceDeletes(files))
    this.#withNewDeletes = files
  }

  regroupManifests(paths: readonly string[]): void {
    this.#regrouped = new Set(paths)
  }

  async redefine(definition: TableDefinition): Promise<void> {
    this.#changeMetadata = redefined(this.layout, definition)
  }

  /** As in Iceberg's rollback, the schema stays as it is. */
  async restore({ snapshot, layout }: IcebergState): Promise<void> {
    const id = snapshot?.['snapshot-id'] as bigint
    const present = new Set(allFields(this.layout.schema.fields).map(({ field }) => field.id))
    const lost = allFields(layout.schema.fields).find(({ field }) => !present.has(field.id))
    if (lost) {
      const detail = `Snapshot ${id} has the column ${lost.field.name}, which the table has lost since. To return to its other columns, call set_current_snapshot.`
      throw invalidArgument(detail)
    }
    this.#changeMetadata = (metadata) => {
      if (snapshotById(metadata, id)) return withBranchAt(metadata, MAIN_BRANCH, id)
      throw conflict(ICEBERG, 'METADATA_CHANGED', this.write.tableName, `expired the snapshot ${id}`)
    }
  }

  async commit(latest: IcebergState | undefined): Promise<boolean> {
    const millis = commitTime(latest)
    const next = await this.#nextMetadata(latest, millis).catch((error) =>
      Promise.reject(new CommitRefused(error)),
    )
    if (await this.#committer.commit(latest, next, millis)) return true
    await this.#producer.discardAttempt()
    return false
  }

  afterCommit(table: TableHandle<IcebergState>): Promise<void> {
    this.#producer.forgetReplaced()
    return this.#committer.afterCommit(table)
  }

  #add(files: readonly ContentFile[]): readonly ContentFile[] {
    this.#added = this.#added.concat(files)
    return files
  }

  async #nextMetadata(latest: IcebergState | undefined, millis: number): Promise<TableMetadata> {
    const changed = this.#changeMetadata(this.#startingPoint(latest))
    const base = { ...changed, properties: withCycle(changed.properties, this.write.marker) }
    const removed = new Set([
      ...this.#removed.map((file) => file.entry.path),
      ...(await this.#obsoleteDeletes(latest)),
    ])
    const changes = { operation: this.#operation(), added: this.#added, removed, regrouped: this.#regrouped }
    const changesFiles = this.#added.length + removed.size + this.#regrouped.size > 0
    return changesFiles ? this.#producer.produce(base, changes, millis) : base
  }

  #startingPoint(latest: IcebergState | undefined): TableMetadata {
    if (!latest) return this.layout.metadata
    return this.write.operation === 'replace'
      ? replacing(latest.metadata, this.layout.metadata)
      : latest.metadata
  }

  /** The keys of the deletes that we take from some files, and that no other file needs. Compaction looks at all. */
  async #obsoleteDeletes(latest: IcebergState | undefined): Promise<Set<string>> {
    const released = [
      ...this.#removed.flatMap((file) => file.deletes),
      ...this.#withNewDeletes.flatMap((file) => file.positionDeletes),
      ...(latest && this.write.operation === 'compact' ? await latest.deletes() : []),
    ]
    const obsolete = new Set(released.map(keyOf))
    if (!latest || obsolete.size === 0) return obsolete
    const removed = new Set(this.#removed.map((file) => file.id))
    const renewed = new Set(this.#withNewDeletes.map((file) => file.id))
    for (const file of await latest.files([], this.write.execution)) {
      if (removed.has(file.id)) continue
      for (const deletes of file.deletes) {
        if (deletes.content === CONTENT.equalityDeletes || !renewed.has(file.id))
          obsolete.delete(keyOf(deletes))
      }
    }
    return obsolete
  }

  #operation(): SnapshotOperation {
    const { operation } = this.write
    if (operation === 'compact' || operation === 'maintain') return 'replace'
    if (!this.#added.some(({ content }) => content === CONTENT.data)) return 'delete'
    const onlyAdds = this.#removed.length + this.#withNewDeletes.length === 0
    return onlyAdds && !operation.startsWith('overwrite') ? 'append' : 'overwrite'
  }
}
