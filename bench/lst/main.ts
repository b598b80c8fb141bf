// Times LST-Bench's phases on Sluice, Spark and bare DuckDB. See docs/performance.md.
import { rm } from 'node:fs/promises'
import { join, resolve } from 'node:path'
import { Command } from 'commander'
import { messageOf } from '../../src/core/errors.ts'
import { fingerprint } from '../../src/lstbench/files.ts'
import { CONFIGURATIONS } from '../../src/lstbench/matrix.ts'
import { machine } from '../report.ts'
import { exitWithMessage, listOf, note, rowCount } from '../support.ts'
import { prepareRefreshInputs, type RefreshFlags, withRefreshFlags } from '../tpcds/refresh-inputs.ts'
import { readFigures, SYSTEMS, type System } from './figures.ts'
import { measureFloor } from './on-floor.ts'
import { ServerRun } from './on-server.ts'
import { report, rowFaults } from './report.ts'
import { sluiceSetUp, sparkSetUp } from './servers.ts'
import type { Experiment } from './tables.ts'

interface Flags extends RefreshFlags {
  readonly systems: readonly System[]
  readonly queries?: readonly number[]
  readonly sparkMemory: string
  readonly resume?: boolean
}

/** As in the first refresh phase of LST-Bench's workloads. */
const USUAL_SETS = 2

const flags = withRefreshFlags(new Command('npm run bench:lst --'), USUAL_SETS, ['iceberg-cow'])
  .description("Times LST-Bench's load, queries, refresh and optimize, beside Spark and bare DuckDB.")
  .option('--systems <names>', 'those to measure; the others keep their figures', listOf(SYSTEMS), SYSTEMS)
  .option('--queries <numbers>', 'only these queries, such as 3,14', (text) => text.split(',').map(rowCount))
  .option('--spark-memory <size>', "Spark's heap", '8g')
  .option('--resume', 'carry on where the last run with these settings stopped')
  .parse()
  .opts<Flags>()

async function measure(system: System, experiment: Experiment, folder: string): Promise<void> {
  const home = join(folder, system)
  if (!flags.resume) await rm(home, { recursive: true, force: true })
  if (system === 'floor') return measureFloor(experiment, home, join(folder, 'sluice'))
  const setUp =
    system === 'sluice'
      ? sluiceSetUp(home, experiment.data.folder)
      : sparkSetUp(home, experiment.configuration.format, flags.sparkMemory)
  const run = new ServerRun(experiment, home, setUp)
  await (system === 'sluice' ? run.onSluice() : run.onSpark()).finally(() => run.stop())
}

function fail(message: string): void {
  note(message)
  process.exitCode = 1
}

async function main(): Promise<void> {
  const { queries, sets } = flags
  const work = resolve(flags.work, 'lst')
  const inputs = await prepareRefreshInputs(flags, work)
  for (const configuration of CONFIGURATIONS.filter(({ name }) => flags.formats.includes(name))) {
    const { name } = configuration
    const folder = join(work, `${inputs.data.name}-${fingerprint([sets, queries])}`, name)
    for (const system of SYSTEMS.filter((each) => flags.systems.includes(each))) {
      note(`Measuring ${name} on ${system}, in ${join(folder, system)}`)
      await measure(system, { ...inputs, configuration, queries, sets }, folder).catch((error: unknown) =>
        fail(`${name} failed on ${system}: ${messageOf(error)}`),
      )
    }
    const figures = readFigures(folder)
    console.log(`${report(name, figures)}\n`)
    for (const fault of rowFaults(figures, inputs.loadedRows)) fail(`${name}: ${fault}`)
  }
  console.log(machine())
}

await main().catch(exitWithMessage)
