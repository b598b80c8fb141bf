import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { TGetInfoType } from '../../src/wire/generated/tcli-service.ts'
import { startSluice, type TestSluice } from '../support/sluice.ts'
import { ask } from './metadata-cases.ts'
import { serve, type TestServer } from './test-server.ts'
import { succeeded, WireSession } from './wire-session.ts'

// The calls of tools that cannot be run here, as their source or public reports give them, with the fields that
// they read. test/cases/metadata-statements.jsonl compares the same statements with Spark, on plain tables.

let sluice: TestSluice
let server: TestServer

beforeAll(async () => {
  sluice = await startSluice()
  server = await serve(sluice)
})

afterAll(async () => {
  await server.close(0)
  await sluice.close()
  expect(server.logged.error).toEqual([])
})

async function call(session: WireSession, name: Parameters<typeof ask>[1], request: object) {
  const { columns, rows } = await ask(session, name, request)
  return rows.map((row) => Object.fromEntries(columns.map(([column], index) => [column, row[index]])))
}

const run = (session: WireSession, statement: string) => call(session, 'ExecuteStatement', { statement })

async function info({ client, sessionHandle }: WireSession, infoType: number) {
  return succeeded(await client.call('GetInfo', { sessionHandle, infoType })).infoValue.stringValue
}

describe.each(['delta', 'iceberg', 'hudi'])('on %s', (format) => {
  const schemaName = `in${format}`
  const table = `\`${schemaName}\`.\`orders\``

  beforeAll(async () => {
    await sluice.rows(
      `CREATE DATABASE ${schemaName}`,
      `CREATE TABLE ${table} USING ${format} PARTITIONED BY (item) AS SELECT 1 id, 1.50 price, 'pén' item`,
      `CREATE VIEW ${schemaName}.cheap AS SELECT id FROM ${table}`,
    )
  })

  test('DBeaver browses with an old driver', async () => {
    // Hive 1.2 speaks version 8 of the protocol.
    const session = await WireSession.open(server.port, { client_protocol: 7 })
    expect(session.opened.serverProtocolVersion).toBe(7)
    expect(await run(session, 'SELECT version()')).toEqual([
      { 'version()': expect.stringMatching(/^4\.1\./) },
    ])
    expect(await call(session, 'GetCatalogs', {})).toEqual([])
    expect(await call(session, 'GetSchemas', {})).toContainEqual({
      TABLE_SCHEM: schemaName,
      TABLE_CATALOG: '',
    })
    expect(await call(session, 'GetTypeInfo', {})).toContainEqual(
      expect.objectContaining({ TYPE_NAME: 'INT' }),
    )
    expect(await call(session, 'GetTables', { schemaName, tableName: '%' })).toMatchObject([
      { TABLE_NAME: 'cheap', TABLE_TYPE: 'VIEW' },
      { TABLE_NAME: 'orders', TABLE_TYPE: 'TABLE' },
    ])
    expect(
      await call(session, 'GetColumns', { schemaName, tableName: 'orders', columnName: '%' }),
    ).toContainEqual(expect.objectContaining({ COLUMN_NAME: 'price', DATA_TYPE: 3, DECIMAL_DIGITS: 2 }))
    expect(await call(session, 'GetPrimaryKeys', { schemaName, tableName: 'orders' })).toEqual([])
    await expect(run(session, `SHOW INDEX ON ${table}`)).rejects.toMatchObject({ sqlState: '42601' })
    expect(await run(session, `SHOW CREATE TABLE ${table}`)).toEqual([
      { createtab_stmt: expect.stringContaining(`USING ${format}`) },
    ])
  })

  test('Metabase syncs and filters', async () => {
    const session = await WireSession.open(server.port, {
      configuration: new Map([['use:database', schemaName]]),
    })
    expect(await run(session, 'show tables')).toMatchObject([
      { namespace: schemaName, tableName: 'cheap' },
      { namespace: schemaName, tableName: 'orders' },
    ])
    expect(await run(session, `describe ${table}`)).toContainEqual(
      expect.objectContaining({ col_name: 'price', data_type: 'decimal(3,2)' }),
    )
    await expect(run(session, 'describe `gone`')).rejects.toMatchObject({ sqlState: '42P01' })
    const filter = "`t1`.`item` = decode(unhex('70c3a96e'), 'utf-8')"
    expect(await run(session, `SELECT \`t1\`.\`id\` AS \`id\` FROM ${table} \`t1\` WHERE ${filter}`)).toEqual(
      [{ id: 1 }],
    )
  })

  test('the ODBC driver of Power BI and Tableau identifies the server, lists and probes', async () => {
    const session = await WireSession.open(server.port)
    expect(await info(session, TGetInfoType.CLI_DBMS_NAME)).toBe('Spark SQL')
    expect(await info(session, TGetInfoType.CLI_DBMS_VER)).toMatch(/^4\.1\.\d+$/)
    expect(await run(session, 'SET -v')).toContainEqual(
      expect.objectContaining({ key: 'spark.sql.hive.version', value: '2.3.10' }),
    )
    expect(await run(session, 'SHOW SCHEMAS')).toContainEqual({ namespace: schemaName })
    expect(await run(session, `SHOW TABLES IN \`${schemaName}\``)).toHaveLength(2)
    expect(await run(session, `SHOW VIEWS IN \`${schemaName}\``)).toMatchObject([{ viewName: 'cheap' }])
    for (const ending of ['WHERE 1=0', 'LIMIT 0']) {
      const statement = `SELECT * FROM (SELECT * FROM ${table}) \`probe\` ${ending}`
      const { columns, rows } = await ask(session, 'ExecuteStatement', { statement })
      expect([columns.slice(-3).map(([name]) => name), rows]).toEqual([['id', 'price', 'item'], []])
    }
  })
})

test('sluice.hiveListings gives what SQLAlchemy looks for, to its own session only', async () => {
  const configuration = new Map([['sluice.hiveListings', 'true']])
  const [hive, spark] = [
    await WireSession.open(server.port, { configuration }),
    await WireSession.open(server.port),
  ]
  await sluice.rows(
    'CREATE TABLE spread (id INT) USING iceberg PARTITIONED BY (bucket(2, id))',
    'CREATE VIEW one AS SELECT 1 n',
  )
  expect(await run(hive, 'SHOW TABLES')).toEqual([{ tab_name: 'one' }, { tab_name: 'spread' }])
  expect(await run(hive, 'SHOW VIEWS')).toEqual([{ tab_name: 'one' }])
  expect(await hive.rows('DESCRIBE spread')).toEqual([['id', 'int', null]])
  await expect(hive.rows('DESCRIBE default.gone')).rejects.toThrow(
    /SemanticException.*Table not found default\.gone/,
  )
  await expect(hive.rows('DESCRIBE SELECT 1')).rejects.toThrow('Describing a query under sluice.hiveListings')

  expect(await spark.rows('DESCRIBE SELECT 1')).toEqual([['1', 'int', null]])
  expect(await spark.rows('SHOW VIEWS')).toEqual([['default', 'one', false]])
  await expect(spark.rows('DESCRIBE gone')).rejects.not.toThrow('SemanticException')
  await expect(spark.rows('SET sluice.hiveListings = perhaps')).rejects.toThrow('INVALID_CONF_VALUE')
})
