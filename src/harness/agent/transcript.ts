/**
 * Counts an agent's transcript with the transcript importers.
 *
 * @module
 */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { InputError } from "../../errors.ts";
import { BILLED_CURRENCY, costOf, type Prices } from "../../model/model.ts";
import type { AgentCounts } from "../journal/records.ts";
import { readTranscript } from "./leavings.ts";

export interface CountedTranscript {
  text: string;
  counts: AgentCounts;
}

/**
 * Undefined if there is no such file, or it is no transcript. One that is broken is an `InputError`.
 *
 * @param scratch A folder of ours. The importers read a copy there, since a transcript may name further files.
 */
export async function countFile(
  path: string,
  scratch: string,
  prices?: Prices,
): Promise<CountedTranscript | undefined> {
  const text = readTranscript(path);
  if (!text) return undefined;
  const copy = join(scratch, "transcript.json");
  Deno.writeTextFileSync(copy, text);
  const { countTranscript } = await import("../../adapters/transcripts/mod.ts");
  const found = await countTranscript(copy).catch((error) => {
    throw error instanceof InputError ? new InputError(error.message.replaceAll(copy, "the transcript")) : error;
  });
  if (!found) return undefined;
  const [input_tokens, output_tokens] = [found.input_tokens ?? null, found.output_tokens ?? null];
  const billed = found.currency === BILLED_CURRENCY ? found.actual_cost ?? null : null;
  const counts = {
    steps: found.steps ?? null,
    input_tokens,
    output_tokens,
    cost: prices ? costOf(prices, input_tokens, output_tokens) : billed,
    features: Object.fromEntries(
      found.signals!.filter(({ kind }) => kind === "feature").map((one) => [one.name, one.value]),
    ),
    has_crashed: found.ending === "crashed",
  };
  return { text, counts };
}

export interface Search {
  transcript?: CountedTranscript;
  /** Why none could be counted, if the agent seems to have left one. */
  problem?: string;
}

/** The transcript in the agreed place, or else the only one among some other files. */
export async function findTranscript(
  agreed: string,
  others: () => string[],
  count: (path: string) => Promise<CountedTranscript | undefined>,
): Promise<Search> {
  try {
    const transcript = await count(agreed);
    if (transcript) return { transcript };
    if (existsSync(agreed)) return { problem: "METACOG_TRANSCRIPT is in no known format" };
    const found = [];
    for (const path of others()) found.push(await count(path));
    const [first, second] = found.filter((one) => one !== undefined);
    return second ? { problem: "of several transcripts, none is in METACOG_TRANSCRIPT" } : { transcript: first };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return { problem: error.message };
  }
}
