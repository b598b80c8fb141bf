import { afterAll, beforeAll, beforeEach, describe, expect, test } from 'vitest'
import { type Replay, startReplay } from './replay.ts'
import { follow, sorted } from './support.ts'

let sluice: Replay

beforeAll(async () => {
  sluice = await startReplay()
})
beforeEach(async () => {
  await sluice.rows('RESET')
})
afterAll(() => sluice.close())

/** Each cycle's records by their times, which are their ids too. A pair also gives the partition. */
function feed(name: string, ...cycles: (number | [number, number])[][]) {
  const recordOf = (item: number | [number, number]) => {
    const [t, part] = typeof item === 'number' ? [item, 0] : item
    return { id: t, k: t % 2, t, part }
  }
  sluice.topics.set(
    name,
    cycles.map((cycle) => cycle.map(recordOf)),
  )
}

async function run(sql: string, cycles: number) {
  return sorted(await sluice.rows(`${sql} CYCLE 1 MILLISECOND FOR ${cycles} CYCLES`))
}

const COUNTS = 'SELECT STREAM _cycle, unix_seconds(window.end), count(*) FROM replay.a'
const BY_TEN = "GROUP BY window(ROWTIME, '10 seconds')"

test('a plan that its common tables swell past 5,000 steps is refused', async () => {
  feed('a', [1])
  const doubled = (times: number) => {
    const tables = Array.from(
      { length: times },
      (_, n) => `t${n + 1} AS (SELECT id FROM t${n} UNION ALL SELECT id FROM t${n})`,
    )
    return `WITH t0 AS (SELECT id FROM replay.a), ${tables.join(', ')} SELECT STREAM count(*) FROM t${times}`
  }
  expect(await run(doubled(2), 1)).toEqual(['4'])
  await expect(run(doubled(11), 1)).rejects.toThrow(/SLUICE_LIMIT_EXCEEDED.*common tables written out/)
})

describe('cycles', () => {
  test('an aggregate covers one cycle, and an empty cycle counts 0', async () => {
    feed('a', [1, 2], [], [3])
    expect(await run('SELECT STREAM _cycle, count(*) FROM replay.a', 3)).toEqual(['1|2', '2|0', '3|1'])
  })

  test('without CYCLE, an empty cycle does not run', async () => {
    feed('a', [], [1, 2])
    expect(await sluice.rows('SELECT STREAM _cycle, count(*) FROM replay.a LIMIT 1')).toEqual([[1n, 2n]])
  })

  test('cumulative gives the result over all rows so far', async () => {
    feed('a', [1, 2], [], [3])
    await sluice.rows('SET sluice.stream.cumulative = true')
    expect(await run('SELECT STREAM _cycle, sum(id) FROM replay.a', 3)).toEqual(['1|3', '2|3', '3|6'])
  })

  test('the outer LIMIT counts across cycles, and an inner one within each', async () => {
    feed('a', [1, 2], [3, 4], [5, 6])
    const rows = await sluice.rows(
      'SELECT STREAM id FROM replay.a ORDER BY id DESC LIMIT 3 CYCLE 1 MILLISECOND',
    )
    expect(rows.flat()).toEqual([2, 1, 4])
    expect(await run('SELECT STREAM id FROM (SELECT id FROM replay.a ORDER BY id LIMIT 1)', 3)).toEqual([
      '1',
      '3',
      '5',
    ])
  })

  test('without STREAM a topic is a table, and without a stream a query runs once', async () => {
    feed('a', [1], [2])
    expect(await run('SELECT _cycle, count(*) FROM replay.a', 2)).toEqual(['1|2', '2|2'])
    expect(await sluice.rows('SELECT STREAM id FROM range(2)')).toEqual([[0n], [1n]])
  })

  test('a table is read again in each cycle, and an unmatched row of it is unmatched in that cycle', async () => {
    feed('a', [1], [2], [3])
    await sluice.rows('CREATE TABLE known USING delta AS SELECT 1 AS id')
    expect(await run('SELECT STREAM _cycle, a.id FROM replay.a RIGHT JOIN known USING (id)', 2)).toEqual([
      '1|1',
      '2|null',
    ])
    const stream = await follow(sluice, 'SELECT max(id) FROM known CYCLE 5 MILLISECONDS')
    expect(await stream.take(1)).toEqual([[1]])
    await sluice.rows('INSERT INTO known VALUES (7)')
    await expect.poll(() => stream.take(1)).toEqual([[7]])
    await sluice.rows('REPLACE TABLE known (id STRING) USING delta')
    await expect(stream.take(5)).rejects.toThrow('SLUICE_STREAM_CHANGED')
  })

  test('an outage is retried on the same range', async () => {
    feed('a', [1], [2])
    sluice.outages.toCome = 1
    const stream = await follow(
      sluice,
      'SELECT STREAM _cycle, id FROM replay.a CYCLE 1 MILLISECOND FOR 2 CYCLES',
    )
    expect(sorted(await stream.take(3))).toEqual(['1|1', '2|2'])
    expect(stream.log.join()).toContain('It is down')
  })

  test('a failure comes after the rows before it', async () => {
    feed('a', [1], [0])
    const stream = await follow(sluice, 'SELECT STREAM 1 / id FROM replay.a CYCLE 1 MILLISECOND')
    expect(await stream.take(1)).toEqual([[1]])
    await expect(stream.take(1)).rejects.toThrow('DIVIDE_BY_ZERO')
  })

  test('a heartbeat is a flagged row of NULLs, and cancel ends the wait for a cycle', async () => {
    feed('a', [1])
    await sluice.rows('SET sluice.stream.heartbeatSeconds = 0.02')
    const stream = await follow(sluice, 'SELECT STREAM id FROM replay.a CYCLE 30')
    expect(stream.schema.map(({ name }) => name)).toEqual(['id', '_heartbeat'])
    await expect.poll(() => stream.take(1), { interval: 1, timeout: 5000 }).toEqual([[1, false]])
    expect(await stream.take(1)).toEqual([[null, true]])
    stream.cancel()
    await expect(stream.take(100)).rejects.toThrow('Cancelled')
  })
})

describe('watermarks', () => {
  test('a window comes once, when the watermark reaches its end, and later rows are counted', async () => {
    feed('a', [1, 9], [10], [3, 12], [13])
    expect(await run(`${COUNTS} ${BY_TEN}`, 4)).toEqual(['2|10|2', '4|20|3'])
    expect(await run(`SELECT STREAM _late_rows FROM replay.a ${BY_TEN}`, 4)).toEqual(['0', '1'])
  })

  test('a delay holds the window open', async () => {
    feed('a', [1], [14], [3, 15], [])
    expect(await run(`${COUNTS} WATERMARK ts DELAY OF INTERVAL 5 SECONDS ${BY_TEN}`, 4)).toEqual([
      '3|10|2',
      '4|20|2',
    ])
  })

  test('the slowest partition rules, until it is idle', async () => {
    feed('a', [1, [2, 1]], [15], [[11, 1]], [])
    expect(await run(`${COUNTS} ${BY_TEN}`, 4)).toEqual(['3|10|2', '4|20|2'])
    await sluice.rows('SET sluice.stream.idleSeconds = 0')
    expect(await run(`${COUNTS} ${BY_TEN}`, 4)).toEqual(['2|10|2', '4|20|2'])
  })

  test('followClock closes windows while every partition is silent', async () => {
    feed('a', [1])
    await sluice.rows('SET sluice.stream.idleSeconds = 0', 'SET sluice.stream.followClock = true')
    expect(sorted(await sluice.rows(`${COUNTS} ${BY_TEN} LIMIT 1`))).toEqual(['2|10|1'])
  })

  test('a session comes when the watermark has passed its end', async () => {
    feed('a', [1, 3], [6], [20], [2], [])
    const sql = "SELECT STREAM _cycle, count(*) FROM replay.a GROUP BY session_window(ROWTIME, '3 seconds')"
    expect(await run(sql, 5)).toEqual(['3|3', '5|1'])
  })
})

describe('two streams', () => {
  const NEAR = 'b.ROWTIME BETWEEN a.ROWTIME AND a.ROWTIME + INTERVAL 5 SECONDS'

  test('a pair comes with its later row, an unmatched row once the watermark has passed', async () => {
    feed('a', [1, 10], [30], [], [], [])
    feed('b', [0], [4], [16], [12], [])
    const sql = `SELECT STREAM _cycle, a.id, b.id FROM replay.a LEFT JOIN replay.b ON ${NEAR}`
    expect(await run(sql, 5)).toEqual(['2|1|4', '3|10|null', '5|30|null'])
  })

  test('with no bound, an inner join keeps rows up to a cap', async () => {
    feed('a', [1, 2], [3], [])
    feed('b', [1], [2], [3])
    await sluice.rows('SET sluice.stream.maxKeptRows = 2')
    await expect(run('SELECT STREAM * FROM replay.a JOIN replay.b USING (k)', 3)).rejects.toThrow(
      'SLUICE_LIMIT_EXCEEDED',
    )
    expect(await run(`SELECT STREAM count(*) FROM replay.a JOIN replay.b ON ${NEAR}`, 3)).toEqual([
      '1',
      '2',
      '3',
    ])
  })

  test.each([
    ['SELECT STREAM a.id, b.id FROM replay.a LEFT JOIN replay.b USING (id)', ['1|1', '2|null']],
    ['SELECT STREAM id FROM replay.a WHERE id IN (SELECT id FROM replay.b)', ['1']],
  ])('%s is refused, unless it is confined to one cycle', async (sql, rows) => {
    feed('a', [1, 2], [])
    feed('b', [1], [2])
    await expect(run(sql, 2)).rejects.toThrow('SLUICE_STREAM_NEEDS_TIME_BOUND')
    await sluice.rows('SET sluice.stream.joinWithinCycle = true')
    expect(await run(sql, 2)).toEqual(rows)
  })
})

describe('statements', () => {
  test('"name" is an identifier, STREAM* needs no blank, and column names may repeat', async () => {
    feed('a', [1])
    await sluice.rows('CREATE TABLE `the_past` USING delta AS SELECT 1 AS id')
    const { schema, rows } = await sluice.query(
      'SELECT STREAM*, "a"."ROWTIME" FROM "the_past" p JOIN "replay"."a" ON p."id" = "a"."id" CYCLE 30 FOR 1 CYCLE',
    )
    expect(schema.map(({ name }) => name)).toEqual(['id', 'id', 'k', 'ts', 'ROWTIME'])
    expect(rows).toEqual([[1, 1, 1, '1970-01-01 00:00:01', '1970-01-01 00:00:01']])
  })

  test('valid Spark keeps its meaning', async () => {
    await sluice.rows('CREATE TABLE stream USING delta AS SELECT 5 AS stream, 2 AS x')
    expect(await sluice.rows('SELECT stream x, "x" FROM stream s')).toEqual([[5, 'x']])
    expect(await sluice.rows('SELECT stream * x FROM stream')).toEqual([[10]])
    await sluice.rows('DROP TABLE stream')
  })

  test('a view over a topic is a stream', async () => {
    feed('a', [1], [2])
    await sluice.rows('CREATE VIEW doubled AS SELECT id * 2 AS twice FROM replay.a')
    expect(await run('SELECT STREAM _cycle, twice FROM doubled', 2)).toEqual(['1|2', '2|4'])
  })

  test('EXPLAIN labels each input', async () => {
    await sluice.rows('CREATE TABLE labels USING delta AS SELECT 1 AS k')
    const plan = String(await sluice.rows(`EXPLAIN ${COUNTS} JOIN labels USING (k) ${BY_TEN} CYCLE 30`))
    expect(plan).toMatch(
      /every 1800 s\nStream replay.a: .*\nHistory \S*labels.*\nKeeps the rows of open windows/,
    )
  })

  test.each([
    [`${COUNTS} GROUP BY window(ts, '1 second')`, 'SLUICE_STREAM_NEEDS_EVENT_TIME'],
    [
      `${COUNTS} JOIN replay.a b USING (k) GROUP BY window(a.ROWTIME, '1 second')`,
      'SLUICE_STREAM_NEEDS_EVENT_TIME',
    ],
    [`${COUNTS} WATERMARK id DELAY OF INTERVAL 1 SECOND`, 'EVENT_TIME_IS_NOT_ON_TIMESTAMP_TYPE'],
    [`SELECT STREAM (SELECT count(*) FROM replay.a ${BY_TEN})`, 'inside a subquery'],
    ['SELECT STREAM * FROM replay.a OFFSET 1', 'OFFSET'],
    ['SELECT STREAM * FROM replay.a CYCLE 0', 'A cycle lasts'],
    ['SELECT STREAM nothing FROM replay.a', '`nothing`'],
  ])('%s is refused', async (sql, error) => {
    feed('a', [1])
    await expect(sluice.rows(sql)).rejects.toThrow(error)
  })

  test.each([
    ['sluice.stream.idleSeconds = soon', 'INVALID_CONF_VALUE'],
    ['sluice.stream.cumulativ = true', 'SQL_CONF_NOT_FOUND'],
  ])('the setting %s is refused', async (setting, error) => {
    await expect(sluice.rows(`SET ${setting}`, 'SELECT STREAM 1')).rejects.toThrow(error)
  })
})
