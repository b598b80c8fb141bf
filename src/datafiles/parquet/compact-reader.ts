export const TYPES = {
  true: 1,
  false: 2,
  byte: 3,
  i16: 4,
  i32: 5,
  i64: 6,
  double: 7,
  binary: 8,
  list: 9,
  struct: 12,
}
export const LONG_LIST = 15

/** Walks Thrift's compact encoding, in which a footer is stored. Damaged bytes throw a plain error. */
export class CompactReader {
  #offset: number

  constructor(
    private readonly bytes: Buffer,
    start = 0,
  ) {
    this.#offset = start
  }

  get offset(): number {
    return this.#offset
  }

  /** `readField` must read or skip the field's value. */
  struct(readField: (id: number, type: number) => void): void {
    let id = 0
    for (let header = this.#byte(); header !== 0; header = this.#byte()) {
      const step = header >> 4
      id = step === 0 ? this.integer() : id + step
      readField(id, header & 0x0f)
    }
  }

  list(readItem: (type: number) => void): void {
    const header = this.#byte()
    const count = header >> 4 === LONG_LIST ? this.#unsigned() : header >> 4
    const type = header & 0x0f
    // A field's header holds its boolean, but an item takes a byte.
    for (let item = 0; item < count; item++) readItem(type <= TYPES.false ? TYPES.byte : type)
  }

  integer(): number {
    const zigzag = this.#unsigned()
    return zigzag % 2 === 0 ? zigzag / 2 : -(zigzag + 1) / 2
  }

  binary(): Buffer {
    const length = this.#unsigned()
    this.advance(length)
    return this.bytes.subarray(this.#offset - length, this.#offset)
  }

  encoded(type: number): Buffer {
    const start = this.#offset
    this.skip(type)
    return this.bytes.subarray(start, this.#offset)
  }

  readonly skip = (type: number): void => {
    if (type === TYPES.struct) this.struct(this.#skipField)
    else if (type === TYPES.list) this.list(this.skip)
    else if (type === TYPES.binary) this.advance(this.#unsigned())
    else if (type === TYPES.i16 || type === TYPES.i32 || type === TYPES.i64) this.#unsigned()
    else if (type === TYPES.byte) this.advance(1)
    else if (type === TYPES.double) this.advance(8)
    else if (type !== TYPES.true && type !== TYPES.false) throw new Error(`it holds a value of type ${type}`)
  }

  readonly #skipField = (_: number, type: number): void => this.skip(type)

  #unsigned(): number {
    let value = 0
    for (let scale = 1; ; scale *= 0x80) {
      const byte = this.#byte()
      value += (byte & 0x7f) * scale
      if (byte < 0x80) return value
    }
  }

  #byte(): number {
    this.advance(1)
    return this.bytes[this.#offset - 1] as number
  }

  advance(length: number): void {
    this.#offset += length
    if (!(this.#offset <= this.bytes.length)) throw new Error('it is cut short')
  }
}
