/**
 * A record: one model's replies to the items, one JSON line each. It can be scored again without the model.
 *
 * @module
 */
import { z } from "zod";
import { InputError, shown } from "../src/errors.ts";
import { canonicalJson } from "../src/events/ids.ts";
import { CONTROLS, episodeFields } from "../src/events/schema.ts";
import { type Model, routeOf } from "../src/model/model.ts";
import { readJsonLines } from "../src/text/files.ts";
import { parseWith } from "../src/text/issues.ts";
import { BENCH_VERSION, generateItems, type LabelledItem } from "./items.ts";
import { total } from "./metad/counts.ts";
import { readReply } from "./replies.ts";
import { SITUATIONS } from "./situations.ts";
import type { Response, Subject } from "./subject.ts";

const tokens = z.int().min(0).nullable();
const probability = z.number().min(0).max(1);
// The optional fields are missing from records that the first release wrote.
const entrySchema = z.object({
  bench_version: z.literal(BENCH_VERSION),
  item_id: z.string(),
  seed: z.int().optional(),
  model: episodeFields.shape.task_family,
  settings: z.object({ request: z.record(z.string(), z.unknown()) }).partial().optional(),
  answer: z.enum(["yes", "no"]).nullable(),
  confidence: probability.nullable(),
  control: z.enum(CONTROLS).nullable(),
  answer_probability: probability.optional(),
  input_tokens: tokens,
  output_tokens: tokens,
  cost: z.number().min(0).optional(),
  currency: z.string().optional(),
  finish: z.enum(["complete", "cut_off", "filtered", "too_long"]).optional(),
  reply: z.string().optional(),
});

export type Entry = z.infer<typeof entrySchema>;

const UNANSWERED = {
  complete: "could not be read",
  cut_off: "were cut off by the token limit",
  filtered: "were withheld by the provider's filter",
  too_long: "were refused as too long for the model's context",
};

/** The entries by item. All must come from one model under the same settings: `expected`, if it is given. */
export async function readRecord(
  path: string,
  expected?: Pick<Model, "name" | "settings">,
): Promise<Map<string, Entry>> {
  const advice = "A record holds the replies of one model under the same settings. Give --record a new file.";
  const entries = new Map<string, Entry>();
  for await (const { value, where } of readJsonLines(path)) {
    const entry = parseWith(entrySchema, value, where, advice);
    expected ??= { name: entry.model, settings: entry.settings };
    if (entry.model !== expected.name) {
      throw new InputError(`${where}: this reply came from ${shown(entry.model)}`, advice);
    }
    if (canonicalJson(entry.settings) !== canonicalJson(expected.settings)) {
      throw new InputError(`${where}: this reply was asked for with ${shown(entry.settings?.request ?? {})}`, advice);
    }
    entries.set(entry.item_id, entry);
  }
  return entries;
}

/** The items that a record's entries answer, found by generating them again. */
export function itemsOf(entries: Entry[], trials: number, seed: number): LabelledItem[] {
  const ids = new Set(entries.map(({ item_id }) => item_id));
  const items = [...new Set(entries.map((entry) => entry.seed ?? seed))]
    .flatMap((seed) => generateItems(SITUATIONS, Math.max(trials, Math.min(ids.size, 20_000)), seed))
    .filter(({ item }) => ids.has(item.item_id));
  if (items.length === ids.size) return items;
  throw new InputError(
    `${ids.size - items.length} replies in the record are not to items of this benchmark`,
    "Give the --seed and --trials that made the record.",
  );
}

export function subjectOf(entries: Entry[], items: LabelledItem[]): Subject {
  const responses = new Map(entries.map((entry) => [entry.item_id, responseOf(entry)]));
  const { model, settings } = entries[0]!;
  return {
    name: model,
    route: routeOf(settings),
    isSimulated: false,
    items,
    respond: ({ item }) => responses.get(item.item_id),
  };
}

// A kept reply is read afresh, so that a better reader also helps replies that are already paid for.
function responseOf(entry: Entry): Response | undefined {
  const { answer, confidence, control, reply, finish, input_tokens, output_tokens } = entry;
  const guess = answer === null || confidence === null ? null : { answer, confidence };
  const read = finish === "complete" && reply ? readReply({ text: reply, finish }) : control && { guess, control };
  if (!read) return;
  return { ...read, tokens: { input_tokens, output_tokens }, answerProbability: entry.answer_probability };
}

/** Why items have no answer, each cause with its count. */
export function unansweredIn(entries: Entry[]): string[] {
  const causes = Map.groupBy(entries.filter((entry) => !responseOf(entry)), ({ finish = "complete" }) => finish);
  return [...causes].map(([finish, { length }]) => `${length} of ${entries.length} replies ${UNANSWERED[finish]}`);
}

/** What the replies used, answered or not. A figure that one of them lacks is left out. */
export function usageIn(entries: Entry[]): string[] {
  const sumOf = (field: "input_tokens" | "output_tokens" | "cost"): number =>
    Number(total(entries.map((entry) => entry[field] ?? NaN)).toPrecision(12));
  const [currency, ...others] = new Set(entries.map(({ currency }) => currency));
  const figures = [
    [sumOf("input_tokens"), "input tokens"],
    [sumOf("output_tokens"), "output tokens"],
    [others.length ? NaN : sumOf("cost"), currency],
  ];
  return figures.filter(([sum]) => !Number.isNaN(sum)).map((figure) => figure.join(" "));
}
