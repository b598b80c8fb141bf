import { isDeepStrictEqual } from 'node:util'
import type { CatalogEditor, Entry, PartitionChange, SchemaEntry, TableEntry } from '../../core/catalog.ts'
import { schemaNotEmpty, schemaNotFound, tableExists } from '../../core/catalog-errors.ts'
import { messageOf, unsupported } from '../../core/errors.ts'
import type { Execution } from '../../core/execution.ts'
import type { MetadataKeeper } from '../../core/keeper.ts'
import type { RegisteredPartition, TableProvider } from '../../core/provider.ts'
import { loadEntry } from '../../core/providers.ts'
import { hadoopLocation } from '../../core/storage.ts'
import { ICEBERG } from '../../lake/iceberg/metadata.ts'
import { isOutcomeUnknown } from '../../sources/errors.ts'
import { checkLocationKept, DraftKeeper, icebergStateOf, recordedFileOf } from '../iceberg-tables.ts'
import { storedName } from '../warehouse/editor.ts'
import { unless } from './client.ts'
import { isIceberg } from './entries.ts'
import { MetastoreKeeper, newIcebergTable } from './iceberg.ts'
import { TABLE_TYPE } from './parameters.ts'
import type { MetastorePartitions } from './partitions.ts'
import { type HiveDatabase, type HiveTable, USER_PRINCIPAL } from './protocol.ts'
import { purge } from './purge.ts'
import { changedTable, changedView, movedTo, newTable, newView } from './records.ts'
import type { MetastoreTables } from './tables.ts'

export interface EditorOptions {
  /** The folder that new schemas go in. */
  readonly home: string
  readonly providers: readonly TableProvider[]
  readonly lockWaitMillis: number
}

/** The metastore is never asked to delete files, so that only those which SQL may reach are deleted. */
export class MetastoreEditor implements CatalogEditor {
  readonly #drafts = new DraftKeeper()

  constructor(
    private readonly tables: MetastoreTables,
    private readonly partitions: MetastorePartitions,
    private readonly options: EditorOptions,
  ) {}

  async findSchema(name: string, signal: AbortSignal): Promise<SchemaEntry | undefined> {
    const database = await this.#findDatabase(name.toLowerCase(), signal)
    return database && this.#schemaOf(database)
  }

  async createSchema(schema: SchemaEntry): Promise<boolean> {
    const name = storedName(schema.name)
    const database = {
      ...databaseFields({ ...schema, location: schema.location ?? `${this.options.home}/${name}.db` }),
      name,
      ownerName: schema.owner,
      ownerType: USER_PRINCIPAL,
    }
    const created = this.tables.client.tell('create_database', [database]).then(() => true)
    return (await created.catch(unless('exists'))) ?? false
  }

  async alterSchema(
    name: string,
    change: (schema: SchemaEntry) => SchemaEntry,
    { signal }: Execution,
  ): Promise<void> {
    const database = await this.#database(name, signal)
    const before = await this.#schemaOf(database)
    const after = change(before)
    const fields = databaseFields(after)
    const locationUri = after.location === before.location ? database.locationUri : fields.locationUri
    await this.tables.client.tell('alter_database', [name, { ...database, ...fields, locationUri }])
    if ((await this.findSchema(name, signal))?.location !== after.location)
      throw unsupported("Changing a schema's location in a metastore before Hive 3")
  }

  async dropSchema(name: string, cascade: boolean, execution: Execution): Promise<boolean> {
    const { client, folders } = this.tables
    const { signal } = execution
    const schema = await this.findSchema(name, signal)
    if (!schema) return false
    const tables = await client.listTables(name, signal)
    const functions = await client.ask('get_functions', [name, '*'], signal)
    if (!cascade && tables.length + functions.length > 0) throw schemaNotEmpty(name)
    for (const table of tables) await this.drop(await this.tables.entryOf(table), execution)
    // A cascade there would also drop a table that was made just now, and leave its files.
    const dropped = client.tell('drop_database', [name, false, functions.length > 0]).then(() => true)
    if (!(await dropped.catch(unless('missing')))) return false
    if (schema.location !== undefined) await folders.removeIfEmpty(schema.location, execution)
    return true
  }

  async reserveLocation(schema: string, name: string, { signal }: Execution): Promise<string> {
    const wanted = await this.#usualFolder(schema, storedName(name), signal)
    return this.tables.folders.reserve(wanted, async (location, execution) => {
      const holder = await this.tables.find(schema, name, execution.signal)
      return holder?.kind === 'table' && holder.location === location
    })
  }

  releaseLocation(location: string, execution: Execution): Promise<void> {
    return this.tables.folders.release(location, execution)
  }

  keeperFor(provider: string, existing: TableEntry | undefined): MetadataKeeper | undefined {
    if (provider !== ICEBERG) return undefined
    return existing ? this.#keeperOf(existing) : this.#drafts
  }

  async create(
    wanted: Entry,
    partitions: readonly RegisteredPartition[],
    execution: Execution,
  ): Promise<boolean> {
    const { client, folders } = this.tables
    const entry = { ...wanted, name: storedName(wanted.name) }
    const table =
      entry.kind === 'view' ? newView(entry, this.tables.catalog) : await this.#newTable(entry, execution)
    const location = entry.kind === 'table' ? entry.location : undefined
    try {
      await client.tell('create_table', [table])
    } catch (error) {
      if (isOutcomeUnknown(error)) await folders.keep(location, execution)
      return unless('exists')(error) ?? false
    }
    try {
      await this.partitions.add(table, partitions)
    } catch (error) {
      // Without its partitions, the name would lead to a part of the rows.
      await client.tell('drop_table', [entry.schema, entry.name, false])
      throw error
    }
    await folders.keep(location, execution)
    return true
  }

  async alter<Kind extends Entry>(
    entry: Kind,
    change: (current: Kind) => Kind,
    { signal }: Execution,
  ): Promise<void> {
    checkUnderstood(entry)
    const apply = async (table: HiveTable, expected?: readonly [string, string]): Promise<void> => {
      const before = (await this.tables.entryOf(table)) as Kind
      const after = change(before)
      const changed = this.#changed(table, before, after)
      const name = storedName(after.name)
      if (after.schema !== before.schema || name !== before.name)
        await this.#rename(table, { ...changed, dbName: after.schema, tableName: name }, expected, signal)
      else if (!isDeepStrictEqual(changed, table)) await this.tables.replace(table, changed, expected)
    }
    const table = await this.tables.current(entry, signal)
    await (entry.kind === 'table' && isIceberg(table)
      ? this.#keeperOf(entry).whileLocked(apply)
      : apply(table))
  }

  async drop(
    entry: Entry,
    execution: Execution,
    options: { readonly purge?: boolean } = {},
  ): Promise<boolean> {
    const table = await this.tables.findCurrent(entry, execution.signal)
    if (!table) return false
    const current = await this.tables.entryOf(table)
    const purged =
      options.purge && current.kind === 'table' && isIceberg(table)
        ? await icebergStateOf(current, this.#keeperOf(current), this.options.providers, execution)
        : undefined
    const dropped = this.tables.client.tell('drop_table', [entry.schema, entry.name, false]).then(() => true)
    if (!(await dropped.catch(unless('missing')))) return false
    if (purged) await purge(purged).catch((error) => execution.log(`Some files remain: ${messageOf(error)}`))
    if (current.kind === 'table' && current.managed && current.location !== undefined)
      await this.tables.folders.removeDropped(current.location, execution)
    return true
  }

  async listPartitions(entry: TableEntry, { signal }: Execution): Promise<readonly RegisteredPartition[]> {
    return this.partitions.list(await this.tables.recordOf(entry, signal), entry, signal)
  }

  async changePartitions(entry: TableEntry, change: PartitionChange, { signal }: Execution): Promise<void> {
    checkUnderstood(entry)
    if (change.add.length + change.remove.length === 0) return
    await this.partitions.change(await this.tables.current(entry, signal), change, signal)
  }

  #keeperOf(entry: TableEntry): MetastoreKeeper {
    return new MetastoreKeeper(this.tables, entry, this.options.lockWaitMillis)
  }

  #findDatabase(name: string, signal: AbortSignal): Promise<HiveDatabase | undefined> {
    // Hive 3 reads `@` and `#` in a name as naming another of its catalogs.
    if (!/^\w+$/.test(name)) return Promise.resolve(undefined)
    return this.tables.client.ask('get_database', [name], signal).catch(unless('missing'))
  }

  async #database(name: string, signal: AbortSignal): Promise<HiveDatabase> {
    const database = await this.#findDatabase(name, signal)
    if (!database) throw schemaNotFound([this.tables.catalog, name])
    return database
  }

  async #schemaOf({
    name,
    description,
    locationUri,
    ownerName,
    parameters,
  }: HiveDatabase): Promise<SchemaEntry> {
    return {
      name,
      comment: description || undefined,
      location: locationUri && (await this.tables.folders.spelled(locationUri)),
      owner: ownerName,
      properties: Object.fromEntries(parameters ?? []),
    }
  }

  /** In the metastore's spelling. */
  async #usualFolder(schema: string, name: string, signal: AbortSignal): Promise<string> {
    const { locationUri = this.options.home } = await this.#database(schema, signal)
    return `${locationUri.replace(/\/$/, '')}/${name}`
  }

  async #newTable(entry: TableEntry, execution: Execution): Promise<HiveTable> {
    const { providers } = this.options
    if (entry.provider === ICEBERG) {
      const state = await icebergStateOf(entry, this.#drafts, providers, execution)
      return newIcebergTable(entry, recordedFileOf(state), state.metadata)
    }
    // Delta records no columns here, but Hudi's catalog for Spark expects them.
    const hudi =
      entry.provider === 'hudi' && (await loadEntry(entry, { name: entry.name }, {}, providers, execution))
    const usual = await this.#usualFolder(entry.schema, entry.name, execution.signal)
    const isThere = entry.location === (await this.tables.folders.spelled(usual))
    return newTable(entry, hudi ? hudi.schema : [], isThere ? usual : undefined)
  }

  #changed(table: HiveTable, before: Entry, after: Entry): HiveTable {
    if (before.kind === 'view' && after.kind === 'view')
      return changedView(table, before, after, this.tables.catalog)
    if (before.kind === 'view' || after.kind === 'view')
      throw unsupported('Changing a view that Sluice cannot read')
    if (!isIceberg(table)) return changedTable(table, before, after)
    checkLocationKept(before, after)
    return table
  }

  /** The metastore moves a managed table out of the folder of its old name, but leaves Spark's `path` as it was. */
  async #rename(
    table: HiveTable,
    renamed: HiveTable,
    expected: readonly [string, string] | undefined,
    signal: AbortSignal,
  ): Promise<void> {
    const { client, catalog } = this.tables
    const { dbName, tableName } = renamed
    if (await client.findTable(dbName, tableName, signal)) throw tableExists([catalog, dbName, tableName])
    const from = table.sd?.location
    const entry = await this.tables.entryOf(table)
    const isInOwnFolder =
      from &&
      entry.kind === 'table' &&
      entry.managed &&
      entry.location === (await this.tables.folders.spelled(from))
    if (!isInOwnFolder) return this.tables.replace(table, renamed, expected)
    const moves =
      table.tableType === TABLE_TYPE.managed &&
      from === (await this.#usualFolder(table.dbName, table.tableName, signal))
    const to = moves ? await this.#usualFolder(dbName, tableName, signal) : from
    // With any other location in Hive's own field, it would move nothing.
    const sent = moves ? { ...renamed, sd: { ...movedTo(renamed, to).sd, location: from } } : renamed
    await this.tables.replace(table, sent, expected)
    const stored = await client.findTable(dbName, tableName)
    const actual = stored?.sd?.location
    if (stored && actual && actual !== to) await this.tables.replace(stored, movedTo(stored, actual))
  }
}

/** Changing the record of a table that we cannot read, such as an ACID one, could damage it. */
function checkUnderstood(entry: Entry): void {
  if (entry.kind === 'table' && entry.limitation?.bars === 'read')
    throw unsupported(entry.limitation.construct)
}

function databaseFields({ comment, location, properties }: SchemaEntry): Omit<HiveDatabase, 'name'> {
  return {
    description: comment ?? '',
    locationUri: location && hadoopLocation(location),
    parameters: new Map(Object.entries(properties)),
  }
}
