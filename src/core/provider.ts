import type { Execution } from './execution.ts'
import type { MetadataKeeper } from './keeper.ts'
import type { Plan } from './plan.ts'
import type { AsOf, Table } from './table.ts'
import type { DataType, Field, Schema } from './types.ts'
import type { Value } from './value.ts'

export type Properties = Readonly<Record<string, string>>

export function withoutKeys(properties: Properties, keys: readonly string[]): Properties {
  return Object.fromEntries(Object.entries(properties).filter(([key]) => !keys.includes(key)))
}

/** A column, or a transform of columns such as `bucket(8, id)`. */
export interface PartitionField {
  /** `identity` for a plain column. */
  readonly transform: string
  readonly column: string
  readonly argument?: number
}

export interface TableDefinition {
  readonly schema: Schema
  readonly partitioning: readonly PartitionField[]
  readonly comment?: string
  readonly properties: Properties
}

/** Where a table is, and what its catalog remembers about it. */
export interface TableAddress {
  /** For messages: the qualified name, or the path. */
  readonly name: string
  readonly location: string
  /** OPTIONS, without the path. Keys are as written and compare without regard to case. */
  readonly options: Properties
  /** Absent for a path table and for a self-describing format. */
  readonly definition?: TableDefinition
  /** The partitions that the catalog has registered. Absent where the folders themselves decide. */
  readonly partitions?: readonly RegisteredPartition[]
  /** Present with `partitions`. A writer awaits it once its files are in place, naming the partitions that got some. */
  readonly onPartitionsWritten?: (written: readonly RegisteredPartition[]) => Promise<void>
  /** Present where the catalog takes the table's commits. */
  readonly keeper?: MetadataKeeper
}

export interface RegisteredPartition {
  /** Spark's text for each partition column's value, in order. */
  readonly values: readonly (string | null)[]
  readonly location: string
}

/** A table that a provider loaded. */
export interface StoredTable extends Table {
  readonly definition: TableDefinition
  /** The partitions that hold data now, whether or not a catalog has registered them. */
  discoverPartitions(execution: Execution): Promise<readonly RegisteredPartition[]>
  /** Present where the format keeps its own definition. All the changes are one commit. */
  alter?(changes: readonly TableChange[], execution: Execution): Promise<void>
  /** Present where removing the rows of these partitions (all, with none given) is more than an empty overwrite. */
  truncate?(partition: ReadonlyMap<string, Value>, execution: Execution): Promise<void>
  /** What `table.name` stands for, such as Iceberg's `snapshots`. */
  metadataTable?(name: string, execution: Execution): Promise<Table | undefined>
}

export type ColumnPosition = { readonly kind: 'first' } | { readonly kind: 'after'; readonly column: string }

/** A `path` leads through nested fields to a column. */
export type TableChange =
  | { readonly kind: 'setProperties'; readonly properties: Properties }
  | { readonly kind: 'unsetProperties'; readonly keys: readonly string[] }
  | { readonly kind: 'setComment'; readonly comment: string | undefined }
  | {
      readonly kind: 'addColumn'
      readonly parent: readonly string[]
      readonly field: Field
      readonly position?: ColumnPosition
    }
  | { readonly kind: 'dropColumn'; readonly path: readonly string[] }
  | { readonly kind: 'renameColumn'; readonly path: readonly string[]; readonly name: string }
  | { readonly kind: 'setColumnComment'; readonly path: readonly string[]; readonly comment: string }
  | { readonly kind: 'setColumnType'; readonly path: readonly string[]; readonly type: DataType }
  | { readonly kind: 'setColumnNullable'; readonly path: readonly string[]; readonly nullable: boolean }
  | { readonly kind: 'setColumnDefault'; readonly path: readonly string[]; readonly sql: string | undefined }
  | { readonly kind: 'moveColumn'; readonly path: readonly string[]; readonly position: ColumnPosition }
  | { readonly kind: 'addCheck'; readonly name: string; readonly sql: string }
  | { readonly kind: 'dropCheck'; readonly name: string; readonly ifExists: boolean }

export interface CreateRequest {
  readonly name: string
  readonly location: string
  readonly options: Properties
  /** An empty schema asks for the one that the data at the location has. */
  readonly definition: TableDefinition
  /** The first rows, for CREATE TABLE AS: one column for each field of the schema. */
  readonly rows?: Plan
  /** Replaces the table at the location, if there is one, in one commit. */
  readonly replace: boolean
  readonly keeper?: MetadataKeeper
}

export interface CreatedTable {
  /** As the format settled it: inferred, or with partition columns moved last. */
  readonly definition: TableDefinition
  readonly rowsWritten: number
}

/** What `USING name` stands for. */
export interface TableProvider {
  readonly name: string
  /** The format keeps schema and properties itself, so a catalog stores only the name and location. */
  readonly selfDescribing: boolean
  /** Its tables are not made of files. Options say where they are, and their location is empty. */
  readonly locationless?: boolean
  /** For access rules: the catalog that such options lead to. If absent, rights on the whole server are needed. */
  reaches?(options: Properties): Promise<readonly string[]>
  load(address: TableAddress, asOf: AsOf | undefined, execution: Execution): Promise<StoredTable>
  /** Makes the table at its location, or adopts the one that is there. The name is registered afterwards. */
  create(request: CreateRequest, execution: Execution): Promise<CreatedTable>
}
