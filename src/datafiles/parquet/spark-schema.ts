import { jsonTypeName } from '../../core/type-names.ts'
import { type StoredField, storedChildren } from '../stored-field.ts'

// Parquet has no annotation for Spark's intervals, so Spark keeps its own schema in the footer, as JSON.

export function sparkSchemaJson(fields: readonly StoredField[]): string {
  return JSON.stringify(structJson(fields))
}

function structJson(fields: readonly StoredField[]): unknown {
  const members = fields.map((field) => ({
    name: field.name,
    type: typeJson(field),
    nullable: true,
    metadata: {},
  }))
  return { type: 'struct', fields: members }
}

function typeJson(field: StoredField): unknown {
  const { type } = field
  if (type.kind === 'struct') return structJson(storedChildren(field))
  const [first, second] = storedChildren(field).map(typeJson)
  if (type.kind === 'array') return { type: 'array', elementType: first, containsNull: true }
  if (type.kind === 'map') return { type: 'map', keyType: first, valueType: second, valueContainsNull: true }
  return jsonTypeName(type)
}
