import { SparkError } from '../core/errors.ts'
import {
  type ColumnPosition,
  type Properties,
  type TableChange,
  type TableDefinition,
  withoutKeys,
} from '../core/provider.ts'
import { quoteName, typeSql } from '../core/type-names.ts'
import { type DataType, type Field, field, type Schema, sameName, structOf } from '../core/types.ts'
import { checksOf } from './constraints.ts'
import { formatError } from './errors.ts'
import type { TableFormat } from './format.ts'

// Every edit spreads the field or type that it replaces, so that a format's ids stay where they were.

export function applyChange(
  definition: TableDefinition,
  change: TableChange,
  format: TableFormat,
): TableDefinition {
  const withSchema = (schema: Schema): TableDefinition => ({ ...definition, schema })
  const editing = (path: readonly string[], edit: (target: Field) => Field): TableDefinition =>
    withSchema(editField(definition.schema, path, edit))
  switch (change.kind) {
    case 'setProperties':
      return { ...definition, properties: { ...definition.properties, ...change.properties } }
    case 'unsetProperties':
      return { ...definition, properties: withoutKeys(definition.properties, change.keys) }
    case 'setComment':
      return { ...definition, comment: change.comment }
    case 'addColumn':
      return withSchema(addField(definition.schema, change.parent, change.field, change.position))
    case 'dropColumn':
      return dropColumn(definition, change.path, format)
    case 'renameColumn':
      return renameColumn(definition, change.path, change.name)
    case 'setColumnComment':
      return editing(change.path, (target) => ({ ...target, comment: change.comment }))
    case 'setColumnType':
      return editing(change.path, (target) => ({ ...target, type: change.type }))
    case 'setColumnNullable':
      return editing(change.path, (target) => ({ ...target, nullable: change.nullable }))
    case 'setColumnDefault':
      return editing(change.path, (target) => ({ ...target, defaultSql: change.sql }))
    case 'moveColumn':
      return withSchema(
        editSiblings(definition.schema, change.path, (siblings, target) =>
          place(excluding(siblings, target), target, change.position),
        ),
      )
    case 'addCheck':
    case 'dropCheck':
      return { ...definition, properties: changeChecks(definition, change, format) }
  }
}

/** The field at a path, where an array's or map's parts go by `element`, `key` and `value`. */
export function fieldAt(schema: Schema, path: readonly string[]): Field {
  let found = field('', structOf(schema))
  for (const name of path) found = findField(membersOf(found.type), name, path)
  return found
}

export function membersOf(type: DataType): Schema {
  switch (type.kind) {
    case 'struct':
      return type.fields
    case 'array':
      return [field('element', type.element, type.containsNull)]
    case 'map':
      return [field('key', type.key, false), field('value', type.value, type.valueContainsNull)]
    default:
      return []
  }
}

function findField(fields: Schema, name: string, path: readonly string[]): Field {
  const found = fields.find((member) => sameName(member.name, name))
  if (found) return found
  const proposals = fields.map((member) => quoteName(member.name)).join(', ')
  throw new SparkError(
    'UNRESOLVED_COLUMN.WITH_SUGGESTION',
    `A column, variable, or function parameter with name ${quoteName(...path)} cannot be resolved. Did you mean one of the following? [${proposals}].`,
  )
}

function editField(schema: Schema, path: readonly string[], edit: (target: Field) => Field): Schema {
  const descend = (parent: Field, depth: number): Field => {
    const name = path[depth]
    if (name === undefined) return edit(parent)
    const member = findField(membersOf(parent.type), name, path)
    return { ...parent, type: withMember(parent.type, member, descend(member, depth + 1)) }
  }
  return membersOf(descend(field('', structOf(schema)), 0).type)
}

function withMember(type: DataType, old: Field, edited: Field): DataType {
  if (type.kind === 'array') return { ...type, element: edited.type, containsNull: edited.nullable }
  if (type.kind === 'map' && old.name === 'key') return { ...type, key: edited.type }
  if (type.kind === 'map') return { ...type, value: edited.type, valueContainsNull: edited.nullable }
  if (type.kind !== 'struct') return type
  return { ...type, fields: type.fields.map((member) => (member === old ? edited : member)) }
}

function editStruct(schema: Schema, path: readonly string[], edit: (fields: Schema) => Schema): Schema {
  return editField(schema, path, (parent) => {
    if (parent.type.kind !== 'struct') {
      const detail = `Field name ${quoteName(...path)} is invalid: it is not a struct but "${typeSql(parent.type)}".`
      throw new SparkError('INVALID_FIELD_NAME', detail)
    }
    return { ...parent, type: { ...parent.type, fields: edit(parent.type.fields) } }
  })
}

function editSiblings(
  schema: Schema,
  path: readonly string[],
  edit: (siblings: Schema, target: Field) => Schema,
): Schema {
  return editStruct(schema, path.slice(0, -1), (fields) =>
    edit(fields, findField(fields, path.at(-1) ?? '', path)),
  )
}

function excluding(fields: Schema, target: Field): Schema {
  return fields.filter((member) => member !== target)
}

function addField(
  schema: Schema,
  parent: readonly string[],
  added: Field,
  position: ColumnPosition | undefined,
): Schema {
  return editStruct(schema, parent, (fields) => {
    checkNameIsFree(fields, added.name, 'add')
    return place(fields, added, position)
  })
}

function place(fields: Schema, placed: Field, position: ColumnPosition | undefined): Schema {
  if (!position) return [...fields, placed]
  if (position.kind === 'first') return [placed, ...fields]
  const index = fields.indexOf(findField(fields, position.column, [position.column]))
  return fields.toSpliced(index + 1, 0, placed)
}

function checkNameIsFree(fields: Schema, name: string, verb: string): void {
  if (!fields.some((member) => sameName(member.name, name))) return
  const detail = `Cannot ${verb} column, because ${quoteName(name)} already exists in "${typeSql(structOf(fields))}".`
  throw new SparkError('FIELD_ALREADY_EXISTS', detail)
}

function dropColumn(
  definition: TableDefinition,
  path: readonly string[],
  format: TableFormat,
): TableDefinition {
  if (definition.partitioning.some(({ column }) => sameName(column, path.join('.')))) {
    const detail = `Dropping partition column ${quoteName(...path)} is not allowed.`
    throw formatError(format.name, 'UNSUPPORTED_DROP_PARTITION_COLUMN', '0AKDC', detail)
  }
  const schema = editSiblings(definition.schema, path, (siblings, target) => {
    if (siblings.length > 1) return excluding(siblings, target)
    const detail = `Cannot drop ${quoteName(...path)}, because it is the only column left.`
    throw formatError(format.name, 'CANNOT_DROP_ALL_COLUMNS', '0AKDC', detail)
  })
  return { ...definition, schema }
}

function renameColumn(definition: TableDefinition, path: readonly string[], name: string): TableDefinition {
  const schema = editSiblings(definition.schema, path, (siblings, target) => {
    checkNameIsFree(excluding(siblings, target), name, 'rename')
    return siblings.map((member) => (member === target ? { ...member, name } : member))
  })
  const renamed = [...path.slice(0, -1), name].join('.')
  const partitioning = definition.partitioning.map((part) =>
    sameName(part.column, path.join('.')) ? { ...part, column: renamed } : part,
  )
  return { ...definition, schema, partitioning }
}

function changeChecks(
  definition: TableDefinition,
  change: Extract<TableChange, { kind: 'addCheck' | 'dropCheck' }>,
  format: TableFormat,
): Properties {
  const { propertyPrefix } = format.checks
  const existing = checksOf(definition, format).find((check) => sameName(check.name, change.name))
  if (change.kind === 'addCheck') {
    if (!existing)
      return { ...definition.properties, [propertyPrefix + change.name.toLowerCase()]: change.sql }
    const detail = `Constraint '${change.name}' already exists. Please delete the old constraint first.`
    throw formatError(format.name, 'CONSTRAINT_ALREADY_EXISTS', '42710', detail)
  }
  if (existing) return withoutKeys(definition.properties, [propertyPrefix + existing.name])
  if (change.ifExists) return definition.properties
  const detail = `Cannot drop nonexistent constraint ${change.name}. To avoid this error, add IF EXISTS.`
  throw formatError(format.name, 'CONSTRAINT_DOES_NOT_EXIST', '42704', detail)
}
