import type { DataType } from './types.ts'

/** Backquotes a name unless it is a plain identifier. */
export function quoteIfNeeded(name: string): string {
  return /^[A-Za-z_][A-Za-z0-9_]*$/.test(name) ? name : quoteName(name)
}

/** A name as Spark's messages show it: `a`.`b`. */
export function quoteName(...parts: readonly string[]): string {
  return parts.map((part) => `\`${part.replaceAll('`', '``')}\``).join('.')
}

/** Text as a string literal of Spark SQL. */
export function quoteString(text: string): string {
  return `'${text.replace(/['\\]/g, '\\$&')}'`
}

/** The lower-case name that DESCRIBE and typeof() show: `map<string,int>`. */
export function typeName(type: DataType): string {
  switch (type.kind) {
    case 'string':
      return type.limit ? `${type.limit.kind}(${type.limit.length})` : 'string'
    case 'decimal':
      return `decimal(${type.precision},${type.scale})`
    case 'calendar_interval':
      return 'interval'
    case 'year_month_interval':
    case 'day_time_interval':
      return type.start === type.end ? `interval ${type.start}` : `interval ${type.start} to ${type.end}`
    case 'array':
      return `array<${typeName(type.element)}>`
    case 'map':
      return `map<${typeName(type.key)},${typeName(type.value)}>`
    case 'struct':
      return `struct<${type.fields.map((member) => `${member.name}:${typeName(member.type)}`).join(',')}>`
    default:
      return type.kind
  }
}

const JSON_NAMES: Partial<Record<DataType['kind'], string>> = {
  tinyint: 'byte',
  smallint: 'short',
  int: 'integer',
  bigint: 'long',
  string: 'string',
}

/** The name of a type without members in a schema that Spark writes as JSON: `long`. */
export function jsonTypeName(type: DataType): string {
  return JSON_NAMES[type.kind] ?? typeName(type)
}

/** The spelling in DDL and in messages: `MAP<STRING, INT>`. */
export function typeSql(type: DataType): string {
  switch (type.kind) {
    case 'array':
      return `ARRAY<${typeSql(type.element)}>`
    case 'map':
      return `MAP<${typeSql(type.key)}, ${typeSql(type.value)}>`
    case 'struct': {
      const members = type.fields.map((member) => {
        const notNull = member.nullable ? '' : ' NOT NULL'
        const comment =
          member.comment === undefined ? '' : ` COMMENT '${member.comment.replaceAll("'", "\\'")}'`
        return `${quoteIfNeeded(member.name)}: ${typeSql(member.type)}${notNull}${comment}`
      })
      return `STRUCT<${members.join(', ')}>`
    }
    default:
      return typeName(type).toUpperCase()
  }
}
