import { existsSync } from 'node:fs'
import { mkdir, readFile, rename, writeFile } from 'node:fs/promises'
import { dirname } from 'node:path'
import { InvalidArgumentError } from 'commander'
import { messageOf } from '../src/core/errors.ts'
import { HiveSession } from '../test/support/hive-client.ts'
import type { ServerProcess } from '../test/support/server-process.ts'

/** Progress goes to standard error, so that standard output is only the report. */
export function note(line: string): void {
  console.error(line)
}

/** The JSON in `path`, which is made first if it is missing. An interrupted run leaves no part of a file. */
export async function cached<Content>(path: string, make: () => Promise<Content>): Promise<Content> {
  if (existsSync(path)) return JSON.parse(await readFile(path, 'utf8'))
  const content = await make()
  await mkdir(dirname(path), { recursive: true })
  await writeFile(`${path}.part`, JSON.stringify(content))
  await rename(`${path}.part`, path)
  return content
}

/** Opens a session on a server that is starting, and stops the server afterwards. */
export async function withServer<Result>(
  starting: Promise<ServerProcess>,
  work: (session: HiveSession, server: ServerProcess) => Promise<Result>,
): Promise<Result> {
  const server = await starting
  try {
    const session = await HiveSession.open(server.port)
    const result = await work(session, server)
    await session.close()
    return result
  } finally {
    await server.stop()
  }
}

export async function runAll(
  session: HiveSession,
  statements: readonly { readonly sql: string }[],
): Promise<void> {
  for (const { sql } of statements) await session.query(sql)
}

export async function secondsOf(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now()
  await work()
  return (performance.now() - start) / 1000
}

export function median(samples: readonly number[]): number {
  return samples.toSorted((left, right) => left - right)[Math.floor(samples.length / 2)] ?? Number.NaN
}

/** A process's resident memory, now or at its highest, as Linux reports it. */
export async function residentMegabytes(pid: number, when: 'now' | 'peak'): Promise<number> {
  const status = await readFile(`/proc/${pid}/status`, 'utf8')
  const kibibytes = (when === 'now' ? /VmRSS:\s*(\d+)/ : /VmHWM:\s*(\d+)/).exec(status)?.[1]
  return (Number(kibibytes) * 1024) / 1e6
}

/** Reads a flag's value: some of the choices, with commas between. */
export function listOf(choices: readonly string[]): (text: string) => readonly string[] {
  return (text) => {
    const names = text.split(',')
    if (names.every((name) => choices.includes(name))) return names
    throw new InvalidArgumentError(`Choose among ${choices.join(', ')}.`)
  }
}

export function rowCount(text: string): number {
  if (Number.isSafeInteger(Number(text)) && Number(text) > 0) return Number(text)
  throw new InvalidArgumentError('Give a whole number above zero.')
}

export function exitWithMessage(error: unknown): never {
  console.error(messageOf(error))
  process.exit(1)
}
