import { randomUUID } from 'node:crypto'
import type { Relation } from '../../core/execution.ts'
import type { Sql } from '../../core/expression.ts'
import { BINARY, type DataType, INT, sameType } from '../../core/types.ts'
import type { Value } from '../../core/value.ts'
import { selectList } from '../../datafiles/file-source.ts'
import {
  type ParquetWrite,
  parquetCodec,
  type WrittenFile,
  writeParquet,
} from '../../datafiles/parquet/write.ts'
import type { StoredField } from '../../datafiles/stored-field.ts'
import { castSql, fieldSql, positionName } from '../../sql/emit/engine-types.ts'
import { unsupportedFeatures } from '../errors.ts'
import type { LakeServices, Layout, Write } from '../format.ts'
import { deleteFiles } from '../sweep.ts'
import { CONTENT, type ContentFile } from './manifest.ts'
import { ICEBERG } from './metadata.ts'
import { metricsOf } from './metrics.ts'
import { partitionFolders } from './partition-folders.ts'
import type { PartitionSpec, SpecField } from './partition-spec.ts'
import { DATA_FOLDER } from './paths.ts'
import { CODEC, numberOf } from './properties.ts'
import { fieldToWrite, type TableLayout } from './table-layout.ts'
import { transformSql } from './transforms.ts'
import { allFields, childrenOf, isOpaque, pathOf } from './types.ts'

/** Writes one commit's Parquet files, and deletes them if it is aborted. */
export class DataWriter {
  readonly #writeId = randomUUID()
  #fileCount = 0

  constructor(
    private readonly layout: TableLayout,
    private readonly services: LakeServices,
    private readonly write: Write,
  ) {}

  /** The rows have the schema's columns, then those of `carried`, then the sort key if there is one. */
  async writeRows(
    rows: Relation,
    carried: readonly StoredField[],
    arrangement?: Layout,
  ): Promise<ContentFile[]> {
    const { layout } = this
    this.#checkStorable()
    const spec = layout.defaultSpec
    const stored = [...layout.schema.fields.map(fieldToWrite), ...carried]
    const given = arrangement?.sorted ? [...stored, { name: 'sort key', type: BINARY }] : stored
    const keys = spec.fields.map((field) => this.#partitionKey(field))
    // A new table's first rows may still be TINYINT or SMALLINT, which Iceberg stores as INT.
    const columns = stored.map(({ type }, index) => castSql(positionName(index), type))
    const keyPlaces = keys.map((_, index) => given.length + index)
    // A key that is a stored column can be read back from the file's bounds.
    const partitionBy = keys.map(({ sql, type }, index) => {
      const own = stored.findIndex(
        (field, place) => positionName(place) === sql && sameType(field.type, type),
      )
      return own >= 0 ? own : given.length + index
    })
    const orderBy = arrangement?.sorted ? [stored.length] : []
    const voids = stored.flatMap(({ type }, index) => (type.kind === 'void' ? [index] : []))
    const typed = `SELECT ${selectList([...columns, ...orderBy.map(positionName)])} FROM (${rows})`
    const named = keys.map(({ sql }, index) => `, ${sql} AS ${positionName(given.length + index)}`)
    const files = await this.writeFiles({
      rows: `SELECT *${named.join('')} FROM (${typed})`,
      fields: [...given, ...keys.map(({ type }) => ({ name: 'partition key', type }))],
      partitionBy,
      unstored: [...voids, ...orderBy, ...keyPlaces],
      orderBy,
      targetFileBytes:
        arrangement?.targetFileBytes ?? numberOf(layout.properties, 'write.target-file-size-bytes'),
      locate: (values) => this.newLocation('.parquet', spec, values),
    })
    return files.map((file) => {
      return {
        content: CONTENT.data,
        path: layout.paths.recordedPath(file.location),
        format: 'PARQUET',
        specId: spec.id,
        partition: file.partitionValues,
        partitionKey: spec.keyOf(file.partitionValues),
        recordCount: file.rowCount,
        size: file.size,
        sortOrderId: 0,
        metrics: () => metricsOf(file.statistics, layout.properties),
      }
    })
  }

  async writeFiles(request: Omit<ParquetWrite, 'folder'>): Promise<WrittenFile[]> {
    const { properties, paths } = this.layout
    const codec = parquetCodec(properties[CODEC] ?? 'zstd')
    const files = await writeParquet(
      { ...request, folder: paths.folder, codec },
      this.services,
      this.write.execution,
    )
    const locations = files.map((file) => file.location)
    this.write.onAbort(() => deleteFiles(this.services.storage, locations))
    return files
  }

  newLocation(suffix: string, spec?: PartitionSpec, partition: readonly Value[] = []): string {
    const name = `${this.#writeId}-${String(++this.#fileCount).padStart(5, '0')}${suffix}`
    return [
      this.layout.paths.folder,
      DATA_FOLDER,
      ...(spec ? partitionFolders(spec, partition) : []),
      name,
    ].join('/')
  }

  #partitionKey({ transform, source, sourceType }: SpecField): { sql: Sql; type: DataType } {
    if (transform.kind === 'void' || !source || !sourceType) return { sql: castSql('NULL', INT), type: INT }
    let siblings = this.layout.schema.fields
    let value: Sql | undefined
    for (const step of [...source.parents, source.field]) {
      const index = siblings.findIndex(({ id }) => id === step.id)
      value = value === undefined ? positionName(index) : fieldSql(value, index)
      siblings = childrenOf(step.type)
    }
    return transformSql(transform, value as Sql, sourceType)
  }

  #checkStorable(): void {
    const { schema, properties } = this.layout
    const features = allFields(schema.fields).flatMap((placed) => {
      const { type, 'write-default': fallback } = placed.field
      const isNested = placed.parents.length > 0
      const name = pathOf(placed).join('.')
      if (isOpaque(type) || (type === 'unknown' && isNested)) return [`the type ${type} (${name})`]
      return fallback !== undefined && typeof type !== 'string'
        ? [`a default of a nested type (${name})`]
        : []
    })
    const format = properties['write.format.default'] ?? 'parquet'
    if (format.toLowerCase() !== 'parquet') features.push(`write.format.default = ${format}`)
    if (features.length > 0) throw unsupportedFeatures(ICEBERG, 'write', this.write.tableName, features)
  }
}
