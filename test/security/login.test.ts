import { writeFile } from 'node:fs/promises'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { changeAccounts } from '../../src/auth/password-file.ts'
import { Throttle } from '../../src/auth/throttle.ts'
import { serve, type TestServer } from '../thrift/test-server.ts'
import { WireSession } from '../thrift/wire-session.ts'
import { type GuardedSluice, passwordOf, putUser, startGuarded } from './guarded-sluice.ts'
import { basic, openOverHttp } from './http-call.ts'

const WRONG = 'The user name or the password is wrong.'

let sluice: GuardedSluice
let server: TestServer

beforeAll(async () => {
  sluice = await startGuarded({ groups: { night: ['bob'] } })
  server = await serve(sluice)
})

afterAll(async () => {
  await server.close(0)
  await sluice.close()
  expect(server.logged.error).toEqual([])
})

test('SASL takes the right password only, and the name in OpenSession counts for nothing', async () => {
  const session = await WireSession.open(server.port, { username: 'root' }, { password: passwordOf('alice') })
  expect(await session.rows('SELECT current_user()')).toEqual([['alice']])
  await session.close()
  const wrong = ['alice', 'nobody', 'ROOT', 'line\nbreak'].map((user) =>
    expect(WireSession.open(server.port, {}, { user, password: passwordOf('root') })).rejects.toThrow(WRONG),
  )
  await Promise.all(wrong)
})

test('without SASL, OpenSession carries the password', async () => {
  const open = (password?: string) =>
    WireSession.open(server.port, { username: 'bob', password }, { transport: 'plain' })
  await expect(open()).rejects.toMatchObject({ message: expect.stringContaining(WRONG), sqlState: '28000' })
  const session = await open(passwordOf('bob'))
  expect(await session.rows('SELECT current_user()')).toEqual([['bob']])
  await session.close()
})

test('groups come from the password file and from the settings', async () => {
  const identity = await sluice.services.security.login.withPassword('bob', passwordOf('bob'), 'here')
  expect(identity).toEqual({ user: 'bob', groups: ['staff', 'night'] })
})

describe('HTTP', () => {
  test('refuses no log-in, a wrong password, a made-up cookie and a token', async () => {
    const attempts = [
      {},
      basic('gateway', 'x'),
      { Cookie: 'hive.server2.auth=abc' },
      { Authorization: 'Bearer a.b.c' },
    ]
    for (const headers of attempts) {
      expect(await openOverHttp(server.port, headers)).toMatchObject({ status: 401, setCookie: undefined })
    }
  })

  test('answers 429 to a crowd of guesses', async () => {
    const guesses = Array.from({ length: 30 }, () => openOverHttp(server.port, basic('crowded', 'guess')))
    // Those that got a place in the line wait for half a minute.
    await Promise.any(guesses.map(async (guess) => expect((await guess).status).toBe(429)))
  })

  test('gives a cookie that stands for the password until that changes', async () => {
    await putUser(sluice.users, 'carol')
    const { setCookie = '' } = await openOverHttp(server.port, basic('carol', passwordOf('carol')))
    expect(setCookie).toMatch(/^hive\.server2\.auth=[\w-]{43}; Path=\/; HttpOnly; SameSite=Strict$/)
    const cookie = { Cookie: `other=1; ${setCookie.split(';')[0]}` }
    expect((await openOverHttp(server.port, cookie)).sessionHandle).toBeDefined()

    await putUser(sluice.users, 'carol', [], 'another one')
    expect((await openOverHttp(server.port, cookie)).status).toBe(401)
    expect((await openOverHttp(server.port, basic('carol', passwordOf('carol')))).status).toBe(401)
    expect((await openOverHttp(server.port, basic('carol', 'another one'))).status).toBe(200)
    await changeAccounts(sluice.users, (accounts) => accounts.delete('carol'))
    expect((await openOverHttp(server.port, basic('carol', 'another one'))).status).toBe(401)
  })
})

test('a password file that is damaged while the server runs leaves the earlier users', async () => {
  await writeFile(sluice.users, '{"format": 1, "us')
  await (await WireSession.open(server.port, {}, { user: 'root', password: passwordOf('root') })).close()
  expect(sluice.warnings).toEqual([expect.stringMatching(/is not a password file.* stay in use/)])
})

describe('failed attempts', () => {
  function watched() {
    const pauses: number[] = []
    const throttle = new Throttle(async (millis) => pauses.push(millis))
    const attempt = (address: string, user: string, isRight = false) =>
      throttle.attempt(address, user, async () => isRight || undefined)
    return { pauses, attempt }
  }

  test('wait twice as long each time, however the name is spelt, until one succeeds', async () => {
    const { pauses, attempt } = watched()
    for (const user of ['al', 'AL', 'Al', 'aL', 'al', 'al', 'al']) await attempt('a', user)
    await attempt('b', 'al')
    await attempt('a', 'al', true)
    await attempt('a', 'al')
    expect(pauses).toEqual([250, 500, 1000, 2000, 4000, 8000, 8000, 250, 250])
  })

  test('gain nothing by running side by side, while right ones all pass', async () => {
    const { pauses, attempt } = watched()
    const many = (isRight: boolean) =>
      Promise.allSettled(Array.from({ length: 200 }, () => attempt('a', 'al', isRight)))
    expect((await many(true)).every(({ status }) => status === 'fulfilled')).toBe(true)
    const refused = (await many(false)).filter(({ status }) => status === 'rejected')
    expect(pauses).toHaveLength(9)
    expect(refused).toHaveLength(191)
  })

  test('are slowed as one when an address tries many users', async () => {
    const { pauses, attempt } = watched()
    for (let user = 0; user < 13; user++) await attempt('a', `user${user}`)
    expect(pauses.slice(9)).toEqual([250, 250, 500, 1000])
  })
})
