import * as z from 'zod'
import { messageOf, SparkError, tooNewText } from '../../core/errors.ts'
import type { Storage } from '../../core/storage.ts'

const FORMAT = 1
const NUMBER_DIGITS = 12
const NUMBERED = /^(\d+)\.json$/

export const TOO_NEW = { name: 'SLUICE_JOB_FILE_TOO_NEW', sqlState: '0A000' } as const

const ENVELOPE = z.object({ format: z.number(), content: z.unknown().optional() })

export function encode(content: unknown): Buffer {
  const text = JSON.stringify({ format: FORMAT, content }, (_, value) =>
    typeof value === 'bigint' ? String(value) : value,
  )
  return Buffer.from(text)
}

/** Undefined if the file is missing or has been emptied. */
export async function readStored<Content>(
  storage: Storage,
  location: string,
  shape: z.ZodType<Content>,
): Promise<Content | undefined> {
  const bytes = await storage.read(location).catch((error) => {
    if (!(error instanceof SparkError && error.condition === 'PATH_NOT_FOUND')) throw error
  })
  if (!bytes?.length) return undefined
  try {
    const { format, content } = ENVELOPE.parse(JSON.parse(bytes.toString()))
    if (format > FORMAT) throw new SparkError(TOO_NEW, tooNewText(location, format, FORMAT))
    if (format !== FORMAT) throw new Error(`its format is version ${format}, and this Sluice reads ${FORMAT}`)
    return shape.parse(content)
  } catch (error) {
    if (error instanceof SparkError) throw error
    throw damaged(location, error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error))
  }
}

export function damaged(location: string, reason: string): SparkError {
  return new SparkError(
    { name: 'SLUICE_JOB_FILE_DAMAGED', sqlState: 'XX001' },
    `Cannot read ${location}: ${reason}.`,
  )
}

export function numberedName(number: number): string {
  return `${String(number).padStart(NUMBER_DIGITS, '0')}.json`
}

/** The numbers of a folder's numbered files, ascending. */
export async function numbersIn(storage: Storage, folder: string, after?: number): Promise<number[]> {
  const files = await storage.list(folder, after === undefined ? {} : { startAfter: numberedName(after) })
  return files.flatMap(({ name }) => (NUMBERED.test(name) ? [Number.parseInt(name, 10)] : []))
}
