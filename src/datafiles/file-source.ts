import type { Execution, Relation } from '../core/execution.ts'
import type { Sql } from '../core/expression.ts'
import { at } from '../core/lists.ts'
import { type DataType, sameName } from '../core/types.ts'
import type { Value } from '../core/value.ts'
import type { Engine } from '../engine/engine.ts'
import { engineType, positionName } from '../sql/emit/engine-types.ts'
import { identifierSql, literalSql, stringSql } from '../sql/emit/literals.ts'
import type { PerFileColumn } from './data-file.ts'
import { columnsInPaths, type LocalFile } from './hive-columns.ts'

/** More rows than this are quicker to load into a table than to parse as text. */
const MOST_INLINE_ROWS = 50
const MOST_INLINE_FILES = 4

const VIRTUAL_COLUMNS = ['filename', 'file_index', 'file_row_number']

export interface FileSourceRequest<File> {
  /** At least one. */
  readonly files: readonly LocalFile<File>[]
  /** The call of the engine's reader, given its list of files and the arguments that must follow. */
  readonly reader: (files: Sql, options: Sql) => Sql
  /** The names of the reader's own columns, in order. */
  readonly columnNames: readonly string[]
  /** Those of them that the query uses. */
  readonly usedNames: readonly string[]
  readonly perFile: readonly PerFileColumn<File>[]
}

export interface FileSource<File> {
  /** All that follows FROM. */
  readonly from: Sql
  /** The row's place in its file. */
  readonly position: Sql
  perFileSql(column: PerFileColumn<File>): Sql
}

/** One of the reader's own columns. They go by position, under names that no folder can have. */
export function readerColumn(index: number): Sql {
  return `files.${readerAlias(index)}`
}

export function readerAlias(index: number): Sql {
  return `"=${index}"`
}

export const ROW_POSITION: Sql = 'files.file_row_number'

/** A FROM clause over files, with each per-file column in the cheapest form that gives its values. */
export async function openFileSource<File>(
  request: FileSourceRequest<File>,
  engine: Engine,
  execution: Execution,
): Promise<FileSource<File>> {
  const { files, columnNames } = request
  const sqlOf = new Map<PerFileColumn<File>, Sql>()
  const unsolved = (): PerFileColumn<File>[] => request.perFile.filter((column) => !sqlOf.has(column))

  for (const column of request.perFile) {
    const first = column.value(at(files, 0).file)
    if (files.every(({ file }) => Object.is(column.value(file), first))) {
      sqlOf.set(column, literalSql(first, column.type))
    } else if (files.every(({ file, path }) => column.value(file) === path)) {
      sqlOf.set(column, 'files.filename')
    }
  }

  const inPaths = columnsInPaths(files, unsolved(), [...request.usedNames, ...VIRTUAL_COLUMNS])
  const pathTypes = new Map<string, Sql>()
  for (const column of inPaths) {
    const name = column.folderName as string
    const overridden = columnNames.findIndex((own) => sameName(own, name))
    sqlOf.set(column, overridden >= 0 ? readerColumn(overridden) : `files.${identifierSql(name)}`)
    pathTypes.set(name, `${stringSql(name)}: ${stringSql(engineType(column.type))}`)
  }
  const hive = `hive_partitioning = true, hive_types_autocast = false, hive_types = {${[...pathTypes.values()].join(', ')}}`
  const list = fileListSql(files.map(({ path }) => path))
  const aliases = columnNames.map((_, index) => readerAlias(index)).join(', ')
  let from = `${request.reader(list, inPaths.length > 0 ? hive : 'hive_partitioning = false')} AS files(${aliases})`

  const joined = unsolved()
  if (joined.length > 0) {
    // Whatever lets the engine drop files from its list also renumbers them.
    const byPath = inPaths.length > 0 || [...sqlOf.values()].includes('files.filename')
    const types: DataType[] = [{ kind: byPath ? 'string' : 'bigint' }, ...joined.map((column) => column.type)]
    const rows = files.map(({ file, path }, index) => {
      return [byPath ? path : BigInt(index), ...joined.map((column) => column.value(file))]
    })
    const key = byPath ? 'files.filename = facts._0' : 'files.file_index = CAST(facts._0 AS UBIGINT)'
    from += ` JOIN ${await factsTable(types, rows, engine, execution)} AS facts ON ${key}`
    for (const [index, column] of joined.entries()) sqlOf.set(column, `facts.${positionName(index + 1)}`)
  }
  return { from, position: ROW_POSITION, perFileSql: (column) => sqlOf.get(column) as Sql }
}

/** Structs, since a plain string would be taken for a glob. The engine parses JSON far sooner than SQL. */
export function fileListSql(paths: readonly string[]): Sql {
  if (paths.length <= MOST_INLINE_FILES) {
    return `[${paths.map((path) => `{filename: ${stringSql(path)}}`).join(', ')}]`
  }
  const entries = JSON.stringify(paths.map((filename) => ({ filename })))
  return `from_json(${stringSql(entries)}, '[{"filename": "VARCHAR"}]')`
}

async function factsTable(
  types: readonly DataType[],
  rows: readonly (readonly Value[])[],
  engine: Engine,
  execution: Execution,
): Promise<Sql> {
  if (rows.length > MOST_INLINE_ROWS) return loadTable(types, rows, engine, execution)
  const tuples = rows.map(
    (row) => `(${row.map((value, index) => literalSql(value, at(types, index))).join(', ')})`,
  )
  return `(FROM (VALUES ${tuples.join(', ')}) AS listed(${types.map((_, index) => positionName(index)).join(', ')}))`
}

/** A table with columns `_0`, `_1`, … that lasts as long as the statement. */
export async function loadTable(
  types: readonly DataType[],
  rows: Iterable<readonly Value[]>,
  engine: Engine,
  execution: Execution,
): Promise<Sql> {
  const columns = types.map((type, index) => `${positionName(index)} ${engineType(type)}`)
  const table = await engine.load(columns.join(', '), types, rows)
  execution.defer(() => table.drop())
  return table.name
}

/** A relation's select list. SQL wants one column at least. */
export function selectList(columns: readonly Sql[]): Sql {
  return columns.map((sql, index) => `${sql} AS ${positionName(index)}`).join(', ') || 'true AS _row'
}

/** The rows of all the relations, which have these types. There may be none. */
export function unionOf(relations: readonly Relation[], types: readonly DataType[]): Relation {
  if (relations.length === 0) {
    return `SELECT ${selectList(types.map((type) => literalSql(null, type)))} WHERE false`
  }
  if (relations.length === 1) return at(relations, 0)
  // Halving keeps the tree within the depth that the engine allows.
  const middle = relations.length >>> 1
  const halves = [relations.slice(0, middle), relations.slice(middle)].map((half) => unionOf(half, types))
  return `(${halves.join(') UNION ALL (')})`
}
