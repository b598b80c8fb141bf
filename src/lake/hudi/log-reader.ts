import type { Execution } from '../../core/execution.ts'
import { type Field, field, STRING } from '../../core/types.ts'
import { compareValues, type Value } from '../../core/value.ts'
import { avroType } from '../../datafiles/avro/files.ts'
import { type Shape, shapeOf } from '../../datafiles/avro/shape.ts'
import { fieldReader } from '../../datafiles/avro/values.ts'
import { asReadFailure } from '../../datafiles/data-file.ts'
import { damagedFile, unsupportedFeatures } from '../errors.ts'
import type { LakeServices } from '../format.ts'
import { type Deletion, readDeletions } from './delete-blocks.ts'
import { decoding, HUDI } from './errors.ts'
import type { StoredFile } from './file-index.ts'
import type { TableLayout } from './layout.ts'
import { avroDatums, BLOCK, CONTENT_VERSION, HEADER, type LogBlock, parseLogFile } from './log-blocks.ts'
import { readParquetBlock } from './parquet-blocks.ts'
import { keyText } from './record-keys.ts'
import { DELETE_MARKER, OPERATION, RECORD_KEY } from './schema.ts'
import type { FileSlice } from './slices.ts'

/** A partial update leaves some values undefined. */
type Cells = readonly (Value | undefined)[]

/** The operations of a deleted row, and of a row as it was before an update. */
const RETRACTIONS: Cells = ['D', '-U']

/** The last word of a slice's log on one key. */
export interface LogRecord extends Deletion {
  /** Absent for a delete. */
  readonly cells?: Cells
}

export interface LogView {
  readonly layout: TableLayout
  /** Whether the blocks that this instant wrote count. */
  sees(time: string): boolean
}

interface PlacedBlock extends LogBlock {
  readonly location: string
}

/** Folds the log files of slices into one record for each key. */
export class LogReader {
  readonly #keyFields: readonly Field[]
  readonly #orderingFields: readonly Field[]
  /** Those asked for, then the key's, the ordering's, the operation, and any delete marker. */
  readonly #decoded: readonly Field[]
  readonly #shapes = new Map<string, Shape>()

  constructor(
    private readonly fields: readonly Field[],
    private readonly view: LogView,
    private readonly services: LakeServices,
    private readonly execution: Execution,
  ) {
    const { layout } = view
    this.#keyFields = keyColumnsOf(layout)
    this.#orderingFields = layout.logOrderingFields.map((name) => layout.field(name))
    const marker = layout.find(DELETE_MARKER)
    const deleting = [field(OPERATION, STRING), ...(marker ? [marker] : [])]
    this.#decoded = [...fields, ...this.#keyFields, ...this.#orderingFields, ...deleting]
  }

  async read(slice: FileSlice): Promise<LogRecord[]> {
    return this.#fold(await this.#liveBlocks(slice))
  }

  async readIfOnlyDeletes(slice: FileSlice): Promise<LogRecord[] | undefined> {
    const blocks = await this.#liveBlocks(slice)
    return blocks.every(({ type }) => type === BLOCK.delete) ? this.#fold(blocks) : undefined
  }

  async #fold(blocks: readonly PlacedBlock[]): Promise<LogRecord[]> {
    const latest = new Map<string, LogRecord>()
    for (const block of blocks) {
      this.execution.signal.throwIfAborted()
      // In Hudi 0.x, a delete that the log has let pass beats the base file, and yields to any later record.
      const dropsOrdering = block.type === BLOCK.delete && this.view.layout.config.mergesByPayload
      for (const record of await this.#recordsOf(block)) {
        const winner = merged(latest.get(record.key), record)
        latest.set(
          record.key,
          dropsOrdering && winner === record ? { ...record, ordering: undefined } : winner,
        )
      }
    }
    return [...latest.values()]
  }

  async #liveBlocks(slice: FileSlice): Promise<PlacedBlock[]> {
    let live: PlacedBlock[] = []
    for (const log of slice.logs) {
      for (const block of await this.#blocksOf(log)) {
        const { type, header } = block
        if (type === BLOCK.command)
          live = live.filter((kept) => instantOf(kept) !== header.get(HEADER.target))
        // A log compaction only repeats blocks that are still there.
        else if (this.view.sees(instantOf(block)) && !header.has(HEADER.compactedInstants)) {
          live.push({ ...block, location: log.location })
        }
      }
    }
    return live
  }

  async #blocksOf({ location, size, commits, writer }: StoredFile): Promise<readonly LogBlock[]> {
    const bytes = await this.services.storage.read(location).catch((error) => {
      throw asReadFailure(error, location)
    })
    const { blocks, isTorn } = decoding(location, () => parseLogFile(bytes))
    const isLost = (time: string): boolean => !blocks.some((block) => instantOf(block) === time)
    const lacksCommitted =
      writer === undefined ? isTorn && commits.some(isLost) : isTorn || bytes.length === 0
    if (lacksCommitted || bytes.length < size) {
      throw damagedFile(HUDI, location, 'a committed log block is cut short or damaged')
    }
    return blocks
  }

  async #recordsOf(block: PlacedBlock): Promise<readonly LogRecord[]> {
    const { type, location, content } = block
    if (type === BLOCK.changes || type === BLOCK.corrupt) return []
    const parquetRows = type === BLOCK.parquet ? await this.#parquetRows(block) : undefined
    return decoding(location, () => {
      if (parquetRows) return parquetRows.map((row) => this.#record(row))
      if (type === BLOCK.avro) return this.#avroRows(block).map((row) => this.#record(row))
      if (type === BLOCK.delete && content.readInt32BE(0) <= CONTENT_VERSION) {
        const columns = this.#orderingFields.map(({ name, type }) => ({
          type,
          storesMillis: this.view.layout.storesMillis(name),
        }))
        return readDeletions(content, columns)
      }
      const kind = `a log block of type ${type}`
      throw unsupportedFeatures(HUDI, 'read', this.view.layout.config.location, [`${kind}, in ${location}`])
    })
  }

  #avroRows(block: LogBlock): Cells[] {
    const readers = this.#readersOf(block)
    const type = avroType(block.header.get(HEADER.schema) ?? '')
    const missing = isPartial(block) ? undefined : null
    return Array.from(avroDatums(block.content), (bytes) => {
      const datum = type.fromBuffer(bytes)
      return readers.map((read) => (read ? read(datum) : missing))
    })
  }

  async #parquetRows(block: PlacedBlock): Promise<readonly Cells[]> {
    try {
      const rows = await readParquetBlock(block.content, this.#decoded, this.services.engine, this.execution)
      if (!isPartial(block)) return rows
      const readers = this.#readersOf(block)
      return rows.map((row) => row.map((value, index) => readers[index] && value))
    } catch (error) {
      this.execution.signal.throwIfAborted()
      throw damagedFile(HUDI, block.location, error)
    }
  }

  #readersOf(block: LogBlock): ReturnType<typeof fieldReader>[] {
    const text = block.header.get(HEADER.schema) ?? ''
    const shape = this.#shapes.get(text) ?? shapeOf(JSON.parse(text))
    this.#shapes.set(text, shape)
    return this.#decoded.map(({ name, type }) => fieldReader(shape, name, type))
  }

  #record(row: Cells): LogRecord {
    const orderingStart = this.fields.length + this.#keyFields.length
    const orderingEnd = orderingStart + this.#orderingFields.length
    const keyCells = row.slice(this.fields.length, orderingStart)
    if (keyCells.length > 0 && keyCells.every((cell) => cell === null || cell === undefined)) {
      throw new Error('a record in it has no key')
    }
    const key = keyText(this.#keyFields, keyCells as Value[])
    const ordering = row.slice(orderingStart, orderingEnd).map((value) => value ?? null)
    const [operation, marker] = row.slice(orderingEnd)
    const isDelete = marker === true || RETRACTIONS.includes(operation)
    return { key, ordering, cells: isDelete ? undefined : row.slice(0, this.fields.length) }
  }
}

/** The columns from which a row's key is taken. */
export function keyColumnsOf(layout: TableLayout): Field[] {
  const { hasMetaFields, keyFields } = layout.config
  return (hasMetaFields ? [RECORD_KEY] : keyFields).map((name) => layout.field(name))
}

function instantOf(block: LogBlock): string {
  return block.header.get(HEADER.instant) ?? ''
}

function isPartial(block: LogBlock): boolean {
  return block.header.get(HEADER.isPartial) === 'true'
}

function merged(earlier: LogRecord | undefined, later: LogRecord): LogRecord {
  if (!earlier) return later
  const [winner, loser] = isAfter(earlier.ordering, later.ordering) ? [earlier, later] : [later, earlier]
  if (!winner.cells?.includes(undefined)) return winner
  const filling = (index: number): Value | undefined => (loser.cells ? loser.cells[index] : null)
  return { ...winner, cells: winner.cells.map((cell, index) => (cell === undefined ? filling(index) : cell)) }
}

/** False where either side has no value to compare. */
function isAfter(left: readonly Value[] | undefined, right: readonly Value[] | undefined): boolean {
  if (!left || !right) return false
  for (const [index, value] of left.entries()) {
    const other = right[index] ?? null
    if (value === null || other === null) return false
    const order = compareValues(value, other)
    if (order !== 0) return order > 0
  }
  return false
}
