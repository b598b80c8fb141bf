import { createRequire } from 'node:module'
import hive from 'hive-driver'
import type { WireValue } from '../../src/core/batch-rows.ts'
import { type Answer, type Column, type RecordedRow, recorded } from './answers.ts'

const { TCLIService, TCLIService_types: types } = hive.thrift
const thrift = createRequire(createRequire(import.meta.url).resolve('hive-driver'))('thrift')

const LOG_FETCH = 1

/** Thrift's own reader drops the sign of -0. */
class ExactProtocol extends thrift.TBinaryProtocol {
  readDouble() {
    return this.readI64().buffer.readDoubleBE(0)
  }
}

// biome-ignore lint/suspicious/noExplicitAny: hive-driver's generated structs have no types
type Struct = any

export class StatementFailure extends Error {
  readonly sqlState: string | null
  /** Absent for the errors to which Spark has not yet given a name. */
  readonly condition: string | undefined

  constructor(status: Struct) {
    super(status.errorMessage?.split('\n\tat ')[0])
    this.sqlState = status.sqlState ?? null
    this.condition = /^(?:[\w.]+: )?(?:Error running query: )?\[([A-Z][\w.]*)\]/.exec(this.message)?.[1]
  }
}

/** A session on any HiveServer2, through hive-driver's generated client, which converts no values. */
export class HiveSession {
  private readonly client: InstanceType<typeof hive.HiveClient>
  private readonly broken: Promise<never>
  private sessionHandle: Struct

  private constructor(client: HiveSession['client']) {
    this.client = client
    this.broken = new Promise((_, reject) => {
      client.on('error', reject)
      client.on('close', () => reject(new Error('The server closed the connection')))
    })
    this.broken.catch(() => {})
  }

  static async open(port: number, host = '127.0.0.1'): Promise<HiveSession> {
    const session = new HiveSession(new hive.HiveClient(TCLIService, types))
    await session.client.connect(
      { host, port, options: { protocol: ExactProtocol } },
      new hive.connections.TcpConnection(),
      new hive.auth.PlainTcpAuthentication({ username: 'alice', password: 'unused' }),
    )
    const client_protocol = types.TProtocolVersion.HIVE_CLI_SERVICE_PROTOCOL_V10
    session.sessionHandle = (await session.call('OpenSession', { client_protocol })).sessionHandle
    return session
  }

  async query(statement: string): Promise<Answer> {
    const { sessionHandle } = this
    const { operationHandle } = await this.call('ExecuteStatement', { sessionHandle, statement })
    try {
      const { schema } = await this.call('GetResultSetMetadata', { operationHandle })
      const rows: RecordedRow[] = []
      for (;;) {
        const orientation = types.TFetchOrientation.FETCH_NEXT
        const { results } = await this.call('FetchResults', { operationHandle, orientation, maxRows: 10_000 })
        const values: WireValue[][] = (results.columns ?? []).map(columnValues)
        if (!values[0]?.length) return { columns: schema.columns.map(describeColumn), rows }
        rows.push(...values[0].map((_, row) => values.map((column) => recorded(column[row] ?? null))))
      }
    } finally {
      await this.call('CloseOperation', { operationHandle })
    }
  }

  /** Runs a statement up to its first row, and gives the lines of its log. */
  async logOf(statement: string): Promise<string[]> {
    const { sessionHandle } = this
    const { operationHandle } = await this.call('ExecuteStatement', { sessionHandle, statement })
    const fetch = { operationHandle, orientation: types.TFetchOrientation.FETCH_NEXT, maxRows: 1000 }
    await this.call('FetchResults', fetch)
    const { results } = await this.call('FetchResults', { ...fetch, fetchType: LOG_FETCH })
    await this.call('CloseOperation', { operationHandle })
    return results.columns[0].stringVal.values
  }

  async close(): Promise<void> {
    await this.call('CloseSession', { sessionHandle: this.sessionHandle })
    this.client.close()
  }

  private async call(method: string, fields: object): Promise<Struct> {
    const reply = new Promise<Struct>((resolve, reject) => {
      const generated: Struct = this.client.getClient()
      generated[method](new types[`T${method}Req`](fields), (error: Error | null, response: Struct) =>
        error ? reject(error) : resolve(response),
      )
    })
    const response = await Promise.race([reply, this.broken])
    if (response.status.statusCode > types.TStatusCode.SUCCESS_WITH_INFO_STATUS) {
      throw new StatementFailure(response.status)
    }
    return response
  }
}

function describeColumn({ columnName, typeDesc }: Struct): Column {
  const { type, typeQualifiers } = typeDesc.types[0].primitiveEntry
  const constant = Object.keys(types.TTypeId).find((key) => types.TTypeId[key] === type) ?? String(type)
  const sizes = ['precision', 'scale', 'characterMaximumLength'].flatMap(
    (key) => typeQualifiers?.qualifiers[key]?.i32Value ?? [],
  )
  const name = constant.replace(/_TYPE$/, '').toLowerCase()
  return { name: columnName, type: sizes.length > 0 ? `${name}(${sizes.join(',')})` : name }
}

function columnValues(column: Struct): WireValue[] {
  const { values, nulls }: Struct = Object.values(column).find((member) => member)
  return values.map((value: Struct, row: number) => {
    if (nulls[row >> 3] & (1 << (row & 7))) return null
    return column.i64Val ? value.buffer.readBigInt64BE(value.offset) : value
  })
}
