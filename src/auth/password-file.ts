import { existsSync } from 'node:fs'
import { type FileHandle, open, realpath, rename, rm, stat } from 'node:fs/promises'
import * as z from 'zod'
import { SettingError } from '../config/server-setting-error.ts'
import { decodeText, reasonOf } from '../config/server-text.ts'
import { tooNewText } from '../core/errors.ts'
import { HASH_FORMAT } from './password-hash.ts'
import { readBytes } from './reloaded.ts'

const FORMAT = 1

export interface Account {
  readonly hash: string
  readonly groups: readonly string[]
}

const VERSIONED = z.object({ format: z.int().positive() })
const CONTENTS = z.object({
  users: z.array(
    z.object({
      name: z.string(),
      hash: z.string().regex(HASH_FORMAT),
      groups: z.array(z.string()).default([]),
    }),
  ),
})

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text)
  } catch {
    // The parser's message would quote the file.
    return undefined
  }
}

export function readAccounts(file: string): Map<string, Account> {
  const json = parseJson(decodeText(readBytes(file), file))
  const format = VERSIONED.safeParse(json).data?.format
  if (format !== undefined && format > FORMAT) {
    throw new SettingError(tooNewText(file, format, FORMAT))
  }
  const users = format === FORMAT ? CONTENTS.safeParse(json).data?.users : undefined
  if (!users) throw new SettingError(`${file} is not a password file as \`sluice user\` writes it.`)
  return new Map(users.map(({ name, ...account }) => [name, account]))
}

/** Makes the file if it is missing. The new contents replace the old whole, and their file is also the lock. */
export async function changeAccounts(
  given: string,
  change: (accounts: Map<string, Account>) => void,
): Promise<void> {
  const file = existsSync(given) ? await realpath(given) : given
  const next = `${file}.new`
  const handle = await open(next, 'wx', 0o600).catch((error: NodeJS.ErrnoException) => {
    const reason =
      error.code === 'EEXIST' ? `another command is changing it. If none is, delete ${next}` : reasonOf(error)
    throw new SettingError(`Cannot write ${file}: ${reason}.`)
  })
  try {
    const exists = existsSync(file)
    const accounts = exists ? readAccounts(file) : new Map<string, Account>()
    change(accounts)
    const users = [...accounts].map(([name, account]) => ({ name, ...account }))
    await handle.writeFile(`${JSON.stringify({ format: FORMAT, users }, null, 2)}\n`)
    if (exists) await copyOwnership(file, handle)
    await handle.sync()
    await rename(next, file)
  } catch (error) {
    await rm(next, { force: true })
    throw error
  } finally {
    await handle.close()
  }
}

/** The server must still be able to read a file that root has changed. */
async function copyOwnership(from: string, to: FileHandle): Promise<void> {
  const { uid, gid, mode } = await stat(from)
  await to.chown(uid, gid)
  await to.chmod(mode)
}
