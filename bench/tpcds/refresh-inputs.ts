import { join, resolve } from 'node:path'
import type { Command } from 'commander'
import { DataSet } from '../../src/lstbench/data/data-set.ts'
import { parseDateRanges } from '../../src/lstbench/data/dates.ts'
import { CONFIGURATIONS } from '../../src/lstbench/matrix.ts'
import { Library } from '../../src/lstbench/real/library.ts'
import { listOf, note, rowCount } from '../support.ts'
import { type InputFlags, withInputFlags } from './inputs.ts'

export interface RefreshFlags extends InputFlags {
  readonly scale: number
  readonly dates?: string
  readonly sets: number
  readonly formats: readonly string[]
}

export interface RefreshInputs {
  readonly library: Library
  readonly data: DataSet
  /** What each table should hold after the load. */
  readonly loadedRows: Readonly<Record<string, number>>
}

export const FORMATS = CONFIGURATIONS.map(({ name }) => name)

export function withRefreshFlags(
  command: Command,
  usualSets: number,
  usualFormats: readonly string[] = FORMATS,
): Command {
  return withInputFlags(command)
    .option('--formats <names>', 'the configurations, with commas between', listOf(FORMATS), usualFormats)
    .option('--scale <number>', 'the scale factor', rowCount, 1)
    .option('--dates <ranges>', 'keep only the sales of these days, as in sluice bench')
    .option('--sets <number>', 'how many refresh sets to apply', rowCount, usualSets)
}

/** Makes the tables' files and the refresh sets under `work`, unless they are there. */
export async function prepareRefreshInputs(flags: RefreshFlags, work: string): Promise<RefreshInputs> {
  if (!flags.lstBench) throw new Error('Give --lst-bench, a checkout of microsoft/lst-bench.')
  const library = new Library(flags.lstBench)
  const data = new DataSet(join(work, 'data'), {
    scale: flags.scale,
    dates: flags.dates === undefined ? undefined : parseDateRanges(flags.dates),
    dsdgen: flags.dsdgen && resolve(flags.dsdgen),
    generated: flags.data && resolve(flags.data),
  })
  const problems = await data.problems(flags.sets)
  if (problems.length > 0) throw new Error(problems.join('\n'))
  return { library, data, loadedRows: await data.make(flags.sets, note, new AbortController().signal) }
}
