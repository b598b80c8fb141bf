import type { Execution, Relation } from '../core/execution.ts'
import type { Predicate } from '../core/predicate.ts'
import type { ScanPlan, ScanRequest, Table } from '../core/table.ts'
import { isNested, isText } from '../core/types.ts'
import { selectList } from '../datafiles/file-source.ts'
import type { Engine } from '../engine/engine.ts'
import { positionName } from '../sql/emit/engine-types.ts'

export interface PlannedScan {
  readonly request: ScanRequest
  readonly plan: ScanPlan
}

/** Gives the relation of one of the scans that were read together. */
export type SharedRows = (request: ScanRequest) => Relation

/** The engine copies about this many numbers in the time that it takes to read a small file. */
const VALUES_PER_FILE = 6000
const VALUES_PER_TEXT = 4
const FEWEST_FILES_SAVED = 100
const MOST_BYTES = 256 * 1024 * 1024

/**
 * Reads what several scans of one snapshot need in one go, where opening its many small files again would take
 * longer than keeping the rows until the statement ends. The query still applies each scan's own filters.
 */
export async function readTogether(
  table: Table,
  scans: readonly PlannedScan[],
  engine: Engine,
  execution: Execution,
): Promise<SharedRows | undefined> {
  const filesApart = scans.reduce((sum, { plan }) => sum + (plan.files?.unread ?? 0), 0)
  const request = coveringRequest(scans.map((scan) => scan.request))
  const width = valuesPerRow(table, request.columns)
  if (filesApart < FEWEST_FILES_SAVED || width === undefined) return undefined

  const plan = await table.planScan(request, execution)
  const { files, estimatedRows = Infinity, estimatedBytes = Infinity } = plan
  const filesSaved = filesApart - (files?.unread ?? Infinity)
  const pays = filesSaved >= FEWEST_FILES_SAVED && filesSaved * VALUES_PER_FILE > estimatedRows * width
  if (!pays || estimatedBytes > MOST_BYTES) return undefined

  const rows = await engine.materialize(await plan.open(execution), { signal: execution.signal })
  execution.defer(() => rows.drop())
  for (const scan of scans) scan.plan.files?.noteRead()
  return ({ columns }) => {
    const list = columns.map((column) => `shared.${positionName(request.columns.indexOf(column))}`)
    return `SELECT ${selectList(list)} FROM ${rows.name} AS shared`
  }
}

function coveringRequest(requests: readonly ScanRequest[]): ScanRequest {
  const operands = requests.map(({ predicates }): Predicate => ({ kind: 'and', operands: predicates }))
  const wantsAll = requests.some(({ predicates }) => predicates.length === 0)
  const predicates: Predicate[] = wantsAll ? [] : [{ kind: 'or', operands }]
  return { columns: [...new Set(requests.flatMap(({ columns }) => columns))], predicates }
}

/** Undefined if a column is hidden or nested: nothing tells how large its values are. */
function valuesPerRow({ schema }: Table, columns: readonly string[]): number | undefined {
  let values = 0
  for (const column of columns) {
    const type = schema.find(({ name }) => name === column)?.type
    if (!type || isNested(type)) return undefined
    values += isText(type) ? VALUES_PER_TEXT : 1
  }
  return values
}
