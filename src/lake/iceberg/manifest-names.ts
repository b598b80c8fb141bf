import { entrySchema, listSchema } from './manifest-schemas.ts'
import { NEWEST_FORMAT_VERSION } from './metadata.ts'

// The specification knows a manifest's fields by their ids, and our decoders by their usual names.

interface AvroField {
  name: string
  readonly 'field-id'?: number
  readonly type: unknown
}

/** Its fields are the table's, with ids and names of their own. */
const PARTITION = 'partition'

const OUR_SCHEMAS = [entrySchema(NEWEST_FORMAT_VERSION, { fields: [] }), listSchema(NEWEST_FORMAT_VERSION)]
const NAME_BY_ID = new Map(Array.from(fieldsIn(OUR_SCHEMAS), (field) => [field['field-id'], field.name]))
const USUAL_NAMES = new Set(NAME_BY_ID.values())

/** A writer's schema with the usual names. Throws unless it then has each of the `required` ones. */
export function withUsualNames(schemaText: string, required: readonly string[]): string {
  const schema: unknown = JSON.parse(schemaText)
  const missing = new Set(required)
  for (const field of fieldsIn(schema)) {
    if (!USUAL_NAMES.has(field.name)) field.name = NAME_BY_ID.get(field['field-id']) ?? field.name
    missing.delete(field.name)
  }
  if (missing.size > 0) throw new Error(`its schema has no field ${[...missing].join(' or ')}`)
  return JSON.stringify(schema)
}

function* fieldsIn(schema: unknown): Generator<AvroField> {
  if (typeof schema !== 'object' || schema === null) return
  if (Array.isArray(schema)) {
    for (const branch of schema) yield* fieldsIn(branch)
    return
  }
  const { items, fields = [] } = schema as { items?: unknown; fields?: AvroField[] }
  yield* fieldsIn(items)
  for (const field of fields) {
    yield field
    if (field.name !== PARTITION) yield* fieldsIn(field.type)
  }
}
