import { createReadStream } from 'node:fs'
import { pipeline } from 'node:stream/promises'
import { from as copyFrom } from 'pg-copy-streams'
import { unsupported } from '../../core/errors.ts'
import type { Execution } from '../../core/execution.ts'
import type { Plan } from '../../core/plan.ts'
import type { InsertRequest, TableWriter } from '../../core/table.ts'
import { quoteName } from '../../core/type-names.ts'
import { scratchFile } from '../../datafiles/scratch-file.ts'
import { positionName } from '../../sql/emit/engine-types.ts'
import { stringSql } from '../../sql/emit/literals.ts'
import type { StoredColumn } from './columns.ts'
import type { Connection } from './connection.ts'
import { advanceCycle, storedCycle } from './job-cycles.ts'
import { nameSql } from './literals.ts'
import { emptyTable } from './overwrite.ts'
import type { PostgresServer } from './server.ts'

export interface Target {
  readonly schema: string
  readonly name: string
  readonly columns: readonly Pick<StoredColumn, 'name' | 'mapping'>[]
}

const READ_BYTES = 2 ** 18

/** Runs the query into a file first, so that no transaction waits for it. Gives the step that sends the rows. */
export async function stageRows(
  rows: Plan,
  { schema, name, columns }: Target,
  { database, engine }: PostgresServer,
  execution: Execution,
): Promise<(connection: Connection) => Promise<number>> {
  const texts = columns.map(({ name: column, mapping }, index) => {
    if (!mapping.encode)
      throw unsupported(`Writing to the PostgreSQL type of the column ${quoteName(column)}`)
    return mapping.encode(positionName(index))
  })
  const relation = await execution.plans.open(rows, execution)
  const path = scratchFile('postgres', engine, execution)
  const { signal } = execution
  const format = "FORMAT csv, HEADER false, FORCE_QUOTE *, NULLSTR 'NULL'"
  await engine.rows(
    `COPY (SELECT ${texts.join(', ')} FROM (${relation})) TO ${stringSql(path)} (${format})`,
    {
      signal,
    },
  )

  const names = columns.map((column) => nameSql(column.name)).join(', ')
  const statement = `COPY ${nameSql(schema, name)} (${names}) FROM STDIN (FORMAT csv, NULL 'NULL')`
  return (connection) =>
    connection.use(database.atLength(signal), async (client, heard) => {
      const sink = client.query(copyFrom(statement))
      const file = createReadStream(path, { highWaterMark: READ_BYTES })
      const copying = pipeline(file, sink)
      file.on('data', heard)
      // The driver may report a second failure after the first has ended the copy.
      sink.on('error', () => {})
      await copying
      return sink.rowCount
    })
}

export function writerOf(target: Target, server: PostgresServer): TableWriter {
  const { database } = server
  const table = nameSql(target.schema, target.name)

  async function insert({ rows, mode, marker }: InsertRequest, execution: Execution): Promise<number> {
    const send = await stageRows(rows, target, server, execution)
    const patience = database.atLength(execution.signal)
    return database.transaction(execution.signal, async (connection) => {
      if (marker) await advanceCycle(connection, target.schema, marker, patience)
      if (mode.kind !== 'append') await emptyTable(connection, table, patience)
      return send(connection)
    })
  }

  return {
    insert,
    storedCycle: (job, { signal }) =>
      database.transaction(signal, (connection) =>
        storedCycle(connection, target.schema, job, database.atLength(signal)),
      ),
  }
}
