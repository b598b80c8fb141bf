import type { Expression, Sql } from '../../../core/expression.ts'
import { at } from '../../../core/lists.ts'
import { containsType, type DataType } from '../../../core/types.ts'
import { castSql, fieldSql } from '../../emit/engine-types.ts'
import { lambdaSql, withValue } from '../../emit/template.ts'
import { mismatch } from '../arguments.ts'
import { daysSql, microsSql } from '../datetime/sql-clock.ts'
import { calendarParts } from '../datetime/sql-intervals.ts'
import { type FunctionCall, type FunctionDefinition, translated } from '../definition.ts'
import { unscaledSql } from '../number-sql.ts'
import { type Hasher, reinterpretSql } from './hasher.ts'
import { MURMUR3 } from './murmur3.ts'
import { XXHASH64 } from './xxhash64.ts'

// Spark hashes each value with the hash so far as its seed, and passes over NULL.

const SEED = 42
const FIRST_SEED = `CAST(${SEED} AS UBIGINT)`
const MOST_DIGITS_IN_A_WORD = 18
/** Nested steps run fastest, but each costs the engine milliseconds to plan. */
const MOST_NESTED_STEPS = 8

const STEPS = { word32: 'UBIGINT', word64: 'BIGINT', bytes: 'BLOB' } as const
type Step = keyof typeof STEPS

/** The input of one step of the hash, or a list of inputs in the form that `boxedSql` gives. */
interface Input<Kind = Step | 'list'> {
  readonly kind: Kind
  readonly sql: Sql
}

/** `value` may be evaluated several times. */
function inputsOf(value: Sql, type: DataType): Input[] {
  const int = (number: Sql): Input => ({
    kind: 'word32',
    sql: `CAST(CAST(${number} AS BIGINT) & ${2 ** 32 - 1} AS UBIGINT)`,
  })
  const long = (number: Sql): Input => ({
    kind: 'word64',
    sql: `CAST(${number} AS BIGINT)`,
  })
  switch (type.kind) {
    case 'date':
      return [int(daysSql(value))]
    case 'bigint':
    case 'day_time_interval':
      return [long(value)]
    case 'timestamp':
    case 'timestamp_ntz':
      return [long(microsSql(value))]
    case 'float':
      return [int(floatBitsSql(value, 'INTEGER', 0x7fc00000n))]
    case 'double':
      return [long(floatBitsSql(value, 'BIGINT', 0x7ff8000000000000n))]
    case 'decimal':
      if (type.precision <= MOST_DIGITS_IN_A_WORD) return [long(unscaledSql(value, type, 'BIGINT'))]
      return [{ kind: 'bytes', sql: fewestBytesSql(unscaledSql(value, type, 'HUGEINT')) }]
    case 'string':
      return [{ kind: 'bytes', sql: `encode(${value})` }]
    case 'binary':
      return [{ kind: 'bytes', sql: value }]
    case 'calendar_interval': {
      const { months, days, micros } = calendarParts(value)
      return [long(micros), int(days), int(months)]
    }
    case 'array': {
      const ofElement = lambdaSql((element) => inputListSql(inputsOf(element, type.element)))
      return [{ kind: 'list', sql: `flatten(list_transform(${value}, ${ofElement}))` }]
    }
    case 'struct':
      // A struct with no fields hashes as NULL does.
      if (type.fields.length === 0) return [int('NULL')]
      return type.fields.flatMap((member, index) => inputsOf(fieldSql(value, index), member.type))
    default:
      return [int(value)]
  }
}

function isSingle(input: Input): input is Input<Step> {
  return input.kind !== 'list'
}

/** A struct with a field for each kind of step, of which at most one is not NULL. */
function boxedSql(input: Input<Step>): Sql {
  const fields = Object.entries(STEPS).map(
    ([step, type]) => `${step} := ${step === input.kind ? input.sql : `CAST(NULL AS ${type})`}`,
  )
  return `struct_pack(${fields.join(', ')})`
}

function inputListSql(inputs: readonly Input[]): Sql {
  if (inputs.every(isSingle)) return `[${inputs.map(boxedSql).join(', ')}]`
  return `flatten([${inputs.map((input) => (isSingle(input) ? `[${boxedSql(input)}]` : input.sql)).join(', ')}])`
}

function hashSql(hasher: Hasher, inputs: readonly Input[]): Sql {
  if (inputs.length <= MOST_NESTED_STEPS && inputs.every(isSingle)) {
    const onlyBytes = inputs.every(({ kind }) => kind === 'bytes')
    const next = (soFar: Sql, { kind, sql }: Input<Step>): Sql =>
      withValue(soFar, (hash) => `coalesce(${hasher[onlyBytes ? 'signedBytes' : kind](sql, hash)}, ${hash})`)
    if (onlyBytes) return inputs.reduce(next, castSql(String(SEED), hasher.type))
    return hasher.signed(inputs.reduce(next, FIRST_SEED))
  }
  const next = lambdaSql((hash, box) => {
    const branches = (Object.keys(STEPS) as Step[]).map((step) => {
      const input = `struct_extract(${box}, '${step}')`
      return `WHEN ${input} IS NOT NULL THEN ${hasher[step](input, hash)}`
    })
    return `CASE ${branches.join(' ')} ELSE ${hash} END`
  })
  return hasher.signed(`list_reduce(${inputListSql(inputs)}, ${next}, ${FIRST_SEED})`)
}

/** Both zeros hash alike, and so do all NaNs. */
function floatBitsSql(value: Sql, engineType: Sql, nanBits: bigint): Sql {
  return `CASE WHEN ${value} = 0 THEN 0 WHEN isnan(${value}) THEN ${nanBits} ELSE ${reinterpretSql(value, engineType)} END`
}

/** A HUGEINT in two's complement, without the leading bytes that only repeat its sign. */
function fewestBytesSql(number: Sql): Sql {
  return `unhex(regexp_replace(lpad(hex(${number}), 32, '0'), '^(?:(?:00)+([0-7])|(?:FF)+([89A-F]))', '\\1\\2'))`
}

function hashValues(call: FunctionCall, hasher: Hasher): Expression {
  const { name, args } = call
  for (const kind of ['map', 'variant']) {
    if (!args.some((arg) => containsType(arg.type, (type) => type.kind === kind))) continue
    const shown = kind.toUpperCase()
    throw mismatch(
      call,
      `HASH_${shown}_TYPE`,
      `Input to the function \`${name}\` cannot contain the "${shown}" type.`,
    )
  }
  const sql = (...values: Sql[]): Sql => {
    const inputs = values.flatMap((value, index) => inputsOf(value, at(args, index).type))
    return hashSql(hasher, inputs)
  }
  return translated({ name, args, type: hasher.type, nullable: false, sql })
}

export const valueHashFunctions: readonly FunctionDefinition[] = [
  {
    names: ['hash'],
    summary: 'The 32-bit Murmur3 hash of the arguments.',
    arity: [1, Infinity],
    bind: (call) => hashValues(call, MURMUR3),
  },
  {
    names: ['xxhash64'],
    summary: 'The 64-bit xxHash of the arguments.',
    arity: [1, Infinity],
    bind: (call) => hashValues(call, XXHASH64),
  },
]
