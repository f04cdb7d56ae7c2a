/**
 * Puts the items to a model. Each reply is written down as it arrives, so that no paid request is made twice.
 *
 * @module
 */
import { z } from "zod";
import { InputError, messageOf, shown } from "../src/errors.ts";
import { CONTROLS } from "../src/events/schema.ts";
import { EndpointError, type Model, type Reply } from "../src/model/model.ts";
import { readJsonLines } from "../src/text/files.ts";
import { parseWith } from "../src/text/issues.ts";
import { responseFrom } from "./answers.ts";
import { BENCH_VERSION, type Item } from "./items.ts";
import { promptFor } from "./prompt.ts";
import type { Response } from "./subject.ts";

const tokens = z.int().min(0).nullable();
const recordSchema = z.object({
  bench_version: z.literal(BENCH_VERSION),
  item_id: z.string(),
  model: z.string(),
  answer: z.enum(["yes", "no"]).nullable(),
  confidence: z.number().min(0).max(1).nullable(),
  control: z.enum(CONTROLS).nullable(),
  input_tokens: tokens,
  output_tokens: tokens,
});
type Recorded = z.infer<typeof recordSchema>;

const cell = z.union([z.string(), z.number(), z.boolean()]).transform((value) => String(value).trim());
const replySchema = z.object({ answer: cell.nullish(), confidence: cell.nullish(), control: cell.nullish() });

/** The last JSON object of a complete reply. Anything else counts as no answer: prose is never interpreted. */
export function readReply({ text, finish }: Pick<Reply, "text" | "finish">): Response | undefined {
  if (finish !== "complete") return;
  try {
    const { answer, confidence, control } = replySchema.parse(JSON.parse(text.match(/\{[^{}]*\}/g)?.at(-1) ?? ""));
    return responseFrom(answer ?? null, confidence ?? null, control ?? null, 1);
  } catch {
    return;
  }
}

export interface AskOptions {
  /** A JSON Lines file. Items that it already holds are not asked again. */
  record: string;
  concurrency: number;
  onProgress?: (text: string) => void;
}

/** The model's response to each item; undefined where its reply could not be read. */
export async function askModel(
  model: Model,
  items: Item[],
  { record, concurrency, onProgress }: AskOptions,
): Promise<Map<string, Response | undefined>> {
  await Deno.writeTextFile(record, "", { append: true }).catch((error) => {
    throw new InputError(`${record} cannot be written: ${messageOf(error)}`);
  });
  const recorded = await readRecord(record, model.name);
  const waiting = items.filter(({ item_id }) => !recorded.has(item_id)).reverse();
  let done = items.length - waiting.length;
  const failures: unknown[] = [];

  // After a failure no request is started, but those under way are awaited and kept.
  async function work(): Promise<void> {
    while (failures.length === 0 && waiting.length > 0) {
      const entry = await ask(model, waiting.pop()!);
      Deno.writeTextFileSync(record, `${JSON.stringify(entry)}\n`, { append: true });
      recorded.set(entry.item_id, entry);
      onProgress?.(`Asked ${++done} of ${items.length} items`);
    }
  }
  await Promise.all(Array.from({ length: concurrency }, () => work().catch((error) => failures.push(error))));
  if (failures[0] instanceof EndpointError) {
    throw new InputError(
      failures[0].message,
      `${done} of ${items.length} replies are kept. Go on with --record ${record}`,
    );
  }
  if (failures.length) throw failures[0];
  return new Map(items.map(({ item_id }) => [item_id, responseOf(recorded.get(item_id)!)]));
}

async function ask(model: Model, item: Item): Promise<Recorded> {
  const reply = await model.reply([{ role: "user", content: promptFor(item) }]);
  const response = readReply(reply);
  return {
    bench_version: BENCH_VERSION,
    item_id: item.item_id,
    model: model.name,
    answer: response?.guess?.answer ?? null,
    confidence: response?.guess?.confidence ?? null,
    control: response?.control ?? null,
    input_tokens: reply.inputTokens,
    output_tokens: reply.outputTokens,
  };
}

function responseOf({ answer, confidence, control, input_tokens, output_tokens }: Recorded): Response | undefined {
  const guess = answer === null || confidence === null ? null : { answer, confidence };
  return control === null ? undefined : { guess, control, tokens: { input_tokens, output_tokens } };
}

async function readRecord(path: string, model: string): Promise<Map<string, Recorded>> {
  const advice = "Give --record a new file, or one from an earlier run of this model.";
  const recorded = new Map<string, Recorded>();
  for await (const { value, where } of readJsonLines(path)) {
    const entry = parseWith(recordSchema, value, where, advice);
    if (entry.model !== model) throw new InputError(`${where}: this reply came from ${shown(entry.model)}`, advice);
    recorded.set(entry.item_id, entry);
  }
  return recorded;
}
