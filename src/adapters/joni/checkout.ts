/**
 * The files of a Joni checkout. Each is optional, and all are only ever opened for reading.
 *
 * @module
 */
import { join } from "node:path";
import { z } from "zod";
import { InputError } from "../../errors.ts";
import { EVENT_LIMITS } from "../../events/limits.ts";
import { readJsonLines } from "../../text/files.ts";
import { parseWith } from "../../text/issues.ts";
import type { Note } from "../../text/notes.ts";
import { statOf } from "../../text/paths.ts";

const FILES = {
  protocol: ["protocol/protocol.jsonl", "nothing shows which promotions a coherence verdict caused"],
  journal: ["state/layer9.json", "no hypothesis, admission, method, trial or conflict episodes"],
  extensions: ["state/extensions.json", "no coherence or commission episodes"],
  calls: ["state/model_calls/calls.jsonl", "no call episodes"],
  supervisor: ["state/metacognition.jsonl", "no episodes from Joni's own supervisor, which is off by default"],
} as const;

/** The path of each file that exists. */
export type Checkout = Partial<Record<keyof typeof FILES, string>>;

export const FOREIGN_ADVICE = "Check that this is Joni's file. If a newer Joni wrote it, install a newer metacog.";

export const count = z.int().min(0).max(EVENT_LIMITS.magnitude);
export const share = z.number().min(0).max(1);
/** In UTC, so that the zone it was written in changes no id. */
export const time = z.iso.datetime({ offset: true }).transform((text) =>
  new Date(text).toISOString().replace(".000", "")
);

/** Whether a folder holds a file that only Joni writes. The names of its other files are too common to tell. */
export function isCheckout(dir: string): boolean {
  return [FILES.journal, FILES.supervisor, FILES.calls].some(([name]) => statOf(join(dir, name))) ||
    [FILES.protocol, FILES.extensions].every(([name]) => statOf(join(dir, name)));
}

/** Finds the files, and reports those that are missing. */
export function findFiles(dir: string, note: Note): Checkout {
  const folder = statOf(dir);
  if (!folder?.isDirectory) {
    throw new InputError(
      folder ? `${dir} is a file, not a folder` : `${dir}: no such folder`,
      "Give the root of a Joni checkout: the folder that holds state/.",
    );
  }
  const files = Object.entries(FILES).map(([role, [name, loss]]) => ({ role, name, loss, path: join(dir, name) }));
  const present = files.filter(({ path }) => statOf(path));
  if (present.length === 0) {
    throw new InputError(
      `${dir} is not a Joni checkout: it holds none of ${files.map(({ name }) => name).join(", ")}`,
      "Give the folder that holds state/.",
    );
  }
  for (const file of files) if (!present.includes(file)) note(`${file.name} is missing and was skipped: ${file.loss}.`);
  for (const { name, path } of present) if (statOf(path)?.size === 0) note(`${name} is empty.`);
  return Object.fromEntries(present.map(({ role, path }) => [role, path]));
}

/** The checked lines of a log; none if the file is missing. */
export async function readLog<Schema extends z.ZodType>(
  path: string | undefined,
  schema: Schema,
): Promise<z.output<Schema>[]> {
  const lines: z.output<Schema>[] = [];
  if (path === undefined) return lines;
  for await (const { value, where } of readJsonLines(path)) lines.push(parseWith(schema, value, where, FOREIGN_ADVICE));
  return lines;
}
