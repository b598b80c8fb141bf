import { mkdtemp, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { startKafka } from '../../../scripts/services/kafka.ts'
import { freePort } from '../../support/server-process.ts'
import { startJavaClient } from './java-client.ts'

/** A broker in a temporary folder, and the Java client for it. */
export async function startBroker(properties: Record<string, string | number> = {}, wantedPort?: number) {
  const folder = await mkdtemp(join(tmpdir(), 'kafka-'))
  const port = wantedPort ?? (await freePort())
  const java = startJavaClient(port)
  let server = await startKafka(folder, port, properties).catch(async (error) => {
    await java.stop()
    throw error
  })
  return {
    address: `127.0.0.1:${port}`,
    java,
    pid: () => server.pid,
    stop: () => server.stop(),
    async start() {
      server = await startKafka(folder, port, properties)
    },
    async remove() {
      await java.stop()
      await server.stop()
      await rm(folder, { recursive: true, force: true })
    },
  }
}

export type Broker = Awaited<ReturnType<typeof startBroker>>
