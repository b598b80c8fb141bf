import { once } from 'node:events'
import { createServer as createHttpServer } from 'node:http'
import { type AddressInfo, createServer, type Server } from 'node:net'
import { expect, onTestFinished, test } from 'vitest'
import { Connection } from '../../src/catalogs/metastore/connection.ts'
import { SchemaRegistry } from '../../src/sources/kafka/values/registry.ts'

const HOST = '127.0.0.1'
const TIMEOUT_MILLIS = 10_000

async function listen(server: Server) {
  await once(server.listen(0, HOST), 'listening')
  onTestFinished(() => void server.close())
  return (server.address() as AddressInfo).port
}

test("a registry's references nest 20 deep", async () => {
  // Schema n refers to schema n - 1, down to 0.
  const server = createHttpServer((request, response) => {
    const n = Number(request.url?.split('/').at(-1))
    const inner = `Level${n - 1}`
    const schema = { type: 'record', name: `Level${n}`, fields: [{ name: 'a', type: n > 0 ? inner : 'int' }] }
    const references = n > 0 ? [{ name: inner, subject: 'levels', version: n - 1 }] : []
    response.end(JSON.stringify({ schema: JSON.stringify(schema), references }))
  })
  const registry = new SchemaRegistry(
    'kafka',
    { url: `http://${HOST}:${await listen(server)}` },
    TIMEOUT_MILLIS,
  )
  const find = (depth: number) => registry.find(`schemas/ids/${depth}`, new AbortController().signal)
  expect((await find(20))?.text).toContain('"int"')
  await expect(find(21)).rejects.toThrow(/SLUICE_SOURCE_ERROR.*references nest more than 20 deep/)
})

test("a metastore's reply of over 256 MiB is refused before it arrives", async () => {
  // A reply's header, and the start of a string field of 256 MiB.
  const reply = Buffer.from('80010002 00000001 78 00000000 0b0000 10000000'.replaceAll(' ', ''), 'hex')
  const port = await listen(createServer((socket) => socket.once('data', () => socket.write(reply))))
  const connection = await Connection.open({ host: HOST, port }, TIMEOUT_MILLIS)
  await expect(connection.call('get_all_databases', [])).rejects.toThrow(`limit of ${2 ** 28} bytes`)
  expect(connection.isOpen).toBe(false)
})
