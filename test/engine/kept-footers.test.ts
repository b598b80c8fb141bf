import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { openEngine } from '../../src/engine/duckdb-engine.ts'
import { KEEP_FOOTERS } from '../../src/engine/engine.ts'
import { stringSql } from '../../src/sql/emit/literals.ts'

const CACHED = "SELECT memory_usage_bytes AS bytes FROM duckdb_memory() WHERE tag = 'OBJECT_CACHE'"

test('the engine keeps Parquet footers only for a statement that asks', async () => {
  const engine = await openEngine()
  onTestFinished(() => engine.close())
  async function bytesKeptByReading(name: string, hint: string) {
    const path = stringSql(join(engine.scratchFolder, name))
    await engine.rows(`COPY (SELECT 1 AS n) TO ${path} (FORMAT parquet)`)
    const [before] = await engine.rows(CACHED)
    await engine.rows(`FROM read_parquet(${hint}${path})`)
    const [after] = await engine.rows(CACHED)
    return Number(after?.bytes) - Number(before?.bytes)
  }
  expect(await bytesKeptByReading('first', '')).toBe(0)
  expect(await bytesKeptByReading('second', KEEP_FOOTERS)).toBeGreaterThan(0)
  expect(await bytesKeptByReading('third', '')).toBe(0)
})
