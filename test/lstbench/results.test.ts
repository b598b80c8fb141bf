import { mkdir, mkdtemp, readFile, rm, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { Results } from '../../src/lstbench/results.ts'

test.each([
  ['{"version":2}', /has format 2, and this Sluice reads up to 1\. Upgrade Sluice\.$/],
  ['{"version":0,"runs":[]}', 'Delete it'],
  ['{"version":1,"ru', 'Delete it'],
])('the result %s is refused with %s, untouched', async (text, advice) => {
  const root = await mkdtemp(join(tmpdir(), 'sluice-results-'))
  onTestFinished(() => rm(root, { recursive: true }))
  const results = new Results(root)
  const file = join(results.folderOf('pair'), 'result.json')
  await mkdir(results.folderOf('pair'), { recursive: true })
  await writeFile(file, text)
  await expect(results.readAll()).rejects.toThrow(advice)
  expect(await readFile(file, 'utf8')).toBe(text)
})
