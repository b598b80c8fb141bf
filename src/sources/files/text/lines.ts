import { LIMIT_EXCEEDED, SparkError } from '../../../core/errors.ts'
import type { DataFile } from '../../../datafiles/data-file.ts'
import { type Charset, decodeBytes, decodeStream } from '../../../sql/functions/formats/charset.ts'
import type { FormatContext } from '../format.ts'
import { readBytes } from './bytes.ts'

/** The longest line, record or whole-file document. */
export const MOST_RECORD_BYTES = 128 * 1024 * 1024

const UTF8_MARK = Buffer.from('\ufeff')
const ANY_LINE_END = /\r\n|\r|\n/

export function checkRecordSize(size: number, file: DataFile): void {
  if (size <= MOST_RECORD_BYTES) return
  throw new SparkError(
    LIMIT_EXCEEDED,
    `A record in ${file.location} is longer than ${MOST_RECORD_BYTES} bytes.`,
  )
}

/**
 * A file in blocks of whole lines, without its byte order mark. Only the last may lack a line end.
 * A block never ends between CR and LF.
 */
export async function* readBlocks(
  file: DataFile,
  separator: Buffer | undefined,
  context: FormatContext,
): AsyncGenerator<Buffer> {
  let pending: Buffer[] = []
  let pendingBytes = 0
  let isFirst = true
  for await (const read of readBytes(file, context)) {
    const chunk = isFirst && read.subarray(0, 3).equals(UTF8_MARK) ? read.subarray(3) : read
    isFirst = false
    const cut = afterLastLineEnd(chunk, separator)
    if (cut > 0) {
      const lines = chunk.subarray(0, cut)
      yield pendingBytes > 0 ? Buffer.concat([...pending, lines]) : lines
      pending = []
      pendingBytes = 0
    }
    pending.push(chunk.subarray(cut))
    pendingBytes += chunk.length - cut
    checkRecordSize(pendingBytes, file)
  }
  if (pendingBytes > 0) yield Buffer.concat(pending)
}

function afterLastLineEnd(chunk: Buffer, separator: Buffer | undefined): number {
  if (!separator) return chunk.lastIndexOf('\n') + 1 || chunk.subarray(0, -1).lastIndexOf('\r') + 1
  const found = chunk.lastIndexOf(separator)
  return found < 0 ? 0 : found + separator.length
}

export function separatorBytes(separator: string | undefined, charset: Charset): Buffer | undefined {
  return separator === undefined ? undefined : Buffer.from(separator, charset === 'utf-8' ? 'utf8' : 'latin1')
}

export function splitLines(block: string, separator: string | undefined): string[] {
  const lines = block.split(separator ?? (block.includes('\r') ? ANY_LINE_END : '\n'))
  if (lines.at(-1) === '') lines.pop()
  return lines
}

/** A file's lines, some at a time. */
export async function* readLines(
  file: DataFile,
  charset: Charset,
  separator: string | undefined,
  context: FormatContext,
): AsyncGenerator<string[]> {
  for await (const block of readBlocks(file, separatorBytes(separator, charset), context)) {
    yield splitLines(decodeBytes(block, charset), separator)
  }
}

export async function readWhole(
  file: DataFile,
  charset: Charset | undefined,
  context: FormatContext,
): Promise<string> {
  let text = ''
  for await (const piece of decodeStream(readBytes(file, context), charset)) {
    text += piece
    checkRecordSize(text.length, file)
  }
  return text
}
