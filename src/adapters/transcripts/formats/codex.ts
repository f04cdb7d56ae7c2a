/**
 * The rollouts of Codex: one run for each thread, with the threads that it spawned.
 *
 * @module
 */
import { basename } from "node:path";
import { z } from "zod";
import { InputError } from "../../../errors.ts";
import { stableId } from "../../../events/ids.ts";
import { anything, text, tokens } from "../../fields.ts";
import { valueAt } from "../../json.ts";
import { Probe } from "../../probe.ts";
import { checker, eachRecord } from "../../records.ts";
import type { Step, ToolCall, Usage } from "../steps.ts";
import { type Format, type ReadContext, timeOf, UUID } from "../transcript.ts";
import { interleaved, Turns } from "../turns.ts";

const usageSchema = z.object({ input_tokens: tokens, cached_input_tokens: tokens, output_tokens: tokens });
const checkLine = checker(z.object({ type: text, timestamp: text, ordinal: tokens, payload: anything }));
const checkMeta = checker(z.object({
  id: z.string(),
  cwd: text,
  forked_from_id: text,
  parent_thread_id: text,
  history_base: anything,
  subagent_history_start_ordinal: tokens,
}));
const checkCall = checker(
  z.object({ call_id: text, name: text, arguments: anything, input: anything, action: anything }),
);
const checkCount = checker(z.object({
  info: z.object({ total_token_usage: usageSchema, last_token_usage: usageSchema.nullish() }).nullish(),
}));

type Tokens = z.infer<typeof usageSchema>;

/** Records that are known to hold no step, or to repeat what another says. */
const BOOKKEEPING = /^(session_meta|compacted|world_state|message|additional_tools|ghost_snapshot|tool_search_\w+)$/;

export const codex: Format = {
  command: "codex",
  opening: /^\{[^{}]*"type":\s*"session_meta"/,
  recognises: (file) => file.hasEntry("type", '"(session_meta|response_item)"') && file.hasKeys("payload"),

  group(paths, { note }) {
    const files = paths.map((path) => {
      const meta = new Probe(path).head.split("\n", 1)[0]!;
      const field = (name: string): string | undefined => new RegExp(`"${name}":\\s*"([^"]+)"`).exec(meta)?.[1];
      const part = /"history_base":\s*\{[^}]*/.exec(meta)?.[0] ?? "";
      return { path, id: field("id") ?? path, parent: field("parent_thread_id"), part, size: Deno.statSync(path).size };
    }).sort((a, b) => a.size - b.size);
    // A revert goes on in a new file. Of two copies of one file, as after archiving, the larger is read.
    const parts = [...new Map(files.map((file) => [file.id + file.part, file])).values()]
      .sort((a, b) => Number(!!a.part) - Number(!!b.part) || (basename(a.path) < basename(b.path) ? -1 : 1));
    const threads = Map.groupBy(parts, ({ id }) => id);
    const children = Map.groupBy(threads.keys(), (id) => threads.get(id)![0]!.parent);
    const family = (id: string): string[] => {
      const own = threads.get(id)!.map(({ path }) => path);
      threads.delete(id);
      return [...own, ...(children.get(id) ?? []).flatMap(family)];
    };
    const runs = (children.get(undefined) ?? []).map(family);
    for (const [first] of threads.values()) {
      note(`Skipped: ${first!.path} is a subagent's transcript, and its parent's was not given.`);
    }
    return runs;
  },

  async *read(files, context) {
    const turns = new Turns();
    const rollouts: Rollout[] = [];
    for (const file of files) {
      const rollout = new Rollout(turns, rollouts[0]?.id, context);
      await eachRecord(file, context.note, (value, where) => rollout.add(checkLine(value, where), where));
      rollouts.push(rollout);
    }
    const { id } = rollouts[0]!;
    if (id === undefined) throw new InputError(`${files[0]} has no session_meta record, so its start is missing`);
    const steps = rollouts.flatMap(({ steps }) => steps);
    yield {
      episodeId: UUID.test(id) ? id : stableId("codex", id),
      knownId: id,
      taskFamily: "codex",
      steps: interleaved(steps.filter((step) => !step.isSubagent), steps.filter((step) => step.isSubagent)),
      turns: turns.all,
      // Only the token counts are sure to show where one response ends and the next begins.
      nSteps: steps.some(({ outputTokens }) => outputTokens !== undefined) ? undefined : null,
      times: rollouts.flatMap(({ times }) => times),
      features: {
        requests: turns.all.filter(({ request }) => request).length || undefined,
        web_searches: rollouts.reduce((sum, { nSearches }) => sum + nSearches, 0),
      },
    };
  },
};

/** One file of a thread. */
class Rollout {
  readonly steps: Step[] = [];
  readonly times: number[] = [];
  nSearches = 0;
  #meta?: ReturnType<typeof checkMeta> & { time: number };
  #model?: string;
  #total?: Tokens;
  /** The response whose token count has not come yet. */
  #step?: Step;
  readonly #open = new Map<unknown, ToolCall>();
  /** Whether the lines are a copy of the parent's history, and what shows it. */
  #copy?: "by id" | "by time";
  /** Whether this version marks the start and end of turns. */
  #marksTurns = false;

  constructor(
    private turns: Turns,
    private readonly rootId: string | undefined,
    private readonly context: ReadContext,
  ) {}

  get id(): string | undefined {
    return this.#meta?.id;
  }

  get #isSubagent(): boolean {
    return this.rootId !== undefined && this.rootId !== this.id;
  }

  add({ type, timestamp, ordinal, payload }: ReturnType<typeof checkLine>, where: string): void {
    const field = (...keys: string[]): unknown => valueAt(payload, keys);
    const kind = type === "response_item" || type === "event_msg" ? field("type") : type;
    const time = timeOf(timestamp) || undefined;
    if (kind === "session_meta" && !this.#meta) {
      this.#meta = { ...checkMeta(payload, where), time: time ?? NaN };
      if (this.#isSubagent) this.turns = new Turns();
      return;
    }
    const isCopy = this.#isCopy(kind, payload, ordinal, time);
    if (kind === "token_count") return this.#count(checkCount(payload, where), isCopy, time, ordinal);
    if (isCopy) return;
    if (type === "response_item" && time) this.times.push(time);

    const item = kind === "item_completed" ? field("item", "type") : undefined;
    if (kind === "task_started") this.#begin(time, field("turn_id"));
    else if (kind === "task_complete" || kind === "turn_aborted") {
      this.turns.finish(time, { isInterrupted: kind === "turn_aborted" });
    } else if (kind === "user_message" || item === "UserMessage") {
      this.#request(field("message") ?? field("item", "content") ?? [], time);
    } else if (item === "CommandExecution") this.#addCommand(field("item"));
    else if (type === "event_msg") return;
    else if (kind === "turn_context") {
      if (typeof field("model") === "string") this.#model = field("model") as string;
      const turn = this.turns.all.at(-1);
      if (turn && typeof field("cwd") === "string" && !this.turns.hasWork) turn.folder = field("cwd") as string;
    } else if (kind === "token_usage_record") {
      const id = field("response_id");
      if (typeof id === "string" && this.#step) this.#step.id = `${id}@${field("turn_id")}`;
    } else if (kind === "reasoning" || (kind === "message" && field("role") === "assistant")) {
      if (!this.#total && this.#step?.calls?.some(({ output }) => output !== undefined)) this.#step = undefined;
      const step = this.#current(time);
      if (kind === "reasoning") return;
      step.message = field("content");
      if (!this.#marksTurns) this.turns.finish(time, { isFinished: undefined });
    } else if (kind === "web_search_call") this.nSearches++;
    else if (kind === "function_call" || kind === "custom_tool_call" || kind === "local_shell_call") {
      const { call_id, name, arguments: input, ...other } = checkCall(payload, where);
      const call = { name: name ?? kind, input: input ?? other.input ?? other.action ?? null, time };
      this.#current(time).calls!.push(call);
      this.#open.set(call_id, call);
      this.turns.finish(time, { isFinished: false });
    } else if (kind === "function_call_output" || kind === "custom_tool_call_output") {
      const call = this.#open.get(field("call_id"));
      if (call) call.output ??= field("output");
      if (call && /^Script failed/.test(`${field("output", "0", "text") ?? field("output")}`)) call.isError = true;
      this.#open.delete(field("call_id"));
    } else if (!BOOKKEEPING.test(`${kind}`)) this.context.skipRecord(kind);
  }

  /** A fork may begin with a copy of its parent's history, which is written all at once. */
  #isCopy(kind: unknown, payload: unknown, ordinal: number | null | undefined, time = NaN): boolean {
    const meta = this.#meta;
    if (meta?.subagent_history_start_ordinal != null && ordinal != null) {
      return ordinal < meta.subagent_history_start_ordinal;
    }
    if (!meta || !(meta.forked_from_id || this.#isSubagent)) return false;
    const turn = kind === "task_started" || kind === "turn_context" ? valueAt(payload, ["turn_id"]) : undefined;
    // Ids sort by time, unless they are the random ones of older versions.
    if (typeof turn === "string" && turn[14] !== "4") {
      this.#copy = turn.slice(0, 13) < meta.id.slice(0, 13) ? "by id" : undefined;
    } else if (kind === "session_meta" && valueAt(payload, ["id"]) !== meta.id && !this.steps.length) {
      this.#copy ??= "by time";
    } else if (this.#copy === "by time" && !(time - meta.time < 1000)) this.#copy = undefined;
    return this.#copy !== undefined;
  }

  #begin(time: number | undefined, id?: unknown): void {
    this.#marksTurns ||= id !== undefined;
    this.#step = undefined;
    const folder = this.turns.all.at(-1)?.folder ?? this.#meta?.cwd ?? undefined;
    this.turns.begin({ id: typeof id === "string" ? id : undefined, folder, startedAt: time, isInterrupted: false });
  }

  /** A request is logged as an event, as an item, or as both. One that comes during a turn steers that turn. */
  #request(request: unknown, time?: number): void {
    const isInTurn = this.#marksTurns && this.turns.all.at(-1)?.isFinished === false;
    if (!isInTurn) this.#begin(time);
    this.turns.all.at(-1)!.request ??= request;
  }

  #current(time?: number): Step {
    if (this.#step) return this.#step;
    this.#step = this.turns.add({ calls: [], time, model: this.#model, isSubagent: this.#isSubagent });
    if (this.#isSubagent) this.#step.turn = undefined;
    this.steps.push(this.#step);
    return this.#step;
  }

  /** In code mode a script runs the commands, and only these records have their exit codes and plain output. */
  #addCommand(item: unknown): void {
    const call = [...this.#open.values()].findLast(({ name }) => name === "exec" || name === "wait");
    const [code, output] = [valueAt(item, ["exit_code"]), valueAt(item, ["aggregated_output"])];
    if (!call || typeof code !== "number") return;
    call.exitCode = code;
    call.isError ||= code !== 0;
    if (typeof output === "string") call.output = call.output ? `${call.output}\n${output}` : output;
  }

  #count({ info }: ReturnType<typeof checkCount>, isCopy: boolean, time?: number, ordinal?: number | null): void {
    if (!info) return;
    const hasOtherStart = Boolean(this.#meta?.forked_from_id || this.#meta?.history_base) || this.#isSubagent;
    const used = usedSince(this.#total, info.total_token_usage, info.last_token_usage, hasOtherStart);
    this.#total = info.total_token_usage;
    if (!used || isCopy) return;
    const hasEnded = this.#marksTurns && this.turns.all.at(-1)?.isFinished;
    const step = Object.assign(this.#current(time), used);
    // The parts of a reverted thread are told apart by their responses, which not every version names.
    if (ordinal != null) step.id ??= `${this.id}@${time}#${ordinal}`;
    if (hasEnded) this.turns.finish();
    this.#step = undefined;
  }
}

/** Totals are cumulative, and some versions write each twice. A fork's start from its parent's, and a resume's anew. */
function usedSince(
  before: Tokens | undefined,
  now: Tokens,
  last: Tokens | null | undefined,
  isFork: boolean,
): Usage | undefined {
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
