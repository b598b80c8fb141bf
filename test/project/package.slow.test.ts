import { execFile } from 'node:child_process'
import { mkdir, mkdtemp, rm, symlink, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join, resolve } from 'node:path'
import { pathToFileURL } from 'node:url'
import { promisify } from 'node:util'
import { expect, onTestFinished, test } from 'vitest'
import { tourDemo } from '../support/demo.ts'
import { HiveSession } from '../support/hive-client.ts'
import { freePort, startServerProcess } from '../support/server-process.ts'

// Each way installs the last commit, not the working tree.
const CHECKOUT = resolve(import.meta.dirname, '../..')

const PROGRAM = `
import { type CustomSource, startServer } from 'sluice'
const source: CustomSource = { tables: () => ({ t: { columns: 'n INT', rows: () => [{ n: 1 }] } }) }
const server = await startServer({ sources: { source } })
// @ts-expect-error The types are real ones.
const wrong: string = server.port
console.log(server.url)
await server.close()
`

async function run(cwd: string, command: string, ...args: string[]) {
  return (await promisify(execFile)(command, args, { cwd })).stdout.trim()
}

async function newFolder() {
  const folder = await mkdtemp(join(tmpdir(), 'package-'))
  onTestFinished(() => rm(folder, { recursive: true, force: true }))
  return folder
}

async function cloneIn(folder: string) {
  await run(folder, 'git', 'clone', '--quiet', CHECKOUT, 'clone')
  return join(folder, 'clone')
}

async function tarball(folder: string) {
  const clone = await cloneIn(folder)
  await run(clone, 'npm', 'ci')
  return join(clone, (await run(clone, 'npm', 'pack', '--silent')).split('\n').at(-1) as string)
}

test.each([
  ['a tarball', tarball],
  ['a git URL', async () => `git+${pathToFileURL(CHECKOUT)}`],
])('installed from %s, the demo runs and the typed API works', async (_, source) => {
  const folder = await newFolder()
  const project = join(folder, 'project')
  await mkdir(project)
  await writeFile(join(project, 'package.json'), '{"type": "module"}')
  await run(project, 'npm', 'install', await source(folder))

  const { answers, code } = await tourDemo([], {}, join(project, 'node_modules/.bin/sluice'))
  expect([answers.map((rows) => rows.length), code]).toEqual([[5, 24, 2, 6], 0])

  await writeFile(join(project, 'main.ts'), PROGRAM)
  const compiler = join(CHECKOUT, 'node_modules/.bin/tsc')
  await run(project, compiler, '--strict', '--module', 'nodenext', '--target', 'es2022', 'main.ts')
  expect(await run(project, process.execPath, 'main.js')).toMatch(/^jdbc:hive2:\/\/127\.0\.0\.1:\d+$/)
})

test('npm start serves from a clean clone, with only Node, npm and the shell on the PATH', async () => {
  const folder = await newFolder()
  for (const program of ['node', 'npm', 'sh']) {
    await symlink(await run(folder, 'sh', '-c', `command -v ${program}`), join(folder, program))
  }
  const port = await freePort()
  const server = await startServerProcess(['npm', 'start', '--', '--port', String(port)], {
    port,
    cwd: await cloneIn(folder),
    env: { ...process.env, PATH: folder },
    logFile: join(folder, 'start.log'),
  })
  onTestFinished(server.stop)
  const session = await HiveSession.open(port)
  await session.query("CREATE TABLE t USING delta AS SELECT 'a' AS letter")
  expect((await session.query('SELECT * FROM t')).rows).toEqual([['a']])
  await session.close()
})
