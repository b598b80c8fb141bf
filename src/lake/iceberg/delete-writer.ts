import type { Relation } from '../../core/execution.ts'
import { at } from '../../core/lists.ts'
import { INT, STRING } from '../../core/types.ts'
import type { Value } from '../../core/value.ts'
import { loadTable } from '../../datafiles/file-source.ts'
import { positionLists } from '../deleted-rows.ts'
import type { Write } from '../format.ts'
import type { DataWriter } from './data-writer.ts'
import type { IcebergFile } from './file-index.ts'
import { CONTENT, type ContentFile, DELETED_PATH_ID } from './manifest.ts'
import { deletedPositions, POSITION_DELETE_FIELDS } from './position-deletes.ts'
import { encodePuffin } from './puffin.ts'
import type { Reading } from './stored-files.ts'

/** Gives each data file one delete file, or from version 3 one vector, in place of its earlier position deletes. */
export class DeleteWriter {
  constructor(
    private readonly reading: Reading,
    private readonly data: DataWriter,
    private readonly write: Write,
  ) {}

  /** `newlyDeleted` has a file's id and a position. */
  async replaceDeletes(files: readonly IcebergFile[], newlyDeleted?: Relation): Promise<ContentFile[]> {
    const { layout, services, execution } = this.reading
    const listed = files.map((file, number) => [number, file.id, file.entry.path])
    const targets = await loadTable([INT, STRING, STRING], listed, services.engine, execution)
    const earlier = await deletedPositions(files, this.reading)
    const added = `SELECT target._0, changed._1 FROM (${newlyDeleted}) changed JOIN ${targets} target ON target._1 = changed._0`
    const positions = `SELECT DISTINCT _0, _1 FROM ((${earlier})${newlyDeleted ? ` UNION ALL (${added})` : ''})`
    if (layout.formatVersion >= 3) return this.#writeVectors(files, positions)
    const rows = `SELECT target._2 AS _0, gone._1 AS _1, gone._0 AS _2 FROM (${positions}) gone JOIN ${targets} target USING (_0)`
    return this.#writeFiles(files, rows)
  }

  async #writeFiles(files: readonly IcebergFile[], rows: Relation): Promise<ContentFile[]> {
    const { layout } = this.reading
    const targetOf = ([number]: readonly Value[]): IcebergFile => at(files, number as number)
    const written = await this.data.writeFiles({
      rows,
      fields: [...POSITION_DELETE_FIELDS, { name: 'file number', type: INT }],
      partitionBy: [2],
      orderBy: [1],
      locate: (key) => {
        const { specId, partition } = targetOf(key).entry
        return this.data.newLocation('-deletes.parquet', layout.spec(specId), partition)
      },
    })
    return written.map(({ partitionValues, location, rowCount, size }) => {
      const target = targetOf(partitionValues)
      // Readers that do not know `referenced_data_file` find the data file by these bounds.
      const bounds = [{ key: DELETED_PATH_ID, value: Buffer.from(target.entry.path) }]
      const metrics = { lower_bounds: bounds, upper_bounds: bounds }
      return {
        ...this.#deletesOf(target, location),
        format: 'PARQUET',
        recordCount: rowCount,
        size,
        metrics: () => metrics,
      }
    })
  }

  async #writeVectors(files: readonly IcebergFile[], positions: Relation): Promise<ContentFile[]> {
    const { services, execution } = this.reading
    const lists = await positionLists(positions, services.engine, execution)
    const vectors = [...lists].map(([number, list]) => {
      const target = at(files, number)
      return { target, dataPath: target.entry.path, positions: list }
    })
    if (vectors.length === 0) return []
    const { bytes, blobs } = encodePuffin(vectors)
    const location = this.data.newLocation('-deletes.puffin')
    this.write.onAbort(() => services.storage.delete(location))
    await services.storage.replace(location, bytes)
    return vectors.map((vector, index) => ({
      ...this.#deletesOf(vector.target, location),
      format: 'PUFFIN',
      recordCount: vector.positions.length,
      size: bytes.length,
      blob: blobs[index],
      metrics: () => ({}),
    }))
  }

  #deletesOf(
    { entry }: IcebergFile,
    location: string,
  ): Omit<ContentFile, 'format' | 'recordCount' | 'size' | 'metrics'> {
    return {
      content: CONTENT.positionDeletes,
      path: this.reading.layout.paths.recordedPath(location),
      specId: entry.specId,
      partition: entry.partition,
      partitionKey: entry.partitionKey,
      referencedPath: entry.path,
    }
  }
}
