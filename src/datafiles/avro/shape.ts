import { unsupported } from '../../core/errors.ts'
import { at } from '../../core/lists.ts'
import {
  arrayOf,
  type DataType,
  decimal,
  type Field,
  mapOf,
  type Schema,
  type SimpleKind,
  STRING,
  structOf,
} from '../../core/types.ts'

export type AvroSchema = string | readonly AvroSchema[] | AvroNode

export interface AvroNode {
  readonly type: AvroSchema
  readonly name?: string
  readonly namespace?: string
  readonly fields?: readonly AvroField[]
  readonly items?: AvroSchema
  readonly values?: AvroSchema
  readonly logicalType?: string
  readonly precision?: number
  readonly scale?: number
  readonly size?: number
}

export interface AvroField {
  readonly name: string
  readonly type: AvroSchema
  readonly doc?: string
  readonly default?: unknown
}

/** An Avro type, with names resolved and null taken out of its union. */
export interface Shape {
  readonly type: DataType
  readonly nullable: boolean
  readonly node: AvroNode
  /** A record's fields, an array's items or a map's values. */
  readonly children: readonly Shape[]
}

const PRIMITIVES: Readonly<Record<string, SimpleKind | 'string'>> = {
  null: 'void',
  boolean: 'boolean',
  int: 'int',
  long: 'bigint',
  float: 'float',
  double: 'double',
  string: 'string',
  enum: 'string',
  bytes: 'binary',
  fixed: 'binary',
}

/** By the type that each annotates. On any other, Avro's specification has it ignored. */
const LOGICAL_TYPES: Readonly<Record<string, SimpleKind>> = {
  'int date': 'date',
  'long timestamp-millis': 'timestamp',
  'long timestamp-micros': 'timestamp',
  'long local-timestamp-millis': 'timestamp_ntz',
  'long local-timestamp-micros': 'timestamp_ntz',
}

export function shapeOf(schema: AvroSchema, named = new Map<string, Shape>(), namespace = ''): Shape {
  if (Array.isArray(schema)) {
    const branches = schema.filter((branch) => branch !== 'null')
    if (branches.length > 1) throw unsupported('An Avro field that is a union of several types')
    return { ...shapeOf(branches[0] ?? 'null', named, namespace), nullable: branches.length < schema.length }
  }
  if (typeof schema === 'string') {
    return named.get(`${namespace}.${schema}`) ?? named.get(schema) ?? shapeOf({ type: schema })
  }
  const node = schema as AvroNode
  if (typeof node.type !== 'string') return shapeOf(node.type, named, namespace)
  const inner = namespaceOf(node, namespace)
  const parts = node.fields?.map((member) => member.type) ?? [node.items ?? node.values ?? 'null']
  const isNested = ['record', 'array', 'map'].includes(node.type)
  const children = isNested ? parts.map((part) => shapeOf(part, named, inner)) : []
  const shape = { type: sparkType(node, children), nullable: node.type === 'null', node, children }
  if (node.name) named.set(node.name.includes('.') || !inner ? node.name : `${inner}.${node.name}`, shape)
  return shape
}

/** A name with dots brings its own. */
function namespaceOf({ name = '', namespace }: AvroNode, enclosing: string): string {
  const lastDot = name.lastIndexOf('.')
  return lastDot >= 0 ? name.slice(0, lastDot) : (namespace ?? enclosing)
}

function sparkType(node: AvroNode, children: readonly Shape[]): DataType {
  if (node.type === 'array') return arrayOf(at(children, 0).type, at(children, 0).nullable)
  if (node.type === 'map') return mapOf(STRING, at(children, 0).type, at(children, 0).nullable)
  if (node.fields) {
    const fields = node.fields.map(({ name, doc }, index): Field => {
      if (typeof name !== 'string') throw new Error('a field of its Avro schema has no name')
      const { type, nullable } = at(children, index)
      return { name, type, nullable, ...(doc && typeof doc === 'string' ? { comment: doc } : {}) }
    })
    return structOf(fields)
  }
  const isBytes = node.type === 'bytes' || node.type === 'fixed'
  if (isBytes && node.logicalType === 'decimal') return decimalOf(node)
  const kind = LOGICAL_TYPES[`${node.type} ${node.logicalType}`] ?? PRIMITIVES[String(node.type)]
  if (!kind) throw unsupported(`The Avro type ${node.type}`)
  return { kind }
}

function decimalOf({ precision = 0, scale = 0 }: AvroNode): DataType {
  if (!Number.isInteger(precision) || !Number.isInteger(scale)) {
    throw new Error('a decimal of its Avro schema has no whole precision or scale')
  }
  return decimal(precision, scale)
}

export function fieldsOf(record: Shape): Schema {
  return record.type.kind === 'struct' ? record.type.fields : []
}
