/**
 * The physical lines of a large text file.
 *
 * @module
 */
import { Buffer } from "node:buffer";
import { createReadStream } from "node:fs";

/** The file from its header on, with one kind of line end, as DuckDB's strict mode needs it. */
export async function plainCopy(path: string, start: number, copy: string): Promise<string> {
  async function* pieces(): AsyncGenerator<Uint8Array> {
    let endsInReturn = false;
    for await (const text of createReadStream(path, { start, encoding: "latin1", highWaterMark: 2 ** 20 })) {
      yield Buffer.from((endsInReturn ? text.replace(/^\n/, "") : text).replace(/\r\n?/g, "\n"), "latin1");
      endsInReturn = text.endsWith("\r");
    }
  }
  await Deno.writeFile(copy, ReadableStream.from(pieces()));
  return copy;
}

export async function lineOfByte(path: string, position: number): Promise<number> {
  let line = 1;
  for await (const text of createReadStream(path, { end: Math.max(0, position - 1), encoding: "latin1" })) {
    line += text.split("\n").length - 1;
  }
  return line;
}
