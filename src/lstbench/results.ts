import { existsSync } from 'node:fs'
import { mkdir, readdir, readFile, rm, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { SettingError } from '../config/server-setting-error.ts'
import { messageOf, tooNewText } from '../core/errors.ts'
import { writeWhole } from './files.ts'
import type { Run } from './run.ts'

const RESULT_VERSION = 1
const RESULT_FILE = 'result.json'

/** The folder that `--out` names. Each pair has a subfolder, in which its result appears when it ends. */
export class Results {
  private readonly root: string

  constructor(root: string) {
    this.root = root
  }

  folderOf(pair: string): string {
    return join(this.root, 'runs', pair)
  }

  async read(pair: string): Promise<Run[]> {
    const path = join(this.folderOf(pair), RESULT_FILE)
    if (!existsSync(path)) return []
    try {
      const { version, runs } = JSON.parse(await readFile(path, 'utf8'))
      if (version > RESULT_VERSION) throw new SettingError(tooNewText(path, version, RESULT_VERSION))
      if (version !== RESULT_VERSION) throw new Error(`its version is ${version}, not ${RESULT_VERSION}`)
      return [...runs]
    } catch (error) {
      if (error instanceof SettingError) throw error
      throw new SettingError(`Cannot read ${path}: ${messageOf(error)}. Delete it to run that pair again.`)
    }
  }

  async readAll(): Promise<Run[]> {
    const pairs = await readdir(join(this.root, 'runs')).catch(() => [])
    const runs = await Promise.all(pairs.map((pair) => this.read(pair)))
    return runs.flat().sort((left, right) => left.startedAt.localeCompare(right.startedAt))
  }

  write(pair: string, runs: readonly Run[]): Promise<void> {
    return writeWhole(
      join(this.folderOf(pair), RESULT_FILE),
      JSON.stringify({ version: RESULT_VERSION, runs }),
    )
  }

  /** Two benchmarks in one folder would delete each other's tables. */
  async exclusively<Result>(work: () => Promise<Result>): Promise<Result> {
    const lock = join(this.root, 'running.pid')
    await mkdir(this.root, { recursive: true })
    const holder = Number(await readFile(lock, 'utf8').catch(() => 0))
    if (isAnotherProcess(holder)) {
      throw new SettingError(`Process ${holder} is running a benchmark here. If it is not, delete ${lock}.`)
    }
    await writeFile(lock, String(process.pid))
    try {
      return await work()
    } finally {
      await rm(lock, { force: true })
    }
  }
}

function isAnotherProcess(pid: number): boolean {
  try {
    return pid > 0 && pid !== process.pid && process.kill(pid, 0)
  } catch {
    return false
  }
}
