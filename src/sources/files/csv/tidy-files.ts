import { isUtf8 } from 'node:buffer'
import { LRUCache } from 'lru-cache'
import type { Relation } from '../../../core/execution.ts'
import type { Sql } from '../../../core/expression.ts'
import { at } from '../../../core/lists.ts'
import { type DataFile, fileIdentity, type PerFileColumn } from '../../../datafiles/data-file.ts'
import { openFileSource, readerColumn, selectList } from '../../../datafiles/file-source.ts'
import { positionName } from '../../../sql/emit/engine-types.ts'
import { stringSql } from '../../../sql/emit/literals.ts'
import type { CsvOptions, Dialect } from '../../../sql/functions/formats/csv/options.ts'
import type { FormatContext } from '../format.ts'
import { CHUNK_BYTES, compressionOf } from '../text/bytes.ts'
import { readBlocks } from '../text/lines.ts'

// The engine splits CSV many times faster than we do, but differs from Spark on stray quotes, blank lines,
// mixed line ends and invalid UTF-8. A tidy file has none of those, which a quick pass over its bytes shows.

const verdicts = new LRUCache<string, boolean>({
  maxSize: 8 * 1024 * 1024,
  sizeCalculation: (_, key) => key.length + 50,
})

/** Well under the longest line that the engine takes. */
const MOST_BLOCK_BYTES = 4 * CHUNK_BYTES
const LINE_FEED = 0x0a
const SPACE = 0x20

export function engineReadsDialect(dialect: Dialect): boolean {
  const marks = [dialect.separator, dialect.quote, dialect.comment].filter((mark) => mark !== '')
  return (
    marks.every((mark) => /^[\t!-[\]-~]$/.test(mark)) &&
    new Set(marks).size === marks.length &&
    dialect.escape <= '~' &&
    dialect.charset === 'utf-8' &&
    dialect.lineSeparator === undefined &&
    dialect.emptyValue === '' &&
    !dialect.trimStart &&
    !dialect.trimEnd
  )
}

/** With a `width`, every record must also have that many values. */
export async function isTidy(
  file: DataFile,
  dialect: Dialect,
  width: number | undefined,
  context: FormatContext,
): Promise<boolean> {
  if (compressionOf(file)) return false
  const key = JSON.stringify([
    dialect.separator,
    dialect.quote,
    dialect.escape,
    dialect.comment,
    width,
    fileIdentity(file),
  ])
  const verdict = verdicts.get(key) ?? (await inspect(file, dialect, width, context))
  verdicts.set(key, verdict)
  return verdict
}

async function inspect(
  file: DataFile,
  dialect: Dialect,
  width: number | undefined,
  context: FormatContext,
): Promise<boolean> {
  const [separator, quote, escaper, comment] = [
    dialect.separator,
    dialect.quote,
    dialect.escape,
    dialect.comment,
  ].map((mark) => mark && `\\x${mark.charCodeAt(0).toString(16).padStart(2, '0')}`)
  const skippedLine = new RegExp(`\\n(?:[\\0- ]*(?:\\n|[\\0- ]$)${comment && `|${comment}`})`)
  const plainlyQuoted = new RegExp(
    `([\\n${separator}])${quote}[^${quote}${escaper}\\r\\n]*${quote}(?![^${separator}\\r\\n])`,
    'g',
  )
  const value = `[^${separator}\\n]*`
  const raggedLine =
    width === undefined
      ? undefined
      : new RegExp(`\\n(?!$|(?:${value}${separator}){${width - 1}}${value}(?:\\n|$))`)
  let usesCrlf: boolean | undefined
  for await (const block of readBlocks(file, undefined, context)) {
    if (block.length > MOST_BLOCK_BYTES || !isUtf8(block) || block.includes(0)) return false
    usesCrlf ??= block.includes('\r')
    if (!usesCrlf && block.includes('\r')) return false
    const maySkip = maySkipLine(block, dialect.comment)
    const hasQuotes = dialect.quote !== '' && block.includes(dialect.quote)
    // Making text of the bytes takes longer than all the checks so far.
    if (!usesCrlf && !maySkip && !hasQuotes && !raggedLine) continue
    const text = `\n${block.toString('latin1')}`
    if (usesCrlf && /\r(?!\n)|[^\r]\n/.test(text)) return false
    if (maySkip && skippedLine.test(text)) return false
    const unquoted = hasQuotes ? text.replace(plainlyQuoted, '$1') : text
    if (hasQuotes && unquoted.includes(dialect.quote)) return false
    if (raggedLine?.test(unquoted)) return false
  }
  // A file that is only a byte order mark gave no block.
  return usesCrlf !== undefined
}

/** Whether a line starts with a blank or the comment mark. Going from line to line is far quicker than a pattern is. */
function maySkipLine(block: Buffer, comment: string): boolean {
  const mark = comment.charCodeAt(0)
  let start = 0
  do {
    const first = block[start] as number
    if (first <= SPACE || first === mark) return true
    start = block.indexOf(LINE_FEED, start) + 1
  } while (start > 0 && start < block.length)
  return false
}

/** The text of the values at `places`; if it `judges`, those joined and that none is ragged; then the per-file columns. */
export async function scanTidyFiles<File extends DataFile>(
  files: readonly File[],
  { places, judges }: { readonly places: readonly number[]; readonly judges: boolean },
  perFile: readonly PerFileColumn<File>[],
  options: CsvOptions,
  { engine, storage, execution }: FormatContext,
): Promise<Relation> {
  const local = await storage.localize(files, { signal: execution.signal })
  execution.defer(() => local.release())
  const columnNames = Array.from({ length: Math.max(0, ...places) + 1 }, (_, index) => positionName(index))
  const quote = stringSql(options.quote)
  const settings = [
    `columns = {${columnNames.map((name) => `${name}: 'VARCHAR'`).join(', ')}}`,
    `header = ${options.header}, delim = ${stringSql(options.separator)}, quote = ${quote}, escape = ${quote}`,
    "auto_detect = false, comment = '', compression = 'none', allow_quoted_nulls = false",
    // Short rows are filled with nulls, and long ones cut.
    'null_padding = true, strict_mode = false',
  ]
  const source = await openFileSource(
    {
      files: files.map((file, index) => ({ file, path: at(local.paths, index) })),
      reader: (list: Sql, shared: Sql) => `read_csv(${list}, ${settings.join(', ')}, ${shared})`,
      columnNames,
      usedNames: columnNames,
      perFile,
    },
    engine,
    execution,
  )
  const texts = places.map(readerColumn)
  const joined = `array_to_string(CAST([${texts.join(', ')}] AS VARCHAR[]), ${stringSql(options.separator)})`
  return `SELECT ${selectList([...texts, ...(judges ? [joined, 'false'] : []), ...perFile.map(source.perFileSql)])} FROM ${source.from}`
}
