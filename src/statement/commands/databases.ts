import { type SchemaEntry, SESSION_CATALOG } from '../../core/catalog.ts'
import { schemaNotFound } from '../../core/catalog-errors.ts'
import { SparkError } from '../../core/errors.ts'
import { at } from '../../core/lists.ts'
import { withoutKeys } from '../../core/provider.ts'
import { hadoopLocation } from '../../core/storage.ts'
import { quoteName } from '../../core/type-names.ts'
import { sameName } from '../../core/types.ts'
import type { ObjectName, StatementOf } from '../../sql/syntax/statements.ts'
import type { StatementContext } from '../context.ts'
import { findCatalog, GLOBAL_TEMP, qualifySchema, requireSchema, tooManyParts } from '../names.ts'
import type { StatementResult } from '../result.ts'
import { rowsResult, textColumns } from '../rows.ts'
import { invalidOperation } from './errors.ts'
import { shownPairs } from './properties.ts'
import { editorOf, partsOf, resolveLocation } from './targets.ts'

export async function createDatabase(
  statement: StatementOf<'createDatabase'>,
  context: StatementContext,
): Promise<void> {
  const parts = await partsOf(statement.name, context)
  const namespace = findCatalog(at(parts, 0), context) ? parts.slice(1) : parts
  if (namespace.length > 1) throw tooManyParts(context.session.catalog, namespace)
  const { catalog, name } = qualifySchema(parts, context)
  if (catalog.name === SESSION_CATALOG && sameName(name, GLOBAL_TEMP)) {
    throw invalidOperation(
      `${GLOBAL_TEMP} is a system preserved database, you cannot create a database with this name.`,
    )
  }
  const { comment, properties } = statement
  const location =
    statement.location === undefined ? undefined : await resolveLocation(statement.location, context)
  const schema = { name, comment, location, owner: context.user, properties }
  if ((await editorOf(catalog).createSchema(schema, context)) || statement.ifNotExists) return
  throw new SparkError(
    'SCHEMA_ALREADY_EXISTS',
    `Cannot create schema ${quoteName(name)} because it already exists. Choose a different name, drop the existing schema, or add the IF NOT EXISTS clause to tolerate pre-existing schema.`,
  )
}

export async function dropDatabase(
  statement: StatementOf<'dropDatabase'>,
  context: StatementContext,
): Promise<void> {
  const { catalog, name } = qualifySchema(await partsOf(statement.name, context), context)
  const schema = await catalog.findSchema(name, context)
  if (schema?.name === catalog.defaultSchema) {
    throw new SparkError(
      'UNSUPPORTED_FEATURE.DROP_DATABASE',
      `The feature is not supported: Drop the default database ${quoteName(catalog.name, schema.name)}.`,
    )
  }
  const dropped = schema && (await editorOf(catalog).dropSchema(schema.name, statement.cascade, context))
  if (!dropped && !statement.ifExists) throw schemaNotFound([catalog.name, name])
}

async function change(
  name: ObjectName,
  context: StatementContext,
  changed: (schema: SchemaEntry) => Partial<SchemaEntry>,
): Promise<void> {
  const wanted = qualifySchema(await partsOf(name, context), context)
  const { catalog, schema } = await requireSchema([wanted.catalog.name, wanted.name], context)
  await editorOf(catalog).alterSchema(
    schema.name,
    (current) => ({ ...current, ...changed(current) }),
    context,
  )
}

export async function alterDatabase(
  { name, action }: StatementOf<'alterDatabase'>,
  context: StatementContext,
): Promise<void> {
  switch (action.kind) {
    case 'setProperties':
      return change(name, context, ({ properties }) => ({
        properties: { ...properties, ...action.properties },
      }))
    case 'unsetProperties':
      return change(name, context, ({ properties }) => ({ properties: withoutKeys(properties, action.keys) }))
    case 'setLocation': {
      const location = await resolveLocation(action.location, context)
      return change(name, context, () => ({ location }))
    }
  }
}

export function commentOnDatabase(
  { name, comment }: StatementOf<'commentOnDatabase'>,
  context: StatementContext,
): Promise<void> {
  return change(name, context, () => ({ comment }))
}

export async function describeDatabase(
  statement: { readonly name: ObjectName; readonly extended: boolean },
  context: StatementContext,
): Promise<StatementResult> {
  const { catalog, schema } = await requireSchema(await partsOf(statement.name, context), context)
  const rows = [
    ['Catalog Name', catalog.name],
    ['Namespace Name', schema.name],
    ['Comment', schema.comment ?? ''],
    ['Location', hadoopLocation(schema.location ?? '')],
    ['Owner', schema.owner ?? ''],
  ]
  if (statement.extended) {
    const pairs = shownPairs(schema.properties).map(([key, value]) => `(${key},${value})`)
    rows.push(['Properties', pairs.length > 0 ? `(${pairs.join(', ')})` : ''])
  }
  return rowsResult(textColumns('info_name', 'info_value'), rows)
}
