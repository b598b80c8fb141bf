import type { Relation } from '../../core/execution.ts'
import type { Sql } from '../../core/expression.ts'
import { at } from '../../core/lists.ts'
import { BOOLEAN, type DataType, type Field, STRING } from '../../core/types.ts'
import type { Value } from '../../core/value.ts'
import { selectList } from '../../datafiles/file-source.ts'
import { positionName } from '../../sql/emit/engine-types.ts'
import { FILE_COLUMN } from '../format.ts'
import type { TableLayout } from './layout.ts'
import { keyColumnsOf, type LogRecord } from './log-reader.ts'
import { keySql } from './record-keys.ts'

/** The slice's id, the key, whether it is a delete, and a `GAP` for each field that a partial update leaves. */
const LOG_PREFIX = [STRING, STRING, BOOLEAN, STRING]
const GAP = '?'

/** A relation of `Merge.baseFields`, and a table of `Merge.logRow`s. */
export interface MergeInputs {
  readonly base: Relation
  readonly log: Sql
}

/** The SQL that lays log records over base rows. */
export class Merge {
  readonly baseFields: readonly Field[]
  readonly logTypes: readonly DataType[]
  readonly #ordering: readonly Field[]
  readonly #sameKey: Sql
  readonly #logWins: Sql
  /** Whether the record takes the base row's place. */
  readonly #beaten: Sql
  #hasGaps = false

  /** `fields` are wanted of both sides, and `ofBase` of the base rows alone. */
  constructor(
    layout: TableLayout,
    private readonly fields: readonly Field[],
    ofBase: readonly Field[] = [],
  ) {
    const ordering = layout.config.eventTimeFields.map((name) => layout.field(name))
    const keys = keyColumnsOf(layout)
    const slice = layout.field(FILE_COLUMN)
    this.#ordering = ordering
    this.baseFields = [...new Set([...fields, ...ofBase, ...ordering, ...keys, slice])]
    this.logTypes = [...LOG_PREFIX, ...[...fields, ...ordering].map(({ type }) => type)]

    const keyParts = this.#inBase(keys)
    const baseKey = layout.config.hasMetaFields ? at(keyParts, 0) : keySql(keys, keyParts, keys.length > 1)
    this.#sameKey = `${at(this.#inBase([slice]), 0)} = log._0 AND ${baseKey} = log._1`
    const logOrdering = ordering.map((_, index) => inLog(fields.length + index))
    this.#logWins = `NOT ${isAfterSql(this.#inBase(ordering), logOrdering)}`
    this.#beaten = ordering.length > 0 ? `${this.#sameKey} AND ${this.#logWins}` : this.#sameKey
  }

  /** `cells` has a value for each field, or undefined where a partial update leaves it. */
  logRow(sliceId: string, record: LogRecord, cells: readonly (Value | undefined)[]): Value[] {
    const gaps = cells.includes(undefined)
      ? cells.map((cell) => (cell === undefined ? GAP : ' ')).join('')
      : null
    this.#hasGaps ||= gaps !== null
    const ordering = this.#ordering.map((_, index) => record.ordering?.[index] ?? null)
    return [sliceId, record.key, !record.cells, gaps, ...cells.map((cell) => cell ?? null), ...ordering]
  }

  /** These fields of the base rows that the logs replace or delete. */
  beatenRows(fields: readonly Field[], { base, log }: MergeInputs): Relation {
    return `SELECT ${selectList(this.#inBase(fields))} FROM (${base}) base SEMI JOIN ${log} log ON ${this.#beaten}`
  }

  standingRows({ base, log }: MergeInputs): Relation {
    const list = selectList(this.#inBase(this.fields))
    return `SELECT ${list} FROM (${base}) base ANTI JOIN ${log} log ON ${this.#beaten}`
  }

  /** The logs' rows that win. */
  winningRows({ base, log }: MergeInputs): Relation {
    const stored = this.#inBase(this.fields)
    if (this.#hasGaps) {
      const values = stored.map(
        (old, index) => `CASE WHEN log._3[${index + 1}] = '${GAP}' THEN ${old} ELSE ${inLog(index)} END`,
      )
      const from = `${log} log LEFT JOIN (${base}) base ON ${this.#sameKey}`
      return `SELECT ${selectList(values)} FROM ${from} WHERE NOT log._2 AND ${this.#logWins}`
    }
    const outdated = `ANTI JOIN (${base}) base ON ${this.#sameKey} AND NOT (${this.#logWins})`
    const from = this.#ordering.length > 0 ? `${log} log ${outdated}` : `${log} log`
    return `SELECT ${selectList(stored.map((_, index) => inLog(index)))} FROM ${from} WHERE NOT log._2`
  }

  #inBase(fields: readonly Field[]): Sql[] {
    return fields.map((field) => `base.${positionName(this.baseFields.indexOf(field))}`)
  }
}

function inLog(index: number): Sql {
  return `log.${positionName(LOG_PREFIX.length + index)}`
}

/** Whether one list of ordering values is above another. Never null: without values to compare, it is false. */
export function isAfterSql(left: readonly Sql[], right: readonly Sql[]): Sql {
  const isAfter = left.reduceRight((rest, value, index) => {
    const other = at(right, index)
    return `(${value} > ${other} OR ${value} = ${other} AND ${rest})`
  }, 'false')
  return `coalesce(${isAfter}, false)`
}
