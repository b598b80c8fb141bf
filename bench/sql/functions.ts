import { rm } from 'node:fs/promises'
import { join } from 'node:path'
import { cached, median, note, secondsOf, withServer } from '../support.ts'
import { type Server, startServer } from '../systems.ts'

export interface Timing {
  readonly seconds: number
  /** The query's one value, by which the systems are seen to agree. */
  readonly answer: string
}

export type Timings = Readonly<Record<string, Timing>>

const WARM_UP_ROWS = 200_000
const RUNS = 3

const COLUMNS = `
  concat('user', id * 7919 % 1000003, '@mail', id % 97, '.example.com') AS email,
  concat_ws(',', id % 1000, 'red', id % 31, 'blue', id) AS list,
  timestamp_seconds(1500000000 + id * 17) AS moment,
  date_format(timestamp_seconds(1500000000 + id * 17), 'dd/MM/yyyy HH:mm:ss') AS written,
  concat('{"id":', id, ',"name":"n', id % 9973, '","place":{"city":"c', id % 101, '","zip":', id % 89999, '}}') AS json,
  CAST(id % 9999991 / 100 AS DECIMAL(12,2)) AS amount,
  CAST((id % 997 + 1) / 10 AS DECIMAL(7,2)) AS rate`

/** Each gives a number for every row, and the numbers are added up. */
const CALLS: Readonly<Record<string, string>> = {
  regexp_like: "int(regexp_like(email, '^user[0-9]*7@mail[1-4]'))",
  regexp_extract: "length(regexp_extract(email, '@([a-z]+[0-9]+)', 1))",
  regexp_extract_all: "size(regexp_extract_all(list, '[0-9]+', 0))",
  regexp_replace: "length(regexp_replace(email, '[0-9]+', '#'))",
  date_format: "ascii(right(date_format(moment, 'yyyy-MM-dd HH:mm:ss'), 1))",
  to_timestamp: "unix_seconds(to_timestamp(written, 'dd/MM/yyyy HH:mm:ss'))",
  get_json_object: "length(get_json_object(json, '$.place.city'))",
  from_json: "from_json(json, 'id BIGINT, name STRING, place STRUCT<city: STRING, zip: INT>').place.zip",
  split: "length(split(list, ',')[2])",
  'hash of a string': 'hash(email)',
  'hash of a number': 'hash(id)',
  'decimal division': 'amount / rate',
}

/** A Parquet table that both systems read. */
async function tableOf(rows: number, work: string): Promise<string> {
  const folder = join(work, 'functions', String(rows))
  await cached(`${folder}.json`, async () => {
    note(`Writing ${rows} rows`)
    await rm(folder, { recursive: true, force: true })
    await withServer(startServer('sluice', work), async (session) => {
      await session.query('DROP TABLE IF EXISTS function_inputs')
      await session.query(
        `CREATE TABLE function_inputs USING parquet LOCATION '${folder}' AS SELECT id, ${COLUMNS} FROM range(${rows})`,
      )
    })
    return true
  })
  return `parquet.\`${folder}\``
}

/** The median time of each function over all the rows, after one run over a smaller table. */
export async function measureFunctions(server: Server, work: string, rows: number): Promise<Timings> {
  const small = await tableOf(Math.min(rows, WARM_UP_ROWS), work)
  const large = await tableOf(rows, work)
  return withServer(startServer(server, work), async (session) => {
    const timings: Record<string, Timing> = {}
    for (const [name, call] of Object.entries(CALLS)) {
      await session.query(`SELECT sum(${call}) FROM ${small}`)
      let answer = ''
      const ask = async (): Promise<void> => {
        answer = String((await session.query(`SELECT sum(${call}) FROM ${large}`)).rows)
      }
      const runs: number[] = []
      while (runs.length < RUNS) runs.push(await secondsOf(ask))
      timings[name] = { seconds: median(runs), answer }
    }
    return timings
  })
}
