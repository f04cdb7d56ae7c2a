/**
 * The runs of OpenHands: a conversation's folder, the `output.jsonl` of an evaluation, or a saved list of events.
 * Events of version 0 have an `action` or an `observation`, and later ones a `kind`.
 *
 * @module
 */
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { z } from "zod";
import { stableId } from "../../../events/ids.ts";
import { amount, anything, text, tokens } from "../../fields.ts";
import { valueAt } from "../../json.ts";
import { fileAt, isSpare, plainName, plainPath } from "../../names.ts";
import { checker, Damage, documentOf, recordsOf } from "../../records.ts";
import { filesUnder } from "../../walk.ts";
import { usageOf, usageSchema } from "../chat.ts";
import { Conversation } from "../conversation.ts";
import type { Step, ToolCall } from "../steps.ts";
import { type Format, STEP_LIMIT, timeOf, type Transcript, uniqueId } from "../transcript.ts";

const checkUsage = checker(usageSchema);
const metricsSchema = z.object({
  accumulated_cost: amount,
  accumulated_token_usage: z.object({ prompt_tokens: tokens, completion_tokens: tokens, cache_read_tokens: tokens })
    .nullish(),
});
const checkRun = checker(z.object({
  id: text,
  instance_id: text,
  error: text,
  history: z.array(anything).nullable().transform((events) => events ?? []),
  metrics: metricsSchema.nullish(),
  stats: z.object({ usage_to_metrics: z.record(z.string(), metricsSchema).nullish() }).nullish(),
}));
const STATE = "base_state.json";

export const openHands: Format = {
  command: "openhands",
  recognises: (file) =>
    (file.hasKeys("instance_id", "test_result") &&
      ["history", "instruction", "metrics"].some((key) => file.hasKeys(key))) ||
    (plainName(file.path) === STATE && file.hasKeys("execution_status")) || isEventFile(file.path) ||
    /^\[\s*\{\s*"id":\s*0,[^{]*"source":[^{]*"(action|observation)":/.test(file.head.slice(0, 2 ** 15)),

  group: (paths) =>
    [...new Set(paths.map((path) => isEventFile(path) ? stateOf(path)! : path))].map((path) => {
      const events = join(dirname(path), "events");
      const files = plainName(path) === STATE && existsSync(events) ? filesUnder(events) : [];
      return [path, ...files.filter((file) => isEventFile(file) && !isSpare(file))];
    }),

  async *read([path, ...events], { note }) {
    const damage = new Damage();
    if (plainName(path!) === STATE) {
      const history = [];
      for (const event of events) history.push(await documentOf(event));
      return yield* transcriptsOf({ ...await documentOf(path!) as object, history }, path!);
    }
    for await (const records of recordsOf(path!, note)) {
      for (const { value, where } of records) {
        yield* damage.attempt(() => transcriptsOf(Array.isArray(value) ? { history: value } : value, where)) ?? [];
      }
    }
    damage.report(note);
  },
};

const stateOf = (event: string): string | undefined => fileAt(join(event, "../..", STATE));
const isEventFile = (path: string): boolean =>
  /(^|[\\/])events[\\/]event-\d+-[\w-]+\.json$/.test(plainPath(path)) && !!stateOf(path);

/** The first of some dotted paths that has a value. */
const pick = (value: unknown, ...paths: string[]): unknown =>
  paths.map((path) => valueAt(value, path.split("."))).find((found) => found != null);

function transcriptsOf(value: unknown, where: string): Transcript[] {
  const { id, instance_id: task, error, history, metrics, stats } = checkRun(value, where);
  const model = pick(value, "agent.llm.model", "metadata.llm_config.model", "metadata.llm.model") as string | undefined;
  const run = new Conversation("openhands");
  const start = history.slice(0, 2).map((event) => pick(event, "timestamp", "id"));
  const folder = pick(value, "workspace.working_dir") as string | undefined;
  run.open({ id: id ?? stableId("openhands", task ?? "", model ?? "", ...start.map(String)), folder });
  const [steps, calls] = [new Map<unknown, Step>(), new Map<unknown, ToolCall>()];
  for (const event of history.flat()) {
    // An evaluation answers the agent's questions with a fixed text, which is no new request.
    if (!task || !run.turns.hasWork || pick(event, "source") !== "user") addEvent(run, event, steps, calls, where);
  }

  const all = metrics ? [metrics] : Object.values(stats?.usage_to_metrics ?? {});
  const sum = (path: string): number | undefined =>
    all.reduce((sum, one) => sum + Number(pick(one, path) ?? 0), 0) || undefined;
  return run.transcripts({
    knownId: id ?? task,
    task,
    model,
    end: /maximum iteration/i.test(error ?? "")
      ? STEP_LIMIT
      : error
      ? { ending: /stuck/i.test(error) ? "stopped" : "crashed", stop_reason: "error" }
      : undefined,
    // In an evaluation nobody answers, so only `finish` ends the work.
    doneTools: task ? ["finish"] : undefined,
    totals: {
      costUsd: sum("accumulated_cost"),
      inputTokens: sum("accumulated_token_usage.prompt_tokens"),
      cachedTokens: sum("accumulated_token_usage.cache_read_tokens"),
      outputTokens: sum("accumulated_token_usage.completion_tokens"),
    },
  });
}

function addEvent(
  run: Conversation,
  event: unknown,
  steps: Map<unknown, Step>,
  calls: Map<unknown, ToolCall>,
  where: string,
): void {
  const field = (...paths: string[]): unknown => pick(event, ...paths);
  const [kind, time] = [field("kind", "action"), timeOf(`${field("timestamp")}`) || undefined];
  const isMessage = kind === "MessageEvent" || kind === "message";
  const message = isMessage ? field("llm_message.content", "args.content") : field("thought", "args.thought");
  const answered = calls.get(field("action_id", "cause", "tool_call_id"));
  if (kind === "PauseEvent" || kind === "InterruptEvent") run.turns.finish(time, { isInterrupted: true });
  else if (answered && kind !== "ActionEvent") {
    const code = field("observation.exit_code", "extras.metadata.exit_code", "extras.exit_code");
    answered.output = field("observation.content", "observation.output", "content", "error");
    answered.isError = field("observation.is_error") === true || field("observation") === "error" ||
      kind === "AgentErrorEvent";
    // -1 stands for a command that is still running.
    answered.exitCode = typeof code === "number" && code >= 0 ? code : undefined;
  } else if (field("source") === "user") {
    if (isMessage) run.ask({ request: message, startedAt: time });
  } else if (
    isMessage || kind === "ActionEvent" ||
    (field("source") === "agent" && field("args") && !BOOKKEEPING.test(`${kind}`))
  ) {
    const response = field("tool_call_metadata.model_response");
    const id = field("llm_response_id") ?? pick(response, "id");
    const usage = usageOf(checkUsage(pick(response, "usage"), where));
    const step = steps.get(id) ??
      run.respond({ id: uniqueId(id), time, message, calls: [], model: pick(response, "model") as string, ...usage });
    if (id) steps.set(id, step);
    // Version 0 splits its editor into the actions `read` and `edit`, whose arguments no longer say which it was.
    const name = `${
      field("tool_name") ?? (kind === "read" ? kind : field("tool_call_metadata.function_name")) ??
        (kind === "run" ? "execute_bash" : kind)
    }`;
    if (isMessage || name === "finish") run.turns.finish(time);
    if (isMessage) return;
    const input = field("args") ?? field("action", "tool_call.arguments");
    const call = { name, input: field("args") ? { ...input as object, thought: undefined } : input, time };
    step.calls!.push(call);
    calls.set(field("id"), call).set(field("tool_call_id") ?? field("id"), call);
  }
}

const BOOKKEEPING = /^(system|recall|condensation|change_agent_state|null)$/;
