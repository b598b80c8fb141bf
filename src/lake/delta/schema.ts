import { jsonTypeName, typeName, typeSql } from '../../core/type-names.ts'
import {
  arrayOf,
  childTypes,
  containsType,
  type DataType,
  type Field,
  mapOf,
  type Schema,
  structOf,
} from '../../core/types.ts'
import type { StoredField } from '../../datafiles/stored-field.ts'
import { parseDataType } from '../../sql/syntax/parser.ts'
import { membersOf } from '../schema-changes.ts'

type FieldMetadata = Readonly<Record<string, unknown>>

/** A field that was read from the log. One that ALTER has just added has neither part. */
export interface DeltaField extends Field {
  readonly metadata?: FieldMetadata
  /** The type that the log gave it. */
  readonly loggedType?: DataType
}

export type MappingMode = 'none' | 'name' | 'id'

export const PHYSICAL_NAME = 'delta.columnMapping.physicalName'
export const COLUMN_ID = 'delta.columnMapping.id'
export const TYPE_CHANGES = 'delta.typeChanges'
const DECLARED_TYPE = '__CHAR_VARCHAR_TYPE_STRING'
const DEFAULT = 'CURRENT_DEFAULT'

type TypeJson =
  | string
  | { readonly type: 'udt' }
  | { readonly type: 'struct'; readonly fields: readonly FieldJson[] }
  | { readonly type: 'array'; readonly elementType: TypeJson; readonly containsNull: boolean }
  | {
      readonly type: 'map'
      readonly keyType: TypeJson
      readonly valueType: TypeJson
      readonly valueContainsNull: boolean
    }

interface FieldJson {
  readonly name: string
  readonly type: TypeJson
  readonly nullable: boolean
  readonly metadata?: FieldMetadata
}

export class UserDefinedType extends Error {
  override readonly message = 'a user-defined type'
}

export function parseSchema(text: string): readonly DeltaField[] {
  const type = parseType(JSON.parse(text))
  if (type.kind !== 'struct') throw new Error('the schema is not a struct')
  return type.fields
}

function parseType(json: TypeJson): DataType {
  if (typeof json === 'string') return parseDataType(json)
  switch (json.type) {
    case 'struct':
      return structOf(json.fields.map(parseField))
    case 'array':
      return arrayOf(parseType(json.elementType), json.containsNull)
    case 'map':
      return mapOf(parseType(json.keyType), parseType(json.valueType), json.valueContainsNull)
    case 'udt':
      throw new UserDefinedType()
    default:
      throw new Error(`the type ${JSON.stringify(json)} is unknown`)
  }
}

function parseField({ name, type: typeJson, nullable, metadata = {} }: FieldJson): DeltaField {
  const text = (key: string): string | undefined =>
    typeof metadata[key] === 'string' ? metadata[key] : undefined
  const declared = text(DECLARED_TYPE)
  const type = declared ? withLimits(parseType(typeJson), parseDeclared(declared)) : parseType(typeJson)
  return {
    name,
    type,
    nullable,
    comment: text('comment'),
    defaultSql: text(DEFAULT),
    metadata,
    loggedType: type,
  }
}

/** Spark does not quote the field names in this text, so one with an odd name cannot be parsed. */
export function parseDeclared(text: string): DataType {
  return parseDataType(text.replace(/(?<=[<,])([^<>,:`()]+):/g, '`$1`:'))
}

/** The log's types say `string`; CHAR and VARCHAR are noted beside them. */
function withLimits(type: DataType, declared: DataType | undefined): DataType {
  const [first, second] = declared ? childTypes(declared) : []
  switch (type.kind) {
    case 'string':
      return declared?.kind === 'string' ? declared : type
    case 'array':
      return { ...type, element: withLimits(type.element, first) }
    case 'map':
      return { ...type, key: withLimits(type.key, first), value: withLimits(type.value, second) }
    case 'struct': {
      const members = declared ? childTypes(declared) : []
      const limited = (field: Field, index: number): DeltaField => {
        const inner = withLimits(field.type, members[index])
        return { ...field, type: inner, loggedType: inner }
      }
      return structOf(type.fields.map(limited))
    }
    default:
      return type
  }
}

export function schemaText(schema: Schema): string {
  return JSON.stringify(typeJsonOf(structOf(schema)))
}

export function typeJsonOf(type: DataType): TypeJson {
  switch (type.kind) {
    case 'struct':
      return { type: 'struct', fields: type.fields.map(fieldJsonOf) }
    case 'array':
      return { type: 'array', elementType: typeJsonOf(type.element), containsNull: type.containsNull }
    case 'map': {
      const { key, value, valueContainsNull } = type
      return { type: 'map', keyType: typeJsonOf(key), valueType: typeJsonOf(value), valueContainsNull }
    }
    default:
      return jsonTypeName(type)
  }
}

function fieldJsonOf({ name, type, nullable, comment, defaultSql, metadata }: DeltaField): FieldJson {
  const hasLimit = containsType(type, (inner) => inner.kind === 'string' && inner.limit !== undefined)
  const notes = { comment, [DEFAULT]: defaultSql, [DECLARED_TYPE]: hasLimit ? declaredText(type) : undefined }
  return { name, type: typeJsonOf(type), nullable, metadata: { ...metadata, ...notes } }
}

function declaredText(type: DataType): string {
  const hasPlainNames = allFields([{ name: 'top', type, nullable: true }]).every(({ name }) =>
    /^\w+$/.test(name),
  )
  return hasPlainNames ? typeName(type) : typeSql(type)
}

/** The columns, and the struct fields in them at any depth. */
export function allFields(schema: Schema): DeltaField[] {
  const within = (type: DataType): DeltaField[] =>
    type.kind === 'struct' ? allFields(type.fields) : childTypes(type).flatMap(within)
  return schema.flatMap((field) => [field, ...within(field.type)])
}

export function physicalName({ name, metadata }: DeltaField, mode: MappingMode): string {
  const physical = mode === 'none' ? undefined : metadata?.[PHYSICAL_NAME]
  return typeof physical === 'string' ? physical : name
}

/** With `withIds`, files are written with field ids, or matched by them. */
export function storedField(field: DeltaField, mode: MappingMode, withIds: boolean): StoredField {
  const id = withIds && mode !== 'none' ? field.metadata?.[COLUMN_ID] : undefined
  return {
    name: physicalName(field, mode),
    type: field.type,
    id: typeof id === 'number' ? id : undefined,
    children: membersOf(field.type).map((member) => storedField(member, mode, withIds)),
  }
}
