/**
 * What both generations of tau-bench have in common.
 *
 * @module
 */
import { z } from "zod";
import type { Signal } from "../../events/schema.ts";
import type { ReadContext, Result, Sample } from "../eval_tools/tool.ts";
import { amount, text } from "../fields.ts";
import type { Step, ToolCall } from "../transcripts/steps.ts";
import { storedSteps } from "../transcripts/stored_steps.ts";
import { timeOf } from "../transcripts/transcript.ts";

const called = { name: text, arguments: z.unknown().optional() };
export const callSchema = z.object({ id: text, ...called, function: z.object(called).nullish() });

export const messageSchema = z.object({
  // Steps, tokens and endings are read from the roles, so one that is not known is refused.
  role: z.enum(["system", "developer", "user", "assistant", "tool"]),
  name: text,
  content: z.unknown().optional(),
  tool_calls: z.array(callSchema).nullish(),
  id: text,
  tool_call_id: text,
  requestor: text,
  timestamp: z.string().nullish().catch(undefined),
  error: z.boolean().nullish(),
  cost: amount,
  usage: z.object({ prompt_tokens: amount, completion_tokens: amount }).nullish(),
});

export type Message = z.infer<typeof messageSchema>;

export const TRANSFER_TOOL = "transfer_to_human_agents";

/** The agent's turns. The simulated user may call tools too, and those are left out. */
export function stepsOf(messages: Message[]): Step[] {
  const steps: Step[] = [];
  // Ids repeat within a run, so a result answers the latest call with its id.
  const latest = new Map<unknown, ToolCall>();
  for (const { role, content, tool_calls, id, tool_call_id, requestor, error, usage, timestamp } of messages) {
    if (role === "assistant") {
      const calls = (tool_calls ?? []).map((call) => {
        const { name, arguments: input } = call.function ?? call;
        return latest.set(call.id, { name: name ?? "", input }).get(call.id)!;
      });
      steps.push({
        calls,
        message: content,
        time: timeOf(timestamp) || undefined,
        inputTokens: usage?.prompt_tokens,
        outputTokens: usage?.completion_tokens,
      });
    } else if (role === "tool" && requestor !== "user") {
      const call = latest.get(tool_call_id ?? id);
      if (call) Object.assign(call, { output: content, isError: error ?? String(content).startsWith("Error") });
    }
  }
  return steps;
}

/** What is stored of a conversation. The user is simulated, so all of it is one request. */
export function keptSteps(id: string, messages: Message[], steps: Step[], context: ReadContext): Sample["steps"] {
  const transcript = {
    steps,
    turns: [{ request: messages.find(({ role }) => role === "user")?.content, isFinished: true }],
  };
  context.onTranscript?.(id, transcript);
  return storedSteps(transcript);
}

/** The benchmark counts a reward within 1e-6 of 1 as a success, and any other as a failure. */
export function rewardResult(reward: number | null | undefined): Result | undefined {
  if (reward == null) return undefined;
  return { outcome: Math.abs(reward - 1) <= 1e-6 ? "success" : "failure", outcome_source: "deterministic_checker" };
}

/** What the simulated user cost. It is kept apart from the cost of the agent. A model without a price gets 0. */
export function simulatorCost(cost: number | null | undefined): Signal[] {
  return cost ? [{ source: "user_simulator", name: "cost_usd", value: cost, kind: "feature" }] : [];
}

/** Gives the samples of a file the benchmark's own figure, and notes a trial that it holds twice. */
export function asOneRun(
  path: string,
  samples: (Sample & { reward?: number | null })[],
  { note }: ReadContext,
): Sample[] {
  const numbered = samples.filter(({ episode }) => episode.trial != null);
  const nTwice = numbered.length - new Set(numbered.map(({ episode }) => `${episode.trial} ${episode.task_id}`)).size;
  if (nTwice > 0) {
    note(
      `${path}: ${nTwice} of its runs repeat the task and trial number of another. Equal conversations count once, ` +
        "and different ones as repeats. Check how the file was resumed or merged.",
    );
  }
  const rewarded = samples.filter(({ reward }) => reward != null);
  const value = rewarded.filter(({ reward }) => rewardResult(reward)!.outcome === "success").length / rewarded.length;
  const summary = rewarded.length ? { name: `The share of runs with a reward of 1 in ${path}`, value } : undefined;
  return samples.map(({ reward: _, ...sample }) => ({ ...sample, summary }));
}
