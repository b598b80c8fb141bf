import { spawnSync } from 'node:child_process'
import { readFile, rm, stat, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { PasswordDirectory } from '../../src/auth/password-directory.ts'
import { checkExposure, checkRuleCatalogs, openSecurity } from '../../src/cli/security.ts'
import { loadServerSettings, schemaWithPathsFrom } from '../../src/config/server-settings.ts'
import { keysOf } from '../../src/config/setting-keys.ts'
import type { Catalog } from '../../src/core/catalog.ts'
import { SLUICE_BIN } from '../support/sluice-process.ts'
import { temporaryFolder } from './guarded-sluice.ts'

const PROJECT = join(import.meta.dirname, '../..')

let folder: string

beforeAll(async () => {
  folder = await temporaryFolder()
})

afterAll(() => rm(folder, { recursive: true }))

async function load(text: string, flags = {}, env = {}) {
  const config = join(folder, 'sluice.yaml')
  await writeFile(config, text)
  return loadServerSettings({ config, ...flags }, env)
}

function sluice(args: string[], input = '') {
  return spawnSync(process.execPath, [SLUICE_BIN, ...args], { input, encoding: 'utf8' })
}

test('docs/configuration.md has a row for every setting, and for nothing else', async () => {
  const page = await readFile(join(PROJECT, 'docs/configuration.md'), 'utf8')
  const tables = page.split('\n\n').filter((block) => block.startsWith('| In the file'))
  const cells = tables.flatMap((table) => table.split('\n').map((row) => row.split('|')[1] ?? ''))
  const documented = cells.flatMap((cell) => [...cell.matchAll(/`([^`]+)`/g)].map(([, key = '']) => key))
  const keys = keysOf(schemaWithPathsFrom('.'))
  const rows = documented.map((key) => key.replaceAll('NAME', '*'))
  const isSection = (key: string) => keys.some((inner) => inner.startsWith(`${key}.`))
  expect(keys.filter((key) => !isSection(key) && !rows.includes(key))).toEqual([])
  expect(rows.filter((key) => !keys.includes(key))).toEqual([])
})

test('the example in conf/ holds with its settings uncommented', async () => {
  const example = await readFile(join(PROJECT, 'conf/sluice.yaml'), 'utf8')
  const uncommented = example.replace(/^( *)# (?= *(?:- |[a-z][\w.]*:))/gm, '$1')
  const env = new Proxy({}, { get: (_, name: string) => (name.startsWith('SLUICE_') ? undefined : 'set') })
  expect((await load(uncommented, {}, env)).access).not.toHaveLength(0)
})

test.each([
  ['prot: 1', 'prot', 'port'],
  ['allow_paths: []', 'allow_paths', 'allowPaths'],
  ['passwordFile: x', 'passwordFile', 'login.passwordFile'],
  ['tls: { certficate: a, key: b }', 'tls.certficate', 'certificate'],
  ['login: { ldap: { url: "ldap://h", userDN: x } }', 'login.ldap.userDN', 'userDn'],
  ['access: [{ group: [a], read: [b] }]', 'access.group', 'groups'],
  ['proxies: { hue: { user: [a] } }', 'proxies.hue.user', 'users'],
  [
    'session: { spark.sql.session.timezone: UTC }',
    'session.spark.sql.session.timezone',
    'spark.sql.session.timeZone',
  ],
])('%s suggests the right key', async (text, key, meant) => {
  await expect(load(text)).rejects.toThrow(
    `${key} in ${folder}/sluice.yaml is not a setting. Did you mean ${meant}?`,
  )
})

test.each([
  ['zebra: 1', /is not a setting\.$/],
  ['login: {}', /must have passwordFile, ldap or jwt/],
  [
    'login: { jwt: { issuer: a, audience: b, secret: hunter2 } }',
    /secret in \S+ must be a secret of at least 32/,
  ],
  ['login: { jwt: { issuer: a, audience: b, jwksUrl: "http://id.example/k" } }', /must be an https/],
  ['login: { ldap: { url: "ldap://h" } }', /either userDn or userBase/],
  ['access: [{ read: [x] }]', /must name users or groups/],
  ['access: []', /access needs login/],
  ['login: { passwordFile: missing }', /Cannot read \S+missing: no such file/],
  ['auditLog: no/folder', /Cannot write the audit log/],
])('%s is refused', async (text, message) => {
  await expect(load(text).then((settings) => openSecurity(settings, () => {}))).rejects.toThrow(message)
})

test('a section that is left empty does not turn its checks off', async () => {
  for (const key of ['login', 'access', 'tls']) await expect(load(`${key}:\n`)).rejects.toThrow(`${key} in`)
})

test('a rule that leaves out the catalog is refused', () => {
  const rule = {
    users: ['a'],
    groups: [],
    read: ['*', '/data', 'PG.x', 'sales.orders'],
    write: [],
    administer: [],
  }
  expect(() => checkRuleCatalogs([rule], [{ name: 'pg' } as Catalog])).toThrow(
    '"sales.orders" in access must',
  )
})

test('listening beyond loopback takes a log-in or the flag', async () => {
  const warnings: string[] = []
  const check = async (...args: Parameters<typeof load>) =>
    checkExposure(await load(...args), (line) => warnings.push(line))
  await expect(check('host: 0.0.0.0')).rejects.toThrow('--allow-anonymous')
  await check('host: localhost')
  await check('host: 0.0.0.0', { allowAnonymous: true })
  await check('host: 0.0.0.0', {}, { SLUICE_ALLOW_ANONYMOUS: 'true' })
  await check('{ host: "::", login: { passwordFile: a } }')
  await check('{ host: "::", login: { passwordFile: a }, tls: { certificate: a, key: b } }')
  expect(warnings.join()).toMatch(/^(Whoever can reach[^,]*,){2}Passwords may cross[^,]*$/)
})

describe('--spark-conf', () => {
  async function read(lines: string[], text = '') {
    await writeFile(join(folder, 'spark-defaults.conf'), `\ufeff${lines.join('\r\n')}`)
    return load(text, { sparkConf: folder })
  }

  test('takes what Sluice honours, under the settings file, and names the rest', async () => {
    const lines = [
      '# a comment \\',
      'spark.sql.ansi.enabled   false  ',
      'spark.sql.session.timeZone=Asia/Tokyo',
      '  spark.sql.sources.default : del\\',
      '     t\\u0061',
      '',
      'spark.executor.memory 8g',
      'spark.sql.shuffle.partitions\t400',
      'spark.sql.caseSensitive true',
      'spark.hadoop.fs.s3a.secret.key hunter2',
    ]
    const { session, fromSpark } = await read(lines, 'session: { spark.sql.session.timeZone: UTC }')
    expect(session).toEqual({
      'spark.sql.ansi.enabled': 'false',
      'spark.sql.session.timeZone': 'UTC',
      'spark.sql.sources.default': 'delta',
    })
    expect(fromSpark).toMatchObject({
      ignored: ['spark.executor.memory', 'spark.sql.shuffle.partitions'],
      hadoop: { 'fs.s3a.secret.key': 'hunter2' },
      unsupported: ['spark.sql.caseSensitive'],
    })
    const args = ['--warehouse', join(folder, 'w'), '--spark-conf', folder, '--format', 'csv']
    expect(sluice(['sql', ...args, '-e', 'SELECT current_timezone() AS z']).stdout).toMatch(
      /^z\s+Asia\/Tokyo/,
    )
  })

  test('refuses a wrong value and a missing file', async () => {
    await expect(read(['spark.sql.ansi.enabled maybe'])).rejects.toThrow(
      /spark-defaults.conf: The value 'maybe'/,
    )
    await expect(load('sparkConf: nowhere')).rejects.toThrow(/Cannot read \S+nowhere\/spark-defaults.conf/)
  })
})

describe('sluice user', () => {
  const user = (file: string, args: string[], input?: string) =>
    sluice(['user', ...args, '--file', file], input)

  test('adds, changes, lists and removes', async () => {
    const file = join(folder, 'users.json')
    expect(user(file, ['add', 'ann', '--group', 'a'], 'first password\n').status).toBe(0)
    expect(user(file, ['password', 'ann'], 'second password\r\n').status).toBe(0)
    expect(user(file, ['groups', 'ann', 'b', 'c']).status).toBe(0)
    expect(user(file, ['add', 'ben'], 'short').stderr).toContain('8 to 1024 characters')
    expect(user(file, ['add', 'ben'], 'x'.repeat(1025)).stderr).toContain('8 to 1024 characters')
    expect(user(file, ['list']).stdout).toBe('ann: b, c\n')
    expect((await stat(file)).mode & 0o777).toBe(0o600)

    const directory = new PasswordDirectory(file, undefined, () => {})
    expect((await directory.verify('ann', 'second password'))?.identity).toEqual({
      user: 'ann',
      groups: ['b', 'c'],
    })
    expect(user(file, ['remove', 'ann']).status).toBe(0)
    expect(await directory.verify('ann', 'second password')).toBeUndefined()
  })

  test('leaves a file of a newer format untouched', async () => {
    const file = join(folder, 'newer.json')
    await writeFile(file, '{"format": 2}')
    expect(user(file, ['remove', 'ann']).stderr).toContain('has format 2')
    expect(await readFile(file, 'utf8')).toBe('{"format": 2}')
  })
})
