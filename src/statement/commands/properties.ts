import { redact } from '../../config/session-secrets.ts'
import { type Properties, withoutKeys } from '../../core/provider.ts'
import { sameName } from '../../core/types.ts'

/** Options' keys compare without regard to case. */
export function optionOf(options: Properties, name: string): string | undefined {
  return Object.entries(options).findLast(([key]) => sameName(key, name))?.[1]
}

export function withoutOption(options: Properties, name: string): Properties {
  return Object.fromEntries(Object.entries(options).filter(([key]) => !sameName(key, name)))
}

/** Sorted by key, with secrets hidden. */
export function shownPairs(pairs: Properties | ReadonlyMap<string, string>): [string, string][] {
  const entries: [string, string][] = pairs instanceof Map ? [...pairs] : Object.entries(pairs)
  return entries
    .sort(([left], [right]) => (left < right ? -1 : 1))
    .map(([key, value]) => [key, redact(key, value)])
}

interface Described {
  readonly comment?: string
  readonly properties: Properties
}

/** Spark keeps the property `comment` as the table's or view's comment. */
export function afterSetting({ comment, properties }: Described, given: Properties): Described {
  return {
    comment: given.comment ?? comment,
    properties: { ...properties, ...withoutKeys(given, ['comment']) },
  }
}

export function afterUnsetting({ comment, properties }: Described, keys: readonly string[]): Described {
  return {
    comment: keys.includes('comment') ? undefined : comment,
    properties: withoutKeys(properties, keys),
  }
}
