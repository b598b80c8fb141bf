// LST-Bench's longevity beside a server whose tables never change. See docs/performance.md.
import { rm } from 'node:fs/promises'
import { join, resolve } from 'node:path'
import { Command } from 'commander'
import { DATA_CACHE } from '../../src/config/session-keys.ts'
import { CONFIGURATIONS } from '../../src/lstbench/matrix.ts'
import { degradationRate } from '../../src/lstbench/report/findings.ts'
import type { HiveSession } from '../../test/support/hive-client.ts'
import { figure, machine, markdownTable } from '../report.ts'
import { exitWithMessage, note, runAll, secondsOf, withServer } from '../support.ts'
import { prepareRefreshInputs, type RefreshFlags, withRefreshFlags } from '../tpcds/refresh-inputs.ts'
import { ANSI_OFF, type Tasks } from '../tpcds/tasks.ts'
import { sluiceSetUp } from './servers.ts'
import { type Experiment, tasksFor } from './tables.ts'

interface Loaded {
  readonly session: HiveSession
  readonly tasks: Tasks
}

/** A query phase's seconds on each server. */
interface Phase {
  changing: number
  control: number
}

/** As in LST-Bench's longevity workload. */
const USUAL_SETS = 10
const SETS_IN_A_REFRESH = 2
const MOST_DEGRADATION = 0.03

const flags = withRefreshFlags(new Command('npm run bench:degradation --'), USUAL_SETS)
  .description("Measures longevity's degradation rate, less the drift of the machine's speed.")
  .parse()
  .opts<RefreshFlags>()

async function withLoadedServer<Result>(
  experiment: Experiment,
  home: string,
  work: (loaded: Loaded) => Promise<Result>,
): Promise<Result> {
  await rm(home, { recursive: true, force: true })
  const setUp = sluiceSetUp(home, experiment.data.folder)
  const tasks = tasksFor(experiment, home, setUp.catalog)
  return withServer(setUp.start(), async (session) => {
    await session.query(ANSI_OFF)
    await session.query(`SET ${DATA_CACHE} = false`)
    for (const task of ['setup', 'init', 'build']) await runAll(session, tasks.statements(task))
    return work({ session, tasks })
  })
}

/** The servers take turns at each statement, so that they meet the same machine. */
async function queryPhase(changing: Loaded, control: Loaded): Promise<Phase> {
  const phase = { changing: 0, control: 0 }
  for (const { sql } of changing.tasks.queries(undefined)) {
    phase.changing += await secondsOf(() => changing.session.query(sql))
    phase.control += await secondsOf(() => control.session.query(sql))
  }
  note(`  ${figure(phase.changing)} s beside ${figure(phase.control)} s`)
  return phase
}

async function longevity(changing: Loaded, control: Loaded): Promise<Phase[]> {
  // The first pass only warms the servers up.
  await queryPhase(changing, control)
  const phases = [await queryPhase(changing, control)]
  for (const [index, { setup, changes }] of changing.tasks.refreshes(flags.sets).entries()) {
    await runAll(changing.session, [...setup, ...changes])
    if ((index + 1) % SETS_IN_A_REFRESH === 0) phases.push(await queryPhase(changing, control))
  }
  return phases
}

function report(name: string, phases: readonly Phase[]): void {
  const ratios = phases.map(({ changing, control }) => changing / control)
  const series = {
    'Refreshed, s': phases.map(({ changing }) => changing),
    'Unchanged, s': phases.map(({ control }) => control),
    Ratio: ratios,
  }
  const header = [name, ...phases.map((_, index) => String(index + 1)), 'Degradation rate']
  const rows = Object.entries(series).map(([title, values]) => {
    return [title, ...values.map(figure), degradationRate(values).toFixed(3)]
  })
  console.log(`${markdownTable(header, rows)}\n`)
  if (degradationRate(ratios) < MOST_DEGRADATION) return
  note(`${name}: the ratio's rate is not under ${MOST_DEGRADATION}.`)
  process.exitCode = 1
}

async function main(): Promise<void> {
  if (flags.sets % SETS_IN_A_REFRESH !== 0)
    throw new Error(`--sets must be a multiple of ${SETS_IN_A_REFRESH}.`)
  const work = resolve(flags.work, 'lst')
  const inputs = await prepareRefreshInputs(flags, work)
  const folder = join(work, 'degradation')
  for (const configuration of CONFIGURATIONS.filter(({ name }) => flags.formats.includes(name))) {
    note(`Measuring ${configuration.name}`)
    const experiment = { ...inputs, configuration, queries: undefined, sets: flags.sets }
    const phases = await withLoadedServer(experiment, join(folder, 'control'), (control) =>
      withLoadedServer(experiment, join(folder, 'changing'), (changing) => longevity(changing, control)),
    )
    report(configuration.name, phases)
  }
  console.log(machine())
}

await main().catch(exitWithMessage)
