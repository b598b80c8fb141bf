import { rm } from 'node:fs/promises'
import { setTimeout as sleep } from 'node:timers/promises'
import { DIMENSIONS, FACTS, namesOf } from '../../src/lstbench/data/tables.ts'
import type { Place } from '../../src/lstbench/driver.ts'
import type { Library } from '../../src/lstbench/real/library.ts'
import type { Source } from '../../src/lstbench/real/parameters.ts'
import type { HiveSession } from '../../test/support/hive-client.ts'
import { note, runAll } from '../support.ts'
import { ANSI_OFF, Tasks } from '../tpcds/tasks.ts'

/** The rows of each answer, as sorted JSON, by the table's or statement's name. */
export type Answers = Record<string, string[]>

export interface History {
  readonly dimensions: Answers
  /** After the load, and after each refresh. */
  readonly states: Answers[]
  /** Only when time travel is checked: the live tables after Optimize, and then each state but the last. */
  readonly optimized?: Answers
  readonly travelled?: Answers[]
}

export interface Recording {
  readonly library: Library
  readonly source: Source
  readonly place: Place
  readonly sets: number
  readonly queries: readonly number[]
  readonly travels: boolean
}

const PAUSE_MILLIS = 2000

/** Loads and refreshes the tables with LST-Bench's statements, and records what they hold on the way. */
export class Recorder {
  private readonly session: HiveSession
  private readonly recording: Recording
  private readonly tasks: Tasks

  constructor(session: HiveSession, recording: Recording) {
    const { library, source, place } = recording
    this.session = session
    this.recording = recording
    this.tasks = new Tasks(library, source, place)
  }

  async record(): Promise<History> {
    const { sets, travels } = this.recording
    await this.load()
    const dimensions = await this.digests(DIMENSIONS, '')
    const states: Answers[] = []
    const times: string[] = []
    for (const refresh of this.tasks.refreshes(sets)) {
      states.push(await this.answers(''))
      times.push(new Date().toISOString().replace('T', ' ').slice(0, -1))
      if (travels) await sleep(PAUSE_MILLIS)
      note(`  refresh ${refresh.name}`)
      await runAll(this.session, refresh.setup)
      await runAll(this.session, refresh.changes)
    }
    states.push(await this.answers(''))
    if (!travels) return { dimensions, states }

    await runAll(this.session, this.tasks.optimize())
    const optimized = await this.answers('')
    const travelled: Answers[] = []
    for (const time of times) travelled.push(await this.answers(`TIMESTAMP AS OF '${time}'`))
    return { dimensions, states, optimized, travelled }
  }

  private async load(): Promise<void> {
    await this.session.query(ANSI_OFF)
    await runAll(this.session, this.tasks.statements('setup'))
    await runAll(this.session, this.tasks.statements('init'))
    await rm(this.recording.place.location, { recursive: true, force: true })
    note('  load')
    await runAll(this.session, this.tasks.statements('build'))
  }

  private async answers(asof: string): Promise<Answers> {
    const answers = await this.digests(namesOf(FACTS), asof)
    for (const { id, sql } of this.tasks.queries(this.recording.queries, asof)) {
      answers[id] = await this.rows(sql)
    }
    return answers
  }

  /** Each table's row count, and the sum of a hash of every row's text. */
  private async digests(tables: readonly string[], asof: string): Promise<Answers> {
    const answers: Answers = {}
    for (const table of tables) {
      const name = `${this.recording.place.database}.${table}`
      const { columns } = await this.session.query(`SELECT * FROM ${name} LIMIT 0`)
      const fields = columns.map((column) => `coalesce(CAST(${column.name} AS STRING), '<null>')`)
      const hash = `CAST(conv(substr(md5(concat_ws('|', ${fields.join(', ')})), 1, 15), 16, 10) AS DECIMAL(38,0))`
      answers[table] = await this.rows(`SELECT count(*), sum(${hash}) FROM ${name} ${asof}`)
    }
    return answers
  }

  private async rows(sql: string): Promise<string[]> {
    const { rows } = await this.session.query(sql)
    return rows.map((row) => JSON.stringify(row)).sort()
  }
}
