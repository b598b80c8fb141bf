import pMap from 'p-map'
import type { Execution, Relation } from '../../core/execution.ts'
import { at } from '../../core/lists.ts'
import { type Field, INT, STRING } from '../../core/types.ts'
import type { Value } from '../../core/value.ts'
import type { DataFile as ParquetFile, ScanColumn } from '../../datafiles/data-file.ts'
import { loadTable, unionOf } from '../../datafiles/file-source.ts'
import { scanParquet } from '../../datafiles/parquet/scan.ts'
import { deletedRowsOf, positionLists } from '../deleted-rows.ts'
import { unsupportedFeatures } from '../errors.ts'
import { FILE_COLUMN, type LakeServices, ROW_COLUMN } from '../format.ts'
import { KEYS } from './config.ts'
import { HUDI } from './errors.ts'
import { LogReader, type LogRecord, type LogView } from './log-reader.ts'
import { Merge, type MergeInputs } from './merge.ts'
import { PARTITION_PATH } from './schema.ts'
import type { FileSlice } from './slices.ts'

const LOG_CONCURRENCY = 4

interface BaseFile extends ParquetFile {
  readonly slice: FileSlice
}

type DeletedRows = ReadonlyMap<FileSlice, readonly number[] | undefined>

/** Reads the live rows of file slices. */
export class SliceScan {
  constructor(
    private readonly view: LogView,
    private readonly services: LakeServices,
    private readonly execution: Execution,
  ) {}

  async read(slices: readonly FileSlice[], columns: readonly string[]): Promise<Relation> {
    const fields = columns.map((name) => this.view.layout.field(name))
    const withLogs = slices.filter((slice) => slice.hasDeletes)
    const { config } = this.view.layout
    const features = withLogs.length > 0 ? config.unmergeableFeatures() : []
    if (features.length > 0) throw unsupportedFeatures(HUDI, 'read', config.location, features)
    const deleted = await deletedRowsOf(withLogs, this.services.storage, (unknown) =>
      this.#findDeleted(unknown),
    )
    const plain = slices.filter((slice) => !slice.hasDeletes || deleted.get(slice))
    const logged = withLogs.filter((slice) => !deleted.get(slice))
    const parts = [
      ...(plain.length > 0 ? [await this.#baseRows(plain, fields, deleted)] : []),
      ...(logged.length > 0 ? await this.#mergedRows(logged, fields) : []),
    ]
    const types = fields.map((field) => field.type)
    return unionOf(parts, types)
  }

  #baseRows(
    slices: readonly FileSlice[],
    fields: readonly Field[],
    deleted?: DeletedRows,
  ): Promise<Relation> {
    const files = slices.map(baseFileOf).filter((file) => file !== undefined)
    const columns = fields.map((field): ScanColumn<BaseFile> => {
      if (field.name === ROW_COLUMN) return { kind: 'position' }
      if (!this.#isPerSlice(field, slices)) return { kind: 'stored', field }
      const folderName = at(slices, 0).values.has(field.name) ? field.name : undefined
      return { kind: 'perFile', type: field.type, value: ({ slice }) => sliceValue(slice, field), folderName }
    })
    const deletedRows = ({ slice }: BaseFile): readonly number[] | undefined => deleted?.get(slice)
    return scanParquet({ files, columns, deletedRows, promotesIntegers: true }, this.services, this.execution)
  }

  #isPerSlice({ name }: Field, slices: readonly FileSlice[]): boolean {
    if (name === FILE_COLUMN || name === PARTITION_PATH) return true
    if (slices.every((slice) => slice.values.has(name))) return true
    const { config } = this.view.layout
    if (!config.isOn(KEYS.dropsPartitionColumns) || !config.partitionFields.includes(name)) return false
    const feature = `the partition column ${name}, which neither its files nor its paths give`
    throw unsupportedFeatures(HUDI, 'read', config.location, [feature])
  }

  /** For each slice whose logs only delete, the positions of the base rows that it has lost. */
  async #findDeleted(slices: readonly FileSlice[]): Promise<(number[] | undefined)[]> {
    const { layout } = this.view
    const reader = new LogReader([], this.view, this.services, this.execution)
    const logs = await pMap(slices, (slice) => reader.readIfOnlyDeletes(slice), {
      concurrency: LOG_CONCURRENCY,
    })
    const deleting = slices.filter((_, index) => logs[index])
    if (deleting.length === 0) return []
    const identity = [layout.field(FILE_COLUMN), layout.field(ROW_COLUMN)]
    const merge = new Merge(layout, [], identity)
    const records = logs.filter((log) => log !== undefined)
    const lost = merge.beatenRows(identity, await this.#inputsOf(merge, deleting, records, []))
    const { engine } = this.services
    const ids = slices.map(({ id }, number) => [id, number])
    const numbers = await loadTable([STRING, INT], ids, engine, this.execution)
    const rows = `SELECT slice._1 AS _0, lost._1 FROM (${lost}) lost JOIN ${numbers} slice ON slice._0 = lost._0`
    const lists = await positionLists(rows, engine, this.execution)
    return logs.map((own, number) => own && (lists.get(number) ?? []))
  }

  async #mergedRows(slices: readonly FileSlice[], fields: readonly Field[]): Promise<Relation[]> {
    const reader = new LogReader(fields, this.view, this.services, this.execution)
    const logs = await pMap(slices, (slice) => reader.read(slice), { concurrency: LOG_CONCURRENCY })
    const merge = new Merge(this.view.layout, fields)
    const inputs = await this.#inputsOf(merge, slices, logs, fields)
    return [merge.standingRows(inputs), merge.winningRows(inputs)]
  }

  /** `logs` has each slice's records, whose cells are `fields`. */
  async #inputsOf(
    merge: Merge,
    slices: readonly FileSlice[],
    logs: readonly (readonly LogRecord[])[],
    fields: readonly Field[],
  ): Promise<MergeInputs> {
    const perSlice = fields.map((field) => this.#isPerSlice(field, slices))
    const rowOf = (slice: FileSlice, record: LogRecord, place: number): Value[] => {
      const cells = fields.map((field, index) => {
        // Base rows have their positions, so the rows of a log count down from -1.
        if (field.name === ROW_COLUMN) return BigInt(-1 - place)
        if (perSlice[index]) return sliceValue(slice, field)
        return record.cells ? record.cells[index] : null
      })
      return merge.logRow(slice.id, record, cells)
    }
    function* rows(): Iterable<Value[]> {
      for (const [index, records] of logs.entries()) {
        for (const [place, record] of records.entries()) yield rowOf(at(slices, index), record, place)
      }
    }
    const log = await loadTable(merge.logTypes, rows(), this.services.engine, this.execution)
    return { log, base: await this.#baseRows(slices, merge.baseFields) }
  }
}

function baseFileOf(slice: FileSlice): BaseFile | undefined {
  const { base } = slice
  return base && { location: base.location, size: base.size, modifiedMillis: base.modifiedMillis, slice }
}

function sliceValue(slice: FileSlice, { name }: Field): Value {
  if (name === FILE_COLUMN) return slice.id
  return name === PARTITION_PATH ? slice.partition : (slice.values.get(name) ?? null)
}
