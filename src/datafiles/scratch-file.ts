import { randomUUID } from 'node:crypto'
import { rm } from 'node:fs/promises'
import { join } from 'node:path'
import type { Execution } from '../core/execution.ts'
import type { Engine } from '../engine/engine.ts'

/** A path that the engine may use, whose file goes when the statement ends. */
export function scratchFile(purpose: string, engine: Engine, execution: Execution): string {
  const path = join(engine.scratchFolder, `${purpose}-${randomUUID()}`)
  execution.defer(() => rm(path, { force: true }))
  return path
}
