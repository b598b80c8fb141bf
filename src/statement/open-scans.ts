import { setMaxListeners } from 'node:events'
import { SparkError } from '../core/errors.ts'
import type { Execution, Relation } from '../core/execution.ts'
import { at, groupBy } from '../core/lists.ts'
import type { Plan, Scan } from '../core/plan.ts'
import type { Predicate } from '../core/predicate.ts'
import { BIGINT, sameType } from '../core/types.ts'
import type { Value } from '../core/value.ts'
import { Claim } from '../engine/claim.ts'
import type { Engine } from '../engine/engine.ts'
import { emitPlan } from '../sql/emit/plan.ts'
import { sameNumberAs } from '../sql/functions/cast/fold.ts'
import { type KeyFilter, scansIn } from '../sql/optimize/key-filters.ts'
import { type PlannedScan, readTogether, type SharedRows } from './shared-scans.ts'

/** A scan as it was finally asked, with any join keys. */
export interface OpenedScan extends PlannedScan {
  readonly relation: Relation
  readonly millis: number
}

/** A join side with more keys, rows or text than this is not small, and sends nothing. */
const MOST_KEYS = 10_000
const MOST_KEY_ROWS = 200_000
const MOST_KEY_CHARACTERS = 2_000_000

/** The execution with a signal that `stop` aborts too. */
function stoppable(execution: Execution, stop: AbortController): Execution {
  const { signal } = execution
  const follow = (): void => stop.abort(signal.reason)
  if (signal.aborted) follow()
  signal.addEventListener('abort', follow)
  execution.defer(() => signal.removeEventListener('abort', follow))
  setMaxListeners(0, stop.signal)
  Claim.of(signal).attachTo(stop.signal)
  return { ...execution, signal: stop.signal }
}

/** Each scan's fellows of the same snapshot. One that gives keys is left out, since its fellows may wait for them. */
function groupsToShare(
  scans: ReadonlyMap<Scan, PlannedScan>,
  keyFilters: readonly KeyFilter[],
): Map<Scan, readonly Scan[]> {
  const givers = new Set(keyFilters.flatMap(({ keys }) => scansIn(keys)))
  const snapshotOf = (scan: Scan): object | undefined => scans.get(scan)?.plan.files?.snapshot
  const candidates = [...scans.keys()].filter((scan) => snapshotOf(scan) && !givers.has(scan))
  const groups = [...groupBy(candidates, snapshotOf).values()].filter((group) => group.length > 1)
  return new Map(groups.flatMap((group) => group.map((scan) => [scan, group])))
}

/** Opens every scan at once, except that one that is sent join keys waits for the scans that give them. */
export class ScanOpener {
  readonly #scans: ReadonlyMap<Scan, PlannedScan>
  readonly #keyFilters: readonly KeyFilter[]
  readonly #engine: Engine
  readonly #execution: Execution
  readonly #narrowings = new Map<Scan, Promise<PlannedScan>>()
  readonly #sharings = new Map<readonly Scan[], Promise<SharedRows | undefined>>()
  readonly #groups: ReadonlyMap<Scan, readonly Scan[]>
  readonly #openings = new Map<Scan, Promise<OpenedScan>>()
  readonly #keySearches = new Map<Plan, Promise<Value[] | undefined>>()
  readonly #stop = new AbortController()
  #fetchingExecution: Execution | undefined

  constructor(
    scans: ReadonlyMap<Scan, PlannedScan>,
    keyFilters: readonly KeyFilter[],
    engine: Engine,
    execution: Execution,
  ) {
    this.#scans = scans
    this.#keyFilters = keyFilters
    this.#groups = groupsToShare(scans, keyFilters)
    this.#engine = engine
    this.#execution = execution
  }

  /** Rejects with the first failure, once nothing is under way that could still register a clean-up. */
  async openAll(): Promise<Map<Scan, OpenedScan>> {
    const opened = new Map<Scan, OpenedScan>()
    const failures: unknown[] = []
    const attempt = async (scan: Scan): Promise<void> => {
      try {
        opened.set(scan, await this.#open(scan))
      } catch (error) {
        failures.push(error)
        this.#stop.abort(error)
      }
    }
    // All are held before any is opened, since a scan may open those that give it keys.
    const holds = [...groupBy([...this.#scans.keys()], (scan) => scan.table.remote)].map(
      ([remote, scans]) => ({
        scans,
        release: remote?.holdSnapshot?.(this.#fetching),
      }),
    )
    await Promise.all(
      holds.map(({ scans, release }) => Promise.all(scans.map(attempt)).then(() => release?.())),
    )
    if (failures.length > 0) throw failures[0]
    return opened
  }

  /** For what comes from other servers. Files keep the statement's own signal, which pins their snapshots. */
  get #fetching(): Execution {
    this.#fetchingExecution ??= stoppable(this.#execution, this.#stop)
    return this.#fetchingExecution
  }

  #open(scan: Scan): Promise<OpenedScan> {
    const opening = this.#openings.get(scan) ?? this.#narrowAndOpen(scan)
    this.#openings.set(scan, opening)
    return opening
  }

  async #narrowAndOpen(scan: Scan): Promise<OpenedScan> {
    const { request, plan } = await this.#narrowed(scan)
    const start = performance.now()
    const shared = await this.#sharedRows(scan)
    const relation = shared?.(request) ?? (await plan.open(plan.fetched ? this.#fetching : this.#execution))
    return { request, plan, relation, millis: performance.now() - start }
  }

  #sharedRows(scan: Scan): Promise<SharedRows | undefined> | undefined {
    const group = this.#groups.get(scan)
    if (!group) return undefined
    const sharing =
      this.#sharings.get(group) ??
      Promise.all(group.map((member) => this.#narrowed(member))).then((members) =>
        readTogether(scan.table, members, this.#engine, this.#execution),
      )
    this.#sharings.set(group, sharing)
    return sharing
  }

  #narrowed(scan: Scan): Promise<PlannedScan> {
    const narrowing = this.#narrowings.get(scan) ?? this.#withKeys(scan)
    this.#narrowings.set(scan, narrowing)
    return narrowing
  }

  async #withKeys(scan: Scan): Promise<PlannedScan> {
    const planned = this.#scans.get(scan)
    if (!planned) throw new Error('A scan was not planned')
    const keyTests: Predicate[] = []
    for (const filter of this.#keyFilters) {
      if (filter.scan === scan) keyTests.push(...(await this.#keyTests(filter)))
    }
    if (keyTests.length === 0) return planned
    const request = { ...planned.request, predicates: [...planned.request.predicates, ...keyTests] }
    return { request, plan: await scan.table.planScan(request, this.#execution) }
  }

  async #keyTests({ column, keys }: KeyFilter): Promise<Predicate[]> {
    const search = this.#keySearches.get(keys) ?? this.#fewKeys(keys)
    this.#keySearches.set(keys, search)
    const found = await search
    if (!found) return []
    const { type } = at(keys.columns, 0)
    const values = found.flatMap((key): Value[] => {
      const value = sameType(type, column.type) ? key : sameNumberAs(key, type, column.type)
      return value === undefined || value === null ? [] : [value]
    })
    if (values.length > 0) return [{ kind: 'in', column: column.name, values }]
    // No list is empty, so this is how to ask for no rows.
    return [
      { kind: 'isNull', column: column.name },
      { kind: 'isNotNull', column: column.name },
    ]
  }

  async #fewKeys(keys: Plan): Promise<Value[] | undefined> {
    const sources = new Map<Plan, Relation>()
    for (const scan of scansIn(keys)) sources.set(scan, (await this.#open(scan)).relation)

    const rows = `SELECT * FROM (${emitPlan(keys, sources)}) LIMIT ${MOST_KEY_ROWS + 1}`
    const sql = `SELECT _0, count(*) FROM (${rows}) GROUP BY _0 ORDER BY _0 LIMIT ${MOST_KEYS + 1}`
    const { signal } = this.#execution
    try {
      const groups = await this.#engine.values(sql, [at(keys.columns, 0).type, BIGINT], { signal })
      const rowCount = groups.reduce((sum, group) => sum + Number(at(group, 1)), 0)
      if (groups.length > MOST_KEYS || rowCount > MOST_KEY_ROWS) return undefined
      const found = groups.map((group) => at(group, 0))
      const characters = found.reduce(
        (sum: number, key) => sum + (typeof key === 'string' ? key.length : 0),
        0,
      )
      return characters > MOST_KEY_CHARACTERS ? undefined : found
    } catch (error) {
      // Whether a row that fails here matters is for the query itself to find out.
      signal.throwIfAborted()
      if (error instanceof SparkError) return undefined
      throw error
    }
  }
}
