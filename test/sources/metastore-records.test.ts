import { expect, test } from 'vitest'
import { fitsHive } from '../../src/catalogs/metastore/columns.ts'
import { entryOf } from '../../src/catalogs/metastore/entries.ts'
import { PARQUET, storageWith } from '../../src/catalogs/metastore/formats.ts'
import { parseSchema } from '../../src/sql/syntax/parser.ts'

test.each([
  [[], undefined],
  [['id'], 'write'],
])('a table that is skewed by %j bars %s', (skewedColNames, bars) => {
  const sd = { ...storageWith(PARQUET), cols: [{ name: 'id', type: 'int' }], skewedInfo: { skewedColNames } }
  const entry = entryOf({ dbName: 'default', tableName: 't', sd }, 'hive')
  expect(entry.kind === 'table' && entry.limitation?.bars).toBe(bars)
})

test.each([
  ['a CHAR(255), b VARCHAR(65535)', true],
  ['a CHAR(256)', false],
  ['a ARRAY<VARCHAR(65536)>', false],
])('Hive can hold %s: %s', (columns, fits) => {
  expect(fitsHive(parseSchema(columns))).toBe(fits)
})

test.each([
  ['true', { bars: 'read', construct: 'A transactional (ACID) Hive table' }],
  ['TRUE', { bars: 'read', construct: 'A transactional (ACID) Hive table' }],
  ['false', undefined],
])('a table with transactional=%s has the limitation %j', (value, limitation) => {
  const sd = { ...storageWith(PARQUET), cols: [{ name: 'id', type: 'int' }] }
  const parameters = new Map([['transactional', value]])
  const entry = entryOf({ dbName: 'default', tableName: 't', sd, parameters }, 'hive')
  expect(entry.kind === 'table' && entry.limitation).toEqual(limitation)
})
