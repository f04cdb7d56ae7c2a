/**
 * The rollouts of Codex: one run for each thread, with the threads that it spawned.
 *
 * @module
 */
import { z } from "zod";
import { InputError } from "../../../errors.ts";
import { stableId } from "../../../events/ids.ts";
import { valueAt } from "../../json.ts";
import { Probe } from "../../probe.ts";
import { anything, checker, recordsOf, text, tokens } from "../records.ts";
import type { Step, ToolCall } from "../steps.ts";
import { type Format, type ReadContext, timeOf, UUID } from "../transcript.ts";

const usageSchema = z.object({ input_tokens: tokens, cached_input_tokens: tokens, output_tokens: tokens });
const checkLine = checker(z.object({ type: text, timestamp: text, ordinal: tokens, payload: anything }));
const checkMeta = checker(z.object({ id: z.string(), forked_from_id: text, subagent_history_start_ordinal: tokens }));
const checkCall = checker(
  z.object({ call_id: text, name: text, arguments: anything, input: anything, action: anything }),
);
const checkCount = checker(z.object({
  info: z.object({ total_token_usage: usageSchema, last_token_usage: usageSchema.nullish() }).nullish(),
}));

type Tokens = z.infer<typeof usageSchema>;

/** Records that are known to hold no step, or to repeat what another says. */
const BOOKKEEPING =
  /^(session_meta|compacted|world_state|token_usage_record|message|reasoning|ghost_snapshot|tool_search_\w+)$/;

export const codex: Format = {
  command: "codex",
  opening: /^\{[^{}]*"type":\s*"session_meta"/,
  recognises: (file) => file.hasEntry("type", '"(session_meta|response_item)"') && file.hasKeys("payload"),

  group(paths, { note }) {
    const threads = paths.map((path) => {
      const meta = new Probe(path).head.split("\n", 1)[0]!;
      const field = (name: string): string | undefined => new RegExp(`"${name}":\\s*"([^"]+)"`).exec(meta)?.[1];
      return { path, id: field("id"), parent: field("parent_thread_id") };
    });
    // A thread that lies in two folders, as after archiving, is one subagent.
    const children = Map.groupBy(
      new Map(threads.map((thread) => [thread.id, thread])).values(),
      ({ parent }) => parent,
    );
    const used = new Set<string | undefined>();
    const family = ({ path, id }: typeof threads[0]): string[] => {
      used.add(id);
      return [path, ...(id && children.get(id) || []).flatMap(family)];
    };
    const runs = threads.filter(({ parent }) => !parent).map(family);
    for (const { path } of threads.filter(({ id }) => !used.has(id))) {
      note(`Skipped: ${path} is a subagent's transcript, and its parent's was not given.`);
    }
    return runs;
  },

  async *read(files, context) {
    const threads: Thread[] = [];
    for (const file of files) threads.push(await readThread(file, file !== files[0], context));
    const { id, nRequests, nRequestItems } = threads[0]!;
    if (id === undefined) throw new InputError(`${files[0]} has no session_meta record, so its start is missing`);
    const steps = threads.flatMap(({ steps }) => steps);
    yield {
      episodeId: UUID.test(id) ? id : stableId("codex", id),
      knownId: id,
      taskFamily: "codex",
      steps,
      // Only the token counts show where one response ends and the next begins.
      nSteps: steps.filter(({ outputTokens }) => outputTokens !== undefined).length || null,
      times: threads.flatMap(({ times }) => times),
      features: {
        requests: Math.max(nRequests, nRequestItems) || undefined,
        web_searches: threads.reduce((sum, { nSearches }) => sum + nSearches, 0),
      },
    };
  },
};

interface Thread {
  id?: string;
  steps: Step[];
  times: number[];
  /** A request is logged as an event, as an item, or as both. */
  nRequests: number;
  nRequestItems: number;
  nSearches: number;
}

async function readThread(path: string, isSubagent: boolean, { note, skipRecord }: ReadContext): Promise<Thread> {
  const thread: Thread = { steps: [], times: [], nRequests: 0, nRequestItems: 0, nSearches: 0 };
  const open = new Map<unknown, ToolCall>();
  let calls: ToolCall[] = [];
  let model: string | undefined;
  let total: Tokens | undefined;
  let isFork = false;
  let firstOwnLine: number | null | undefined;
  let isReplay = false;

  for await (const records of recordsOf(path, note)) {
    for (const { value, where } of records) {
      const { type, timestamp, ordinal, payload } = checkLine(value, where);
      const field = (name: string): unknown => valueAt(payload, [name]);
      const kind = type === "response_item" || type === "event_msg" ? field("type") : type;

      // A fork begins with a copy of its parent's history. Ids are version 7 UUIDs, which sort by time.
      if (kind === "session_meta" && thread.id === undefined) {
        const meta = checkMeta(payload, where);
        [thread.id, firstOwnLine, isFork] = [
          meta.id,
          meta.subagent_history_start_ordinal,
          isSubagent || !!meta.forked_from_id,
        ];
      } else if (firstOwnLine != null && ordinal != null) isReplay = ordinal < firstOwnLine;
      else if (isFork && kind === "session_meta") isReplay = field("id") !== thread.id && !thread.steps.length;
      else if (isFork && (kind === "task_started" || kind === "turn_context")) {
        const turn = field("turn_id");
        isReplay = typeof turn === "string" && turn.slice(0, 13) < thread.id!.slice(0, 13);
      }

      if (kind === "token_count") {
        const { info } = checkCount(payload, where);
        const used = info && usedSince(total, info.total_token_usage, info.last_token_usage, isFork);
        total = info?.total_token_usage ?? total;
        if (used && !isReplay) {
          thread.steps.push({ calls, model, isSubagent, ...used });
          calls = [];
        }
      }
      if (isReplay) continue;
      if (type === "response_item") thread.times.push(timeOf(timestamp));

      if (kind === "turn_context") model = typeof field("model") === "string" ? field("model") as string : model;
      else if (kind === "user_message") thread.nRequests++;
      else if (kind === "item_completed" && valueAt(payload, ["item", "type"]) === "UserMessage") {
        thread.nRequestItems++;
      } else if (type === "event_msg") continue;
      else if (kind === "web_search_call") thread.nSearches++;
      else if (kind === "function_call" || kind === "custom_tool_call" || kind === "local_shell_call") {
        const call = checkCall(payload, where);
        const input = call.arguments ?? call.input ?? call.action ?? null;
        calls.push({ name: call.name ?? kind, input });
        open.set(call.call_id, calls.at(-1)!);
      } else if (kind === "function_call_output" || kind === "custom_tool_call_output") {
        const call = open.get(field("call_id"));
        if (call) call.output = field("output");
      } else if (!BOOKKEEPING.test(`${kind}`)) skipRecord(kind);
    }
  }
  if (calls.length) thread.steps.push({ calls, model, isSubagent });
  return thread;
}

/** Totals are cumulative, and some versions write each twice. A fork's start from its parent's, and a resume's anew. */
function usedSince(
  before: Tokens | undefined,
  now: Tokens,
  last: Tokens | null | undefined,
  isFork: boolean,
): Step | undefined {
  const change = (field: keyof Tokens): number => (now[field] ?? 0) - (before?.[field] ?? 0);
  if (change("input_tokens") === 0 && change("output_tokens") === 0) return undefined;
  const hasOtherStart = (isFork && !before) || change("input_tokens") < 0 || change("output_tokens") < 0;
  const used = (field: keyof Tokens): number => hasOtherStart ? (last ?? now)[field] ?? 0 : Math.max(0, change(field));
  return {
    inputTokens: used("input_tokens"),
    cachedTokens: used("cached_input_tokens"),
    outputTokens: used("output_tokens"),
  };
}
