import { once } from 'node:events'
import { writeFile } from 'node:fs/promises'
import { type AddressInfo, connect, createServer, type Socket } from 'node:net'
import { join } from 'node:path'
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest'
import { DENIED, startGuarded } from '../security/guarded-sluice.ts'
import { expectNamedDeaths, startDyingServer } from '../support/dying-server.ts'
import { startSluice } from '../support/sluice.ts'
import { startStandIn } from './upstream.ts'

let upstream: Awaited<ReturnType<typeof startStandIn>>

beforeAll(async () => {
  upstream = await startStandIn()
  await upstream.sluice.rows(
    "CREATE TABLE whose USING delta AS SELECT 'first' AS name",
    'CREATE TABLE secret USING delta AS SELECT 77 AS pay',
    'CREATE TABLE events (id INT) USING delta',
  )
})

afterAll(() => upstream.stop())

async function gatewayTo(url: string | string[], options: object = {}) {
  const gateway = await startSluice({
    catalogs: { big: { type: 'spark', url, ...options } },
    allowPaths: [upstream.folder],
  })
  onTestFinished(() => gateway.close())
  return gateway
}

async function listen(onConnection: (socket: Socket) => void) {
  const server = createServer((socket) => onConnection(socket.on('error', () => {}))).listen(0, '127.0.0.1')
  await once(server, 'listening')
  onTestFinished(() => void server.close())
  return `jdbc:hive2://127.0.0.1:${(server.address() as AddressInfo).port}`
}

test('servers share the load, and a dead one is skipped', async () => {
  const second = await startStandIn()
  onTestFinished(second.stop)
  await second.sluice.query("CREATE VIEW whose AS SELECT 'second' AS name")
  const gateway = await gatewayTo([upstream.url, second.url])
  const names = async () => {
    const answers = await Promise.all([1, 2, 3, 4].map(() => gateway.rows('SELECT name FROM big.whose')))
    return [...new Set(answers.map(String))].sort()
  }
  expect(await names()).toEqual(['first', 'second'])
  await second.stop()
  expect(await names()).toEqual(['first'])
})

test('a write whose answer is lost is not sent again', async () => {
  let writes = 0
  const url = await listen((client) => {
    const server = connect(upstream.port, '127.0.0.1').on('error', () => {})
    client.pipe(server).pipe(client)
    client.on('data', (bytes) => {
      if (!bytes.includes('INSERT INTO')) return
      writes += 1
      client.destroy()
    })
  })
  const gateway = await gatewayTo([url, url])
  await expect(gateway.query('INSERT INTO big.events VALUES (1)')).rejects.toThrow('SLUICE_OUTCOME_UNKNOWN')
  expect(writes).toBe(1)
})

test('a server that dies in a scan fails the statement whole', async () => {
  await upstream.sluice.query('CREATE TABLE large USING delta AS SELECT id FROM range(50000)')
  const dying = await startDyingServer(upstream.port)
  onTestFinished(dying.close)
  const url = `jdbc:hive2://127.0.0.1:${dying.port}`
  const gateway = await startSluice({ catalogs: { dying: { type: 'spark', url } } })
  onTestFinished(() => gateway.close())
  await expectNamedDeaths(gateway, dying, 'large', 50_000n)
})

test('a reply of over 1 GiB is refused from its first bytes', async () => {
  // A reply to the call `x`, whose first field is a string of that length.
  const start = Buffer.from('80010002 00000001 78 00000001 0b0000 40000000'.replaceAll(' ', ''), 'hex')
  const url = await listen((client) => client.once('data', () => client.write(start)))
  const gateway = await gatewayTo(`${url}/;auth=noSasl`)
  await expect(gateway.query('SELECT * FROM big.whose')).rejects.toThrow(`over the limit of ${2 ** 30} bytes`)
})

test('a server that never answers fails the statement, without its password', async () => {
  const gateway = await gatewayTo(await listen(() => {}), {
    timeoutSeconds: 1,
    user: 'gate',
    password: 'hunter2',
  })
  const failure = await gateway.query('SELECT * FROM big.whose').catch(String)
  expect(failure).toMatch(/SLUICE_SOURCE_UNAVAILABLE.*does not answer/)
  expect(failure).not.toContain('hunter2')
})

test('what would mean something else there is not sent', async () => {
  const gateway = await gatewayTo(upstream.url, { user: 'gate' })
  await gateway.rows(
    'CREATE TEMP FUNCTION twice(n INT) RETURN 2 * n',
    'DECLARE wanted = 1',
    'SET sluice.route = big',
  )
  for (const query of [
    'SELECT current_user()',
    'SELECT user',
    'SELECT wanted',
    'SELECT twice(2)',
    "SELECT * FROM IDENTIFIER('who' || 'se')",
  ]) {
    await expect(gateway.query(query), query).rejects.toThrow('SLUICE_CANNOT_FORWARD')
  }
  await expect(gateway.query('SELECT /*+ ROUTE(nowhere) */ 1')).rejects.toThrow('`nowhere`')
  expect(await gateway.rows("SELECT '/*+ ROUTE(nowhere) */'")).toEqual([['/*+ ROUTE(nowhere) */']])
})

test("a format's settings follow a statement", async () => {
  const gateway = await gatewayTo(upstream.url)
  await upstream.sluice.query(
    "CREATE TABLE staged (id INT) USING iceberg TBLPROPERTIES ('write.wap.enabled' = 'true')",
  )
  await expect(
    gateway.rows('SET spark.wap.branch = audit', 'INSERT INTO big.staged VALUES (1)'),
  ).rejects.toThrow(/spark\.wap\.branch/)
})

test('a stored view is the same there only in a shared catalog, whatever its text', async () => {
  const view = 'CREATE VIEW alike AS SELECT hour(timestamp_seconds(0)) AS n'
  await upstream.sluice.openSession().rows("SET TIME ZONE 'Asia/Tokyo'", view)
  const statements = [view, 'SET sluice.route = big', 'SELECT * FROM alike']
  const hangingUp = await listen((socket) => socket.destroy())
  await expect((await gatewayTo(hangingUp)).rows(...statements)).rejects.toThrow('is a stored view')
  const sharing = await gatewayTo(upstream.url, { sharedCatalogs: ['spark_catalog'] })
  expect(await sharing.rows(...statements)).toEqual([[9]])
})

test('an Iceberg table in one folder is the same there only at the same snapshot, and is not written there', async () => {
  const table = `TABLE frozen USING iceberg LOCATION '${join(upstream.folder, 'frozen')}'`
  await upstream.sluice.query(`CREATE ${table} AS SELECT 1 AS id`)
  let isElsewhere = false
  const url = await listen((client) => {
    const server = connect(upstream.port, '127.0.0.1').on('error', () => {})
    client.pipe(server)
    server.on('data', (bytes) => {
      const at = bytes.indexOf('current-snapshot-id=')
      if (isElsewhere && at >= 0) bytes.write('0', at + 'current-snapshot-id='.length)
      client.write(bytes)
    })
  })
  const gateway = await gatewayTo(url)
  await gateway.rows(`CREATE ${table}`, 'SET sluice.route = big')
  expect(await gateway.rows('SELECT * FROM frozen')).toEqual([[1]])
  await expect(gateway.query('INSERT INTO frozen VALUES (2)')).rejects.toThrow('only in a shared catalog')
  isElsewhere = true
  await expect(gateway.query('SELECT * FROM frozen')).rejects.toThrow('at another snapshot there')

  const sharing = await gatewayTo(upstream.url, { sharedCatalogs: ['spark_catalog'] })
  await sharing.rows(`CREATE ${table}`, 'INSERT /*+ ROUTE(big) */ INTO frozen VALUES (2)')
  expect(await sharing.rows('SELECT id FROM frozen ORDER BY id')).toEqual([[1], [2]])
})

test('a table with a feature that Sluice lacks is read and written there', async () => {
  const gateway = await gatewayTo(upstream.url, { sharedCatalogs: ['spark_catalog'] })
  await upstream.sluice.query('CREATE TABLE newer USING delta AS SELECT 1 AS id')
  const location = join(upstream.folder, 'newer-here')
  await gateway.query(`CREATE TABLE newer (id INT) USING delta LOCATION '${location}'`)
  const needs = (version: number, protocol: object) =>
    writeFile(
      join(location, '_delta_log', `${String(version).padStart(20, '0')}.json`),
      JSON.stringify({ protocol }),
    )
  await needs(1, { minReaderVersion: 1, minWriterVersion: 7, writerFeatures: ['future'] })
  await gateway.query('INSERT INTO newer VALUES (2)')
  await needs(2, {
    minReaderVersion: 3,
    minWriterVersion: 7,
    readerFeatures: ['future'],
    writerFeatures: ['future'],
  })
  expect(await gateway.rows('SELECT id FROM newer ORDER BY id')).toEqual([[1], [2]])
})

test('access rules are checked before a statement is sent', async () => {
  const access = [
    {
      users: ['bob'],
      read: ['big.default.whose', 'big.default.events', 'spark_catalog.default.secret', './data'],
    },
    { users: ['root'], administer: ['*'] },
  ]
  const gateway = await startGuarded({ access }, { catalogs: { big: { type: 'spark', url: upstream.url } } })
  onTestFinished(() => gateway.close())
  await gateway
    .openSession('root')
    .query(`CREATE TABLE salaries USING parquet LOCATION '${gateway.data}/salaries' AS SELECT 1 AS pay`)
  const bob = gateway.openSession('bob')
  expect(await bob.rows('SET sluice.route = big', 'SELECT * FROM big.whose')).toEqual([['first']])
  for (const statement of [
    'SELECT * FROM big.secret',
    'SELECT (SELECT max(pay) FROM big.secret) FROM big.whose',
    'INSERT INTO big.events VALUES (1)',
    `SELECT * FROM parquet.\`${gateway.data}/sal*\``,
  ]) {
    await expect(bob.query(statement), statement).rejects.toThrow(DENIED)
  }
  for (const statement of [
    'SELECT * FROM secret',
    'SELECT * FROM (WITH secret AS (SELECT 1) SELECT 1), secret',
    'WITH secret AS (SELECT * FROM secret) SELECT * FROM secret',
    "SELECT * FROM table_changes('secret', 0)",
    "SELECT reflect('java.lang.System', 'getenv')",
    "SELECT /*+ h('*/ 1, ') */ * FROM secret --'",
    'SELECT /*+ h(`*/ 1 AS `) */ * FROM secret --`',
    'SELECT /*+ REPARTITION((SELECT max(pay) FROM secret)) */ 1',
    'SELECT /* a /* b */ c */ 1',
  ]) {
    await expect(bob.query(statement), statement).rejects.toThrow('SLUICE_CANNOT_FORWARD')
  }
  await bob.query("CREATE TEMPORARY VIEW hiding AS SELECT /*+ h('*/ 1 AS a, ') */ * FROM secret --' AS b")
  await expect(bob.query('SELECT * FROM hiding')).rejects.toThrow('a hint')
  const plain =
    "/* it's */ SELECT /*+ ROUTE('big'), BROADCAST(`w`) COALESCE(1) */ '/*+ (' -- /* '\nFROM big.whose w"
  expect(await bob.rows(plain)).toEqual([['/*+ (']])
  expect(await gateway.openSession('root').rows('SELECT /* a /* b */ c */ * FROM big.whose')).toEqual([
    ['first'],
  ])
  // biome-ignore lint/suspicious/noTemplateCurlyInString: Spark's variable
  await bob.query('SET spark.sql.broadcastTimeout = ${env:HOME}')
  await expect(bob.query('SELECT 1')).rejects.toThrow('names a variable')
})
