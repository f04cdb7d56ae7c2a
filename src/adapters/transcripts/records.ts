/**
 * Streams the JSON values of a file, whether it holds one or many, and checks their layout and version.
 *
 * @module
 */
import { z } from "zod";
import { InputError, shown } from "../../errors.ts";
import { FILE_LIMITS, readLineGroups, readText } from "../../text/files.ts";
import { parseWith } from "../../text/issues.ts";
import { parsePythonJson } from "../json.ts";
import { Probe } from "../probe.ts";

export interface JsonRecord {
  value: unknown;
  where: string;
}

const SMALL_BYTES = 2 ** 23;
/** A first line that ends before its value does. */
const INDENTED = /^[^\n]*[^}\]\s][ \t\r]*\n/;

type Note = (message: string) => void;

/**
 * The values in a file, many at a time. The last line of JSON Lines may be unfinished, as it is while an agent runs.
 *
 * @param prepare Changes the text of a value before it is parsed.
 */
export async function* recordsOf(
  path: string,
  note: Note,
  prepare = (text: string): string => text,
): AsyncGenerator<JsonRecord[]> {
  const whole = await smallText(path);
  if (INDENTED.test((whole ?? new Probe(path).head).slice(0, 1024).trimStart())) {
    // Indented values may follow one another, as a console exporter prints them.
    const text = whole ?? await readText(path);
    const texts = /^\s*\[/.test(text) ? [text] : text.split(/\n\}\s*\n(?=\{\r?\n)/);
    for (const [index, part] of texts.entries()) {
      yield [{ value: parsePythonJson(prepare(index + 1 < texts.length ? `${part}}` : part), path), where: path }];
    }
    return;
  }
  const groups = whole === undefined
    ? readLineGroups(path, FILE_LIMITS.documentBytes)
    : [whole.split("\n").map((text, index) => ({ text, number: index + 1 })).filter(({ text }) => /\S/.test(text))];
  let nRead = 0;
  let fault: InputError | undefined;
  for await (const lines of groups) {
    const records: JsonRecord[] = [];
    for (const { text, number } of lines) {
      if (fault) throw fault;
      const where = `${path}:${number}`;
      try {
        records.push({ value: parsePythonJson(prepare(text), where), where });
        nRead++;
      } catch (error) {
        if (nRead === 0 || !(error instanceof InputError) || !error.message.endsWith("cut off")) throw error;
        fault = error;
      }
    }
    yield records;
  }
  if (fault) note(`${fault.message}, so that last line is left out. Import the file again once it is complete.`);
}

/** The one value in a file. */
export async function documentOf(path: string): Promise<unknown> {
  return parsePythonJson(await smallText(path) ?? await readText(path), path);
}

/** A small file of UTF-8 in one read, which is much faster than a stream. Undefined for any other. */
async function smallText(path: string): Promise<string | undefined> {
  try {
    if (Deno.statSync(path).size > SMALL_BYTES) return undefined;
    return new TextDecoder("utf-8", { fatal: true }).decode(await Deno.readFile(path));
  } catch {
    return undefined; // The stream reads UTF-16, and names any fault.
  }
}

const LAYOUT_ADVICE = "The file was edited, or was written by a newer version than metacog knows.";

/** A function that checks a value against a schema. It is compiled, because it runs on every record. */
export function checker<Schema extends z.ZodType>(schema: Schema): (value: unknown, where: string) => z.output<Schema> {
  let compiled: Schema | undefined;
  return (value, where) => parseWith(compiled ??= z.compile(schema), value, where, LAYOUT_ADVICE);
}

export const anything = z.unknown().optional();
export const text = z.string().nullish();
export const tokens = z.int().min(0).nullish();

/** Refuses a later major version. A later minor one only adds fields, so it is read, with a note. */
export function checkVersion(path: string, found: string | number, known: string, note: Note): void {
  const numbers = (version: string): number[] => /(\d+)(?:\.(\d+))?\D*$/.exec(version)?.slice(1).map(Number) ?? [];
  const [[major = Infinity, minor = 0], [knownMajor = 0, knownMinor = 0]] = [numbers(`${found}`), numbers(known)];
  const message = `version ${shown(found)}, which is newer than ${known}, the latest that metacog knows`;
  if (major > knownMajor) throw new InputError(`${path} has ${message}`, "Update metacog.");
  if (major === knownMajor && minor > knownMinor) note(`Files have ${message}. Any new fields are ignored.`);
}
