import type { Relation } from '../../core/execution.ts'
import type { Sql } from '../../core/expression.ts'
import { at, groupBy } from '../../core/lists.ts'
import { BIGINT, field, INT, type Schema, STRING, sameName } from '../../core/types.ts'
import { selectList, unionOf } from '../../datafiles/file-source.ts'
import type { StoredField } from '../../datafiles/stored-field.ts'
import { positionName } from '../../sql/emit/engine-types.ts'
import { FILE_COLUMN, ROW_COLUMN } from '../format.ts'
import { type DataColumns, equalityJoins, SEQUENCE } from './equality-deletes.ts'
import type { IcebergFile } from './file-index.ts'
import type { StoredFile } from './known-files.ts'
import type { FieldJson } from './metadata.ts'
import type { PartitionSpec } from './partition-spec.ts'
import { type DeletedRows, deletedPositions, fewDeletedRows } from './position-deletes.ts'
import { type EntryColumn, type Reading, scanEntries } from './stored-files.ts'
import type { TableLayout } from './table-layout.ts'
import { sparkType } from './types.ts'

const ROW_ID: StoredField = { id: 2147483540, name: '_row_id', type: BIGINT }
const LAST_UPDATED: StoredField = { id: 2147483539, name: '_last_updated_sequence_number', type: BIGINT }

const POSITION: EntryColumn = { kind: 'position' }
const FIRST_ROW_ID: EntryColumn = {
  kind: 'perFile',
  type: BIGINT,
  value: ({ entry }) => entry.firstRowId ?? null,
}

/** What version 3 keeps with a row when it moves to another file. */
export function lineageFields({ formatVersion }: TableLayout): StoredField[] {
  return formatVersion >= 3 ? [ROW_ID, LAST_UPDATED] : []
}

export function hiddenColumnsOf(layout: TableLayout): Schema {
  const columns = [
    field(FILE_COLUMN, STRING, false),
    field(ROW_COLUMN, BIGINT, false),
    field('_file', STRING, false),
    field('_pos', BIGINT, false),
    field('_spec_id', INT),
    ...lineageFields(layout).map(({ name, type }) => field(name, type)),
  ]
  return columns.filter(({ name }) => !layout.schema.fields.some((column) => sameName(column.name, name)))
}

export async function readFiles(
  files: readonly IcebergFile[],
  columns: readonly string[],
  reading: Reading,
): Promise<Relation> {
  const { layout } = reading
  const relations: Relation[] = []
  const deleted = await fewDeletedRows(files, reading)
  const needsJoin = (file: IcebergFile): boolean =>
    file.hasDeletes && file.deletes.length > (deleted ? file.positionDeletes.length : 0)
  for (const group of groupBy(files, (file) => `${file.entry.specId} ${needsJoin(file)}`).values()) {
    relations.push(await readGroup(group, columns, deleted, reading))
  }
  const fields = [...layout.definition.schema, ...hiddenColumnsOf(layout)]
  const types = new Map(fields.map(({ name, type }) => [name, type]))
  return unionOf(
    relations,
    columns.flatMap((name) => types.get(name) ?? []),
  )
}

/** The files share a partition spec. */
async function readGroup(
  files: readonly IcebergFile[],
  columns: readonly string[],
  deleted: DeletedRows | undefined,
  reading: Reading,
): Promise<Relation> {
  const { layout } = reading
  const data = new ScannedColumns(layout, layout.spec(at(files, 0).entry.specId))
  const selected = columns.map((name) => data.addNamed(name))
  const joins = await equalityJoins(files, data, reading)
  if (!deleted && files.some((file) => file.positionDeletes.length > 0)) {
    const numbers = new Map(files.map((file, number) => [file.entry, number]))
    const number = data.add({ kind: 'perFile', type: INT, value: ({ entry }) => numbers.get(entry) ?? null })
    const gone = await deletedPositions(files, reading)
    joins.unshift(`ANTI JOIN (${gone}) gone ON gone._0 = ${number} AND gone._1 = ${data.add(POSITION)}`)
  }
  const entries = files.map((file) => file.entry)
  const deletedRows = ({ entry }: StoredFile): readonly number[] | undefined => deleted?.get(entry)
  const stored = await scanEntries(entries, { columns: data.columns, deletedRows }, reading)
  return `SELECT ${selectList(selected)} FROM (${stored}) stored ${joins.join(' ')}`
}

class ScannedColumns implements DataColumns {
  readonly columns: EntryColumn[] = []

  constructor(
    private readonly layout: TableLayout,
    private readonly spec: PartitionSpec,
  ) {}

  add(column: EntryColumn): Sql {
    if (!this.columns.includes(column)) this.columns.push(column)
    return `stored.${positionName(this.columns.indexOf(column))}`
  }

  /** Files that were imported from Hive have their partition values only in the manifest. */
  addField(column: FieldJson): Sql {
    const index = this.spec.identityIndex(column.id)
    if (index < 0) return this.add({ kind: 'stored', field: this.layout.fieldToRead(column) })
    return this.add({
      kind: 'perFile',
      type: sparkType(column.type),
      value: ({ entry }) => entry.partition[index] ?? null,
      folderName: at(this.spec.fields, index).name,
    })
  }

  addNamed(name: string): Sql {
    const column = this.layout.column(name)
    if (column) return this.addField(column)
    switch (name) {
      case FILE_COLUMN:
        return this.add({ kind: 'perFile', type: STRING, value: ({ location }) => location })
      case '_file':
        return this.add({ kind: 'perFile', type: STRING, value: ({ entry }) => entry.path })
      case '_spec_id':
        return this.add({ kind: 'perFile', type: INT, value: ({ entry }) => entry.specId })
      case ROW_ID.name:
        return `coalesce(${this.add({ kind: 'stored', field: ROW_ID })}, ${this.add(FIRST_ROW_ID)} + ${this.add(POSITION)})`
      case LAST_UPDATED.name: {
        // Rows have no lineage until the first commit after an upgrade.
        const inherited = `CASE WHEN ${this.add(FIRST_ROW_ID)} IS NOT NULL THEN ${this.add(SEQUENCE)} END`
        return `coalesce(${this.add({ kind: 'stored', field: LAST_UPDATED })}, ${inherited})`
      }
      case ROW_COLUMN:
      case '_pos':
        return this.add(POSITION)
      default:
        throw new Error(`The table has no column ${name}`)
    }
  }
}
