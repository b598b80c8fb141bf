import { LRUCache } from 'lru-cache'
import * as z from 'zod'
import { SparkError, unsupported } from '../../../core/errors.ts'
import type { AvroSchema } from '../../../datafiles/avro/shape.ts'
import { withDeadline } from '../../deadline.ts'
import { LOGIN_REFUSED, SOURCE_ERROR, UNAVAILABLE } from '../../errors.ts'
import type { KafkaRecord } from '../client/decode-batches.ts'
import { withReferences } from './avro-names.ts'

export interface RegistrySettings {
  readonly url: string
  readonly username?: string | undefined
  readonly password?: string | undefined
}

export interface RegisteredSchema {
  /** Absent where it was looked up by id. */
  readonly id: number | undefined
  /** As JSON, with the schemas that it refers to written out. */
  readonly text: string
}

/** A zero byte, and a schema's id in four. */
export const FRAME_BYTES = 5

const GUID_HEADER = '__value_schema_id'
const GUID_HEADER_BYTES = 17
const DEEPEST_REFERENCE = 20

const ANSWER = z.object({
  id: z.int().nullish(),
  schema: z.string(),
  schemaType: z.string().nullish(),
  references: z.array(z.object({ name: z.string(), subject: z.string(), version: z.int() })).nullish(),
})
type Answer = z.output<typeof ANSWER>

export function isFramed(value: Buffer): boolean {
  return value.length >= FRAME_BYTES && value[0] === 0
}

export function frameOf(id: number): Buffer {
  const frame = Buffer.alloc(FRAME_BYTES)
  frame.writeInt32BE(id, 1)
  return frame
}

/** Where the registry has a value's schema, and the bytes that follow it. A header wins over a frame. */
export function unframe(value: Buffer, record: KafkaRecord): { path: string; payload: Buffer } | undefined {
  const header = record.headers().findLast(({ key }) => key === GUID_HEADER)?.value
  if (header?.length === GUID_HEADER_BYTES && header[0] === 1) {
    const digits = Buffer.from(header).toString('hex', 1)
    return {
      path: `schemas/guids/${digits.replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-')}`,
      payload: value,
    }
  }
  if (!isFramed(value)) return undefined
  return { path: `schemas/ids/${value.readInt32BE(1)}`, payload: value.subarray(FRAME_BYTES) }
}

/** A schema registry with Confluent's API. */
export class SchemaRegistry {
  readonly #catalog: string
  readonly #base: URL
  readonly #headers: Record<string, string> = {
    accept: 'application/vnd.schemaregistry.v1+json, application/json',
  }
  readonly #timeoutMs: number
  /** An id never changes its meaning. */
  readonly #byPath = new LRUCache<string, RegisteredSchema>({ max: 1000 })

  constructor(catalog: string, settings: RegistrySettings, timeoutMs: number) {
    const url = new URL(settings.url)
    const username = settings.username ?? decodeURIComponent(url.username)
    const password = settings.password ?? decodeURIComponent(url.password)
    if (username)
      this.#headers.authorization = `Basic ${Buffer.from(`${username}:${password}`).toString('base64')}`
    this.#catalog = catalog
    this.#base = new URL(`${url.origin}${url.pathname.replace(/\/?$/, '/')}`)
    this.#timeoutMs = timeoutMs
  }

  /** `path` is from `unframe`. */
  async find(path: string, signal: AbortSignal): Promise<RegisteredSchema | undefined> {
    const schema = this.#byPath.get(path) ?? (await this.#load(path, signal))
    this.#byPath.set(path, schema)
    return schema
  }

  /** The newest schema for a topic's values. */
  latest(topic: string, signal: AbortSignal): Promise<RegisteredSchema | undefined> {
    return this.#load(`subjects/${encodeURIComponent(`${topic}-value`)}/versions/latest`, signal)
  }

  async #load(path: string, signal: AbortSignal): Promise<RegisteredSchema | undefined> {
    const answer = await this.#get(path, signal)
    if (!answer) return undefined
    if ((answer.schemaType ?? 'AVRO') !== 'AVRO')
      throw unsupported(`A ${answer.schemaType} schema from a registry`)
    const referenced = new Map<string, AvroSchema>()
    await this.#collectReferences(answer, referenced, 0, signal)
    const schema = withReferences(JSON.parse(answer.schema), referenced)
    return { id: answer.id ?? undefined, text: JSON.stringify(schema) }
  }

  async #collectReferences(
    { references }: Answer,
    referenced: Map<string, AvroSchema>,
    depth: number,
    signal: AbortSignal,
  ): Promise<void> {
    for (const { name, subject, version } of references ?? []) {
      if (referenced.has(name)) continue
      if (depth >= DEEPEST_REFERENCE) {
        throw this.#failure(
          SOURCE_ERROR,
          `has a schema whose references nest more than ${DEEPEST_REFERENCE} deep`,
        )
      }
      const answer = await this.#get(`subjects/${encodeURIComponent(subject)}/versions/${version}`, signal)
      if (!answer) throw this.#failure(SOURCE_ERROR, `cannot resolve the reference ${name}`)
      referenced.set(name, JSON.parse(answer.schema))
      await this.#collectReferences(answer, referenced, depth + 1, signal)
    }
  }

  #get(path: string, signal: AbortSignal): Promise<Answer | undefined> {
    const silence = this.#failure(UNAVAILABLE, `did not answer within ${this.#timeoutMs / 1000} s`)
    return withDeadline(signal, this.#timeoutMs, silence, async (limit) => {
      const unreachable = (error: Error): never => {
        limit.throwIfAborted()
        const code = (error.cause as NodeJS.ErrnoException | undefined)?.code
        throw this.#failure(UNAVAILABLE, `cannot be reached${code ? `: ${code}` : ''}`)
      }
      const response = await fetch(new URL(path, this.#base), {
        headers: this.#headers,
        signal: limit,
      }).catch(unreachable)
      return this.#answerOf(response.status, await response.text().catch(unreachable))
    })
  }

  #answerOf(status: number, body: string): Answer | undefined {
    // A 404 without the registry's own code means a wrong URL, which must not make every record a bad one.
    if (status === 404 && body.includes('error_code') && /\b404\d\d\b/.test(body)) return undefined
    if (status === 401 || status === 403)
      throw this.#failure(LOGIN_REFUSED, `refused the log-in with HTTP ${status}`)
    if (status !== 200) {
      throw this.#failure(
        status >= 500 || status === 429 ? UNAVAILABLE : SOURCE_ERROR,
        `answered HTTP ${status}`,
      )
    }
    try {
      return ANSWER.parse(JSON.parse(body))
    } catch {
      throw this.#failure(SOURCE_ERROR, 'gave an answer that is no schema')
    }
  }

  #failure(condition: typeof SOURCE_ERROR, what: string): SparkError {
    return new SparkError(condition, `The schema registry of the Kafka catalog ${this.#catalog} ${what}.`)
  }
}
