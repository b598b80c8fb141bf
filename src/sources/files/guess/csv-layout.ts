import { parse } from 'csv-parse/sync'
import { LIMIT_EXCEEDED, SparkError } from '../../../core/errors.ts'
import { at, groupBy } from '../../../core/lists.ts'
import { parseDataType } from '../../../sql/syntax/parser.ts'
import { MOST_COLUMNS } from '../csv/infer.ts'
import { type CsvDialect, type CsvLayout, extentOf, isBlank, parserOptions } from './csv-records.ts'
import type { GuessOptions } from './options.ts'
import { distinctName, type FileColumn } from './records.ts'
import { isMissingWord, looksTyped } from './spellings.ts'

interface SampleRow {
  readonly line: number
  readonly cells: readonly string[]
}

/** Of those that split a file equally well, the earlier is the less likely to be part of a value. */
const SEPARATORS = ['\t', ';', '|', ',']
/** A file with one column has no separator, so it gets one that text does not hold. */
const NO_SEPARATOR = '\x1f'
const SAMPLE_LINES = 200
/** Excel's first line. */
const SEPARATOR_LINE = /^"?sep=(.)"?\n/i
/** Calcite's `name:type`. */
const TYPED_NAME =
  /^(.+):(string|char|time|boolean|byte|short|int|long|float|double|date|timestamp|decimal\(\d+, *\d+\))$/i

/** Finds the separator, the title lines and the header from the start of a file, whose lines end in LF. */
export function findCsvLayout(start: string, options: GuessOptions): CsvLayout {
  const named = SEPARATOR_LINE.exec(start)?.[1]
  const skipped = options.skipRows ?? (named ? 1 : 0)
  const sample = start
    .split('\n', skipped + SAMPLE_LINES)
    .slice(skipped)
    .join('\n')
  const given = options.separator ?? named
  const splits = (given ? [given] : SEPARATORS).map((separator) => split(sample, separator, skipped, options))
  const best = splits.reduce((left, right) => (right.score > left.score ? right : left))
  const isOneColumn = !given && (best.score === 0 || isColumnOfDecimals(best))
  const { dialect, rows, width } = isOneColumn ? split(sample, NO_SEPARATOR, skipped, options) : best

  const table =
    options.skipRows === undefined ? withoutGroupNames(withoutTitle(rows, width, options), options) : rows
  const [first] = table
  const header = first && (options.header ?? startsWithHeader(table)) ? first.cells : undefined
  const widest = Math.max(0, ...table.map(({ cells }) => extentOf(cells)))
  const count = header ? Math.max(extentOf(header), Math.min(widest, header.length)) : widest
  if (count > MOST_COLUMNS)
    throw new SparkError(LIMIT_EXCEEDED, `The first CSV record has more than ${MOST_COLUMNS} columns.`)
  const taken = new Set<string>()
  const columns = Array.from({ length: count }, (_, index) =>
    columnOf(header?.[index] || `_c${index}`, taken),
  )
  const hasUnits = header && count > 1 && !options.keepAllRows && startsWithUnits(table.slice(1))
  const asides = hasUnits ? [{ line: at(table, 1).line, holds: 'units' as const }] : []
  return { ...dialect, firstLine: first?.line ?? skipped + 1, header, columns, asides }
}

interface Split {
  readonly dialect: CsvDialect
  /** Those that are not empty. */
  readonly rows: readonly SampleRow[]
  /** The most usual number of values above one. */
  readonly width: number
  /** How many rows have it; none if they are few. */
  readonly score: number
}

function split(sample: string, separator: string, skipped: number, options: GuessOptions): Split {
  // Spark writes a quote within a value as \", and nearly everything else doubles it.
  const usesBackslash = /\\"[^,;|\t\n]/.test(sample)
  const { quote, comment } = options
  const dialect = { separator, quote, comment, escape: options.escape ?? (usesBackslash ? '\\' : quote) }
  const rows: SampleRow[] = []
  const keep = (cells: string[], { lines }: { readonly lines: number }): null => {
    const breaks = cells.join('').split('\n').length - 1
    if (!isBlank(cells)) rows.push({ line: skipped + lines - breaks, cells })
    return null
  }
  parse(sample, { ...parserOptions(dialect), skip_records_with_error: true, on_record: keep })

  const groups = [...groupBy(rows, ({ cells }) => cells.length)].filter(([length]) => length > 1)
  const [width = 1, usual = []] =
    groups.sort((left, right) => right[1].length - left[1].length || right[0] - left[0])[0] ?? []
  const isTable = usual[0] === rows[0] || usual.length > 1 || isTitledHeader(rows, width)
  const hasHeader = usual.length > 0 && startsWithHeader(usual)
  const followsLoneValue =
    rows[0]?.cells.length === 1 &&
    (!hasHeader || rows.at(-1)?.cells.length === 1) &&
    usual.length < rows.length / 2
  return { dialect, rows, width, score: isTable && !followsLoneValue ? usual.length : 0 }
}

/** An export without rows: one title, an empty line, and then three names or more. */
function isTitledHeader(rows: readonly SampleRow[], width: number): boolean {
  const [title, last] = rows
  if (!title || !last || rows.length > 2 || last.line <= title.line + 1) return false
  return width > 2 && last.cells.length === width && last.cells.every(isWord)
}

/** A name above values such as `2,16` is no title above two columns. */
function isColumnOfDecimals({ dialect, rows }: Split): boolean {
  const isNumber = ({ cells }: SampleRow): boolean => {
    const text = cells.join(',')
    return /^-?[\d.]+(?:,\d+)?$/.test(text) || isMissingWord(text)
  }
  return dialect.separator === ',' && rows[0]?.cells.length === 1 && rows.slice(1).every(isNumber)
}

/** Rows are dropped only above something that looks like a header, and only if they are narrower. */
function withoutTitle(
  rows: readonly SampleRow[],
  width: number,
  options: GuessOptions,
): readonly SampleRow[] {
  const isRemark = ({ cells }: SampleRow): boolean => /^(?:#|\/\/) /.test(at(cells, 0))
  const widest = Math.min(width, Math.max(0, ...rows.map(({ cells }) => extentOf(cells))))
  const isTitle = (row: SampleRow): boolean => {
    const extent = extentOf(row.cells)
    return isRemark(row) || (extent < widest && (extent === 1 || extent <= widest / 2))
  }
  const table = rows.slice(
    Math.max(
      0,
      rows.findIndex((row) => !isTitle(row)),
    ),
  )
  return options.header !== false && startsWithHeader(table) ? table : rows.filter((row) => !isRemark(row))
}

/** The first row is data only if it has a number or a date, and no word above a column of them. */
function startsWithHeader([first, ...rest]: readonly SampleRow[]): boolean {
  const cells = first?.cells ?? []
  const typed = cells.filter(looksTyped)
  const areYears =
    typed.length > 1 &&
    typed.every((cell, index) => /^(19|20)\d\d$/.test(cell) && Number(cell) === Number(typed[0]) + index)
  if (typed.length === 0 || areYears) return true
  return cells.some((cell, index) => isWord(cell) && isTypedColumn(rest, index))
}

function isWord(cell: string): boolean {
  return !isMissingWord(cell) && !looksTyped(cell)
}

function isTypedColumn(rows: readonly SampleRow[], index: number): boolean {
  const values = rows.map((row) => row.cells[index] ?? '').filter((text) => !isMissingWord(text))
  return values.length > 0 && values.every(looksTyped)
}

/** A spreadsheet's merged cells, each above several of the header's names, leave a row that is mostly gaps. */
function withoutGroupNames(table: readonly SampleRow[], options: GuessOptions): readonly SampleRow[] {
  const [groups = [], names = []] = table.slice(0, 2).map(({ cells }) => cells.slice(0, extentOf(cells)))
  const filled = groups.filter((cell) => cell !== '')
  const isHeader = names.every(isWord) && names.some((_, index) => isTypedColumn(table.slice(2), index))
  const isSparse = filled.length <= Math.ceil(names.length / 2) && filled.length < names.length
  return options.header !== false && isHeader && isSparse ? table.slice(1) : table
}

/** A row such as `,mm,°C` or `[-],[mm]`: it has nothing but marks, and words above numbers or dates. */
function startsWithUnits([first, ...rest]: readonly SampleRow[]): boolean {
  const given = [...(first?.cells ?? []).entries()].filter(([, cell]) => cell !== '')
  const isMark = (cell: string): boolean => /^(?:-|\[.*\]|\(\D*\))$/.test(cell)
  const isUnit = (cell: string): boolean => isWord(cell) && /^[^\d#]/.test(cell)
  return (
    given.some(([index]) => isTypedColumn(rest, index)) &&
    given.every(([index, cell]) => isMark(cell) || (isUnit(cell) && isTypedColumn(rest, index)))
  )
}

function columnOf(written: string, taken: Set<string>): FileColumn {
  const [, name = written, type] = TYPED_NAME.exec(written) ?? []
  const declaredType =
    type === undefined ? undefined : parseDataType(type.replace(/^(?:char|time)$/i, 'string'))
  return { name: distinctName(name.trim(), taken), declaredType }
}
