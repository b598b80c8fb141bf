import { mkdtemp, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import fc from 'fast-check'
import { Binary, BSONRegExp, Decimal128, Double, Long, MongoClient, ObjectId, UUID } from 'mongodb'
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest'
import { mongodb } from '../../scripts/services/mongodb.ts'
import { expectNamedDeaths, startDyingServer } from '../support/dying-server.ts'
import { freePort, type ServerProcess } from '../support/server-process.ts'
import { startSluice, type TestSluice } from '../support/sluice.ts'

const ID = '65f1c2aa00000000000000a1'
const PASSWORD = 'opal-harbour-7'
const GENERATED =
  'n BIGINT, x DOUBLE, d DECIMAL(10, 2), s STRING, t TIMESTAMP, b BOOLEAN, a ARRAY<BIGINT>, _id BIGINT'

let folder: string
let server: ServerProcess
let client: MongoClient
let sluice: TestSluice

const insert = (collection: string, ...documents: object[]) =>
  client.db('shop').collection(collection).insertMany(documents)
const rowsOf = (sql: string) => sluice.rows(sql)
const failureOf = (sql: string) =>
  sluice.rows(sql).then(
    () => 'no failure',
    (error) => error.message,
  )

beforeAll(async () => {
  folder = await mkdtemp(join(tmpdir(), 'mongodb-'))
  server = await mongodb.start(folder, await freePort())
  const host = `127.0.0.1:${server.port}`
  const url = `mongodb://${host}/shop`
  client = await MongoClient.connect(url)
  await client.db('shop').command({ createUser: 'reader', pwd: PASSWORD, roles: ['read'] })
  const tables = {
    generated: { schema: GENERATED },
    'shop.declared': { schema: 'qty INT, day DATE, price DECIMAL(6, 2), tags MAP<STRING, INT>' },
    slow: { schema: 'n BIGINT' },
  }
  sluice = await startSluice({
    catalogs: {
      docs: { type: 'mongodb', url, user: 'reader', password: PASSWORD, sampleSize: 5, tables },
      hasty: { type: 'mongodb', url, timeoutSeconds: 2, tables },
      wrong: { type: 'mongodb', url: `mongodb://reader:not-${PASSWORD}@${host}/shop` },
      garbled: { type: 'mongodb', url: `mongodb://reader:${PASSWORD}@${host}:x/shop` },
    },
  })
})

afterAll(async () => {
  await sluice?.close()
  await client?.close()
  await server?.stop()
  await rm(folder, { recursive: true, force: true })
})

describe('collections as tables', () => {
  test('infers nested types, and keeps every digit', async () => {
    await insert(
      'Reviews',
      {
        _id: new ObjectId(ID),
        stars: new Double(4),
        votes: Long.fromBigInt(2n ** 53n + 1n),
        price: Decimal128.fromString('19.90'),
        at: new Date('2024-03-01T10:00:00.123Z'),
        author: { name: 'Zoë', badges: ['early'] },
        photo: new Binary(Buffer.from('hi')),
        mixed: 7,
      },
      { _id: new UUID('3b241101-e2bb-4255-8caf-4136c566a962'), stars: 5, mixed: { n: [1, null] } },
    )
    expect((await rowsOf('DESCRIBE docs.shop.reviews')).map(([name, type]) => `${name} ${type}`)).toEqual([
      '_id string',
      'at timestamp',
      'author struct<badges:array<string>,name:string>',
      'mixed string',
      'photo binary',
      'price decimal(38,2)',
      'stars double',
      'votes bigint',
    ])
    expect(
      await rowsOf(
        'SELECT _id, at, author.badges[0], mixed, string(photo), price, stars, votes FROM docs.reviews',
      ),
    ).toEqual([
      [ID, '2024-03-01 10:00:00.123', 'early', '7', 'hi', '19.90', 4, 9007199254740993n],
      ['3b241101-e2bb-4255-8caf-4136c566a962', null, null, '{"n":[1,null]}', null, null, 5, null],
    ])
    expect(
      await rowsOf(
        `SELECT _MAP['author']['name'], get_json_object(_document, '$.votes') FROM docs.reviews WHERE _id = '${ID}'`,
      ),
    ).toEqual([['Zoë', '9007199254740993']])
    expect(await rowsOf('SHOW TABLES IN docs.shop')).toEqual([['shop', 'Reviews', false]])
  })

  test('reads a reference as it is stored', async () => {
    const file = { $ref: 'fs.files', $id: Long.fromBigInt(2n ** 53n + 1n) }
    await insert('links', {
      _id: 1,
      file,
      others: [{ $ref: 'a.b', $id: 2, $db: 'c' }, null],
      match: new BSONRegExp('a++', 'x'),
    })
    expect(
      await rowsOf('SELECT file.`$ref`, file.`$id`, others[0].`$db`, _document FROM docs.links'),
    ).toEqual([
      [
        'fs.files',
        2n ** 53n + 1n,
        'c',
        '{"_id":1,"file":{"$ref":"fs.files","$id":9007199254740993},"others":[{"$ref":"a.b","$id":2,"$db":"c"},null],"match":{"$regularExpression":{"pattern":"a++","options":"x"}}}',
      ],
    ])
  })

  test('reads declared types, and names with dots and dollars', async () => {
    await insert('declared', { qty: '12', day: '2024-02-29', price: 2.5, tags: { a: 1 } })
    await insert('odd', { _id: 1, 'a.b': 'dotted', a: { b: 'nested' }, $n: 1 })
    expect(await rowsOf("SELECT qty, day, price, tags['a'] FROM docs.declared WHERE qty > 3")).toEqual([
      [12, '2024-02-29', '2.50', 1],
    ])
    expect(await rowsOf("SELECT `a.b`, a.b FROM docs.odd WHERE `a.b` = 'dotted' AND `$n` = 1")).toEqual([
      ['dotted', 'nested'],
    ])
  })

  test.each([
    [{ qty: 2.5 }, '2.5 in `qty`'],
    [{ qty: 2 ** 31 }, '2147483648 in `qty`'],
    [{ qty: true }, 'true in `qty`'],
    [{ price: Decimal128.fromString('1.005') }, '"1.005"} in `price`'],
    [{ day: new Date('2024-01-01T10:00:00Z') }, 'in `day`'],
    [{ tags: { a: 'many' } }, '"many" in `tags`'],
  ])('fails on %o, which its column would change', async (document, shown) => {
    await client.db('shop').collection('declared').deleteMany({})
    await insert('declared', { _id: 9, ...document })
    const message = await failureOf('SELECT * FROM docs.declared')
    expect(message).toContain(
      '[SLUICE_VALUE_DOES_NOT_FIT] In docs.shop.declared, the document with the _id 9',
    )
    expect(message).toContain(shown)
  })

  test('fails on a value that the sample missed, under a filter too', async () => {
    await insert(
      'sampled',
      ...Array.from({ length: 20 }, (_, n) => ({ m: { n: n === 10 ? 'ten' : n }, k: n === 10 ? 'ten' : n })),
    )
    expect(await failureOf('SELECT m FROM docs.sampled')).toContain('"ten" in `m`.`n`')
    expect(await failureOf('SELECT k FROM docs.sampled WHERE k > 15')).toContain('"ten" in `k`')
  })
})

describe('push-down', () => {
  test('sends only the wanted fields, and uses an index', async () => {
    await insert('large', ...Array.from({ length: 9000 }, (_, n) => ({ n, name: `name ${n}`, other: n })))
    await client.db('shop').collection('large').createIndex({ n: 1 })
    await client.db('shop').command({ profile: 2 })
    const query = 'SELECT name FROM docs.large WHERE n >= 8998'
    expect(await rowsOf(query)).toEqual([['name 8998'], ['name 8999']])
    await client.db('shop').command({ profile: 0 })
    const sent = await client
      .db('shop')
      .collection('system.profile')
      .findOne({ 'command.projection.name': 1 })
    expect(sent).toMatchObject({ docsExamined: 2, nreturned: 2 })
    expect(Object.keys(sent?.command.projection).sort()).toEqual(['_id', 'n', 'name'])
    expect(String(await rowsOf(`EXPLAIN ${query}`))).toContain('filter on n')
    expect(await rowsOf('SELECT count(*), sum(n) FROM docs.large')).toEqual([[9000n, 40495500n]])
  })

  test('sends the keys of a small join side', async () => {
    const join = 'SELECT name FROM docs.large JOIN VALUES (7), (8999), (-1) AS wanted(n) USING (n) ORDER BY n'
    expect(await rowsOf(join)).toEqual([['name 7'], ['name 8999']])
    expect(String(await rowsOf(`EXPLAIN ANALYZE ${join}`))).toContain('filter on n')
  })

  test('infers the columns of a view and of a time series', async () => {
    const shop = client.db('shop')
    await shop.createCollection('named', { viewOn: 'large', pipeline: [{ $project: { _id: 0, name: 1 } }] })
    await shop.createCollection('series', { timeseries: { timeField: 'at' } })
    await insert('series', ...Array.from({ length: 9 }, (_, n) => ({ at: new Date(n * 1000), n })))
    expect(await rowsOf("SELECT * FROM docs.named WHERE name = 'name 3'")).toEqual([['name 3']])
    expect(await rowsOf("SELECT n FROM docs.series WHERE at > '1970-01-01 00:00:07'")).toEqual([[8n]])
  })

  test("does not follow a collection's collation", async () => {
    await client.db('shop').createCollection('folded', { collation: { locale: 'en', strength: 1 } })
    await insert('folded', { s: 'a' }, { s: 'B' })
    expect(await rowsOf("SELECT s FROM docs.folded WHERE s < 'a'")).toEqual([['B']])
    expect(await rowsOf("SELECT s FROM docs.folded WHERE s <> 'A' AND s IN ('a', 'b')")).toEqual([['a']])
  })

  test('gives the same rows on and off', async () => {
    const time = '2024-03-01T10:00:00.001Z'
    const stored = {
      n: [0, -3, 7, new Double(7), Long.MAX_VALUE, Decimal128.fromString('7.0'), '7', '-3'],
      x: [0, new Double(-0), 0.1, Decimal128.fromString('0.1'), 7, Number.NaN, Infinity, -Infinity, '0.1'],
      d: [0.1, Decimal128.fromString('0.10'), Decimal128.fromString('-2.55'), 7, '7.00'],
      s: [
        '',
        'a',
        'B',
        'a.c',
        'abc',
        'é',
        '\uffff',
        '😀',
        '7',
        7,
        true,
        ID,
        new ObjectId(ID),
        ['a', null],
        [],
        { a: 1 },
        new Date(time),
        new BSONRegExp('a'),
      ],
      t: [new Date(time), new Date(0), new Date(-1), time],
      b: [true, false],
      a: [[], [null], [1, null]],
    }
    const literals = {
      n: ['0', '7', '-3', '9223372036854775807', '6.5'],
      x: ['0D', '-0D', '0.1D', '7D', "double('NaN')", "double('Infinity')"],
      d: ['0.1', '7', '-2.55', '0.105'],
      s: ['', 'a', 'B', 'a.', '\uffff', '😀', '7', 'true', ID, '["a",null]', '[', '{"a":1}', time].map(
        (text) => `'${text}'`,
      ),
      t: [time, '1970-01-01', '2024-03-01T10:00:00.000500Z'].map((text) => `TIMESTAMP '${text}'`),
      b: ['true', 'false'],
    }
    const fields = Object.entries(stored).map(([name, values]) => [
      name,
      fc.constantFrom<unknown>(null, ...values),
    ])
    const documents = fc.sample(fc.record(Object.fromEntries(fields), { requiredKeys: [] }), {
      seed: 4,
      numRuns: 300,
    })
    await insert('generated', ...documents.map((document, _id) => ({ ...document, _id })))

    const operator = fc.constantFrom('=', '<>', '<', '<=', '>', '>=', '<=>')
    const tests = Object.entries(literals).flatMap(([name, values]) => {
      const literal = fc.constantFrom(...values)
      return [
        fc.tuple(operator, literal).map((parts) => `${name} ${parts.join(' ')}`),
        fc.array(literal, { minLength: 2, maxLength: 3 }).map((list) => `${name} IN (${list})`),
      ]
    })
    const leaf = fc.oneof(
      ...tests,
      fc.constantFrom(...literals.s).map((prefix) => `startswith(s, ${prefix})`),
      fc.constantFrom(...Object.keys(stored)).map((name) => `${name} IS NULL`),
    )
    const signed = fc.tuple(fc.constantFrom('', '', 'NOT '), leaf).map(([sign, text]) => `${sign}(${text})`)
    const condition = fc
      .tuple(fc.array(signed, { minLength: 1, maxLength: 2 }), fc.constantFrom(' AND ', ' OR '))
      .map(([parts, word]) => parts.join(word))

    const unpushed = sluice.openSession()
    await unpushed.rows('SET sluice.pushDown=false')
    expect(String(await unpushed.rows('EXPLAIN SELECT 1 FROM docs.generated WHERE n = 7'))).not.toContain(
      'filter on',
    )
    const sameRows = fc.asyncProperty(condition, async (where) => {
      const sql = `SELECT _id FROM docs.generated WHERE ${where} ORDER BY _id`
      const [pushed, plain] = await Promise.all([rowsOf(sql), unpushed.rows(sql)])
      expect(pushed).toEqual(plain)
    })
    await fc.assert(sameRows, { seed: 4, numRuns: Number(process.env.RUNS ?? 80) })
  })
})

describe('faults', () => {
  const runningSlowly = () =>
    client
      .db('admin')
      .aggregate([{ $currentOp: {} }, { $match: { 'command.find': 'slow' } }])
      .toArray()

  beforeAll(async () => {
    // A view that takes many minutes to give its first document.
    const thousands = { $range: [0, 1000] }
    const busy = {
      $reduce: { input: thousands, initialValue: 0, in: { $size: { $range: [0, { $add: ['$n', 2] }] } } },
    }
    const pipeline = [{ $group: { _id: null, n: { $sum: busy } } }]
    await client.db('shop').createCollection('slow', { viewOn: 'large', pipeline })
  })

  test('a cancel reaches the server', async () => {
    const cancel = new AbortController()
    const outcome = sluice.query('SELECT n FROM docs.slow', cancel.signal).catch((error) => error)
    await vi.waitFor(async () => expect(await runningSlowly()).toHaveLength(1), { timeout: 30_000 })
    cancel.abort(new Error('stopped by the user'))
    expect((await outcome).message).toContain('stopped by the user')
    await vi.waitFor(async () => expect(await runningSlowly()).toHaveLength(0), { timeout: 30_000 })
  })

  test('a slow answer times out', async () => {
    expect(await failureOf('SELECT n FROM hasty.slow')).toMatch(/SOURCE_UNAVAILABLE.*`hasty`.*within 2 s/)
  })

  test.each(['wrong', 'garbled'])('the catalog %s fails by name, without its password', async (name) => {
    const message = await failureOf(`SELECT * FROM ${name}.shop.large`)
    expect(message).toContain(`\`${name}\``)
    expect(message).not.toContain(PASSWORD)
  })

  test('a server that dies in a scan fails the statement whole', async () => {
    const dying = await startDyingServer(server.port)
    onTestFinished(dying.close)
    const url = `mongodb://127.0.0.1:${dying.port}/shop`
    const tables = { large: { schema: 'n BIGINT, name STRING' } }
    const own = await startSluice({
      catalogs: { dying: { type: 'mongodb', url, timeoutSeconds: 4, tables } },
    })
    onTestFinished(() => own.close())
    await expectNamedDeaths(own, dying, 'large', 9000n)
  })

  test('a server that was down is used again', async () => {
    const other = await sluice.sibling()
    await server.stop()
    const count = 'SELECT count(*) FROM hasty.shop.large'
    const down = /SOURCE_UNAVAILABLE.*`hasty`/
    await Promise.all([sluice, other].map((each) => expect(each.rows(count)).rejects.toThrow(down)))
    server = await mongodb.start(folder, server.port)
    for (const each of [sluice, other])
      await vi.waitFor(async () => expect(await each.rows(count)).toEqual([[9000n]]), { timeout: 30_000 })
    await other.close()
  })
})
