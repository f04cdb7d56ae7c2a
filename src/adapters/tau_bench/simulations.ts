/**
 * The second generation: simulations in one results file, or in a `simulations` folder beside it.
 *
 * @module
 */
import { dirname, join } from "node:path";
import { z } from "zod";
import { configHash, stableId } from "../../events/ids.ts";
import type { Episode } from "../../events/schema.ts";
import { readText } from "../../text/files.ts";
import { parseWith } from "../../text/issues.ts";
import { LAYOUT_ADVICE } from "../eval_tools/documents.ts";
import { parsePythonJson } from "../json.ts";
import { amount, asLabel, dollars, timestamp } from "../fields.ts";
import { gradeSignals } from "../eval_tools/grades.ts";
import type { ReadContext, Result, Sample } from "../eval_tools/tool.ts";
import { rewardResult, role, simulatorCost, TRANSFER_TOOL } from "./conversation.ts";

const ENDINGS = {
  user_stop: undefined,
  agent_stop: "done",
  max_steps: "stopped",
  timeout: "stopped",
  too_many_errors: "stopped",
  context_window_exceeded: "stopped",
  agent_error: "stopped",
  user_error: "crashed",
  infrastructure_error: "crashed",
  unexpected_error: "crashed",
} as const satisfies Record<string, Episode["ending"]>;

const party = z.object({
  implementation: z.string().nullish(),
  llm: z.string().nullish(),
  llm_args: z.unknown().optional(),
});

const resultsSchema = z.object({
  info: z.object({
    agent_info: party,
    user_info: party.nullish(),
    environment_info: z.object({ domain_name: z.string() }),
  }),
  simulations: z.array(z.unknown()).default([]),
  simulation_index: z.array(z.object({ id: z.string().regex(/^[\w-][\w.-]*$/, "must be a file name") })).nullish(),
});

const simulationSchema = z.object({
  id: z.string(),
  task_id: z.union([z.string(), z.int()]),
  trial: z.int().min(0).nullish(),
  start_time: timestamp.nullish(),
  duration: amount,
  termination_reason: z.enum(Object.keys(ENDINGS) as (keyof typeof ENDINGS)[]),
  agent_cost: amount,
  user_cost: amount,
  reward_info: z.object({
    reward: z.number().min(0).max(1 + 1e-6).nullable(),
    reward_basis: z.array(z.string()).nullish(),
    reward_breakdown: z.record(z.string(), z.number()).nullish(),
    nl_assertions: z.array(z.object({ met: z.boolean() })).nullish(),
  }).nullish(),
  messages: z.array(z.object({
    role,
    tool_calls: z.array(z.object({ name: z.string() })).nullish(),
    usage: z.object({ prompt_tokens: amount, completion_tokens: amount }).nullish(),
  })).nullish(),
});

type Info = z.infer<typeof resultsSchema>["info"];
type Simulation = z.infer<typeof simulationSchema>;

export async function* readSimulations(path: string, document: unknown, context: ReadContext): AsyncGenerator<Sample> {
  const { info, simulations, simulation_index } = parseWith(resultsSchema, document, path, LAYOUT_ADVICE);
  for (const [index, record] of simulations.entries()) {
    yield toSample(record, `${path}, simulations[${index}]`, info, context);
  }
  for (const { id } of simulations.length ? [] : simulation_index ?? []) {
    const file = join(dirname(path), "simulations", `${id}.json`);
    yield toSample(parsePythonJson(await readText(file), file), file, info, context);
  }
}

function toSample(record: unknown, where: string, info: Info, { tally }: ReadContext): Sample {
  const simulation = parseWith(simulationSchema, record, where, LAYOUT_ADVICE);
  const { agent_info: agent, environment_info: { domain_name }, user_info } = info;
  const turns = simulation.messages?.filter(({ role }) => role === "assistant");
  const isTransfer = turns?.some(({ tool_calls }) => tool_calls?.some(({ name }) => name === TRANSFER_TOOL));
  const ending = ENDINGS[simulation.termination_reason];
  const tokens = (field: "prompt_tokens" | "completion_tokens"): number | undefined => {
    const counts = turns?.flatMap(({ usage }) => usage?.[field] ?? []);
    return counts?.length ? counts.reduce((sum, count) => sum + count) : undefined;
  };
  const judged = simulation.reward_info?.nl_assertions ?? [];
  const result = ending === "crashed" ? undefined : checkedResult(simulation);
  if (!result && judged.length) tally("passed the checks, but the reward also rests on a model's grade: unknown.");
  return {
    where,
    record,
    benchmark: asLabel(domain_name),
    result,
    episode: {
      episode_id: stableId("tau2-bench", agent.llm ?? null, domain_name, simulation.id),
      task_family: asLabel(domain_name),
      decision_seam: "run",
      control: isTransfer ? "escalate" : "proceed",
      signals: [
        ...simulatorCost(simulation.user_cost),
        ...(judged.length ? gradeSignals("nl_assertions", judged.every(({ met }) => met)) : []),
      ],
      run_id: asLabel(simulation.id),
      observed_at: simulation.start_time,
      task_id: asLabel(simulation.task_id),
      trial: simulation.trial,
      model: agent.llm ? asLabel(agent.llm) : undefined,
      route: asLabel(`${agent.implementation ?? "agent"}-${configHash([agent.llm_args, user_info]).slice(0, 8)}`),
      ...dollars(simulation.agent_cost),
      steps: turns?.length,
      seconds: simulation.duration,
      input_tokens: tokens("prompt_tokens"),
      output_tokens: tokens("completion_tokens"),
      // An agent that stops after handing over has not claimed to be done.
      ending: ending === "done" && isTransfer ? undefined : ending,
      stop_reason: simulation.termination_reason,
    },
  };
}

// Where a model judged part of the reward, only a failed deterministic part settles the outcome.
function checkedResult({ reward_info: info }: Simulation): Result | undefined {
  if (!info?.reward_basis?.includes("NL_ASSERTION") || !info.nl_assertions?.length) return rewardResult(info?.reward);
  const checks = Object.entries(info.reward_breakdown ?? {}).filter(([part]) => part !== "NL_ASSERTION");
  return checks.some(([, reward]) => reward < 1) ? rewardResult(0) : undefined;
}
