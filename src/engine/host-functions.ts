import { DuckDBDataChunk, DuckDBScalarFunction, DuckDBVector } from '@duckdb/node-api'
import duckdb, { type DataChunk, type Vector as NativeVector } from '@duckdb/node-bindings'
import { asSparkError } from '../core/errors.ts'
import type { HostFunction } from '../core/host-function.ts'
import { RAISED_ERROR_END, raisedErrorStart } from '../core/raised-error.ts'
import type { Value } from '../core/value.ts'
import { evaluateInPlace } from './evaluate-in-place.ts'
import { leaveRoomForBuffers } from './heap-room.ts'
import { readColumns } from './read-values.ts'
import { driverType, driverValue } from './write-values.ts'

const MANY_ROWS = 1000

export function scalarFunction(host: HostFunction): DuckDBScalarFunction {
  const declared = new DuckDBScalarFunction()
  declared.setName(host.name)
  for (const parameter of host.parameters) declared.addParameter(driverType(parameter))
  declared.setReturnType(driverType(host.returns))
  // Otherwise DuckDB takes the result to be null only where an argument is.
  declared.setSpecialHandling()
  duckdb.scalar_function_set_function(declared.scalar_function, (call, input, output) => {
    if (duckdb.data_chunk_get_size(input) >= MANY_ROWS) leaveRoomForBuffers()
    try {
      if (host.evaluateInPlace) evaluateInPlace(host.evaluateInPlace, input, output)
      else evaluateRows(host, input, output)
    } catch (error) {
      const { condition, sqlState, detail } = asSparkError(error)
      const text = raisedErrorStart({ name: condition, sqlState }) + detail + RAISED_ERROR_END
      duckdb.scalar_function_set_error(call, text.replaceAll('\0', '\\0'))
    }
  })
  return declared
}

function evaluateRows(host: HostFunction, chunk: DataChunk, vector: NativeVector): void {
  const input = new DuckDBDataChunk(chunk)
  const { rowCount } = input
  const columns = readColumns(input, host.parameters)
  const output = DuckDBVector.create(vector, rowCount)
  const args: Value[] = []
  for (let row = 0; row < rowCount; row++) {
    for (let index = 0; index < columns.length; index++) args[index] = columns[index]?.[row] ?? null
    const result = args.includes(null) ? null : host.evaluate(...args)
    output.setItem(row, driverValue(result, host.returns))
  }
  output.flush()
}
