/**
 * The loop. Its only state is the journal: the last record decides what happens next, and what happens is appended.
 * So a run that was cut off at any point goes on simply by being looped again.
 *
 * @module
 */
import { runLimitReached, stop } from "./budgets.ts";
import { conversationOf, nextTrim } from "./conversation.ts";
import { HostError } from "./host_error.ts";
import { type Entry, type EntryOf, type JournalRecord, type Limits, ofKind, progressOf } from "./journal/records.ts";
import type { PauseReason } from "./journal/records.ts";
import { EndpointError, type Model, OutOfTime, type Settings, type Usage } from "../model/model.ts";
import { toolDefinitions } from "./protocol.ts";
import { answerProbability, parseReply } from "./replies/mod.ts";

export interface Run {
  journal: { records: readonly JournalRecord[]; append(entry: Entry): void };
  model: Model;
  limits: Limits;
  campaignLimitReached(): PauseReason | undefined;
  callTool(call: EntryOf<"call">): Promise<EntryOf<"result">>;
  judge(): Promise<EntryOf<"verdict">>;
  /** A command-line agent's turn, in place of a request to the model. */
  runAgent?(): Promise<Entry>;
}

const BYTES_PER_TOKEN = 3;

/** Goes on until the run is committed or paused. */
export async function loop(run: Run): Promise<void> {
  let entry: Entry;
  do {
    entry = await next(run).catch(interruption);
    run.journal.append(entry);
  } while (entry.kind !== "commit" && entry.kind !== "pause");
}

async function next(run: Run): Promise<Entry> {
  const last = progressOf(run.journal.records).at(-1)!;
  switch (last.kind) {
    case "reply": {
      const action = parseReply(last);
      return action.kind === "end" ? { ...action, stop_reason: null } : action;
    }
    case "call":
      return await run.callTool(last);
    case "end":
      return await run.judge();
    case "verdict":
      return { kind: "commit" };
    default:
      return await (run.runAgent ? run.runAgent() : askModel(run));
  }
}

async function askModel({ journal, model, limits, campaignLimitReached }: Run): Promise<Entry> {
  const { records } = journal;
  const stopReason = runLimitReached(limits, records);
  if (stopReason) return stop(stopReason);
  const pauseReason = campaignLimitReached();
  if (pauseReason) return { kind: "pause", reason: pauseReason, detail: "" };

  const messages = conversationOf(records);
  const tools = model.settings?.native_tools ? toolDefinitions(ofKind(records, "start")[0]!) : undefined;
  const trim = isTooLong([messages, tools], model.settings) && nextTrim(records, "too long for --context-tokens");
  if (trim) return trim;
  try {
    const reply = await model.reply(messages, {
      tools,
      seconds: limits.seconds - records.at(-1)!.seconds,
      onFailure: ({ message, usage }) =>
        journal.append({ kind: "failed_try", detail: message, billed: usage && usageFields(usage) }),
    });
    return {
      kind: "reply",
      ...{ text: reply.text, finish: reply.finish, model: model.name, ...usageFields(reply) },
      tool_calls: reply.toolCalls,
      answer_probability: answerProbability(reply),
    };
  } catch (error) {
    if (error instanceof OutOfTime) return stop("time_budget");
    if (!(error instanceof EndpointError)) throw error;
    if (error.kind === "context") return nextTrim(records, "the server's context is full") ?? stop("context_limit");
    if (error.kind === "filter") return stop("content_filter");
    const reason = error.kind === "request" ? "request_rejected" : "endpoint_error";
    return { kind: "pause", reason, detail: error.message };
  }
}

// Only the server can count tokens. Text usually has more bytes to a token than this, so the estimate errs high.
function isTooLong(prompt: unknown, { context_tokens, request }: Settings = {}): boolean {
  const forReply = Number(request?.max_tokens ?? request?.max_completion_tokens ?? 0);
  return context_tokens !== undefined &&
    new TextEncoder().encode(JSON.stringify(prompt)).length / BYTES_PER_TOKEN + forReply > context_tokens;
}

function usageFields({ inputTokens, outputTokens, cost }: Usage) {
  return { input_tokens: inputTokens, output_tokens: outputTokens, cost };
}

function interruption(error: unknown): Entry {
  if (error instanceof HostError) return { kind: "pause", reason: "host_error", detail: error.message };
  throw error;
}
