import { once } from 'node:events'
import { type AddressInfo, connect, createServer, type Socket } from 'node:net'
import { expect, vi } from 'vitest'
import type { TestSession } from './sluice.ts'

/** Stands before a server on loopback, and makes it seem to die in the middle of a reply. */
export async function startDyingServer(serverPort: number) {
  const sockets = new Set<Socket>()
  let bytesLeft = Infinity
  let repliedBytes = 0

  function pass(client: Socket) {
    const server = connect(serverPort, '127.0.0.1')
    for (const socket of [client, server]) {
      sockets.add(socket)
      socket.on('error', () => {}).on('close', () => sockets.delete(socket))
    }
    client.pipe(server)
    client.on('close', () => server.destroy())
    server.on('close', () => client.end())
    server.on('data', (bytes) => {
      if (bytesLeft <= 0) return
      client.write(bytes.subarray(0, Math.min(bytes.length, bytesLeft)))
      repliedBytes += bytes.length
      bytesLeft -= bytes.length
      // An orderly close, which is the easiest to mistake for the end of the rows.
      if (bytesLeft <= 0) for (const socket of sockets) socket.end()
    })
  }

  const door = createServer((client) => (bytesLeft > 0 ? pass(client) : client.resetAndDestroy()))
  await once(door.listen(0, '127.0.0.1'), 'listening')
  return {
    port: (door.address() as AddressInfo).port,
    repliedBytes: () => repliedBytes,
    /** It stays dead until it is given more. */
    dieAfter(bytes: number) {
      bytesLeft = bytes
    },
    close() {
      for (const socket of sockets) socket.destroy()
      door.close()
    },
  }
}

export type DyingServer = Awaited<ReturnType<typeof startDyingServer>>

/**
 * The server dies early and late in a scan of `dying.TABLE`. Each statement must fail by name and commit nothing,
 * and the next must work once the server is back.
 */
export async function expectNamedDeaths(
  sluice: TestSession,
  server: DyingServer,
  table: string,
  rows: bigint,
) {
  const source = `dying.${table}`
  await sluice.query(`CREATE TABLE copied USING delta AS SELECT * FROM ${source}`)
  const copy = `INSERT INTO copied SELECT * FROM ${source}`
  const before = server.repliedBytes()
  await sluice.query(copy)
  const scanBytes = server.repliedBytes() - before

  for (const [statement, share] of [
    [copy, 0.3],
    [copy, 0.9],
    [`SELECT * FROM ${source}`, 0.6],
  ] as const) {
    server.dieAfter(Math.floor(scanBytes * share))
    await expect(sluice.query(statement), statement).rejects.toThrow(/SLUICE_SOURCE_UNAVAILABLE.*\bdying\b/)
    server.dieAfter(Infinity)
    const count = async () => (await sluice.rows(`SELECT * FROM ${source}`)).length
    expect(await vi.waitFor(count, { timeout: 30_000 })).toBe(Number(rows))
  }
  expect(await sluice.rows('SELECT count(*) FROM copied')).toEqual([[2n * rows]])
}
