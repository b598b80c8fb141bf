import { SQLSTATES } from './generated/sqlstates.ts'

type MainCondition = keyof typeof SQLSTATES

/** One of Spark's error conditions, with or without a subcondition. */
export type SparkCondition = MainCondition | `${MainCondition}.${string}`

/** A condition that Spark does not define: a table format's, or ours. */
export interface OtherCondition {
  readonly name: string
  readonly sqlState: string
}

export type Condition = SparkCondition | OtherCondition

/** A stretch of a statement's text, in UTF-16 offsets. `end` is exclusive. */
export interface Span {
  readonly start: number
  readonly end: number
}

export interface ErrorDetails {
  readonly span?: Span
  readonly cause?: unknown
}

export function describeCondition(condition: Condition): OtherCondition {
  if (typeof condition !== 'string') return condition
  const main = condition.split('.')[0] as MainCondition
  return { name: condition, sqlState: SQLSTATES[main] }
}

/** Every failure that a client may see. Anything else that is thrown is a fault of ours. */
export class SparkError extends Error {
  override readonly name = 'SparkError'
  readonly condition: string
  readonly sqlState: string
  /** The sentence without condition, SQLSTATE and position. */
  readonly detail: string
  /** Set by the innermost layer that knows where in the text the cause lies. */
  span: Span | undefined

  constructor(condition: Condition, detail: string, details: ErrorDetails = {}) {
    const { name, sqlState } = describeCondition(condition)
    super(`[${name}] ${detail} SQLSTATE: ${sqlState}`, { cause: details.cause })
    this.condition = name
    this.sqlState = sqlState
    this.detail = detail
    this.span = details.span
  }

  /** The message with Spark's `line 1 pos 7` ending, given the text that the span points into. */
  messageIn(statement: string): string {
    if (!this.span) return this.message
    const lines = statement.slice(0, this.span.start).split('\n')
    const column = [...(lines.at(-1) ?? '')].length
    return `${this.message}; line ${lines.length} pos ${column}`
  }
}

export const NOT_SUPPORTED: OtherCondition = { name: 'SLUICE_UNSUPPORTED', sqlState: '0A000' }
export const LIMIT_EXCEEDED: OtherCondition = { name: 'SLUICE_LIMIT_EXCEEDED', sqlState: '54000' }

/** Valid Spark that we cannot answer exactly. `construct` names it: "The ORC format". */
export function unsupported(construct: string, span?: Span): SparkError {
  return new SparkError(NOT_SUPPORTED, `${construct} is not supported by Sluice.`, { span })
}

/** Says that a later release wrote a file of ours. It is whole, so nothing here may invite deleting it. */
export function tooNewText(location: string, format: number, newestKnown: number): string {
  return `${location} has format ${format}, and this Sluice reads up to ${newestKnown}. Upgrade Sluice.`
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error)
}

export function isFullDisk(error: unknown): boolean {
  return error instanceof Error && 'code' in error && (error.code === 'ENOSPC' || error.code === 'EDQUOT')
}

export function diskFull(cause: unknown): SparkError {
  const detail = 'The disk has no room for what the statement writes or spills.'
  return new SparkError({ name: 'SLUICE_DISK_FULL', sqlState: '53100' }, detail, { cause })
}

export function asSparkError(error: unknown): SparkError {
  if (error instanceof SparkError) return error
  if (isFullDisk(error)) return diskFull(error)
  return new SparkError('INTERNAL_ERROR', messageOf(error), { cause: error })
}
