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
import { parsePythonJson, valueAt } from "../json.ts";
import { amount, asLabel, timestamp } from "../fields.ts";
import { gradeSignals } from "../eval_tools/grades.ts";
import { routeOf, shaping, withoutBlanks } from "../eval_tools/route.ts";
import type { ReadContext, Result, Sample } from "../eval_tools/tool.ts";
import { fileAt } from "../names.ts";
import { LAYOUT_ADVICE } from "../records.ts";
import { countSteps } from "../transcripts/steps.ts";
import {
  asOneRun,
  callSchema,
  keptSteps,
  type Message,
  messageSchema,
  rewardResult,
  simulatorCost,
  stepsOf,
  TRANSFER_TOOL,
} from "./conversation.ts";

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

const party = z.looseObject({
  implementation: z.string().nullish(),
  llm: z.string().nullish(),
  llm_args: z.unknown().optional(),
});

const resultsSchema = z.object({
  info: z.looseObject({
    agent_info: party,
    user_info: party.nullish(),
    environment_info: z.looseObject({ domain_name: z.string() }),
  }),
  tasks: z.array(z.looseObject({ id: z.union([z.string(), z.int()]) })).nullish(),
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
  messages: z.array(messageSchema).nullish(),
  /** A voice run has these in place of messages. */
  ticks: z.array(z.object({
    agent_tool_calls: z.array(callSchema).nullish(),
    agent_tool_results: z.array(messageSchema).nullish(),
  })).nullish(),
});

type Results = z.infer<typeof resultsSchema>;
type Simulation = z.infer<typeof simulationSchema>;

export async function readSimulations(path: string, document: unknown, context: ReadContext): Promise<Sample[]> {
  const { info, tasks, simulations, simulation_index } = parseWith(resultsSchema, document, path, LAYOUT_ADVICE);
  const file = { info, route: routeOfRun(info), id: valueAt(simulations[0] ?? simulation_index?.[0], ["id"]) };
  const samples = simulations.map((record, index) => toSample(record, `${path}, simulations[${index}]`, file, context));
  for (const { id } of simulations.length ? [] : simulation_index ?? []) {
    const plain = join(dirname(path), "simulations", `${id}.json`);
    const where = fileAt(plain) ?? plain;
    samples.push(toSample(parsePythonJson(await readText(where), where), where, file, context));
  }
  const questions = new Map(
    tasks?.map(({ id, user_scenario, ticket }) => {
      const asked = withoutBlanks([user_scenario, ticket]);
      return [asLabel(id), asked === undefined ? undefined : configHash(asked)];
    }),
  );
  for (const sample of samples) sample.question = questions.get(sample.episode.task_id);
  return asOneRun(path, samples, context);
}

function routeOfRun({ agent_info, user_info, ...rest }: Results["info"]): string | undefined {
  return routeOf(agent_info.implementation ?? "agent", {
    agent: { ...agent_info, llm: undefined, llm_args: shaping(agent_info.llm_args) },
    user: { ...user_info, llm_args: shaping(user_info?.llm_args) },
    // The policy, the tools and the limits.
    run: shaping(rest, /^(git_commit|num_trials)$/),
  });
}

function toSample(
  record: unknown,
  where: string,
  file: { info: Results["info"]; route?: string; id: unknown },
  context: ReadContext,
): Sample & { reward?: number | null } {
  const simulation = parseWith(simulationSchema, record, where, LAYOUT_ADVICE);
  const { agent_info: agent, environment_info: { domain_name } } = file.info;
  const { task_id, trial, start_time, duration, reward_info, ticks } = simulation;
  const messages = simulation.messages?.length ? simulation.messages : messagesOf(ticks);
  const steps = stepsOf(messages);
  // A call that could not be priced costs 0, which would make the total too low.
  const isPriced = !messages.some(({ role, usage, cost }) =>
    role === "assistant" && usage?.prompt_tokens && cost === 0
  );
  const totals = { costUsd: isPriced ? simulation.agent_cost : undefined };
  const { signals, ...counts } = countSteps(steps, { totals, marksErrors: true });
  const isTransfer = steps.some(({ calls }) => calls!.some(({ name }) => name === TRANSFER_TOOL));
  const ending = ENDINGS[simulation.termination_reason];
  const judged = reward_info?.nl_assertions ?? [];
  const result = ending === "crashed" ? undefined : checkedResult(simulation);
  const episode_id = stableId("tau2-bench", agent.llm ?? null, domain_name, simulation.id);
  return {
    where,
    record,
    steps: keptSteps(episode_id, messages, steps, context),
    benchmark: asLabel(domain_name),
    result,
    reward: reward_info?.reward,
    doubt: ending === "crashed" ? "error" : !result && judged.length ? "opinion" : undefined,
    // A resume or a merge may store one conversation under two ids.
    attempt: configHash([
      file.id,
      task_id,
      trial ?? simulation.id,
      start_time,
      duration,
      reward_info?.reward,
      messages.map(({ timestamp: _, ...message }) => message),
    ]),
    episode: {
      episode_id,
      task_family: asLabel(domain_name),
      decision_seam: "run",
      control: isTransfer ? "escalate" : "proceed",
      signals: [
        ...simulatorCost(simulation.user_cost),
        ...(judged.length ? gradeSignals("nl_assertions", judged.every(({ met }) => met)) : []),
        ...signals,
      ],
      run_id: asLabel(simulation.id),
      observed_at: start_time,
      task_id: asLabel(task_id),
      trial,
      model: agent.llm ? asLabel(agent.llm) : undefined,
      route: file.route,
      ...counts,
      // Speech has no turns to count.
      steps: simulation.messages && !ticks?.length ? counts.steps : undefined,
      seconds: duration,
      // An agent that stops after handing over has not claimed to be done.
      ending: ending === "done" && isTransfer ? undefined : ending,
      stop_reason: simulation.termination_reason,
    },
  };
}

function messagesOf(ticks: Simulation["ticks"]): Message[] {
  return (ticks ?? []).flatMap(({ agent_tool_calls, agent_tool_results }) => [
    { role: "assistant", tool_calls: agent_tool_calls },
    ...agent_tool_results ?? [],
  ]);
}

// Where a model judged part of the reward, only a failed deterministic part settles the outcome.
function checkedResult({ reward_info: info }: Simulation): Result | undefined {
  if (!info?.reward_basis?.includes("NL_ASSERTION") || !info.nl_assertions?.length) return rewardResult(info?.reward);
  const checks = Object.entries(info.reward_breakdown ?? {}).filter(([part]) => part !== "NL_ASSERTION");
  return checks.some(([, reward]) => reward < 1) ? rewardResult(0) : undefined;
}
