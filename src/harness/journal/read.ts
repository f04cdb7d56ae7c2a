/**
 * A journal is JSON Lines. Each line opens with `{"sum":"<SHA-256>",`, and the sum covers the previous line's sum and
 * the rest of this line.
 *
 * @module
 */
import { createHash } from "node:crypto";
import { join } from "node:path";
import { InputError } from "../../errors.ts";
import { openInput, parseJson } from "../../text/files.ts";
import { parseWith } from "../../text/issues.ts";
import { entrySchema, JOURNAL_FILE, type JournalRecord } from "./records.ts";

export interface JournalContents {
  records: JournalRecord[];
  /** Everything from the first bad record on. It is never searched for records. */
  tail: Uint8Array;
}

/** How every journal begins. */
export const JOURNAL_MAGIC = '{"sum":"';

const NEWLINE = 10;
const opening = (sum: string): string => `${JOURNAL_MAGIC}${sum}",`;
const OPENING_BYTES = opening("").length + 64;

function chainedSum(previous: JournalRecord | undefined, rest: string | Uint8Array): string {
  return createHash("sha256").update(previous?.sum ?? "").update(rest).digest("hex");
}

/** The line that holds these fields after `previous`. */
export function encodeRecord(fields: object, previous: JournalRecord | undefined): string {
  const rest = JSON.stringify(fields).slice(1);
  return `${opening(chainedSum(previous, rest))}${rest}\n`;
}

/** Reads up to the first record that is incomplete or fails its checksum. */
export function parseJournal(bytes: Uint8Array, path: string): JournalContents {
  const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
  const records: JournalRecord[] = [];
  let offset = 0;
  for (let end; (end = bytes.indexOf(NEWLINE, offset)) >= 0; offset = end + 1) {
    const line = bytes.subarray(offset, end);
    const sum = chainedSum(records.at(-1), line.subarray(OPENING_BYTES));
    if (decoder.decode(line.subarray(0, OPENING_BYTES)) !== opening(sum)) break;
    // A sound record that is not understood is no damage, and must not be set aside as such.
    const where = `${path}:${records.length + 1}`;
    const record = parseJson(decoder.decode(line), where);
    parseWith(entrySchema, record, where, "A newer metacog may have written this journal.");
    records.push(record as JournalRecord);
  }
  return { records, tail: bytes.subarray(offset) };
}

/** Reads a journal without changing or locking it. */
export async function readJournal(path: string): Promise<JournalContents> {
  return parseJournal(await new Response((await openInput(path)).readable).bytes(), path);
}

/** The journals in a folder of runs, sorted. A run's room is not searched: the agent can write there. */
export function findJournals(folder: string): string[] {
  let entries: Deno.DirEntry[];
  try {
    entries = [...Deno.readDirSync(folder)];
  } catch (error) {
    if (error instanceof Deno.errors.NotFound) throw new InputError(`${folder}: no such folder`, "Check the path.");
    throw error;
  }
  if (entries.some(({ name, isFile }) => isFile && name === JOURNAL_FILE)) return [join(folder, JOURNAL_FILE)];
  return entries.filter((entry) => entry.isDirectory).flatMap(({ name }) => findJournals(join(folder, name))).sort();
}
