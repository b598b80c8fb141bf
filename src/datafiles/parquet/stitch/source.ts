import { messageOf } from '../../../core/errors.ts'
import type { Execution } from '../../../core/execution.ts'
import type { Sql } from '../../../core/expression.ts'
import { at, groupBy } from '../../../core/lists.ts'
import { BIGINT } from '../../../core/types.ts'
import type { Engine } from '../../../engine/engine.ts'
import type { PerFileColumn } from '../../data-file.ts'
import { type FileSource, fileListSql, ROW_POSITION, readerAlias } from '../../file-source.ts'
import { scratchFile } from '../../scratch-file.ts'
import type { ChunkPlaces } from '../chunk-places.ts'
import type { FileLayout, Footer } from '../footer.ts'
import { type AddedColumn, canBeAdded, markBytes, markColumn, perFileColumn } from './added-columns.ts'
import { type CopiedColumn, topLevelColumns } from './copied-columns.ts'
import { copiedBytes, type SmallFile } from './copied-pages.ts'
import { writeStitched } from './stitched-file.ts'

// The engine takes ten times as long to open a small file as to decode it. So the pages that a scan needs of many
// such files are copied, undecoded, into one. A column may then have several dictionaries in a row group, which the
// format does not allow, but the engine reads each as it comes.

export interface Member<File> {
  readonly file: File
  readonly path: string
  readonly footer: Footer
  /** The positions of the rows that it has lost. */
  readonly deleted: readonly number[] | undefined
}

export interface StitchRequest<File> {
  /** The places in a layout of the fields that the scan reads. */
  readonly usedIn: (layout: FileLayout) => readonly number[]
  readonly perFile: readonly PerFileColumn<File>[]
  readonly needsPositions: boolean
}

const FEWEST_FILES = 16
/** Copying more of a file than this takes about as long as the engine's opening of it. */
const MOST_BYTES_OF_A_FILE = 96 * 1024
const MOST_ROWS_OF_A_FILE = 50_000
const MOST_BYTES = 256 * 1024 * 1024
const FIRST_ROW = '"=first"'
const IS_DELETED = '"=deleted"'

/** The sets of files that are quicker to read stitched. */
export function setsToStitch<File, Item extends { readonly footer: Footer }>(
  items: readonly Item[],
  { usedIn, perFile }: StitchRequest<File>,
): Item[][] {
  if (items.length < FEWEST_FILES || perFile.some(({ type }) => !canBeAdded(type))) return []
  const sets: Item[][] = []
  let room = MOST_BYTES
  for (const [layout, alike] of groupBy(items, ({ footer }) => footer.layout)) {
    const used = usedIn(layout)
    if (used.some((index) => at(layout.fields, index).type.kind !== 'leaf')) continue
    const columns = copiedColumns(layout, used)
    const small = alike.filter(({ footer: { chunks, rowCount } }) => {
      if (!chunks || rowCount === 0 || rowCount > MOST_ROWS_OF_A_FILE) return false
      const bytes = copiedBytes([{ chunks }], columns) + markBytes(rowCount)
      if (bytes > Math.min(MOST_BYTES_OF_A_FILE, room)) return false
      room -= bytes
      return true
    })
    sets.push(...groupBy(small, ({ footer }) => footer.chunks?.codec).values())
  }
  return sets.filter((set) => set.length >= FEWEST_FILES)
}

function copiedColumns({ schema }: FileLayout, used: readonly number[]): CopiedColumn[] {
  const columns = topLevelColumns(schema)
  return used.map((index) => at(columns, index))
}

interface PlacedFile<File> extends SmallFile {
  readonly member: Member<File>
  readonly firstRow: number
}

/**
 * The live rows of one of those sets. Undefined if anything is amiss: the engine is then to read the files, and name
 * any fault.
 */
export async function openStitchedSource<File>(
  members: readonly Member<File>[],
  { usedIn, perFile, needsPositions }: StitchRequest<File>,
  engine: Engine,
  execution: Execution,
): Promise<FileSource<File> | undefined> {
  const { layout } = at(members, 0).footer
  const used = usedIn(layout)
  const perFileAlias = (column: PerFileColumn<File>): Sql => `"=file ${perFile.indexOf(column)}"`
  const added = new Map<Sql, AddedColumn<PlacedFile<File>>>()
  for (const column of perFile) {
    added.set(
      perFileAlias(column),
      perFileColumn(column.type, ({ member }) => column.value(member.file)),
    )
  }
  if (needsPositions)
    added.set(
      FIRST_ROW,
      perFileColumn(BIGINT, ({ firstRow }) => BigInt(firstRow)),
    )
  // A file must have some column.
  const marks = members.some(({ deleted }) => deleted) || used.length + added.size === 0
  if (marks)
    added.set(
      IS_DELETED,
      markColumn(({ member }) => member.deleted),
    )

  const path = scratchFile('small-files', engine, execution)
  try {
    const stitching = {
      files: placed(members),
      copied: copiedColumns(layout, used),
      added: [...added.values()],
    }
    await writeStitched(path, stitching, execution.signal)
  } catch (error) {
    execution.signal.throwIfAborted()
    execution.log(`Reading small files one by one: ${messageOf(error)}`)
    return undefined
  }
  const aliases = [...used.map(readerAlias), ...added.keys()].join(', ')
  const files = `read_parquet(${fileListSql([path])}, hive_partitioning = false) AS files(${aliases})`
  return {
    from: marks ? `${files} WHERE NOT files.${IS_DELETED}` : files,
    position: `(${ROW_POSITION} - files.${FIRST_ROW})`,
    perFileSql: (column) => `files.${perFileAlias(column)}`,
  }
}

function placed<File>(members: readonly Member<File>[]): PlacedFile<File>[] {
  let rows = 0
  return members.map((member) => {
    const { rowCount, chunks } = member.footer
    const firstRow = rows
    rows += rowCount
    return { member, path: member.path, rowCount, chunks: chunks as ChunkPlaces, firstRow }
  })
}
