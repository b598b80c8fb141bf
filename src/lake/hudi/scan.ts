import pMap from 'p-map'
import type { Execution, Relation } from '../../core/execution.ts'
import type { Sql } from '../../core/expression.ts'
import { at } from '../../core/lists.ts'
import { BOOLEAN, type Field, INT, STRING } from '../../core/types.ts'
import type { Value } from '../../core/value.ts'
import type { DataFile as ParquetFile, ScanColumn } from '../../datafiles/data-file.ts'
import { loadTable, selectList, unionOf } from '../../datafiles/file-source.ts'
import { scanParquet } from '../../datafiles/parquet/scan.ts'
import { positionName } from '../../sql/emit/engine-types.ts'
import { deletedRowsOf, positionLists } from '../deleted-rows.ts'
import { unsupportedFeatures } from '../errors.ts'
import { FILE_COLUMN, type LakeServices, ROW_COLUMN } from '../format.ts'
import { KEYS } from './config.ts'
import { HUDI } from './errors.ts'
import { keyColumnsOf, LogReader, type LogRecord, type LogView } from './log-reader.ts'
import { keySql } from './record-keys.ts'
import { PARTITION_PATH } from './schema.ts'
import type { FileSlice } from './slices.ts'

const LOG_CONCURRENCY = 4

interface BaseFile extends ParquetFile {
  readonly slice: FileSlice
}

type DeletedRows = ReadonlyMap<FileSlice, readonly number[] | undefined>

/** The SQL with which a slice's base rows and log records are matched. */
interface Merge {
  readonly base: Sql
  readonly log: Sql
  readonly hasGaps: boolean
  readonly sameKey: Sql
  readonly logWins: Sql
  /** Whether the record takes the base row's place. */
  readonly beaten: Sql
  inBase(field: Field): Sql
}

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
    const files = slices.flatMap((slice): BaseFile[] => (slice.base ? [{ ...slice.base, slice }] : []))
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
    const [file, position] = [layout.field(FILE_COLUMN), layout.field(ROW_COLUMN)]
    const records = logs.filter((log) => log !== undefined)
    const { base, log, beaten, inBase } = await this.#merge(deleting, records, [], [position])
    const ids = slices.map(({ id }, number) => [number, id])
    const numbers = await loadTable([INT, STRING], ids, this.services.engine, this.execution)
    const lost = `${base} SEMI JOIN ${log} ON ${beaten} JOIN ${numbers} slice ON slice._1 = ${inBase(file)}`
    const rows = `SELECT ${selectList(['slice._0', inBase(position)])} FROM ${lost}`
    const lists = await positionLists(rows, this.services.engine, this.execution)
    return logs.map((own, number) => own && (lists.get(number) ?? []))
  }

  /** The base rows that the logs leave standing, and the logs' rows that win. */
  async #mergedRows(slices: readonly FileSlice[], fields: readonly Field[]): Promise<Relation[]> {
    const reader = new LogReader(fields, this.view, this.services, this.execution)
    const logs = await pMap(slices, (slice) => reader.read(slice), { concurrency: LOG_CONCURRENCY })
    const { base, log, hasGaps, sameKey, logWins, beaten, inBase } = await this.#merge(
      slices,
      logs,
      fields,
      fields,
    )
    const standing = `SELECT ${selectList(fields.map(inBase))} FROM ${base} ANTI JOIN ${log} ON ${beaten}`

    const values = fields.map((field, index) => {
      if (!hasGaps) return inLog(index)
      return `CASE WHEN log._3[${index + 1}] = '${GAP}' THEN ${inBase(field)} ELSE ${inLog(index)} END`
    })
    const join = hasGaps
      ? `LEFT JOIN ${base} ON ${sameKey}`
      : `ANTI JOIN ${base} ON ${sameKey} AND NOT (${logWins})`
    const from = hasGaps || this.view.layout.config.eventTimeFields.length > 0 ? `${log} ${join}` : log
    const winning = `SELECT ${selectList(values)} FROM ${from} WHERE NOT log._2${hasGaps ? ` AND ${logWins}` : ''}`
    return [standing, winning]
  }

  /** `logs` has each slice's records, whose cells are `logFields`. */
  async #merge(
    slices: readonly FileSlice[],
    logs: readonly (readonly LogRecord[])[],
    logFields: readonly Field[],
    wantedOfBase: readonly Field[],
  ): Promise<Merge> {
    const { layout } = this.view
    const ordering = layout.config.eventTimeFields.map((name) => layout.field(name))
    const keys = keyColumnsOf(layout)
    const { table, hasGaps } = await this.#loadLogs(slices, logs, logFields, ordering)
    const baseFields = [...new Set([...wantedOfBase, ...ordering, ...keys, layout.field(FILE_COLUMN)])]
    const base = `(${await this.#baseRows(slices, baseFields)}) base`

    const inBase = (field: Field): Sql => `base.${positionName(baseFields.indexOf(field))}`
    const baseKey = layout.config.hasMetaFields
      ? inBase(at(keys, 0))
      : keySql(keys, keys.map(inBase), keys.length > 1)
    const sameKey = `${inBase(layout.field(FILE_COLUMN))} = log._0 AND ${baseKey} = log._1`
    const logOrdering = ordering.map((_, index) => inLog(logFields.length + index))
    const logWins = `NOT ${isAfterSql(ordering.map(inBase), logOrdering)}`
    const beaten = ordering.length > 0 ? `${sameKey} AND ${logWins}` : sameKey
    return { base, log: `${table} log`, hasGaps, sameKey, logWins, beaten, inBase }
  }

  /** A table of `LOG_PREFIX`, the fields and the ordering values. */
  async #loadLogs(
    slices: readonly FileSlice[],
    logs: readonly (readonly LogRecord[])[],
    fields: readonly Field[],
    ordering: readonly Field[],
  ): Promise<{ table: Sql; hasGaps: boolean }> {
    const perSlice = fields.map((field) => this.#isPerSlice(field, slices))
    let hasGaps = false
    const rowOf = (slice: FileSlice, record: LogRecord, place: number): Value[] => {
      const cells = fields.map((field, index) => {
        // Base rows have their positions, so the rows of a log count down from -1.
        if (field.name === ROW_COLUMN) return BigInt(-1 - place)
        if (perSlice[index]) return sliceValue(slice, field)
        return record.cells ? record.cells[index] : null
      })
      const gaps = cells.includes(undefined)
        ? cells.map((cell) => (cell === undefined ? GAP : ' ')).join('')
        : null
      hasGaps ||= gaps !== null
      const orderingValues = ordering.map((_, index) => record.ordering?.[index] ?? null)
      return [
        slice.id,
        record.key,
        !record.cells,
        gaps,
        ...cells.map((cell) => cell ?? null),
        ...orderingValues,
      ]
    }
    function* rows(): Iterable<Value[]> {
      for (const [index, records] of logs.entries()) {
        for (const [place, record] of records.entries()) yield rowOf(at(slices, index), record, place)
      }
    }
    const types = [...LOG_PREFIX, ...[...fields, ...ordering].map((field) => field.type)]
    const table = await loadTable(types, rows(), this.services.engine, this.execution)
    return { table, hasGaps }
  }
}

/** The slice's id, the key, whether it is a delete, and a `GAP` for each field that a partial update leaves. */
const LOG_PREFIX = [STRING, STRING, BOOLEAN, STRING]
const GAP = '?'

function inLog(index: number): Sql {
  return `log.${positionName(LOG_PREFIX.length + index)}`
}

function sliceValue(slice: FileSlice, { name }: Field): Value {
  if (name === FILE_COLUMN) return slice.id
  return name === PARTITION_PATH ? slice.partition : (slice.values.get(name) ?? null)
}

/** Whether one list of ordering values is above another. Never null: without values to compare, it is false. */
export function isAfterSql(left: readonly Sql[], right: readonly Sql[]): Sql {
  const isAfter = left.reduceRight((rest, value, index) => {
    const other = at(right, index)
    return `(${value} > ${other} OR ${value} = ${other} AND ${rest})`
  }, 'false')
  return `coalesce(${isAfter}, false)`
}
