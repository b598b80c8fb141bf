import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest'
import { type Certificate, makeCertificate } from '../support/certificate.ts'
import { expectNamedDeaths, startDyingServer } from '../support/dying-server.ts'
import { freePort } from '../support/server-process.ts'
import { startSluice, type TestSluice } from '../support/sluice.ts'
import { type Broker, startBroker } from './kafka/broker.ts'
import { asJson } from './kafka/java-client.ts'

const PASSWORD = 'right "hunter2"'
const SESSION_MS = 3000
const LOGIN = 'org.apache.kafka.common.security'

let folder: string
let broker: Broker
let sluice: TestSluice

async function secureListeners(own: Certificate, ports: { mutual: number; login: number }) {
  const keyStore = join(folder, 'keystore.pem')
  await writeFile(keyStore, [await readFile(own.keyFile), await readFile(own.certFile)])
  return {
    listeners: `SSL://127.0.0.1:${ports.mutual},SASL_SSL://127.0.0.1:${ports.login}`,
    'listener.security.protocol.map': 'PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,SSL:SSL,SASL_SSL:SASL_SSL',
    'ssl.keystore.type': 'PEM',
    'ssl.keystore.location': keyStore,
    'ssl.truststore.type': 'PEM',
    'ssl.truststore.location': own.certFile,
    'listener.name.ssl.ssl.client.auth': 'required',
    'sasl.enabled.mechanisms': 'PLAIN,SCRAM-SHA-256,SCRAM-SHA-512',
    'connections.max.reauth.ms': SESSION_MS,
    'listener.name.sasl_ssl.plain.sasl.jaas.config': `${LOGIN}.plain.PlainLoginModule required user_ann='${PASSWORD}';`,
    'listener.name.sasl_ssl.scram-sha-256.sasl.jaas.config': `${LOGIN}.scram.ScramLoginModule required;`,
    'listener.name.sasl_ssl.scram-sha-512.sasl.jaas.config': `${LOGIN}.scram.ScramLoginModule required;`,
  }
}

beforeAll(async () => {
  folder = await mkdtemp(join(tmpdir(), 'kafka-keys-'))
  const own = await makeCertificate(folder, 'IP:127.0.0.1')
  const ports = { mutual: await freePort(), login: await freePort() }
  broker = await startBroker({ ...(await secureListeners(own, ports)), 'log.cleaner.backoff.ms': 200 })
  await broker.java.addScramUser('ann', PASSWORD)
  await broker.java.create('t', [asJson({ id: 1 })], 1)

  const at = (port: number | string, more: object = {}) => ({
    type: 'kafka',
    brokers: [typeof port === 'string' ? port : `127.0.0.1:${port}`],
    timeoutSeconds: 30,
    ...more,
  })
  const tls = { ca: own.certFile }
  const login = (mechanism: string, password: string) =>
    at(ports.login, { tls, sasl: { mechanism, username: 'ann', password } })
  const properties = {
    'security.protocol': 'SASL_SSL',
    'sasl.mechanism': 'SCRAM-SHA-512',
    'sasl.jaas.config': `${LOGIN}.scram.ScramLoginModule required username="ann" password=${JSON.stringify(PASSWORD)};`,
    'ssl.truststore.type': 'PEM',
    'ssl.truststore.location': own.certFile,
  }
  const nowhere = await freePort()
  sluice = await startSluice({
    catalogs: {
      kafka: at(broker.address),
      hasty: at(broker.address, { timeoutSeconds: 2 }),
      second_seed: at(`127.0.0.1:${nowhere},${broker.address}`),
      mutual: at(ports.mutual, { tls: { ...tls, cert: own.certFile, key: own.keyFile } }),
      plain: login('plain', PASSWORD),
      scram256: login('scram-sha-256', PASSWORD),
      java_style: at(ports.login, { properties }),
      wrong_plain: login('plain', 'wrong hunter2'),
      wrong_scram: login('scram-sha-512', 'wrong hunter2'),
      untrusting: at(ports.login, { tls: true }),
      no_certificate: at(ports.mutual, { tls, timeoutSeconds: 3 }),
      no_login: at(ports.login, { tls, timeoutSeconds: 2 }),
      no_tls: at(ports.login, { timeoutSeconds: 2 }),
      down: at(nowhere),
    },
  })
})

afterAll(async () => {
  await sluice?.close()
  await broker?.remove()
  await rm(folder, { recursive: true, force: true })
})

const read = (catalog: string) => sluice.rows(`SELECT id FROM ${catalog}.t`)

describe('logging in', () => {
  test.each(['second_seed', 'mutual', 'plain', 'scram256', 'java_style'])('works for %s', async (catalog) => {
    expect(await read(catalog)).toEqual([[1n]])
  })

  test('outlasts its session', async () => {
    await sleep(SESSION_MS)
    expect([await read('plain'), await read('scram256')]).toEqual([[[1n]], [[1n]]])
  })

  test.each([
    ['wrong_plain', /LOGIN_REFUSED.*Invalid username or password/],
    ['wrong_scram', /LOGIN_REFUSED.*invalid credentials/],
    ['untrusting', /LOGIN_REFUSED.*self.signed/],
    ['no_certificate', /TLS failed|check tls/],
    ['no_login', /check tls and sasl/],
    ['no_tls', /check tls and sasl/],
    ['down', /UNAVAILABLE.*ECONNREFUSED/],
  ])('fails by name for %s', async (catalog, expected) => {
    const message = await read(catalog).catch(String)
    expect(message).toMatch(expected)
    expect(message).toContain(catalog)
    expect(message).not.toContain('hunter2')
  })
})

test('reads a compacted topic as the Java consumer does', async () => {
  const { java } = broker
  const eager = {
    'cleanup.policy': 'compact',
    'segment.ms': 1,
    'min.cleanable.dirty.ratio': 0,
    'delete.retention.ms': 0,
  }
  await java.create('compacted', [], 1, eager)
  const writer = java.transactional('compactor')
  for (let round = 0; round < 4; round++) {
    await writer.begin()
    await writer.send('compacted', [{ key: 'same', value: `${round}` }])
    await (round % 2 ? writer.abort() : writer.commit())
    await java.send('compacted', [
      { key: `own ${round}`, value: 'x' },
      { key: 'same', value: 'y' },
    ])
  }
  await java.send('compacted', [{ key: 'last', value: 'z' }])
  await expect.poll(() => java.consume('compacted'), { timeout: 60_000, interval: 500 }).toHaveLength(6)
  const offsets = (await java.consume('compacted')).map(({ offset }) => [BigInt(offset)])
  expect(await sluice.rows('SELECT offset FROM kafka.compacted')).toEqual(offsets)
})

test('a broker that hangs meets the time limit, or a cancel', async () => {
  await read('kafka')
  process.kill(broker.pid(), 'SIGSTOP')
  try {
    await expect(read('hasty')).rejects.toThrow(/UNAVAILABLE.*hasty/)
    const cancel = new AbortController()
    setTimeout(() => cancel.abort(new Error('Enough')), 200)
    await expect(sluice.query('TABLE kafka.t', cancel.signal)).rejects.toThrow('Enough')
  } finally {
    process.kill(broker.pid(), 'SIGCONT')
  }
  expect(await read('kafka')).toEqual([[1n]])
})

test('a broker is used again once it is back', async () => {
  await broker.stop()
  await expect(read('kafka')).rejects.toMatchObject({ sqlState: '08001' })
  await broker.start()
  await sluice.rows('INSERT INTO plain.t VALUES (2)')
  expect(await read('kafka')).toEqual([[1n], [2n]])
})

test('a broker that dies in a scan fails the statement whole', async () => {
  const port = await freePort()
  const dying = await startDyingServer(port)
  onTestFinished(dying.close)
  const address = `127.0.0.1:${dying.port}`
  const own = await startBroker({ 'advertised.listeners': `PLAINTEXT://${address}` }, port)
  onTestFinished(own.remove)
  const records = Array.from({ length: 30_000 }, (_, n) => asJson({ n, name: `name ${n}` }))
  await own.java.create('large', records, 3)
  const tables = { large: { schema: 'n BIGINT, name STRING' } }
  const reader = await startSluice({
    catalogs: { dying: { type: 'kafka', brokers: [address], timeoutSeconds: 10, tables } },
  })
  onTestFinished(() => reader.close())
  await expectNamedDeaths(reader, dying, 'large', 30_000n)
})
