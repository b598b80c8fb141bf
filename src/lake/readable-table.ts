import type { Execution, Relation } from '../core/execution.ts'
import type { Predicate } from '../core/predicate.ts'
import type { RegisteredPartition, StoredTable, TableAddress, TableDefinition } from '../core/provider.ts'
import type { ScanPlan, ScanRequest } from '../core/table.ts'
import type { Schema } from '../core/types.ts'
import { firstWithRows } from '../datafiles/data-file.ts'
import { partitionText } from '../datafiles/partition-text.ts'
import { guessedRows } from './cache/costs.ts'
import type { DataFile, FileSet, TableFormat } from './format.ts'
import type { Lake, Site } from './lake.ts'
import { matchingFiles } from './pruning.ts'
import { fieldAt } from './schema-changes.ts'

/** Fewer files are opened sooner than a join's keys are found. */
const FILES_WORTH_PRUNING = 100

/** Any state of a lake table, for reading. */
export class ReadableTable implements StoredTable, Site {
  readonly lake: Lake
  readonly format: TableFormat
  readonly address: TableAddress
  readonly name: string
  readonly definition: TableDefinition
  readonly schema: Schema
  readonly hiddenColumns: Schema
  readonly partitionColumns: readonly string[]

  /** `scans` is told the predicates of each scan that is opened. */
  constructor(
    site: Site,
    private readonly source: FileSet,
    readonly scans: (readonly Predicate[])[] = [],
  ) {
    this.lake = site.lake
    this.format = site.format
    this.address = site.address
    this.name = site.address.name
    this.definition = source.definition
    this.schema = source.definition.schema
    this.hiddenColumns = source.hiddenColumns
    this.partitionColumns = source.definition.partitioning
      .filter((part) => part.transform === 'identity')
      .map((part) => part.column)
  }

  async planScan({ columns, predicates, limit }: ScanRequest, execution: Execution): Promise<ScanPlan> {
    const matching = await matchingFiles(this.source, predicates, execution)
    // A view, such as an incremental query, may give only some of a file's rows.
    const givesEveryRow = predicates.length === 0 && 'definitionId' in this.source
    const files = firstWithRows(matching, givesEveryRow ? limit : undefined, (file) => file.rowCount)
    const unread = this.filesToRead(files, columns, execution).length
    const cached = unread < files.length ? `, ${files.length - unread} cached` : ''
    const noteRead = (): void => void this.scans.push(predicates)
    return {
      description: `${this.format.name} ${this.name}: ${files.length} ${files.length === 1 ? 'file' : 'files'}${cached}`,
      remaining: predicates,
      estimatedBytes: totalBytes(files),
      estimatedRows: guessedRows(files),
      prunedBy: unread >= FILES_WORTH_PRUNING ? this.definition.partitioning.map(({ column }) => column) : [],
      files: { snapshot: this.source, unread, noteRead },
      open: (opening) => {
        noteRead()
        return this.read(files, columns, opening)
      },
    }
  }

  protected filesToRead(
    files: readonly DataFile[],
    _columns: readonly string[],
    _execution: Execution,
  ): readonly DataFile[] {
    return files
  }

  protected read(
    files: readonly DataFile[],
    columns: readonly string[],
    execution: Execution,
  ): Promise<Relation> {
    return this.source.read(files, columns, execution)
  }

  async discoverPartitions(execution: Execution): Promise<readonly RegisteredPartition[]> {
    if (this.partitionColumns.length === 0) return []
    const files = await this.source.files([], execution)
    const partitions = new Map<string, RegisteredPartition>()
    for (const file of new Map(files.map((each) => [each.partition, each])).values()) {
      const values = this.partitionColumns.map((column) => {
        const { type } = fieldAt(this.schema, [column])
        return partitionText(file.statistics(column)?.min ?? null, type, execution.settings.timeZone)
      })
      const [stored = file.id] = file.locations
      partitions.set(JSON.stringify(values), { values, location: stored.slice(0, stored.lastIndexOf('/')) })
    }
    return [...partitions.values()]
  }
}

export function totalBytes(files: readonly DataFile[]): number {
  return files.reduce((sum, file) => sum + file.bytes, 0)
}
