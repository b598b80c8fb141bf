import pMap from 'p-map'
import { SparkError } from '../../core/errors.ts'
import type { Execution, Relation } from '../../core/execution.ts'
import type { Storage } from '../../core/storage.ts'
import type { ScanColumn } from '../../datafiles/data-file.ts'
import { type ParquetScan, scanParquet } from '../../datafiles/parquet/scan.ts'
import { unsupportedFeatures } from '../errors.ts'
import type { LakeServices } from '../format.ts'
import { STORAGE_CONCURRENCY } from '../sweep.ts'
import { type StoredFile, storedFile } from './known-files.ts'
import type { Entry } from './manifest.ts'
import { ICEBERG } from './metadata.ts'
import type { TableLayout } from './table-layout.ts'

/** What reading a table's files takes. */
export interface Reading {
  readonly layout: TableLayout
  readonly services: LakeServices
  readonly execution: Execution
}

export type EntryColumn = ScanColumn<StoredFile>

/** Scans data or delete files. */
export async function scanEntries(
  entries: readonly Entry[],
  scan: Omit<ParquetScan<StoredFile>, 'files'>,
  { layout, services, execution }: Reading,
): Promise<Relation> {
  const other = entries.find(({ format }) => format !== 'PARQUET')
  if (other) throw unsupportedFeatures(ICEBERG, 'read', layout.paths.folder, [`${other.format} files`])
  const files = entries.map((entry) => storedFile(entry, layout))
  try {
    return await scanParquet({ ...scan, files }, services, execution)
  } catch (error) {
    if (!(error instanceof SparkError) || !error.condition.endsWith('CANNOT_READ_FILE_FOOTER')) throw error
    // Some writers record wrong sizes, and other engines do not notice.
    return scanParquet({ ...scan, files: await withTrueSizes(files, services.storage) }, services, execution)
  }
}

function withTrueSizes(files: readonly StoredFile[], storage: Storage): Promise<StoredFile[]> {
  const measure = async (file: StoredFile): Promise<StoredFile> => {
    return { ...file, size: (await storage.stat(file.location))?.size ?? file.size }
  }
  return pMap(files, measure, { concurrency: STORAGE_CONCURRENCY })
}
