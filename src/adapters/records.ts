/**
 * Streams the JSON values of a file, whether it holds one or many, and checks their layout and version.
 *
 * @module
 */
import { z } from "zod";
import { InputError, shown } from "../errors.ts";
import { COMPRESSED } from "../text/compressed.ts";
import { decoderFor, FILE_LIMITS, LineSplitter, readText, textPieces } from "../text/files.ts";
import { parseWith } from "../text/issues.ts";
import type { Note } from "../text/notes.ts";
import { parsePythonJson } from "./json.ts";
import { Probe } from "./probe.ts";

export interface JsonRecord {
  value: unknown;
  where: string;
}

const SMALL_BYTES = 2 ** 23;
/** A first line that ends between the parts of its value. One that was cut off seldom does. */
const INDENTED = /^[^\n]*[[{,:][ \t\r]*\n/;

/**
 * The values in a file, many at a time. A damaged line of JSON Lines is left out, with a note. So is an unfinished
 * last one, which is usual while an agent runs.
 *
 * @param prepare Changes the text of a value before it is parsed.
 */
export async function* recordsOf(
  path: string,
  note: Note,
  prepare = (text: string): string => text,
): AsyncGenerator<JsonRecord[]> {
  const whole = smallText(path);
  const head = whole?.slice(0, 1024).trimStart() ?? new Probe(path).opening;
  if (INDENTED.test(head)) {
    // Indented values may follow one another, as a console exporter prints them.
    const text = whole ?? await readText(path);
    const texts = head[0] === "[" ? [text] : text.split(/\n\}\s*\n(?=\{\r?\n)/);
    for (const [index, part] of texts.entries()) {
      yield [{ value: parsePythonJson(prepare(index + 1 < texts.length ? `${part}}` : part), path), where: path }];
    }
    return;
  }
  const splitter = new LineSplitter(path, FILE_LIMITS.documentBytes);
  const damage = new Damage();
  const parsed = (piece: string): JsonRecord[] => {
    const records: JsonRecord[] = [];
    for (const { text, number } of splitter.push(piece)) {
      const where = `${path}:${number}`;
      damage.attempt(() => records.push({ value: parsePythonJson(prepare(text), where), where }));
    }
    return records;
  };
  for await (const piece of whole === undefined ? textPieces(path, { isStrict: false }) : [whole]) yield parsed(piece);
  yield parsed("\n");
  damage.report(note);
}

/** Visits each record of a log, which may also be one JSON array. A record that `visit` refuses is left out. */
export async function eachRecord(
  path: string,
  note: Note,
  visit: (value: unknown, where: string) => void,
): Promise<void> {
  const damage = new Damage();
  for await (const records of recordsOf(path, note)) {
    for (const { value, where } of records) {
      if (!Array.isArray(value)) damage.attempt(() => visit(value, where));
      else value.forEach((inner, index) => damage.attempt(() => visit(inner, `${where}[${index}]`)));
    }
  }
  damage.report(note);
}

/** The lines of one file that cannot be read. */
export class Damage {
  #first?: InputError;
  #nBad = 0;
  #nGood = 0;

  attempt<Result>(read: () => Result): Result | undefined {
    try {
      const result = read();
      this.#nGood++;
      return result;
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      this.#first ??= error;
      // What has so many bad lines before its first good one is no JSON Lines, and may be very long.
      if (++this.#nBad > 100 && !this.#nGood) throw this.#first;
    }
  }

  /** A file that is mostly damaged is refused, as its counts would mislead. */
  report(note: Note): void {
    if (!this.#first) return;
    if (this.#nBad > this.#nGood) throw this.#first;
    note(`${this.#first.message}, so that line ${this.#nBad > 1 ? `and ${this.#nBad - 1} more are` : "is"} left out.`);
  }
}

/** The one value in a file. */
export async function documentOf(path: string): Promise<unknown> {
  return parsePythonJson(smallText(path) ?? await readText(path), path);
}

/** A small file in one read, which is much faster than a stream. A byte that is no text costs only its letter. */
function smallText(path: string): string | undefined {
  try {
    if (COMPRESSED.test(path) || Deno.statSync(path).size > SMALL_BYTES) return undefined;
    const bytes = Deno.readFileSync(path);
    return decoderFor(bytes, false).decode(bytes);
  } catch {
    return undefined; // The stream names the fault.
  }
}

export const LAYOUT_ADVICE = "The file was edited, or was written by a newer version than metacog knows.";

/** A function that checks a value against a schema. It is compiled, because it runs on every record. */
export function checker<Schema extends z.ZodType>(schema: Schema): (value: unknown, where: string) => z.output<Schema> {
  let compiled: Schema | undefined;
  return (value, where) => parseWith(compiled ??= z.compile(schema), value, where, LAYOUT_ADVICE);
}

/** Refuses a later major version. A later minor one only adds fields, so it is read, with a note. */
export function checkVersion(path: string, found: string | number, known: string, note: Note): void {
  const numbers = (version: string): number[] => /(\d+)(?:\.(\d+))?\D*$/.exec(version)?.slice(1).map(Number) ?? [];
  const [[major = Infinity, minor = 0], [knownMajor = 0, knownMinor = 0]] = [numbers(`${found}`), numbers(known)];
  const message = `version ${shown(found)}, which is newer than ${known}, the latest that metacog knows`;
  if (major > knownMajor) throw new InputError(`${path} has ${message}`, "Update metacog.");
  if (major === knownMajor && minor > knownMinor) note(`Files have ${message}. Any new fields are ignored.`);
}

/** Refuses a file whose format version is not the one that is known. */
export function requireVersion(path: string, found: unknown, known: number): void {
  if (found === known) return;
  if (typeof found !== "number") throw new InputError(`${path}: the format version is not a number`, LAYOUT_ADVICE);
  throw new InputError(
    `${path} has format version ${found}, which is ${found > known ? "newer" : "older"} than version ${known}, ` +
      "the one that metacog reads",
    found > known ? "Update metacog." : "Export it again with a current version of the tool.",
  );
}
