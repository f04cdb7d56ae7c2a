/**
 * The JSON Lines transcripts of Claude Code, and the stream that it prints: one run for each session, with its subagents.
 *
 * @module
 */
import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { z } from "zod";
import { stableId } from "../../../events/ids.ts";
import { amount, anything, text, tokens } from "../../fields.ts";
import { valueAt } from "../../json.ts";
import { plainName, plainPath } from "../../names.ts";
import { Probe } from "../../probe.ts";
import { checker, eachRecord } from "../../records.ts";
import { filesUnder } from "../../walk.ts";
import { blocksOf, usageOf, usageSchema } from "../chat.ts";
import { textOf } from "../outputs.ts";
import type { Step, ToolCall, Usage } from "../steps.ts";
import { type Ending, type Format, STEP_LIMIT, timeOf, type Transcript, UUID } from "../transcript.ts";
import { interleaved, Turns } from "../turns.ts";

const flag = z.boolean().nullish();
const checkRecord = checker(z.object({
  type: z.string(),
  uuid: text,
  sessionId: text,
  requestId: text,
  requestSessionId: text,
  timestamp: text,
  cwd: text,
  isSidechain: flag,
  parent_tool_use_id: text,
  isMeta: flag,
  isCompactSummary: flag,
  origin: anything,
  forkedFrom: anything,
  interruptedMessageId: text,
  toolUseResult: anything,
  message: z.object({ id: text, model: text, stop_reason: text, usage: usageSchema, content: z.unknown() }),
}));
const modelTotals = z.object({
  inputTokens: tokens,
  cacheReadInputTokens: tokens,
  cacheCreationInputTokens: tokens,
  outputTokens: tokens,
});
const checkTotals = checker(z.object({
  subtype: text,
  totalCostUSD: amount,
  total_cost_usd: amount,
  modelUsage: z.record(z.string(), modelTotals).nullish(),
}));

type Line = ReturnType<typeof checkRecord>;

/** Records that are known to hold no step. */
const BOOKKEEPING = [
  /^(summary|system|progress|attachment|file-history-.*|queue-operation|last-prompt|pr-link|stream_event)$/,
  /^((permission-)?mode|(custom|ai)-title|agent-name|api-request.*|tools-used|call-started|atis-latch)$/,
];
/** What Claude Code itself writes in the user's name. */
const NOT_A_REQUEST = /^\s*<(task-notification|bash-|teammate-message)/;
const ENDINGS = new Map<unknown, Ending>([
  ["error_max_turns", STEP_LIMIT],
  ["error_max_budget_usd", { ending: "stopped", stop_reason: "cost_limit" }],
  ["error_during_execution", { ending: "crashed", stop_reason: "error" }],
]);

export const claudeCode: Format = {
  command: "claude-code",
  opening: /^\{\s*"(parentUuid"|type":\s*"(summary|file-history-snapshot|queue-operation)")/,
  recognises: (file) => file.hasKeys("sessionId", "parentUuid") || file.hasKeys("session_id", "parent_tool_use_id"),

  group(paths, { note }) {
    const sessions = new Map<string, string[]>();
    for (const path of paths.filter((path) => !isSubagentFile(path))) {
      const folder = join(dirname(path), stemOf(path), "subagents");
      const beside = existsSync(folder) ? filesUnder(folder).filter(isSubagentFile) : [];
      const key = streamedSession(path) ?? resolve(dirname(path), stemOf(path));
      sessions.set(key, [...[...sessions.get(key) ?? [], path].sort((a, b) => costIn(a) - costIn(b)), ...beside]);
    }
    for (const path of paths.filter(isSubagentFile)) {
      const owner = /^(.*)[\\/]subagents[\\/]/.exec(resolve(path))?.[1];
      // Version 2.0 wrote a subagent's file beside the session's.
      const session = owner ??
        resolve(dirname(path), /"sessionId":\s*"([\w-]+)"/.exec(new Probe(path).head)?.[1] ?? "");
      if (!sessions.has(session)) note(`Skipped: ${path} is a subagent's transcript, and its session's was not given.`);
      else if (!owner) sessions.get(session)!.push(path);
    }
    return [...sessions.values()];
  },

  async *read(files, { note, skipRecord }) {
    // Streams may have been appended to one file. A log holds one session.
    const sessions = new Map<unknown, Session>();
    let key: unknown;
    for (const file of files) {
      const isSubagent = file !== files[0] && isSubagentFile(file);
      await eachRecord(file, note, (value, where) => {
        const field = (name: string): unknown => (value as Record<string, unknown> | null)?.[name];
        if (!isSubagent && !field("sessionId")) key = field("session_id") ?? key;
        const session = sessions.get(key) ?? sessions.set(key, new Session(key as string | undefined)).get(key)!;
        const type = field("type");
        if (type === "user" || type === "assistant") session.add(checkRecord(value, where), isSubagent);
        else if (type === "cost-state" || type === "result") session.setTotals(checkTotals(value, where));
        else if (field("subtype") === "turn_duration") session.turns.finish(timeOf(`${field("timestamp")}`));
        else if (field("subtype") === "init") session.start(field("cwd"));
        else if (!BOOKKEEPING.some((pattern) => pattern.test(`${type}`))) skipRecord(type);
      });
    }
    for (const session of sessions.values()) {
      if (session.id || sessions.size === 1) yield session.transcript(stemOf(files[0]!));
    }
  },
};

const stemOf = (path: string): string => plainName(path).replace(/\.jsonl$/i, "");
const isSubagentFile = (path: string): boolean =>
  /^agent-(.*-)?a?[\da-f]{6,}\.jsonl$/.test(plainName(path)) ||
  /[\\/]subagents[\\/](.*[\\/])?agent-[^\\/]*\.jsonl$/.test(plainPath(path));

/** A resumed session prints a new stream under its old id, with totals that include the earlier streams'. */
function streamedSession(path: string): string | undefined {
  const file = new Probe(path);
  const isLog = file.opening.includes('"sessionId"') || file.head.includes('"sessionId"');
  return isLog ? undefined : /"session_id":\s*"([\w-]+)"/.exec(file.head)?.[1];
}

const costIn = (path: string): number =>
  Number([...new Probe(path).tail.matchAll(/"total_cost_usd":\s*([\d.e-]+)/g)].at(-1)?.[1] ?? Number.MAX_VALUE);

class Session {
  turns = new Turns();
  #own: Step[] = [];
  #delegated: Step[] = [];
  #times: number[] = [];
  #totals?: Usage;
  #end?: Ending;
  #isFork = false;
  /** How often the model has been given something new, which makes it respond anew. */
  #nInputs = 0;
  readonly #responses = new Map<unknown, { step: Step; nInputs: number }>();
  readonly #calls = new Map<unknown, ToolCall>();
  /** The lines that have been read. A branch or a subagent may repeat them. */
  readonly #seen = new Set<string>();

  constructor(public id?: string) {}

  transcript(name: string): Transcript {
    const id = this.id ?? name;
    return {
      episodeId: UUID.test(id) ? id : stableId("claude-code", id),
      knownId: id,
      taskFamily: "claude-code",
      steps: interleaved(this.#own, this.#delegated),
      turns: this.turns.all,
      totals: this.#totals,
      marksErrors: true,
      times: this.#times,
      end: this.#end,
      features: { requests: this.turns.all.filter(({ request }) => request).length || undefined },
    };
  }

  /** A stream does not print the request. */
  start(cwd: unknown): void {
    this.turns.begin({ folder: typeof cwd === "string" ? cwd : undefined, isInterrupted: false });
  }

  /** A fork's totals include its parent's. The printed stream has all of the tokens only in its result. */
  setTotals({ subtype, totalCostUSD, total_cost_usd, modelUsage }: ReturnType<typeof checkTotals>): void {
    if (subtype) {
      this.#end = ENDINGS.get(subtype);
      this.turns.dropUnanswered();
      this.turns.finish();
    }
    if (this.#isFork) return;
    const sum = (field: keyof z.infer<typeof modelTotals>): number =>
      Object.values(modelUsage ?? {}).reduce((total, usage) => total + (usage[field] ?? 0), 0);
    this.#totals = total_cost_usd == null ? { costUsd: totalCostUSD } : {
      costUsd: total_cost_usd,
      inputTokens: sum("inputTokens") + sum("cacheReadInputTokens") + sum("cacheCreationInputTokens"),
      cachedTokens: sum("cacheReadInputTokens") || undefined,
      outputTokens: sum("outputTokens"),
    };
  }

  add(line: Line, isSubagent: boolean): void {
    const id = line.sessionId ?? this.id;
    const isDelegated = isSubagent || line.isSidechain === true || line.parent_tool_use_id != null;
    // A resumed or forked session begins with a copy of the earlier one, which each version marks in its own way.
    const isCopy = line.forkedFrom != null || (line.requestSessionId ?? id) !== id;
    if (!isDelegated && (isCopy || id !== (this.id ?? id))) {
      [this.#own, this.#delegated, this.#times, this.turns, this.#isFork] = [[], [], [], new Turns(), true];
    }
    if (!isDelegated) this.id = id;
    const blockType = valueAt(line.message.content, ["0", "type"]);
    const isRepeat = line.uuid && this.#seen.size === this.#seen.add(`${line.uuid}${blockType}`).size;
    if (isCopy || isRepeat) return;

    const time = timeOf(line.timestamp) || undefined;
    if (line.message.model === "<synthetic>") {
      // It reports an error of the provider's, after which the program waits for the user.
      if (!isDelegated && this.turns.hasWork && !this.turns.all.at(-1)!.isFinished) this.turns.finish(time);
      return;
    }
    if (time) this.#times.push(time);
    if (line.type === "user") this.#addInput(line, isDelegated, time);
    else this.#addResponse(line, isDelegated, time);
  }

  #addInput(line: Line, isDelegated: boolean, time?: number): void {
    this.#nInputs++;
    const results = blocksOf(line.message.content, "tool_result");
    for (const { tool_use_id, is_error, content } of results) {
      const call = this.#calls.get(tool_use_id);
      if (!call) continue;
      call.output = content;
      call.isError = is_error === true;
      if (call.name === "Bash" && !is_error && hasExitedWithZero(line, content)) call.exitCode = 0;
    }
    if (isDelegated || line.isMeta || line.isCompactSummary) return;
    const request = results.length ? "" : textOf(line.message.content);
    const isPersons = (valueAt(line.origin, ["kind"]) ?? "human") === "human" && !NOT_A_REQUEST.test(request);
    if (line.interruptedMessageId || request.startsWith("[Request interrupted")) {
      this.turns.finish(time, { isInterrupted: true });
    } else if (/^\s*<local-command-/.test(request)) this.turns.dropUnanswered();
    else if (isPersons && !results.length) {
      const [id, folder] = [line.uuid ?? undefined, line.cwd ?? undefined];
      this.turns.begin({ id, request: line.message.content, folder, startedAt: time, isInterrupted: false });
    }
  }

  /** A response takes a line for each of its blocks. The last has the final usage. */
  #addResponse({ message, requestId, timestamp }: Line, isSubagent: boolean, time?: number): void {
    const usage = usageOf(message.usage);
    const key = requestId ?? message.id;
    const known = this.#responses.get(key);
    // Some gateways give every response the same id.
    const isAnother = known && !requestId && known.nInputs !== this.#nInputs &&
      (known.step.inputTokens ? known.step.inputTokens !== usage.inputTokens : !/^msg_/.test(`${key}`));
    let step = key && !isAnother ? known?.step : undefined;
    if (!step) {
      // A short id may be another session's too. A copy keeps its time.
      const isOwn = !isAnother && message.id;
      const id = isOwn && isOwn.length >= 16 ? isOwn : (timestamp || isOwn) && `${key}@${timestamp ?? this.id}`;
      step = { id: id || undefined, time, calls: [], model: message.model, isSubagent };
      this.#responses.set(key, { step, nInputs: this.#nInputs });
      if (isSubagent) this.#delegated.push(step);
      else {
        this.#own.push(this.turns.add(step));
        this.#totals = this.#end = undefined;
      }
    }
    Object.assign(step, usage);
    if (typeof message.content === "string" || blocksOf(message.content, "text").length) {
      step.message = step.message ? [step.message, message.content].flat() : message.content;
    }
    for (const { id, name, input } of blocksOf(message.content, "tool_use")) {
      if (id && step.calls!.includes(this.#calls.get(id)!)) continue;
      step.calls!.push({ name: name ?? "", input, time });
      this.#calls.set(id, step.calls!.at(-1)!);
    }
    if (step !== this.#own.at(-1)) return;
    // Older versions give no reason for the stop, so a text may be the hand-back, or be followed by a call.
    const reason = step.calls!.length ? "tool_use" : message.stop_reason;
    this.turns.finish(time, { isFinished: reason ? /^(end_turn|stop_sequence|refusal)$/.test(reason) : undefined });
  }
}

/** No code is written for a command that succeeds, nor for one that goes on in the background, nor for grep's 1. */
function hasExitedWithZero({ toolUseResult: result }: Line, output: unknown): boolean {
  return !["backgroundTaskId", "returnCodeInterpretation", "interrupted"].some((key) => valueAt(result, [key])) &&
    !/^Command .{0,80}background/.test(textOf(output));
}
