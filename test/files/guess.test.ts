import { mkdir, writeFile } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { gzipSync } from 'node:zlib'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { typeName } from '../../src/core/type-names.ts'
import { startSluice, type TestSluice } from '../support/sluice.ts'

let sluice: TestSluice
let count = 0

beforeAll(async () => {
  sluice = await startSluice()
})
afterAll(() => sluice.close())

async function save(contents: string | Buffer, name = `${count++}.csv`) {
  const path = join(sluice.folder, name)
  await mkdir(dirname(path), { recursive: true })
  await writeFile(path, contents)
  return path
}

async function read(contents: string | Buffer, options = '', name?: string) {
  const path = await save(contents, name)
  const { schema, rows } = await sluice.query(
    `SELECT * FROM read_files('${path}'${options && `, ${options}`})`,
  )
  return {
    columns: schema.map(({ name, type }) => `${name} ${typeName(type)}`).join(', '),
    comments: schema.map(({ comment }) => comment),
    rows,
  }
}

/** The type and values of a column that stands beside another. */
async function column(values: string[], options = '', separator = '\t') {
  const lines = values.map((value, index) => `${index}${separator}${value}\n`)
  const { columns, comments, rows } = await read(`id${separator}v\n${lines.join('')}`, options)
  return { type: columns.replace('id int, v ', ''), values: rows.map((row) => row[1]), comment: comments[1] }
}

describe("a file's form", () => {
  const CLEAN = 'station,day,rain\nSão José €,2014-05-28,2.16\n"Ridge, ""upper""",2014-06-01,\n'
  const LATIN = Buffer.from(CLEAN.replace('€', '\x80'), 'latin1')
  const JSON_ROWS = [
    { station: 'São José €', day: '2014-05-28', rain: 2.16 },
    { station: 'Ridge, "upper"', day: '2014-06-01', rain: 'no data' },
  ]
  test.each<[string, string | Buffer, string?]>([
    ['as it is', CLEAN],
    ['with a mark and CRLF', `\ufeff${CLEAN.replaceAll('\n', '\r\n')}`],
    ['with CR and no last line end', CLEAN.trim().replaceAll('\n', '\r')],
    ['in windows-1252', LATIN],
    ['in UTF-16', Buffer.from(`\ufeff${CLEAN}`, 'utf16le')],
    ['gzipped', gzipSync(CLEAN), 'zipped.csv.gz'],
    [
      'under a title',
      `Rain, by day,\n,,\n# Exported: today\n${CLEAN}`.replace('Rain, by day,', '"Rain, by day",,'),
    ],
    ['with empty rows and a repeated header', CLEAN.replace('2.16\n', '2.16\n\n,,\n  \nstation,day,rain\n')],
    [
      'with spaces and trailing separators',
      CLEAN.replace('station,day,rain', 'station, day , rain,').replace('16', '16,'),
    ],
    ["with Spark's escapes", CLEAN.replace('""upper""', '\\"upper\\"')],
    [
      'from a German spreadsheet',
      'station;day;rain\nSão José €;28.05.2014;2,16\n"Ridge, ""upper""";01.06.2014;n/a\n',
    ],
    [
      "with Excel's sep line",
      'sep=|\nstation|day|rain\nSão José €|28 May 2014|2.16\nRidge, "upper"|Jun 1, 2014|\n',
    ],
    ['from Markdown', `\`\`\`csv\n${CLEAN}\`\`\`\n`],
    ['under merged cells', `Where,,How much\n${CLEAN}`],
    ['with units', CLEAN.replace('rain\n', 'rain\n[-],,mm\n')],
    ['with a total', `${CLEAN}Total,,2.16\n`],
    [
      'as JSON with trailing commas',
      JSON.stringify(JSON_ROWS, null, 1).replace(/\n *[}\]]/g, ',$&'),
      'edited.json',
    ],
    ['as JSON from Markdown', `\`\`\`json\n${JSON.stringify(JSON_ROWS)}\n\`\`\``, 'fenced.txt'],
    ['as JSON lines', JSON_ROWS.map((row) => JSON.stringify(row)).join('\n'), 'lines.txt'],
    ['as a JSON array', JSON.stringify(JSON_ROWS, null, 2), 'array.json'],
  ])('reads %s', async (_, contents, name) => {
    expect(await read(contents, '', name)).toMatchObject({
      columns: 'station string, day date, rain double',
      rows: [
        ['São José €', '2014-05-28', 2.16],
        ['Ridge, "upper"', '2014-06-01', null],
      ],
    })
  })

  test.each([
    ['1,2.5\n2,3.5\n', '_c0 int, _c1 double', 2],
    ['country,2020,2021\nPeru,1,2\n', 'country string, 2020 int, 2021 int', 1],
    ['Rain in May\n\nstation;day;rain\n', 'station string, day string, rain string', 0],
    ['note\ndry\nwet\n\nrain, hail, snow\n', 'note string', 3],
    ['name\n\nBo, Jr\n', 'name string', 1],
    ['rain\n2,16\nno data\n3,5\n', 'rain double', 3],
    ['name\nAda\nBo, Jr\nCy\nDi\n', 'name string', 4],
    [',a,A\n0,x,y\n', '_c0 int, a string, A_2 string', 1],
    ['id:long,day:date,zip:string\n1,05-28-2014,12\n', 'id bigint, day date, zip string', 1],
    ['measure,value\nleast,1\nmost,5\ntotal,17\n', 'measure string, value int', 3],
    ['name,rain\nRidge,broken\nMarsh,2\n', 'name string, rain string', 2],
    ['name,rain\n,no data\nMarsh,2\n', 'name string, rain int', 2],
    [',rain\n0,1\n1,2\n', '_c0 int, rain int', 2],
    ['id,rain\n1,2\n2,3\n\nExported on 1 March\n', 'id int, rain int', 2],
    ['day,rain\n2014-05-28,2\n(1 row),\n', 'day date, rain int', 1],
    ['day,rain\n2014-05-28,2\n28 May 20', 'day string, rain int', 2],
    ['name,rain\nRidge,2\nUpper Marsh\n', 'name string, rain int', 2],
    ['a,b\n', 'a string, b string', 0],
    ['a,b\n1,"two\nlines"\n2\n', 'a int, b string', 2],
  ])('finds the columns of %j', async (contents, columns, rowCount) => {
    const found = await read(contents)
    expect([found.columns, found.rows.length]).toEqual([columns, rowCount])
  })

  test('says which rows it leaves out, and keeps them if told to', async () => {
    const contents = 'name;rain\n;mm\nRidge;2,5\nMarsh;1\nSumme;3,5\n'
    expect((await read(contents)).comments[0]).toContain('the units on line 2 and the totals on line 5')
    expect((await read(contents, 'keepAllRows => true')).rows).toHaveLength(4)
  })

  test('reads records that straddle the pieces of a large file', async () => {
    const numbers = Array.from({ length: 30_000 }, (_, n) => n)
    const csv = await save(`n,text\r\n${numbers.map((n) => `${n},"é\r\n}"\r\n`).join('')}`)
    const json = await save(JSON.stringify(numbers.map((n) => ({ n, text: 'é\n}' }))), 'large.json')
    for (const path of [csv, json]) {
      const sql = `SELECT sum(n), collect_set(text) FROM read_files('${path}')`
      expect(await sluice.rows(sql)).toEqual([[449985000n, '["é\n}"]']])
    }
  })

  test('a trailing comma leaves the commas in text alone', async () => {
    expect((await read('{"a":"x,}\\",]","b":[1,],}', '', 'commas.json')).rows).toEqual([['x,}",]', '[1]']])
  })

  test('refuses an option that it does not have', async () => {
    await expect(read('a\n1\n', "dateOder => 'DMY'")).rejects.toThrow('Did you mean dateOrder?')
    await expect(read('a\n1\n', "separator => ';'")).rejects.toThrow(/no option separator.* sep,/)
  })

  test('keeps nested JSON, and numbers that JSON quotes', async () => {
    const contents = '{"id":"12","at":{"x":1},"rain":"2,16"}\n{"id":"13","at":{"y":[2.5]},"ok":true}'
    expect((await read(contents, '', 'nested.json')).columns).toBe(
      'id string, at struct<x:bigint,y:array<double>>, rain double, ok boolean',
    )
  })

  test.each([
    ['a,b\n1,2\n\n3,4\n5,2,16\n', undefined, 'Line 5 has 3 values, but the table has 2 columns'],
    ['a,b\n1,2\n3,"open\n4,5\n', undefined, 'Line 3 has a quote that is never closed'],
    ['{"a":1}\n{"a":}\n', 'bad.json', 'Line 2 starts an object that is not valid JSON'],
    ['{"a":1}\n{"a":\n', 'cut.json', 'Line 2 starts an object that is never closed'],
    ['[{"a":1},\n{"a":2}', 'cut-array.json', 'do not pair up'],
    ['', undefined, 'each is empty'],
    ['\n\n', undefined, 'each is empty'],
    ['PK\x03\x04', 'book.xlsx', 'Excel workbook'],
  ])('refuses %j', async (contents, name, message) => {
    await expect(read(contents, '', name)).rejects.toThrow(message)
  })
})

describe("a column's spelling", () => {
  test.each([
    [['05-28-2014', '06-01-2014'], 'date', ['2014-05-28', '2014-06-01']],
    [
      ['06/13/2014 03:00:00 AM', '06/12/2014 23:00', '06/12/2014 12:30:00 AM'],
      'timestamp',
      ['2014-06-13 03:00:00', '2014-06-12 23:00:00', '2014-06-12 00:30:00'],
    ],
    [
      ['2014-06-13T03:00:00.5+02:00', '2014/06/14'],
      'timestamp',
      ['2014-06-13 01:00:00.5', '2014-06-14 00:00:00'],
    ],
    [['01/01/2014', '02/02/2014'], 'date', ['2014-01-01', '2014-02-02']],
    [['2,16', 'no data', '-3', '1.234,5'], 'double', [2.16, null, -3, 1234.5]],
    [['2,16', '2.5'], 'double', [2.16, 2.5]],
    [['(0.25)', '1.5-', '２．１６'], 'double', [-0.25, -1.5, 2.16]],
    [['$1,200.50', '-$3', '$-4', '($0.25)', '0'], 'double', [1200.5, -3, -4, -0.25, 0]],
    [['1.234,50 €', '-2\u00a0€'], 'double', [1234.5, -2]],
    [['1,234,567', '12'], 'int', [1234567, 12]],
    [['1.234', '2.345'], 'double', [1.234, 2.345]],
    [['9007199254740993', '1'], 'bigint', [9007199254740993n, 1n]],
    [['TRUE', 'false', 'NA'], 'boolean', [true, false, null]],
  ])('reads %j as %s', async (texts, type, values) => {
    expect(await column(texts)).toMatchObject({ type, values })
  })

  test.each([
    [['01/02/2024', '03/04/2024'], "'01/02/2024' on line 2 may have the month or the day first"],
    [['1,234', '2,345'], "'1,234' on line 2 may have a decimal mark or a thousands mark"],
    [['13/01/2024', '01/13/2024'], "'01/13/2024' on line 3 is no date"],
    [['12', '12 mm'], "'12 mm' on line 3 is no number"],
    [['2024-02-28', '2024-02-30'], "'2024-02-30' on line 3 is no date"],
    [['(1)', '(2)'], undefined],
    [['007', '12'], undefined],
    [['9007199254740993', '0.5'], undefined],
    [['192.168.100.200', '10.100.100.100'], undefined],
    [['NA', 'DE'], undefined],
    [['05/28/14'], "'05/28/14' on line 2 has a year of two digits"],
    [['$5', '€6'], "'€6' on line 3 has another currency"],
    [['$1,200'], 'may have a decimal mark or a thousands mark'],
    [['$', '$$', '$5$'], undefined],
    [['12.5%', '3%'], "'12.5%' on line 2 has a unit"],
  ])('keeps %j as text', async (texts, reason) => {
    const { type, values, comment } = await column(texts)
    expect([type, values]).toEqual(['string', texts])
    if (reason) expect(comment).toContain(reason)
  })

  test('takes a mark for thousands where another column has both marks', async () => {
    expect((await read('a,b\n"1,200","1,234.5"\n')).rows).toEqual([[1200, 1234.5]])
    expect((await read('a;b\n1.200;1.234,5\n')).rows).toEqual([[1200, 1234.5]])
    expect((await read('a,b\n"1,200",2.5\n')).rows).toEqual([['1,200', 2.5]])
  })

  test("points out what may be a spreadsheet's dates", async () => {
    expect(await read('order_date,salary,day\n45306,45306,3\n')).toMatchObject({
      rows: [[45306, 45306, 3]],
      comments: [
        expect.stringContaining("'45306' on line 2 may be a spreadsheet's date"),
        undefined,
        undefined,
      ],
    })
  })

  test('doubts a point where semicolons suggest a decimal comma', async () => {
    expect((await column(['1.234'], '', ';')).type).toBe('string')
    expect((await read('a;b\n1,234;2,5\n')).rows).toEqual([[1.234, 2.5]])
    expect((await read('a;b\n1.234;2,5\n')).rows).toEqual([['1.234', 2.5]])
  })

  test.each([
    ["dateOrder => 'DMY'", ['01/02/2024', '3.4.24'], ['2024-02-01', '2024-04-03']],
    ["dateOrder => 'MDY'", ['28-May-14'], ['2014-05-28']],
    ["decimalMark => ','", ['1.234', '1,234'], [1234, 1.234]],
    ["dateFormat => 'yyyyMMdd', schemaHints => 'v DATE'", ['20240201'], ['2024-02-01']],
    ["nullValues => '-9999|broken'", ['-9999', 'Broken', '4'], [null, null, 4]],
    ["schemaHints => 'v DECIMAL(5, 2)'", ['2,16', '007'], ['2.16', '7.00']],
    ['guessDates => false', ['05-28-2014'], ['05-28-2014']],
  ])('follows %s', async (options, texts, values) => {
    expect((await column(texts, options)).values).toEqual(values)
  })

  test.each([
    ['v DATE', ['01/02/2024'], "Line 2 has '01/02/2024' in `v`, which may have the month or the day first"],
    ['v DOUBLE', ['1', 'wet'], "Line 3 has 'wet' in `v`, which is no number"],
    ['v INT', ['1', '2.5'], 'Line 3 has \'2.5\' in `v`, which "INT" cannot hold'],
    ['v INT', ['$1', '£2'], "Line 3 has '£2' in `v`, which has another currency"],
    ['w INT', ['1'], 'schemaHints names `w`'],
  ])('declared as %s, refuses %j', async (hints, texts, message) => {
    await expect(column(texts, `schemaHints => '${hints}'`)).rejects.toThrow(message)
  })
})

describe('tables', () => {
  test('a time over five fields becomes one column', async () => {
    const path = await save(
      'Year,Month,Day,Hour,Minute,rain\n2014,06,13,3,05,"2,16"\n2014,6,14,no data,0,1\n',
    )
    expect(
      await sluice.rows(
        `CREATE TABLE five USING csv OPTIONS (path '${path}', timestampFrom 'year, month, day, hour, minute', timestampColumn 'at')`,
        'SELECT at, rain FROM five',
      ),
    ).toEqual([
      ['2014-06-13 03:05:00', 2.16],
      [null, 1],
    ])
    expect(await sluice.rows('DESCRIBE five')).toContainEqual([
      'rain',
      'double',
      'Read numbers with a decimal comma.',
    ])
    await expect(sluice.rows('INSERT INTO five SELECT * FROM five')).rejects.toThrow('SLUICE_UNSUPPORTED')
  })

  test('declared columns rename those of the file', async () => {
    const path = await save('Date;Rain (mm)\n01.02.2024;2,16\n')
    const create = `CREATE TABLE renamed (day DATE, rain DOUBLE) USING csv OPTIONS (path '${path}', dateOrder 'DMY')`
    expect(await sluice.rows(create, 'SELECT rain, day FROM renamed')).toEqual([[2.16, '2024-02-01']])
  })

  test('files of different forms share their evidence, and their columns by name', async () => {
    await save('day,rain\n01/02/2024,1\n', 'many/a.csv')
    await save('Rain;Day;wind\n2,5;13/02/2024;4\n', 'many/b.csv')
    expect(await sluice.rows(`SELECT * FROM read_files('${sluice.folder}/many') ORDER BY day`)).toEqual([
      ['2024-02-01', 1, null],
      ['2024-02-13', 2.5, 4],
    ])
  })

  test('notes beside the data are not taken for more columns', async () => {
    await save('id,rain\n1,2\n', 'noted/a.csv')
    await save('id,rain\n2,3\n', 'noted/b.csv')
    await save('About these files\nOne for each month\n', 'noted/notes.txt')
    const sum = (path: string) => sluice.rows(`SELECT sum(rain) FROM read_files('${sluice.folder}/${path}')`)
    await expect(sum('noted')).rejects.toThrow(/notes.txt. No other file has any of its columns/)
    expect(await sum('noted/*.csv')).toEqual([[5n]])
  })

  test('escapeFormulas keeps written text from running in a spreadsheet', async () => {
    const rows = "VALUES (-1, '=1+1'), (2, ' @A1,x'), (3, '-2.5'), (4, '＋A1'), (5, NULL) AS t(n, `=s`)"
    const create = `CREATE TABLE safe USING csv OPTIONS (path '${sluice.folder}/safe', header true, escapeFormulas true) AS SELECT * FROM ${rows}`
    const lines = await sluice.rows(create, `SELECT * FROM text.\`${sluice.folder}/safe\``)
    expect(lines.flat()).toEqual(["n,'=s", "-1,'=1+1", `2,"'@A1,x"`, '3,-2.5', "4,'＋A1", '5,'])
  })

  test('read_files reaches only the allowed paths', async () => {
    await expect(sluice.rows(`SELECT * FROM read_files('${sluice.folder}/../other.csv')`)).rejects.toThrow(
      'PATH_NOT_ALLOWED',
    )
  })
})
