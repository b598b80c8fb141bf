import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest'
import type { AssemblyOptions } from '../../src/cli/assemble.ts'
import { DENIED, startGuarded } from '../security/guarded-sluice.ts'
import { S3, startStore, type TestStore } from '../support/remote-stores.ts'

let store: TestStore
beforeAll(async () => {
  store = await startStore(S3)
})
afterAll(() => store.stop())

async function start(options?: Partial<AssemblyOptions>) {
  const sluice = await store.startSluice(options)
  onTestFinished(async () => {
    store.proxy.reset()
    await sluice.close()
  })
  return sluice
}

test('a commit whose reply was lost is looked up, not sent again', async () => {
  const sluice = await start()
  await sluice.query('CREATE TABLE t (n INT) USING delta')
  store.proxy.reset()
  store.proxy.failOnce('dropReply', ({ method, url }) => method === 'PUT' && String(url).includes('1.json'))
  await sluice.query('INSERT INTO t VALUES (1)')
  const ofCommit = store.proxy.exchanges.filter(({ url }) => /^[^?]*1\.json/.test(url))
  expect(ofCommit.slice(0, 2).map(({ method }) => method)).toEqual(['PUT', 'HEAD'])
  expect(ofCommit.filter(({ method }) => method === 'PUT')).toHaveLength(1)
})

test('a store that ignores If-None-Match is read, but refused for writing', async () => {
  const writer = await start()
  await writer.query('CREATE TABLE t USING delta AS SELECT 1 AS n')
  store.proxy.pretend = ({ headers }) => (headers['if-none-match'] ? 200 : undefined)
  const sluice = await start({ warehouse: writer.warehouse })
  await expect(sluice.query('INSERT INTO t VALUES (2)')).rejects.toThrow(/does not honour If-None-Match/)
  expect(await sluice.rows('SELECT * FROM t')).toEqual([[1]])
})

test('wrong keys, a missing bucket and a store that stays down are named', async () => {
  const wrongKey = store.startSluice({ hadoop: { ...store.direct, 'fs.s3a.secret.key': 'hunter2' } })
  await expect(wrongKey).rejects.toThrow(/403 SignatureDoesNotMatch/)
  await expect(wrongKey).rejects.not.toThrow(/hunter2/)
  await expect(store.startSluice({ warehouse: 's3://absent/w' })).rejects.toThrow(/NoSuchBucket/)

  const sluice = await start({ hadoop: { ...store.throughProxy, 'fs.s3a.retry.limit': '1' } })
  store.proxy.decide = () => 'refuse'
  await expect(sluice.query('SHOW TABLES')).rejects.toThrow(/SLUICE_STORAGE_FAILED.*503/)
})

test('LIMIT fetches no more files than it needs', async () => {
  const sluice = await start()
  await sluice.query('CREATE TABLE t USING delta PARTITIONED BY (p) AS SELECT id, id % 5 AS p FROM range(50)')
  store.proxy.reset()
  expect(await sluice.rows('SELECT * FROM t LIMIT 15')).toHaveLength(15)
  expect(store.proxy.exchanges.filter(({ url }) => url.includes('.parquet'))).toHaveLength(2)
})

test('many small files are read from the parts of them that were fetched', async () => {
  const writer = await start()
  const rows = 'SELECT id, sha2(string(id), 512) AS wide, id % 7 AS few, id % 20 AS p FROM range(40000)'
  await writer.query(`CREATE TABLE t USING delta PARTITIONED BY (p) AS ${rows}`)
  const sluice = await start({ warehouse: writer.warehouse })
  for (const sums of ['sum(id * p)', 'sum(few * id)']) {
    expect(await sluice.rows(`SELECT ${sums} FROM t`)).toEqual(
      await sluice.rows(`SELECT ${sums} FROM (${rows})`),
    )
  }
})

test('access rules hold for every spelling of a URL, also once the file is cached', async () => {
  const access = [
    { users: ['root'], administer: ['*'] },
    { users: ['*'], administer: ['s3://sluice/home//{user}/'] },
  ]
  const options = { warehouse: 's3://sluice/guarded', allowPaths: ['s3://sluice'], hadoop: store.direct }
  const sluice = await startGuarded({ access }, options)
  onTestFinished(sluice.close)
  await sluice
    .openSession('root')
    .rows(
      'CREATE TABLE pay USING delta AS SELECT 77 AS n',
      "CREATE TABLE lodged USING parquet LOCATION 's3n://sluice/home/bob/lodged' AS SELECT 77 AS n",
      ...['bob', 'bobby'].map(
        (user) => `CREATE TABLE delta.\`s3://sluice/home/${user}/t\` USING delta AS SELECT 1 AS n`,
      ),
      'SELECT * FROM pay, lodged',
    )
  const bob = sluice.openSession('bob')
  const own = 'delta.`s3a://sluice/home/bob/t`'
  expect(await bob.rows(`INSERT INTO ${own} VALUES (2)`, `SELECT sum(n) FROM ${own}`)).toEqual([[3n]])
  const others = [
    'delta.`s3://sluice/guarded/pay`',
    'parquet.`S3A://sluice/home/bob/../../guarded//pay`',
    'parquet.`s3://sluice/guarded/p*/*.parquet`',
    'parquet.`s3://sluice/home/bob/lodged`',
    'parquet.`s3://sluice/home/bob/l*`',
    'delta.`s3://sluice/home/bobby/t`',
  ]
  for (const table of others) await expect(bob.rows(`SELECT * FROM ${table}`), table).rejects.toThrow(DENIED)
})
