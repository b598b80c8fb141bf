import { SESSION_CATALOG, type TableEntry, type ViewEntry } from '../../core/catalog.ts'
import { unsupported } from '../../core/errors.ts'
import type { Properties, TableDefinition } from '../../core/provider.ts'
import { hadoopLocation } from '../../core/storage.ts'
import { quoteIfNeeded, quoteString, typeSql } from '../../core/type-names.ts'
import type { Field } from '../../core/types.ts'
import type { StatementOf } from '../../sql/syntax/statements.ts'
import { definitionOf } from '../browse.ts'
import type { StatementContext } from '../context.ts'
import type { StatementResult } from '../result.ts'
import { linesResult } from '../rows.ts'
import { expectedPermanent } from './errors.ts'
import { shownPairs } from './properties.ts'
import { partitionFieldSql } from './table-definition.ts'
import { requireRelation } from './targets.ts'

/** Absent clauses are `false`. */
type Clauses = readonly (string | false)[]

export async function showCreateTable(
  statement: StatementOf<'showCreateTable'>,
  context: StatementContext,
): Promise<StatementResult> {
  const found = await requireRelation(statement.name, context)
  const { entry, parts } = found
  if (found.home === 'temporary') throw expectedPermanent(parts, 'SHOW CREATE TABLE', statement.name.span)
  if (statement.asSerde && entry.kind === 'table') throw unsupported('SHOW CREATE TABLE … AS SERDE')
  const definition = await definitionOf(found, context)
  const clauses =
    entry.kind === 'view' ? viewClauses(parts, entry, definition) : tableClauses(parts, entry, definition)
  const text = clauses.map((clause) => (clause ? `${clause}\n` : '')).join('')
  return linesResult('createtab_stmt', [text])
}

function bracketed(items: readonly string[]): string {
  return `(\n  ${items.join(',\n  ')})`
}

function propertiesClause(keyword: string, properties: Properties): string | false {
  const pairs = shownPairs(properties).map(([key, value]) => `${quoteString(key)} = ${quoteString(value)}`)
  return pairs.length > 0 && `${keyword} ${bracketed(pairs)}`
}

function commentClause(comment: string | undefined): string | false {
  return comment !== undefined && `COMMENT ${quoteString(comment)}`
}

function words(clauses: Clauses): string {
  return clauses.filter(Boolean).join(' ')
}

function columnSql({ name, type, nullable, defaultSql, comment }: Field): string {
  const withDefault = defaultSql !== undefined && `DEFAULT ${defaultSql}`
  return words([
    quoteIfNeeded(name),
    typeSql(type),
    !nullable && 'NOT NULL',
    withDefault,
    commentClause(comment),
  ])
}

function tableClauses(parts: readonly string[], entry: TableEntry, definition: TableDefinition): Clauses {
  const partitions = definition.partitioning.map((field) =>
    partitionFieldSql({ ...field, column: quoteIfNeeded(field.column) }),
  )
  return [
    `CREATE TABLE ${parts.map(quoteIfNeeded).join('.')} ${bracketed(definition.schema.map(columnSql))}`,
    `USING ${entry.provider}`,
    propertiesClause('OPTIONS', entry.options),
    partitions.length > 0 && `PARTITIONED BY (${partitions.join(', ')})`,
    commentClause(definition.comment),
    !entry.managed &&
      entry.location !== undefined &&
      `LOCATION ${quoteString(hadoopLocation(entry.location))}`,
    propertiesClause('TBLPROPERTIES', definition.properties),
  ]
}

function viewClauses(
  parts: readonly string[],
  { view }: ViewEntry,
  { schema, comment, properties }: TableDefinition,
): Clauses {
  const name = parts.slice(parts[0] === SESSION_CATALOG ? 1 : 0).map(quoteIfNeeded)
  const columns = schema.map((column) => words([quoteIfNeeded(column.name), commentClause(column.comment)]))
  return [
    `CREATE VIEW ${name.join('.')} ${bracketed(columns)}`,
    commentClause(comment),
    propertiesClause('TBLPROPERTIES', properties),
    `WITH SCHEMA ${view.schemaMode}`,
    `AS ${view.sql}`,
  ]
}
