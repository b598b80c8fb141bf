// After LST-Bench's refreshes, does each configuration hold Spark's rows, and does time travel give back
// what was there? See docs/lst-bench.md.
import { rm } from 'node:fs/promises'
import { join, resolve } from 'node:path'
import { Command } from 'commander'
import { at } from '../../src/core/lists.ts'
import { fingerprint } from '../../src/lstbench/files.ts'
import { CONFIGURATIONS, type Configuration, WORKLOADS } from '../../src/lstbench/matrix.ts'
import type { ServerProcess } from '../../test/support/server-process.ts'
import { startSluiceProcess } from '../../test/support/sluice-process.ts'
import { startSparkServer } from '../../test/support/spark-server.ts'
import { cached, exitWithMessage, note, rowCount, withServer } from '../support.ts'
import {
  FORMATS,
  prepareRefreshInputs,
  type RefreshFlags,
  withRefreshFlags,
} from '../tpcds/refresh-inputs.ts'
import { type History, Recorder } from './history.ts'
import { faultsAgainst, travelFaults } from './verdicts.ts'

interface Flags extends RefreshFlags {
  readonly queries: string
  readonly spark: boolean
  readonly resume?: boolean
}

const USUAL_SETS = 4
/** Iceberg's catalog for local files refuses the paths that LST-Bench gives its tables. */
const SPARKS_CONFIGURATION = at(CONFIGURATIONS, FORMATS.indexOf('delta'))

async function check(flags: Flags): Promise<void> {
  const { sets } = flags
  const work = resolve(flags.work, 'refreshes')
  const { library, data } = await prepareRefreshInputs(flags, work)

  const queries = flags.queries.split(',').map(rowCount)
  const folder = join(work, `${data.name}-${fingerprint([sets, queries])}`)
  const historyOf = (
    name: string,
    configuration: Configuration,
    start: (home: string) => Promise<ServerProcess>,
  ) =>
    cached(join(folder, `${name}.json`), async (): Promise<History> => {
      note(name)
      const home = join(folder, name)
      await rm(home, { recursive: true, force: true })
      const place = {
        workload: at(WORKLOADS, 0),
        configuration,
        database: 'tpcds',
        location: join(home, 'tables'),
        properties: configuration.properties,
      }
      const source = { database: 'dsdgen', location: data.folder }
      const recording = { library, source, place, sets, queries, travels: name !== 'spark' }
      const history = await withServer(start(home), (session) => new Recorder(session, recording).record())
      await rm(home, { recursive: true })
      return history
    })

  const spark = flags.spark ? await historyOf('spark', SPARKS_CONFIGURATION, startSpark) : undefined
  for (const configuration of CONFIGURATIONS.filter(({ name }) => flags.formats.includes(name))) {
    const { name } = configuration
    if (!flags.resume) await rm(join(folder, `${name}.json`), { force: true })
    const ours = await historyOf(name, configuration, (home) => startSluiceProcess(home, [work]))
    report(`${name}: time travel gives back ${sets} earlier states`, travelFaults(ours))
    if (spark) report(`${name}: holds Spark's rows in ${sets + 1} states`, faultsAgainst(spark, ours))
  }
}

function startSpark(folder: string): Promise<ServerProcess> {
  return startSparkServer({ folder, format: 'delta' })
}

function report(claim: string, faults: readonly string[]): void {
  console.log(`${faults.length === 0 ? 'ok    ' : 'FAILED'} ${claim}`)
  for (const fault of faults) console.log(`         ${fault}`)
  if (faults.length > 0) process.exitCode = 1
}

await withRefreshFlags(new Command('npm run check:refreshes --'), USUAL_SETS)
  .option('--queries <numbers>', 'the queries whose answers are recorded too', '9,28,76,90,93')
  .option('--no-spark', 'check time travel alone')
  .option('--resume', "keep Sluice's histories from an interrupted run; Spark's is always kept")
  .action((flags: Flags) => check(flags).catch(exitWithMessage))
  .parseAsync()
