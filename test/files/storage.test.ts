import { mkdir, mkdtemp, readdir, readFile, realpath, rm, symlink, utimes, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { afterEach, beforeEach, expect, test } from 'vitest'
import { LocalStorage } from '../../src/storage/local.ts'

let parent: string
let root: string
let storage: LocalStorage

beforeEach(async () => {
  parent = await realpath(await mkdtemp(join(tmpdir(), 'sluice-storage-')))
  root = join(parent, 'root')
  await Promise.all([mkdir(root), mkdir(`${root}-sibling`)])
  await writeFile(`${root}-sibling/private`, 'private')
  storage = new LocalStorage([root])
})
afterEach(() => rm(parent, { recursive: true }))

const NOT_ALLOWED = { condition: 'SLUICE_PATH_NOT_ALLOWED' }

test('every spelling of a location resolves to one', async () => {
  await symlink(join(root, '.'), join(root, 'link'))
  const spellings = [
    `${root}/a%20b/`,
    `file:${root}/a%20b`,
    `file://${root}/x/../a%20b`,
    `${root}/link/a%20b`,
    `${root}//a%20b`,
    `${root}/./a%20b`,
    `${root}/a%20b/x/..`,
  ]
  for (const spelling of spellings) expect(await storage.resolve(spelling)).toBe(`${root}/a%20b`)
})

test('a bare path is tidied before the engine is given it', async () => {
  const files = [`${root}//x/./../.hidden`, `${root}/plain`].map((location) => ({
    location,
    size: 0,
    modifiedMillis: 0,
  }))
  expect((await storage.localize(files)).paths).toEqual([`${root}/.hidden`, `${root}/plain`])
  const outside = { location: `${root}/../root-sibling/private`, size: 0, modifiedMillis: 0 }
  await expect(storage.localize([outside])).rejects.toMatchObject(NOT_ALLOWED)
})

test('other schemes and hosts are refused by name', async () => {
  await expect(storage.resolve('ftp://host/key')).rejects.toThrow('"ftp:" is not supported')
  await expect(storage.resolve(`file://elsewhere${root}`)).rejects.toThrow('"elsewhere"')
})

test.each(['../root-sibling', 'out'])('no call gets out through %s', async (way) => {
  await symlink(`${root}-sibling`, join(root, 'out'))
  const folder = `${root}/${way}`
  const calls = [
    () => storage.resolve(`${folder}/missing/deeper`),
    () => storage.list(folder),
    () => storage.stat(`${folder}/private`),
    () => storage.read(`${folder}/private`),
    () => storage.createIfAbsent(`${folder}/new`, Buffer.from('x')),
    () => storage.replace(`${folder}/private`, Buffer.from('x')),
    () => storage.createFolder(`${folder}/new`),
    () => storage.delete(`${folder}/private`),
    () => storage.deleteFolder(`${folder}/private`),
    () => storage.stage(folder),
  ]
  for (const call of calls) await expect(call()).rejects.toMatchObject(NOT_ALLOWED)
  expect(await readdir(`${root}-sibling`)).toEqual(['private'])
})

test('a listing refuses a link that leads out, and a root cannot be deleted', async () => {
  await symlink(`${root}-sibling/private`, join(root, 'data.csv'))
  await expect(storage.list(root)).rejects.toMatchObject(NOT_ALLOWED)
  await expect(storage.deleteFolder(root)).rejects.toMatchObject(NOT_ALLOWED)
})

test('of many writers of one name exactly one wins, and nothing else is left', async () => {
  const file = join(root, 'log', '0.json')
  const wins = await Promise.all(
    [...'abcdefgh'].map((text) => storage.createIfAbsent(file, Buffer.from(text))),
  )
  expect(wins.filter(Boolean)).toHaveLength(1)
  expect(await readFile(file, 'utf8')).toBe('abcdefgh'[wins.indexOf(true)])
  expect(await readdir(join(root, 'log'))).toEqual(['0.json'])
})

test('lists by name, reads ranges and replaces', async () => {
  for (const name of ['b', 'c', 'a', '.a.crc']) await writeFile(join(root, name), '0123456789')
  expect((await storage.list(root, { startAfter: 'a' })).map(({ name, size }) => [name, size])).toEqual([
    ['b', 10],
    ['c', 10],
  ])
  expect(await storage.list(join(root, 'missing'))).toEqual([])
  expect(String(await storage.read(join(root, 'a'), { offset: 8, length: 5 }))).toBe('89')
  await expect(storage.read(join(root, 'missing'))).rejects.toMatchObject({ condition: 'PATH_NOT_FOUND' })
  await storage.replace(join(root, 'a'), Buffer.from('new'))
  expect(await readFile(join(root, 'a'), 'utf8')).toBe('new')
  expect(await readdir(root)).toEqual(['a', 'b', 'c'])
})

test('a publish that fails takes back the files it had moved', async () => {
  const staging = await storage.stage(root)
  await mkdir(join(root, 'taken', 'inner'), { recursive: true })
  const files = ['fine', 'taken'].map((name) => ({
    stagedPath: join(staging.path, name),
    location: join(root, name),
  }))
  for (const { stagedPath } of files) await writeFile(stagedPath, 'rows')
  await expect(staging.publish(files)).rejects.toMatchObject({ condition: 'SLUICE_STORAGE_FAILED' })
  await staging.discard()
  expect(await readdir(root)).toEqual(['taken'])
})

test('staging clears away what a dead server left, and nothing newer', async () => {
  const [abandoned, running] = [await storage.stage(root), await storage.stage(root)]
  await utimes(abandoned.path, 0, 0)
  await (await storage.stage(root)).discard()
  expect((await readdir(root)).map((name) => join(root, name))).toEqual([running.path])
})
