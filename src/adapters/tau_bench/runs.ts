/**
 * The first generation: a list of runs, in a file whose name is all that tells the model and the domain.
 *
 * @module
 */
import { basename } from "node:path";
import { z } from "zod";
import { configHash, stableId } from "../../events/ids.ts";
import type { Episode } from "../../events/schema.ts";
import { parseWith } from "../../text/issues.ts";
import { amount, asLabel } from "../fields.ts";
import { routeOf } from "../eval_tools/route.ts";
import type { ReadContext, Sample } from "../eval_tools/tool.ts";
import { valueAt } from "../json.ts";
import { originalName } from "../names.ts";
import { LAYOUT_ADVICE } from "../records.ts";
import { countSteps } from "../transcripts/steps.ts";
import {
  asOneRun,
  keptSteps,
  messageSchema,
  rewardResult,
  simulatorCost,
  stepsOf,
  TRANSFER_TOOL,
} from "./conversation.ts";

const runSchema = z.object({
  task_id: z.union([z.int(), z.string()]),
  trial: z.int().min(0).default(0),
  reward: z.number().min(0).max(1 + 1e-6).nullable(),
  info: z.object({
    task: z.object({ instruction: z.string().nullish() }).nullish(),
    user_cost: amount,
    reward_info: z.unknown().optional(),
    error: z.unknown().optional(),
  }).default({}),
  traj: z.array(messageSchema),
});

const PUBLISHED_NAME = /^(?<model>.+)-(?<domain>airline|retail)$/;
const CHECKPOINT_NAME = /^(?<strategy>tool-calling|act|react|few-shot)-(?<model>.+)-(?<temperature>[\d.]+)_range_/;

const SIMULATED_USER = /_user-(.+)_\d+$/;

export function readRuns(path: string, records: unknown[], context: ReadContext): Sample[] {
  const { settings, note } = context;
  const name = originalName(path).replace(/\.json$/i, "");
  const { model, domain, strategy, temperature } = (PUBLISHED_NAME.exec(name) ?? CHECKPOINT_NAME.exec(name))?.groups ??
    {};
  const labels = { model: asLabel(model ?? name), task_family: domain ?? asLabel(name) };
  for (const field of ["model", "task_family"] as const) {
    if (!settings[field]) {
      note(`${path}: ${field} ${labels[field]} comes from the file's name. --set ${field}=NAME gives another.`);
    }
  }
  note("tau-bench logs neither the agent's cost nor a claim of completion, so cost and false-done rate are unknown.");

  const route = strategy && routeOf(`${strategy}-${temperature}`, { user: SIMULATED_USER.exec(name)?.[1] });
  // A checkpoint's name holds its time, and its runs change their order. Any other file is known by its first conversation.
  const file = strategy ? name : configHash(records.find((record) => valueAt(record, ["traj", "0"])) ?? name);
  const samples = records.map((record, index) => {
    const where = `${path}, run ${index + 1}`;
    const run = parseWith(runSchema, record, where, LAYOUT_ADVICE);
    const ending = endingOf(run);
    // No run has an id, but no two conversations are alike. A run that failed before it began has only its file.
    const content = configHash(record);
    const episode_id = stableId("tau-bench", content, run.traj.length ? null : file);
    const formerName = run.traj.length ? null : basename(path).replace(/\.json$/i, "");
    const steps = stepsOf(run.traj);
    // The agents that write their actions as text leave no calls to count.
    if (/^(re)?act$/.test(strategy ?? "")) { for (const step of steps) step.calls = undefined; }
    const { signals, ...counts } = countSteps(steps, { marksErrors: true });
    return {
      where,
      record,
      steps: keptSteps(episode_id, run.traj, steps, context),
      namedBy: model ? "convention" : "guess",
      // Ids once held a route without the hash that it ends in, unless the user had set it.
      formerIdsUnder: ({ model, task_family, run_id, route }) =>
        [route, route?.replace(/-[\da-f]{8}$/, "")].map((given) =>
          stableId("tau-bench", model ?? null, task_family, content, formerName, run_id ?? null, given ?? null)
        ),
      benchmark: domain,
      reward: run.reward,
      doubt: ending.ending === "crashed" ? "error" : undefined,
      question: run.info.task?.instruction ? configHash(run.info.task.instruction) : undefined,
      result: ending.ending === "crashed" ? undefined : rewardResult(run.reward),
      episode: {
        episode_id,
        ...labels,
        route,
        decision_seam: "run",
        control: ending.stop_reason === "transfer" ? "escalate" : "proceed",
        signals: [...simulatorCost(run.info.user_cost), ...signals],
        task_id: asLabel(run.task_id),
        trial: run.trial,
        ...run.traj.length ? counts : {},
        ...ending,
      },
    } satisfies Sample & { reward: unknown };
  });
  return asOneRun(path, samples, context);
}

// It is the simulated user who ends a conversation, so no ending here is a claim by the agent.
function endingOf({ info, traj }: z.infer<typeof runSchema>): Pick<Episode, "ending" | "stop_reason"> {
  const last = traj.at(-1);
  if (info.error != null) return { ending: "crashed", stop_reason: "error" };
  if (last?.role === "tool" && last.name === TRANSFER_TOOL) return { stop_reason: "transfer" };
  if (last?.role === "user" && String(last.content).includes("###STOP###")) return { stop_reason: "user_stop" };
  if (info.reward_info === null) return { ending: "stopped", stop_reason: "max_steps" };
  return info.reward_info === undefined ? {} : { stop_reason: "completed" };
}
