/**
 * The physical lines of a large text file.
 *
 * @module
 */
import { Buffer } from "node:buffer";
import { createReadStream } from "node:fs";
import { writeFile } from "node:fs/promises";
import { createInterface } from "node:readline";
/** The file from its header on, with one kind of line end, as DuckDB's strict mode needs it. */
export async function plainCopy(path, start, copy, prefix) {
    async function* pieces() {
        yield Buffer.from(prefix);
        let endsInReturn = false;
        for await (const text of createReadStream(path, { start, encoding: "latin1", highWaterMark: 2 ** 20 })) {
            yield Buffer.from((endsInReturn ? text.replace(/^\n/, "") : text).replace(/\r\n?/g, "\n"), "latin1");
            endsInReturn = text.endsWith("\r");
        }
    }
    await Deno.writeFile(copy, ReadableStream.from(pieces()));
    return copy;
}
/** A file whose columns are lined up by runs of spaces, with one space between cells. */
export async function withSingleSpaces(path, copy) {
    async function* lines() {
        for await (const line of createInterface({ input: createReadStream(path, "latin1") })) {
            yield `${line.replace(/("[^"]*")| +/g, (_, quoted) => quoted ?? " ").replace(/^ | $/g, "")}\n`;
        }
    }
    await writeFile(copy, lines(), "latin1");
    return copy;
}
export async function lineOfByte(path, position) {
    let line = 1;
    for await (const text of createReadStream(path, { end: Math.max(0, position - 1), encoding: "latin1" })) {
        line += text.split("\n").length - 1;
    }
    return line;
}
