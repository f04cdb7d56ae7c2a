/**
 * Reads the Layer-9 journal, whether it stands in layer9.json or in chunks beside it.
 *
 * @module
 */
import { dirname, join } from "node:path";
import { z } from "zod";
import { InputError, shown } from "../../errors.ts";
import { readJson, readJsonLines } from "../../text/files.ts";
import { parseWith } from "../../text/issues.ts";
import type { Note } from "../../text/notes.ts";
import { count, FOREIGN_ADVICE } from "./checkout.ts";
import { keyOf } from "./decision.ts";

const SCHEMA_VERSION = 1;

const chunkSchema = z.object({ name: z.string().regex(/^\w[\w.-]*$/, "must be a plain file name"), entries: count });
const indexSchema = z.object({
  journal: z.array(z.unknown()).nullish(),
  journal_chunks: z.object({ files: z.array(chunkSchema) }).nullish(),
});

const requestSchema = z.object({
  operator: z.string(),
  payload: z.record(z.string(), z.unknown()).default({}),
  target_objects: z.array(z.string()).default([]),
  provenance: z.object({
    origin_type: z.string().default("unknown"),
    source_ids: z.array(z.unknown()).default([]),
    served_model: z.string().nullish(),
    run_id: z.string().nullish(),
  }).prefault({}),
});

/** One request to Joni's gate, which may have refused it. */
export interface Entry extends z.output<typeof requestSchema> {
  /** From 1. The entry is also the proposal with this number. */
  number: number;
  /** The last cycle that an entry has named so far, so it may lag. */
  cycle?: number;
  /** Covers this entry and all before it, because a rollback gives an object's id to another object. */
  history: string;
  where: string;
}

export async function* readJournal(path: string, note: Note): AsyncGenerator<Entry> {
  let [number, history] = [0, ""];
  let cycle: number | undefined;
  for await (const { value, where } of requestsOf(path, note)) {
    const request = parseWith(requestSchema, value, where, FOREIGN_ADVICE);
    cycle = cycleIn(request.payload.run_id) ?? cycleIn(request.provenance.run_id) ?? cycle;
    // Annotations have large payloads and decide nothing.
    const decides = /^(claim_|conflict_|method_(?!trial_recorded))/.test(request.operator);
    history = keyOf(history, cycle, decides ? request : request.operator);
    yield { ...request, number: ++number, cycle, history, where };
  }
}

function cycleIn(runId: unknown): number | undefined {
  const digits = typeof runId === "string" ? /^joni-c(\d{1,9})(?:-|$)/.exec(runId)?.[1] : undefined;
  return digits === undefined ? undefined : Number(digits);
}

async function* requestsOf(path: string, note: Note): AsyncGenerator<{ value: unknown; where: string }> {
  const document = await readJson(path);
  const version = (document as { schema_version?: unknown } | null)?.schema_version ?? SCHEMA_VERSION;
  if (version !== SCHEMA_VERSION) {
    throw new InputError(
      `${path} has schema_version ${shown(version)}, and this metacog reads version ${SCHEMA_VERSION}`,
      FOREIGN_ADVICE,
    );
  }
  const { journal, journal_chunks } = parseWith(indexSchema, document, path, FOREIGN_ADVICE);
  if (journal_chunks) {
    const folder = join(dirname(path), "layer9.journal");
    for (const { name, entries } of journal_chunks.files) yield* chunkRequests(join(folder, name), entries, note);
  } else if (journal) {
    for (const [index, value] of journal.entries()) yield { value, where: `${path}, journal entry ${index + 1}` };
  } else {
    throw new InputError(`${path} is not a Layer-9 journal: it has neither journal nor journal_chunks`, FOREIGN_ADVICE);
  }
}

// Objects are numbered by counting, so one entry too few or too many would shift every later id.
async function* chunkRequests(
  path: string,
  listed: number,
  note: Note,
): AsyncGenerator<{ value: unknown; where: string }> {
  let found = 0;
  for await (const line of readJsonLines(path)) {
    if (++found > listed) {
      return note(`${path} goes on past the ${listed} entries that layer9.json lists; the rest waits.`);
    }
    yield line;
  }
  if (found < listed) {
    throw new InputError(
      `${path} is cut off: it holds ${found} of the ${listed} entries that layer9.json lists`,
      "Wait until Joni has saved its state, or copy the checkout again.",
    );
  }
}
