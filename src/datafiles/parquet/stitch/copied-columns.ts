import { type EncodedField, fieldsOf, structsIn } from '../compact-edits.ts'
import { CompactReader } from '../compact-reader.ts'
import { ELEMENT, NODE } from '../field-ids.ts'

/** A top-level column of the small files, whose pages are copied. */
export interface CopiedColumn {
  /** Its schema element. */
  readonly element: readonly EncodedField[]
  /** Its place among the leaves of their schema. */
  readonly leaf: number
}

const topLevels = new WeakMap<Buffer, readonly CopiedColumn[]>()

/** One for each top-level field of an encoded schema. Only those that are leaves can be copied. */
export function topLevelColumns(schema: Buffer): readonly CopiedColumn[] {
  const known = topLevels.get(schema)
  if (known) return known
  const columns: CopiedColumn[] = []
  let leaf = 0
  let descendantsLeft = 0
  for (const element of structsIn(schema).slice(1).map(fieldsOf)) {
    if (descendantsLeft === 0) columns.push({ element, leaf })
    else descendantsLeft -= 1
    const children = element.find(({ id }) => id === NODE.childCount)
    descendantsLeft += children ? new CompactReader(children.value).integer() : 0
    if (element.some(({ id }) => id === ELEMENT.type)) leaf += 1
  }
  topLevels.set(schema, columns)
  return columns
}
