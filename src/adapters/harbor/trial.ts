/**
 * The `result.json` of a Harbor trial.
 *
 * @module
 */
import { basename, dirname, join } from "node:path";
import { z } from "zod";
import { shown } from "../../errors.ts";
import { stableId } from "../../events/ids.ts";
import { amount, anything, asLabel, asNumber, text, tokens } from "../fields.ts";
import { valueAt } from "../json.ts";
import { checker, checkVersion } from "../records.ts";
import { checked, type Run, type Runs } from "../transcripts/runs.ts";
import { type Ending, timeOf, UUID } from "../transcripts/transcript.ts";
import { type JobModels, modelIn } from "./job_models.ts";
import { trialRun } from "./logs.ts";

const timing = z.object({ started_at: text, finished_at: text }).nullish();
const phases = z.object({
  agent_result: z.object({ n_input_tokens: tokens, n_cache_tokens: tokens, n_output_tokens: tokens, cost_usd: amount })
    .nullish(),
  verifier_result: z.object({ rewards: z.record(z.string(), z.number().nullable()).nullish() }).nullish(),
  exception_info: z.object({
    exception_type: z.string(),
    policy_override: z.object({ has_valid_reward: z.boolean().nullish() }).nullish(),
  }).nullish(),
  agent_execution: timing,
  verifier: timing,
});
const checkResult = checker(phases.extend({
  id: z.string(),
  task_name: z.string(),
  trial_name: z.string(),
  source: text,
  config: z.object({
    job_id: text,
    trials_dir: text,
    source_trial: z.object({ trial_id: text }).nullish(),
    agent: z.object({ kwargs: anything }).nullish(),
  }).nullish(),
  agent_info: z.object({ name: z.string() }),
  step_results: z.array(phases.extend({ step_name: z.string() })).nullish(),
}));

type Phases = z.infer<typeof phases>;

const STEP_LIMITS = ["max_turns", "max_steps", "max_iterations", "max_episodes", "episodes", "step_limit"];
const LIMIT = /^(AgentTimeout|(Context|Output)\w*Exceeded)Error$/;
const REFUSAL = /^(AgentSafetyRefusal|ContentPolicyViolation)Error$/;
const GRADING_FAULT = /Verifier|^RewardFile|^AddTestsDir|^Regrade/;
/** Faults of the provider or the sandbox. Harbor may grade such a run, but disowns the reward. */
const OUTSIDE_FAULTS = [
  /Api|API|RateLimit|InternalServer|ServiceUnavailable|Network|^Timeout$|Budget/,
  /BadRequest|Unprocessable|Unsupported|Authentication|PermissionDenied|^(Model)?NotFound/,
  /Cancelled|SetupTimeout|StartTimeout|Sandbox|MemoryLimit|Healthcheck/,
];

export function isRegrade(result: unknown): boolean {
  return valueAt(result, ["config", "source_trial"]) != null;
}

/** A trial in several steps is graded after each, so each step is a run of its own. */
export async function readTrial(
  document: unknown,
  path: string,
  runs: Runs,
  models: JobModels,
  reward?: string,
): Promise<void> {
  const version = valueAt(document, ["schema_version"]);
  if (typeof version === "number") checkVersion(path, version, "1", runs.note);
  const result = checkResult(document, path);
  const { config, agent_info: agent } = result;
  // A regrade is the same run with a new grade.
  const id = config?.source_trial?.trial_id ?? result.id;
  const parts: (Phases & { step_name?: string })[] = result.step_results?.length ? result.step_results : [result];
  for (const part of parts) {
    const { step_name: step, agent_result: usage, agent_execution: time } = part;
    const suffix = step ? `/${step}` : "";
    const trial = {
      episodeId: !step && UUID.test(id) ? id : stableId("harbor", id, suffix),
      name: result.trial_name + suffix,
      job: config?.job_id && (basename(config.trials_dir ?? "") || config.job_id),
      agent: agent.name,
      taskFamily: result.source ?? "harbor",
      task: result.task_name + suffix,
      model: modelIn(document),
      settleModel: (named?: string) => models.modelOf(document, dirname(path), named),
      stepLimit: STEP_LIMITS.map((name) => asNumber(valueAt(config?.agent?.kwargs, [name]))).find(Boolean),
      totals: {
        inputTokens: usage?.n_input_tokens,
        cachedTokens: usage?.n_cache_tokens,
        outputTokens: usage?.n_output_tokens,
        costUsd: usage?.cost_usd,
      },
      times: [timeOf(time?.started_at), timeOf(time?.finished_at)],
      interruption: interruptionOf(part),
    };
    const folder = step ? join(dirname(path), "steps", basename(step)) : dirname(path);
    const version = isRegrade(document) ? `regraded ${part.verifier?.finished_at ?? ""}` : undefined;
    runs.add({ ...await trialRun(trial, path, folder, runs), version, result: gradeOf(part, runs, reward) });
  }
}

/** A fault during the grading says something about the grade, so it must not show in the episode. */
function interruptionOf({ exception_info, verifier, verifier_result }: Phases): Ending | undefined {
  const type = exception_info?.exception_type;
  if (type === undefined || GRADING_FAULT.test(type)) return undefined;
  const ending = LIMIT.test(type) ? "stopped" : REFUSAL.test(type) ? "blocked" : "crashed";
  const isAgents = ending !== "crashed" || /^(NonZeroAgentExitCode|Api\w*|UnknownApi)Error$/.test(type);
  if (!isAgents && verifier?.started_at && !verifier_result) return undefined;
  return { ending, stop_reason: asLabel(type) };
}

function gradeOf({ verifier_result, exception_info: fault }: Phases, runs: Runs, wanted?: string): Run["result"] {
  const unknown = (reason: string): undefined => void runs.tally(`${reason}, so the outcome is unknown.`);
  const rewards = new Map(Object.entries(verifier_result?.rewards ?? {}));
  const names = [...rewards.keys()];
  const name = wanted ?? (names.length === 1 ? names[0]! : "reward");
  if (names.length && !rewards.has(name)) {
    return unknown(`no reward is called ${shown(name)} (--reward takes one of ${names.map(shown).join(", ")})`);
  }
  const reward = rewards.get(name);
  if (reward == null) return unknown("the verifier gave no reward");
  if (reward < 0 || reward > 1) return unknown("the reward is not between 0 and 1");
  const isOutside = OUTSIDE_FAULTS.some((pattern) => pattern.test(fault?.exception_type ?? ""));
  if (!(fault?.policy_override?.has_valid_reward ?? !isOutside)) return unknown("the provider or the sandbox failed");
  if (reward === 0 || reward === 1) return checked(reward === 1);
  runs.tally("partial credit, stored as mixed.");
  return { outcome: "mixed", outcome_source: "deterministic_checker" };
}
