/**
 * Joni's live model calls. Success means a complete reply, not a correct one.
 *
 * @module
 */
import { z } from "zod";
import type { Note } from "../../text/notes.ts";
import { count, readLog, time } from "./checkout.ts";
import { asLabel, type Decision, features, keyOf } from "./decision.ts";
import { RUNNING_RATE, RunningRate } from "./running_rate.ts";

const callSchema = z.object({
  call_id: z.string(),
  replayed: z.boolean().default(false),
  run_id: z.string().nullish(),
  ts: time.nullish(),
  output_sha: z.string().nullish(),
  served_model: z.string().nullish(),
  escalation_reason: z.string().nullish(),
  max_tokens: count.nullish(),
  state_k: count.nullish(),
  finish_reason: z.string().trim().toLowerCase().nullish(),
  content_len: count.nullish(),
  prompt_tokens: count.nullish(),
  completion_tokens: count.nullish(),
});
type Call = z.output<typeof callSchema>;

export async function readCalls(path: string | undefined, note: Note): Promise<Decision[]> {
  const rows = await readLog(path, callSchema);
  const live = new Map(rows.filter(({ replayed }) => !replayed).map((call) => [keyOf("call", call), call]));
  if (live.size < rows.length) {
    note(`call: ${rows.length - live.size} of ${rows.length} rows repeat an earlier call, and are not episodes.`);
  }
  const rates = new Map<string, RunningRate>();
  return [...live].map(([key, call]): Decision => {
    const group = JSON.stringify([call.served_model || null, call.escalation_reason || null]);
    const rate = rates.getOrInsert(group, new RunningRate());
    const episode = episodeOf(call, rate.value);
    const decision: Decision = { key, episode, results: [], restsOnOtherEntries: true };
    const isComplete = isCompleteReply(call);
    if (isComplete === undefined) return decision;
    rate.record(isComplete);
    decision.results.push({
      outcome: isComplete ? "success" : "failure",
      outcome_source: "deterministic_checker",
      outcome_cycle: episode.cycle,
    });
    return decision;
  });
}

function episodeOf(call: Call, runningRate: number): Decision["episode"] {
  const cycle = /-c(\d{1,9})(?:-|$)/.exec(call.run_id ?? "")?.[1];
  return {
    task_family: "call",
    decision_seam: "router.model_call",
    control: call.escalation_reason ? "escalate" : "proceed",
    knowledge_boundary: "unknown",
    predicted_success: runningRate,
    prediction_source: RUNNING_RATE,
    signals: features("router", { max_tokens: call.max_tokens, state_k: call.state_k }),
    cycle: cycle === undefined ? undefined : Number(cycle),
    observed_at: call.ts,
    refs: [{ kind: "call", id: asLabel(call.call_id) }],
    model: call.served_model ? asLabel(call.served_model) : undefined,
    route: call.escalation_reason ? asLabel(call.escalation_reason) : undefined,
    calls: 1,
    input_tokens: call.prompt_tokens,
    output_tokens: call.completion_tokens,
  };
}

function isCompleteReply({ finish_reason, content_len }: Call): boolean | undefined {
  if (!finish_reason) return;
  if (finish_reason !== "stop") return false;
  return content_len == null ? undefined : content_len > 0;
}
