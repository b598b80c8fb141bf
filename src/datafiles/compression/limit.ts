/** Compressed bytes would come to more than their reader allows. */
export class TooLarge extends Error {
  constructor(mostBytes: number) {
    super(`it holds more than ${mostBytes} bytes`)
  }
}
