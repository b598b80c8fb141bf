import type { HiveStorage } from './protocol.ts'

const HIVE = 'org.apache.hadoop.hive'

export interface HiveClasses {
  readonly serde: string
  readonly input: string
  readonly output: string
}

export const PARQUET: HiveClasses = {
  serde: `${HIVE}.ql.io.parquet.serde.ParquetHiveSerDe`,
  input: `${HIVE}.ql.io.parquet.MapredParquetInputFormat`,
  output: `${HIVE}.ql.io.parquet.MapredParquetOutputFormat`,
}

/** What Spark records for a table that only it can read. */
export const OPAQUE: HiveClasses = {
  serde: `${HIVE}.serde2.lazy.LazySimpleSerDe`,
  input: 'org.apache.hadoop.mapred.SequenceFileInputFormat',
  output: `${HIVE}.ql.io.HiveSequenceFileOutputFormat`,
}

/** What Iceberg records unless Hive's engine is to read the table. */
export const ICEBERG_CLASSES: HiveClasses = {
  serde: OPAQUE.serde,
  input: 'org.apache.hadoop.mapred.FileInputFormat',
  output: 'org.apache.hadoop.mapred.FileOutputFormat',
}

export function storageWith(
  classes: HiveClasses,
  options: ReadonlyMap<string, string> = new Map(),
): HiveStorage {
  return {
    inputFormat: classes.input,
    outputFormat: classes.output,
    serdeInfo: { serializationLib: classes.serde, parameters: options },
    numBuckets: -1,
    bucketCols: [],
    sortCols: [],
    parameters: new Map(),
  }
}

/** The format of a table that was not made with USING: `hive` for delimited text. Undefined if we know none. */
export function formatOfClasses({ inputFormat = '', serdeInfo }: HiveStorage): string | undefined {
  const serde = serdeInfo?.serializationLib ?? ''
  if (/^org\.apache\.hudi\..*InputFormat$/.test(inputFormat)) return 'hudi'
  if (serde === PARQUET.serde && inputFormat === PARQUET.input) return 'parquet'
  if (serde === OPAQUE.serde && inputFormat === 'org.apache.hadoop.mapred.TextInputFormat') return 'hive'
  if (serde.endsWith('.OrcSerde')) return 'orc'
  return serde.endsWith('.AvroSerDe') ? 'avro' : undefined
}
