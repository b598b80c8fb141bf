import fs from 'node:fs'
import { type FileHandle, open } from 'node:fs/promises'
import { syncBuiltinESMExports } from 'node:module'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { setTimeout } from 'node:timers/promises'
import { afterEach, beforeEach, expect, test, vi } from 'vitest'
import { LocalStorage } from '../../src/storage/local.ts'

const BYTES = Buffer.from('commit')
/** Long enough that a flush which nobody awaits ends after the write has returned. */
const FLUSH_MILLIS = 20

let root: string
let target: string
let storage: LocalStorage
let flushes: { inode: number; size: number; isVisible: boolean }[]

async function recordFlush(descriptor: number) {
  const { ino: inode, size } = fs.fstatSync(descriptor)
  const [ended, wasVisible] = [flushes, fs.existsSync(target)]
  await setTimeout(FLUSH_MILLIS)
  ended.push({ inode, size, isVisible: wasVisible || fs.existsSync(target) })
}

beforeEach(async () => {
  root = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'sluice-durable-')))
  target = join(root, 'log', 'commit')
  storage = new LocalStorage([root])
  flushes = []
  const handle = await open(root)
  await handle.close()
  vi.spyOn(Object.getPrototypeOf(handle), 'sync').mockImplementation(function (this: unknown) {
    return recordFlush((this as FileHandle).fd)
  })
  vi.spyOn(fs, 'fsync').mockImplementation((descriptor, done) => {
    recordFlush(descriptor).then(() => done(null), done)
  })
  syncBuiltinESMExports()
})

afterEach(() => {
  vi.restoreAllMocks()
  syncBuiltinESMExports()
  fs.rmSync(root, { recursive: true })
})

const inodeOf = (...parts: string[]) => fs.statSync(join(...parts)).ino

test.each(['createIfAbsent', 'replace'] as const)(
  '%s flushes the bytes before they have their name, and the name before it returns',
  async (write) => {
    await storage[write](target, BYTES)
    expect(flushes).toMatchObject([
      { inode: inodeOf(root), isVisible: false },
      { inode: inodeOf(target), size: BYTES.length, isVisible: false },
      { inode: inodeOf(root, 'log'), isVisible: true },
    ])
  },
)

test('a staged file is flushed before its move, and each folder that gained an entry after it', async () => {
  const staging = await storage.stage(root)
  const stagedPath = join(staging.path, 'part')
  fs.writeFileSync(stagedPath, BYTES)
  await staging.publish([{ stagedPath, location: target }])
  const [file, ...folders] = flushes
  expect(file).toEqual({ inode: inodeOf(target), size: BYTES.length, isVisible: false })
  expect(new Map(folders.map(({ inode, isVisible }) => [inode, isVisible]))).toEqual(
    new Map([
      [inodeOf(root), true],
      [inodeOf(root, 'log'), true],
    ]),
  )
})
