/**
 * The JSON Lines transcripts of Claude Code, and the stream that it prints: one run for each session, with its subagents.
 *
 * @module
 */
import { existsSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { z } from "zod";
import { stableId } from "../../../events/ids.ts";
import { amount } from "../../fields.ts";
import { valueAt } from "../../json.ts";
import { Probe } from "../../probe.ts";
import { filesUnder } from "../../walk.ts";
import { blocksOf, usageOf, usageSchema } from "../chat.ts";
import { textOf } from "../exit_codes.ts";
import { anything, checker, recordsOf, text, tokens } from "../records.ts";
import type { Step, ToolCall, Usage } from "../steps.ts";
import { type Format, type ReadContext, timeOf, UUID } from "../transcript.ts";

const flag = z.boolean().nullish();
const checkRecord = checker(z.object({
  type: z.string(),
  sessionId: text,
  session_id: text,
  requestId: text,
  requestSessionId: text,
  timestamp: text,
  isSidechain: flag,
  parent_tool_use_id: text,
  isMeta: flag,
  isCompactSummary: flag,
  forkedFrom: anything,
  message: z.object({ id: text, model: text, usage: usageSchema, content: z.unknown() }),
}));
const modelTotals = z.object({
  inputTokens: tokens,
  cacheReadInputTokens: tokens,
  cacheCreationInputTokens: tokens,
  outputTokens: tokens,
});
const checkTotals = checker(z.object({
  totalCostUSD: amount,
  total_cost_usd: amount,
  modelUsage: z.record(z.string(), modelTotals).nullish(),
}));

/** Records that are known to hold no step. */
const BOOKKEEPING = [
  /^(summary|system|progress|attachment|file-history-snapshot|queue-operation|last-prompt|pr-link|stream_event)$/,
  /^((permission-)?mode|(custom|ai)-title|agent-name|api-request.*|tools-used|call-started|atis-latch)$/,
];
/** What Claude Code itself writes in the user's name. */
const NOT_A_REQUEST = /^\s*(\[Request interrupted|<local-command-|<task-notification>|<bash-std)/;

export const claudeCode: Format = {
  command: "claude-code",
  opening: /^\{\s*"(parentUuid"|type":\s*"(summary|file-history-snapshot|queue-operation)")/,
  recognises: (file) => file.hasKeys("sessionId", "parentUuid") || file.hasKeys("session_id", "parent_tool_use_id"),

  group(paths, { note }) {
    const sessions = new Map(
      paths.filter((path) => !isSubagentFile(path)).map((path) => {
        const folder = join(dirname(path), stemOf(path), "subagents");
        const beside = existsSync(folder) ? filesUnder(folder).filter(isSubagentFile) : [];
        return [resolve(dirname(path), stemOf(path)), [path, ...beside]];
      }),
    );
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

  async *read(files, context) {
    const [main, subagents] = [new Session(), new Session()];
    for (const file of files) await (file === files[0] ? main : subagents).read(file, file !== files[0], context);
    const id = main.id ?? stemOf(files[0]!);
    yield {
      episodeId: UUID.test(id) ? id : stableId("claude-code", id),
      knownId: id,
      taskFamily: "claude-code",
      steps: [...main.steps.values(), ...subagents.steps.values()],
      totals: main.totals,
      marksErrors: true,
      times: [...main.times, ...subagents.times],
      features: { requests: main.nRequests || undefined },
    };
  },
};

const stemOf = (path: string): string => basename(path).replace(/\.jsonl$/i, "");
const isSubagentFile = (path: string): boolean =>
  /^agent-(.*-)?a?[\da-f]{6,}\.jsonl$/.test(basename(path)) ||
  /[\\/]subagents[\\/](.*[\\/])?agent-[^\\/]*\.jsonl$/.test(path);

class Session {
  id?: string;
  steps = new Map<unknown, Step>();
  times: number[] = [];
  nRequests = 0;
  totals?: Usage;
  readonly #calls = new Map<unknown, ToolCall>();
  #isFork = false;

  async read(path: string, isSubagent: boolean, { note, skipRecord }: ReadContext): Promise<void> {
    for await (const records of recordsOf(path, note)) {
      for (const { value, where } of records) {
        const type = valueAt(value, ["type"]);
        if (type === "user" || type === "assistant") this.#add(checkRecord(value, where), where, isSubagent);
        else if (type === "cost-state" || type === "result") this.#setTotals(checkTotals(value, where));
        else if (!BOOKKEEPING.some((pattern) => pattern.test(`${type}`))) skipRecord(type);
      }
    }
  }

  /** A fork's totals include its parent's. The printed stream has all of the tokens only in its result. */
  #setTotals({ totalCostUSD, total_cost_usd, modelUsage }: ReturnType<typeof checkTotals>): void {
    if (this.#isFork) return;
    const sum = (field: keyof z.infer<typeof modelTotals>): number =>
      Object.values(modelUsage ?? {}).reduce((total, usage) => total + (usage[field] ?? 0), 0);
    this.totals = total_cost_usd == null ? { costUsd: totalCostUSD } : {
      costUsd: total_cost_usd,
      inputTokens: sum("inputTokens") + sum("cacheReadInputTokens") + sum("cacheCreationInputTokens"),
      cachedTokens: sum("cacheReadInputTokens") || undefined,
      outputTokens: sum("outputTokens"),
    };
  }

  #add(record: ReturnType<typeof checkRecord>, where: string, isSubagent: boolean): void {
    const { message } = record;
    const id = record.sessionId ?? record.session_id ?? this.id;
    const isDelegated = isSubagent || record.isSidechain === true || record.parent_tool_use_id != null;
    // A resumed or forked session begins with a copy of the earlier one, which each version marks in its own way.
    const isCopy = record.forkedFrom != null || (record.requestSessionId ?? id) !== id;
    if (!isDelegated && (isCopy || id !== (this.id ?? id))) {
      [this.steps, this.times, this.nRequests, this.#isFork] = [new Map(), [], 0, true];
      this.#calls.clear();
    }
    if (!isDelegated) this.id = id;
    if (isCopy || message.model === "<synthetic>") return;
    this.times.push(timeOf(record.timestamp));

    if (record.type === "user") {
      const results = blocksOf(message.content, "tool_result");
      for (const { tool_use_id, is_error } of results) {
        const call = this.#calls.get(tool_use_id);
        if (call) call.isError = is_error === true;
      }
      const isPersons = !results.length && !isDelegated && !record.isMeta && !record.isCompactSummary;
      if (isPersons && !NOT_A_REQUEST.test(textOf(message.content))) this.nRequests++;
      return;
    }
    this.totals = undefined;
    // A response takes a line for each of its blocks. The last has the final usage.
    const responseId = message.id ?? record.requestId ?? where;
    const step = this.steps.get(responseId) ?? { calls: [], model: message.model, isSubagent: isDelegated };
    this.steps.set(responseId, Object.assign(step, usageOf(message.usage)));
    for (const { id, name, input } of blocksOf(message.content, "tool_use")) {
      if (id && this.#calls.has(id)) continue;
      step.calls!.push({ name: name ?? "", input });
      this.#calls.set(id, step.calls!.at(-1)!);
    }
  }
}
