/**
 * The loop. Its only state is the journal: the last record decides what happens next, and what happens is appended.
 * So a run that was cut off at any point goes on simply by being looped again.
 *
 * @module
 */
import { runLimitReached } from "./budgets.ts";
import { conversationOf } from "./conversation.ts";
import { HostError } from "./host_error.ts";
import { type Entry, type EntryOf, type JournalRecord, type Limits, progressOf } from "./journal/records.ts";
import type { PauseReason, StopReason } from "./journal/records.ts";
import { EndpointError, type Model } from "../model/model.ts";
import { parseReply } from "./protocol.ts";

export interface Run {
  journal: { records: readonly JournalRecord[]; append(entry: Entry): void };
  model: Model;
  limits: Limits;
  campaignLimitReached(): PauseReason | undefined;
  callTool(call: EntryOf<"call">): Promise<EntryOf<"result">>;
  judge(): Promise<EntryOf<"verdict">>;
}

const LONGEST_TIMER_MS = 2 ** 31 - 1;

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
      return await askModel(run);
  }
}

async function askModel({ journal: { records }, model, limits, campaignLimitReached }: Run): Promise<Entry> {
  const stopReason = runLimitReached(limits, records);
  if (stopReason) return stop(stopReason);
  const pauseReason = campaignLimitReached();
  if (pauseReason) return { kind: "pause", reason: pauseReason, detail: "" };

  const millisecondsLeft = Math.ceil((limits.seconds - records.at(-1)!.seconds) * 1000);
  const deadline = AbortSignal.timeout(Math.min(millisecondsLeft, LONGEST_TIMER_MS));
  try {
    const { text, finish, inputTokens, outputTokens, cost } = await model.reply(conversationOf(records), deadline);
    const usage = { input_tokens: inputTokens, output_tokens: outputTokens, cost };
    return { kind: "reply", text, finish, model: model.name, ...usage };
  } catch (error) {
    if (error === deadline.reason) return stop("time_budget");
    throw error;
  }
}

function stop(reason: StopReason): Entry {
  return { kind: "end", ending: "stopped", stop_reason: reason, text: null, confidence: null };
}

function interruption(error: unknown): Entry {
  if (error instanceof HostError) return { kind: "pause", reason: "host_error", detail: error.message };
  if (!(error instanceof EndpointError)) throw error;
  if (error.kind === "context") return stop("context_limit");
  return {
    kind: "pause",
    reason: error.kind === "request" ? "request_rejected" : "endpoint_error",
    detail: error.message,
  };
}
