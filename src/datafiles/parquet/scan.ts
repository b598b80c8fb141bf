import type { Execution, Relation } from '../../core/execution.ts'
import type { Sql } from '../../core/expression.ts'
import { at, groupBy } from '../../core/lists.ts'
import type { Storage } from '../../core/storage.ts'
import { BIGINT, containsType, INT, isFloating } from '../../core/types.ts'
import type { Value } from '../../core/value.ts'
import { type Engine, KEEP_FOOTERS } from '../../engine/engine.ts'
import { type DataFile, type PerFileColumn, type ScanColumn, scanColumnType } from '../data-file.ts'
import {
  type FileSource,
  type FileSourceRequest,
  loadTable,
  openFileSource,
  readerColumn,
  selectList,
  unionOf,
} from '../file-source.ts'
import { type FileLayout, readFooters } from './footer.ts'
import { findField, missingFieldSql, readField } from './read-field.ts'
import { type Member, openStitchedSource, type StitchRequest, setsToStitch } from './stitch/source.ts'

export interface ParquetScan<File extends DataFile> {
  /** There may be none. No location appears twice. */
  readonly files: readonly File[]
  /** The relation's columns, in order. With none, it still has a row for each row. */
  readonly columns: readonly ScanColumn<File>[]
  /** The positions of the rows that a file has lost, if it has lost any. Called once for each file. */
  readonly deletedRows?: (file: File) => readonly number[] | undefined
  /** Whether a stored integer may be read as FLOAT, DOUBLE or STRING, as Hudi's schemas may evolve. */
  readonly promotesIntegers?: boolean
}

/** All that a scan asks of storage. */
export type ParquetSource = Pick<Storage, 'read' | 'localize'>

/** Below this, a wrong row estimate harms no plan, and rows had better come in the order of the files. */
const FEW_ROWS = 10_000
/** From either of these, decoding the footers again would show in a scan's time. */
const MANY_FILES = 32
const MANY_ROWS = 500_000

/** Reads the footers, and no rows. What the relation holds is released through `execution.defer`. */
export async function scanParquet<File extends DataFile>(
  scan: ParquetScan<File>,
  { engine, storage }: { readonly engine: Engine; readonly storage: ParquetSource },
  execution: Execution,
): Promise<Relation> {
  const footers = await readFooters(scan.files, storage, execution.signal)
  const layouts = new Set(footers.map((footer) => footer.layout))
  const matches = new Map([...layouts].map((layout) => [layout, matchedFields(scan.columns, layout)]))
  const usedNames = new Set([...matches.values()].flat().flatMap((field) => field?.name ?? []))
  const listed = scan.files.map((file, index) => ({ file, index, footer: at(footers, index) }))
  const sets = setsToStitch(listed, stitchRequest(scan.columns))
  const local = await storage.localize(scan.files, {
    columns: [...usedNames],
    readsDirectly: sets.length > 0,
    signal: execution.signal,
  })
  execution.defer(() => local.release())

  const members = listed.map(({ file, index, footer }) => {
    return { file, path: at(local.paths, index), footer, deleted: scan.deletedRows?.(file) }
  })
  const relations: Relation[] = []
  const rest = new Set(members.filter((member) => member.footer.rowCount > 0))
  for (const set of sets) {
    const small = set.map(({ index }) => at(members, index))
    relations.push(await scanGroup(scan, small, 'stitched', engine, execution))
    for (const member of small) rest.delete(member)
  }
  // One reader serves all the files that agree on the columns in use, and on having lost rows.
  const keys = new Map(
    [...matches].map(([layout, fields]) => [layout, JSON.stringify([layout.hybridCalendar, fields])]),
  )
  const keyOf = ({ footer, deleted }: Member<File>): string => `${!deleted} ${keys.get(footer.layout)}`
  for (const group of groupBy([...rest], keyOf).values()) {
    relations.push(await scanGroup(scan, typicalFirst(group), 'apart', engine, execution))
  }
  return unionOf(relations, scan.columns.map(scanColumnType))
}

function matchedFields<File>(
  columns: readonly ScanColumn<File>[],
  { fields }: FileLayout,
): (FileLayout['fields'][number] | undefined)[] {
  return columns.map((column) =>
    column.kind === 'stored' ? fields[findField(column.field, fields)] : undefined,
  )
}

function stitchRequest<File>(columns: readonly ScanColumn<File>[]): StitchRequest<File> {
  const usedIn = (layout: FileLayout): number[] => {
    const used = new Set(matchedFields(columns, layout))
    return [...layout.fields.keys()].filter((index) => used.has(at(layout.fields, index)))
  }
  const perFile = columns.filter((column) => column.kind === 'perFile')
  return { usedIn, perFile, needsPositions: columns.some(({ kind }) => kind === 'position') }
}

function rowCountOf<File>(members: readonly Member<File>[]): number {
  return members.reduce((sum, member) => sum + member.footer.rowCount, 0)
}

/** The engine estimates a scan's rows as those of its first file times the number of files. */
function typicalFirst<File>(members: readonly Member<File>[]): readonly Member<File>[] {
  const total = rowCountOf(members)
  if (total < FEW_ROWS) return members
  const error = (member: Member<File>): number => Math.abs(member.footer.rowCount - total / members.length)
  const typical = members.reduce((best, member) => (error(member) < error(best) ? member : best))
  return [typical, ...members.filter((member) => member !== typical)]
}

async function scanGroup<File extends DataFile>(
  scan: ParquetScan<File>,
  members: readonly Member<File>[],
  reading: 'stitched' | 'apart',
  engine: Engine,
  execution: Execution,
): Promise<Relation> {
  const first = at(members, 0)
  const { layout } = first.footer
  const origin = {
    location: first.file.location,
    hybridCalendar: layout.hybridCalendar,
    promotesIntegers: scan.promotesIntegers,
  }
  const stitched =
    reading === 'stitched' &&
    (await openStitchedSource(members, stitchRequest(scan.columns), engine, execution))
  const source = stitched || (await openApart(members, scan.columns, engine, execution))
  const columns = scan.columns.map((column) => {
    if (column.kind === 'position') return source.position
    if (column.kind === 'perFile') return source.perFileSql(column)
    const index = findField(column.field, layout.fields)
    if (index < 0) return missingFieldSql(column.field)
    return readField(column.field, at(layout.fields, index), origin)(readerColumn(index))
  })
  return `SELECT ${selectList(columns)} FROM ${source.from}`
}

/** The live rows, from files that the engine opens one by one. */
async function openApart<File>(
  members: readonly Member<File>[],
  columns: readonly ScanColumn<File>[],
  engine: Engine,
  execution: Execution,
): Promise<FileSource<File>> {
  const { layout } = at(members, 0).footer
  const deletes = await loadDeletes(members, engine, execution)
  // Parquet's bounds leave NaN out, so the engine must be told not to trust them.
  const readsFloats = columns.some((column) => containsType(scanColumnType(column), isFloating))
  const hint = members.length >= MANY_FILES || rowCountOf(members) >= MANY_ROWS ? KEEP_FOOTERS : ''
  const request: FileSourceRequest<File> = {
    files: members,
    reader: (files, options) =>
      `read_parquet(${hint}${files}, ${options}${readsFloats ? ', can_have_nan = true' : ''})`,
    columnNames: layout.fields.map((field) => field.name),
    usedNames: matchedFields(columns, layout).flatMap((field) => field?.name ?? []),
    perFile: [...columns.filter((column) => column.kind === 'perFile'), ...(deletes ? [deletes.key] : [])],
  }
  const source = await openFileSource(request, engine, execution)
  if (!deletes) return source
  const isGone = `gone._0 = ${source.perFileSql(deletes.key)} AND gone._1 = ${source.position}`
  return { ...source, from: `${source.from} ANTI JOIN ${deletes.table} AS gone ON ${isGone}` }
}

/** A table of (file's number, position), and the column that numbers the files. */
async function loadDeletes<File>(
  members: readonly Member<File>[],
  engine: Engine,
  execution: Execution,
): Promise<{ table: Sql; key: PerFileColumn<File> } | undefined> {
  if (members.every(({ deleted }) => !deleted)) return undefined
  function* rows(): Iterable<readonly Value[]> {
    for (const [number, { deleted = [] }] of members.entries()) {
      for (const position of deleted) yield [number, BigInt(position)]
    }
  }
  const numbers = new Map(members.map(({ file }, number) => [file, number]))
  return {
    table: await loadTable([INT, BIGINT], rows(), engine, execution),
    key: { kind: 'perFile', type: INT, value: (file) => numbers.get(file) as number },
  }
}
