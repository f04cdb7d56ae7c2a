/**
 * Puts the items to a model. Each reply is written down as it arrives, so that no paid request is made twice.
 *
 * @module
 */
import { InputError, messageOf } from "../src/errors.ts";
import { BILLED_CURRENCY, EndpointError, type Model, type Reply, type Usage } from "../src/model/model.ts";
import { sideBySide } from "../src/model/side_by_side.ts";
import { BENCH_VERSION, type Item } from "./items.ts";
import { total } from "./metad/counts.ts";
import { promptFor } from "./prompt.ts";
import { type Entry, readRecord } from "./record.ts";
import { answerProbability, readReply } from "./replies.ts";

/** So many rejections in a row are the options' fault, not the items'. */
const MOST_REJECTIONS = 5;

export interface AskOptions {
  /** A JSON Lines file. Items that it already holds are not asked again. */
  record: string;
  seed: number;
  concurrency: number;
  onProgress?: (text: string) => void;
}

/** The record's entries for these items, and why any others got none. Those are asked again next time. */
export async function askModel(
  model: Model,
  items: Item[],
  { record, seed, concurrency, onProgress }: AskOptions,
): Promise<{ entries: Entry[]; rejections: string[] }> {
  await Deno.writeTextFile(record, "", { append: true }).catch((error) => {
    throw new InputError(`${record} cannot be written: ${messageOf(error)}`);
  });
  const recorded = await readRecord(record, model);
  const waiting = items.filter(({ item_id }) => !recorded.has(item_id));
  const rejections: string[] = [];
  let [done, rejectedInARow] = [items.length - waiting.length, 0];

  await sideBySide(waiting, concurrency, async (item) => {
    try {
      const entry = await ask(model, item, seed);
      Deno.writeTextFileSync(record, `${JSON.stringify(entry)}\n`, { append: true });
      recorded.set(item.item_id, entry);
      rejectedInARow = 0;
      onProgress?.(`Asked ${++done} of ${items.length} items`);
    } catch (error) {
      if (!(error instanceof EndpointError)) throw error;
      if (error.kind !== "request" || ++rejectedInARow >= Math.min(MOST_REJECTIONS, items.length)) throw error;
      rejections.push(error.message);
    }
  }).catch((error) => {
    if (!(error instanceof EndpointError)) throw error;
    throw new InputError(error.message, `${done} of ${items.length} replies are kept. Go on with --record ${record}`);
  });
  return { entries: items.flatMap(({ item_id }) => recorded.get(item_id) ?? []), rejections };
}

async function ask(model: Model, item: Item, seed: number): Promise<Entry> {
  const billed: Usage[] = [];
  let reply: Reply | undefined;
  let finish: Entry["finish"];
  try {
    reply = await model.reply([{ role: "user", content: promptFor(item) }], {
      onFailure: ({ usage }) => usage && billed.push(usage),
    });
    billed.push(reply);
    finish = reply.finish;
  } catch (error) {
    // These two would come again on every try, so they are the item's result.
    if (!(error instanceof EndpointError) || (error.kind !== "filter" && error.kind !== "context")) throw error;
    finish = error.kind === "filter" ? "filtered" : "too_long";
  }
  const sumOf = (field: keyof Usage): number | null =>
    billed.some((usage) => usage[field] === null) ? null : total(billed.map((usage) => usage[field]!));
  const text = reply?.toolCalls?.[0]?.arguments ?? reply?.text;
  const { guess, control = null } = (reply && readReply({ ...reply, text: text! })) ?? {};
  const cost = sumOf("cost");
  return {
    bench_version: BENCH_VERSION,
    item_id: item.item_id,
    seed,
    model: model.name,
    settings: model.settings,
    answer: guess?.answer ?? null,
    confidence: guess?.confidence ?? null,
    control,
    answer_probability: guess ? answerProbability(reply!.tokens ?? [], guess.answer) : undefined,
    input_tokens: sumOf("inputTokens"),
    output_tokens: sumOf("outputTokens"),
    ...(cost !== null && { cost, currency: model.prices?.currency ?? BILLED_CURRENCY }),
    finish,
    reply: text,
  };
}
