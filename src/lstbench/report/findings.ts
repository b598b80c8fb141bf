import { at } from '../../core/lists.ts'
import { kindOf, LOAD_PHASE, liveReadOf, type PhaseKind, partsOf, WARM_UP_PHASE } from '../phases.ts'
import { median, phaseFigure, phaseIds, type Series } from './series.ts'

export type Measure =
  | 'load_seconds'
  | 'cold_query_seconds'
  | 'warm_query_seconds'
  | 'refresh_seconds'
  | 'optimize_seconds'
  | 'degradation_rate'
  | 'warm_degradation_rate'
  | 'optimize_recovery'
  | 'side_by_side_gain'
  | 'time_travel_ratio'
  | 'throughput_ratio'

export interface Finding {
  readonly measure: Measure
  /** Empty for a figure of a whole workload. */
  readonly phase: string
  readonly value: number
}

/** The workloads that begin with a query phase alone. A summary comes from the first that was run. */
const PLAIN_WORKLOADS = ['longevity', 'resilience', 'multi-user']

/** The mean relative rise from each time to the next. */
export function degradationRate(times: readonly number[]): number {
  const rises = times.slice(1).map((time, index) => time / at(times, index) - 1)
  return rises.reduce((sum, rise) => sum + rise, 0) / rises.length
}

/** Every figure for which the series has the phases. */
export function findingsOf(series: Series): Finding[] {
  const times = new Times(series)
  const all = [...summary(times), ...degradation(times), ...comparisons(times)]
  return all.filter(({ value }) => Number.isFinite(value))
}

/** A time that is missing is NaN, and so is whatever is made from it. */
class Times {
  private readonly series: Series

  constructor(series: Series) {
    this.series = series
  }

  ids(workload: string, kind: PhaseKind): string[] {
    return phaseIds([this.series], workload).filter((id) => kindOf(id) === kind)
  }

  of(workload: string, id: string): number {
    return phaseFigure(this.series, workload, id) ?? Number.NaN
  }

  ofKind(workload: string, kind: PhaseKind): number[] {
    return this.ids(workload, kind).map((id) => this.of(workload, id))
  }

  sessions(workload: string, id: string): number {
    return phaseFigure(this.series, workload, id, (phase) => phase.sessions) ?? Number.NaN
  }

  hasFinished(workload: string): boolean {
    return this.series.runs.some((run) => run.workload === workload && run.problem === undefined)
  }
}

function whole(measure: Measure, value: number | undefined): Finding {
  return { measure, phase: '', value: value ?? Number.NaN }
}

function summary(times: Times): Finding[] {
  const anyWorkload = [...PLAIN_WORKLOADS, 'time-travel', 'concurrency']
  const first = (id: string): number | undefined =>
    anyWorkload.map((workload) => times.of(workload, id)).find(Number.isFinite)
  const plain =
    PLAIN_WORKLOADS.find((workload) => times.ofKind(workload, 'query').some(Number.isFinite)) ?? ''
  const [cold, ...later] = [...times.ofKind(plain, 'warm-up'), ...times.ofKind(plain, 'query')]
  return [
    whole('load_seconds', first(LOAD_PHASE)),
    whole('cold_query_seconds', cold ?? first(WARM_UP_PHASE)),
    whole('warm_query_seconds', median(later.filter(Number.isFinite))),
    whole('refresh_seconds', first('data_maintenance_1')),
    whole('optimize_seconds', first('optimize_1')),
  ]
}

function degradation(times: Times): Finding[] {
  if (!times.hasFinished('longevity')) return []
  const passes = times.ofKind('longevity', 'query')
  const isWarmedUp = times.ids('longevity', 'warm-up').length > 0
  return [
    whole('degradation_rate', degradationRate(passes)),
    whole('warm_degradation_rate', degradationRate(isWarmedUp ? passes : passes.slice(1))),
  ]
}

function comparisons(times: Times): Finding[] {
  const each = (
    measure: Measure,
    workload: string,
    kind: PhaseKind,
    figure: (id: string) => number,
  ): Finding[] => times.ids(workload, kind).map((phase) => ({ measure, phase, value: figure(phase) }))
  const resilience = (id: string): number => times.of('resilience', id)
  return [
    ...each('optimize_recovery', 'resilience', 'optimize', (id) => {
      const before = `single_user_${Number(id.split('_')[1]) + 1}`
      return 1 - resilience(`${before}o`) / resilience(before)
    }),
    ...each('side_by_side_gain', 'concurrency', 'side-by-side', (id) => {
      const apart = partsOf(id).reduce((sum, part) => sum + resilience(part), 0)
      return 1 - times.of('concurrency', id) / apart
    }),
    ...each('time_travel_ratio', 'time-travel', 'time-travel', (id) => {
      return times.of('time-travel', id) / times.of('longevity', liveReadOf(id))
    }),
    ...each('throughput_ratio', 'multi-user', 'streams', (id) => {
      const oneAfterAnother = times.sessions('multi-user', id) * times.of('multi-user', 'single_user')
      return oneAfterAnother / times.of('multi-user', id)
    }),
  ]
}
