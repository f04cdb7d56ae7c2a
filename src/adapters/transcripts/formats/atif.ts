/**
 * Harbor's Agent Trajectory Interchange Format, with continuations and subagents.
 *
 * @module
 */
import { basename, dirname, join } from "node:path";
import { z } from "zod";
import { configHash, stableId } from "../../../events/ids.ts";
import { amount, anything, text, tokens } from "../../fields.ts";
import { valueAt } from "../../json.ts";
import { fileAt } from "../../names.ts";
import { checker, checkVersion, documentOf, recordsOf } from "../../records.ts";
import { asksForMarker, OpenCalls } from "../chat.ts";
import { textOf } from "../outputs.ts";
import type { Step, ToolCall } from "../steps.ts";
import {
  DONE,
  type Ending,
  type Format,
  NO_CLAIM,
  type ReadContext,
  TERMINUS_CLAIM,
  timeOf,
  type Transcript,
} from "../transcript.ts";
import { interleaved, Turns } from "../turns.ts";
import { nameOf } from "./message_list.ts";

const stepSchema = z.object({
  source: z.string(),
  message: anything,
  timestamp: text,
  model_name: text,
  is_copied_context: z.boolean().nullish(),
  llm_call_count: tokens,
  tool_calls: z.array(z.object({ tool_call_id: text, function_name: z.string(), arguments: anything })).nullish(),
  observation: z.object({
    results: z.array(z.object({
      source_call_id: text,
      content: anything,
      subagent_trajectory_ref: z.array(z.object({ trajectory_id: text, trajectory_path: text })).nullish(),
      extra: anything,
    })),
  }).nullish(),
  metrics: z.object({ prompt_tokens: tokens, cached_tokens: tokens, completion_tokens: tokens, cost_usd: amount })
    .nullish(),
  extra: anything,
});

const trajectorySchema = z.object({
  session_id: text,
  trajectory_id: text,
  agent: z.object({ name: z.string(), model_name: text }),
  steps: z.array(stepSchema),
  final_metrics: z.object({
    total_prompt_tokens: tokens,
    total_cached_tokens: tokens,
    total_completion_tokens: tokens,
    total_cost_usd: amount,
  }).nullish(),
  continued_trajectory_ref: text,
  subagent_trajectories: z.array(z.unknown()).nullish(),
});
const checkTrajectory = checker(trajectorySchema);

type Trajectory = z.infer<typeof trajectorySchema>;
type AtifStep = z.infer<typeof stepSchema>;

/** How the agents that have a way to claim completion do it: by a tool, or in their syntax for one. */
const CLAIMS = [
  // Terminus 2 asks whether the agent is sure, and goes on unless the next response claims it again.
  { agent: /^terminus(?!-1)/, tool: "mark_task_complete", inText: TERMINUS_CLAIM, times: 2 },
  { agent: /^terminus/, tool: "mark_task_complete", inText: TERMINUS_CLAIM },
  { agent: /^openhands/, tool: "finish", inText: /^<function=finish>/m },
  { agent: /^swe-agent/, tool: "submit" },
  { agent: /^trae/, tool: "task_done" },
];

export const atif: Format = {
  command: "transcripts",
  opening: /^\{\s*"schema_version":\s*"ATIF/,
  recognises: (file) => file.hasEntry("schema_version", '"ATIF'),
  async *read([path], context) {
    for await (const records of recordsOf(path!, context.note)) {
      for (const { value, where } of records) {
        for (const one of [value].flat()) yield await transcriptOf(parsed(one, where, context), path!, context);
      }
    }
  },
};

function parsed(value: unknown, where: string, { note }: ReadContext): Trajectory {
  const version = valueAt(value, ["schema_version"]);
  if (typeof version === "string") checkVersion(where, version, "ATIF-v1.8", note);
  return checkTrajectory(value, where);
}

async function transcriptOf(first: Trajectory, path: string, context: ReadContext): Promise<Transcript> {
  const files = new Set([path]);
  const turns = new Turns();
  const { chain, steps } = await follow(first, path, files, context, turns);
  const own = chain.flatMap(({ steps }) => steps).filter(({ is_copied_context }) => !is_copied_context);
  const opening = first.steps.slice(0, first.steps.findIndex(({ source }) => source === "agent") + 1);
  const claim = CLAIMS.find(({ agent }) => agent.test(first.agent.name));
  // A continuation's totals include all that came before it, as do those of a run that begins with copied steps.
  const hasCopies = first.steps.some(({ source, is_copied_context }) => source === "agent" && is_copied_context);
  const totals = hasCopies ? undefined : chain.at(-1)!.final_metrics;
  const responses = own.filter(({ source }) => source === "agent");
  if (!steps.some(({ calls }) => calls?.length) && responses.some(({ observation }) => observation)) {
    context.note("Some agents wrote their commands as text. ATIF lists no tool calls for those, so they are unknown.");
    for (const step of steps) step.calls = undefined;
  }
  turns.finish(undefined, { isFinished: undefined });
  return {
    episodeId: stableId(
      "atif",
      first.trajectory_id ?? null,
      first.session_id ?? null,
      first.agent.name,
      configHash(opening.map(({ message, timestamp, tool_calls }) => [message, timestamp, tool_calls])),
    ),
    knownId: first.trajectory_id ?? first.session_id ?? nameOf(path),
    taskFamily: first.agent.name,
    model: first.agent.model_name,
    steps,
    turns: turns.all,
    totals: {
      inputTokens: totals?.total_prompt_tokens,
      cachedTokens: totals?.total_cached_tokens,
      outputTokens: totals?.total_completion_tokens,
      costUsd: totals?.total_cost_usd,
    },
    marksErrors: first.agent.name === "claude-code",
    times: own.map(({ timestamp }) => timeOf(timestamp)),
    end: statedEnd(responses, claim),
    doneTools: claim && [claim.tool],
    usesMarker: asksForMarker(opening.slice(0, -1).map(({ message }) => message)),
    includes: [...files].slice(1),
  };
}

function statedEnd(responses: AtifStep[], claim?: typeof CLAIMS[0]): Ending | undefined {
  const finish = responses.at(-1)?.tool_calls?.find(({ function_name }) => function_name === "finish");
  if (/^(false|partial)$/.test(`${valueAt(finish?.arguments, ["task_completed"])}`)) return { ending: "blocked" };
  if (!claim?.inText) return undefined;
  const { tool, inText, times = 1 } = claim;
  const isUnparsed = ({ observation }: AtifStep): boolean =>
    textOf(observation?.results[0]?.content).startsWith("Previous response had parsing errors");
  const claims = responses.filter((step) => !isUnparsed(step)).slice(-times).filter(({ tool_calls, message }) =>
    tool_calls?.length ? tool_calls.some(({ function_name }) => function_name === tool) : inText.test(textOf(message))
  );
  return claims.length === times ? DONE : times > 1 ? NO_CLAIM : undefined;
}

/** A trajectory and its continuations, with their steps and those of their subagents. */
async function follow(
  trajectory: Trajectory,
  path: string,
  files: Set<string>,
  context: ReadContext,
  turns = new Turns(),
): Promise<{ chain: Trajectory[]; steps: Step[] }> {
  const followFile = async (reference: string | null | undefined, turns?: Turns): ReturnType<typeof follow> => {
    const file = reference && fileBeside(path, reference);
    if (reference && !file) {
      context.note("Some trajectories refer to files that are missing, whose steps are not counted.");
    }
    if (!file || files.has(file)) return { chain: [], steps: [] };
    files.add(file);
    return follow(parsed(await documentOf(file), file, context), file, files, context, turns);
  };
  const own = stepsOf(trajectory, context, turns);
  const embedded = (trajectory.subagent_trajectories ?? []).map((value) => parsed(value, `${path}, subagent`, context));
  const references = trajectory.steps.flatMap(({ observation }) => observation?.results ?? [])
    .flatMap(({ subagent_trajectory_ref }) => subagent_trajectory_ref ?? [])
    .filter(({ trajectory_id }) => !trajectory_id || !embedded.some((inner) => inner.trajectory_id === trajectory_id));
  const delegated: Step[][] = [];
  for (const inner of embedded) delegated.push((await follow(inner, path, files, context)).steps);
  for (const { trajectory_path } of references) delegated.push((await followFile(trajectory_path)).steps);
  const rest = await followFile(trajectory.continued_trajectory_ref, turns);
  const subagents = delegated.flat().map((step) => ({ ...step, turn: undefined, isSubagent: true }));
  return { chain: [trajectory, ...rest.chain], steps: interleaved([...own, ...rest.steps], subagents) };
}

/** Only the trajectory's own folder is searched. Files that were gathered there may have been given a prefix. */
function fileBeside(path: string, reference: string): string | undefined {
  const prefix = /^(.*)trajectory\b/.exec(basename(path))?.[1] ?? "";
  return [prefix, ""].map((start) => fileAt(join(dirname(path), start + basename(reference)))).find(Boolean);
}

function stepsOf(trajectory: Trajectory, { skipRecord }: ReadContext, turns: Turns): Step[] {
  const steps: Step[] = [];
  const open = new OpenCalls();
  const hasOneTask = CLAIMS.some(({ agent }) => agent.test(trajectory.agent.name));
  let hasHandedBack = false;
  for (const step of trajectory.steps) {
    if (step.is_copied_context) continue;
    const { source, tool_calls, metrics, extra } = step;
    const answered = valueAt(extra, ["tool_call_id"]) ?? valueAt(extra, ["call_id"]);
    const [time, isSubagent] = [timeOf(step.timestamp) || undefined, valueAt(extra, ["is_sidechain"]) === true];
    if (!["system", "user", "agent"].includes(source)) skipRecord(source);
    else if (typeof answered === "string" && !tool_calls?.length && !metrics) {
      // Against the specification, some producers give a tool's result a step of its own.
      open.answer(answered, { output: step.message, ...statusIn(extra) });
    } else if (source === "user" && !isSubagent && (!turns.hasWork || (hasHandedBack && !hasOneTask))) {
      turns.begin({ request: step.message, startedAt: time });
    } else if (source === "agent" && (step.llm_call_count !== 0 || tool_calls?.length)) {
      const calls = (tool_calls ?? []).map(({ tool_call_id, function_name, arguments: input }) =>
        open.add(tool_call_id, { name: function_name, input })
      );
      const [input, cached] = [metrics?.prompt_tokens, metrics?.cached_tokens];
      if (step.llm_call_count === 0 && steps.length) steps.at(-1)!.calls!.push(...calls);
      else {
        hasHandedBack = !calls.length && !step.observation;
        steps.push(turns.add({
          time,
          message: step.message,
          calls,
          model: step.model_name,
          // More cached tokens than input shows a producer that leaves them out of it.
          inputTokens: input != null && cached != null && cached > input ? input + cached : input,
          cachedTokens: cached,
          outputTokens: metrics?.completion_tokens,
          costUsd: metrics?.cost_usd,
          isSubagent,
        }));
      }
    }
    const results = step.observation?.results ?? [];
    for (const [index, { source_call_id, content, extra: own }] of results.entries()) {
      // One result for several commands is the terminal's screen after the last.
      const answered = results.length > 1
        ? tool_calls?.[index]
        : tool_calls?.findLast(({ function_name }) => function_name === "bash_command") ?? tool_calls?.[0];
      const id = source_call_id ?? answered?.tool_call_id;
      if (!id) continue;
      const status = statusIn(own) ?? statusIn(valueAt(extra, ["tool_call_details", id]));
      open.answer(id, { output: content, ...status ?? (results.length === 1 ? statusIn(extra) : undefined) });
    }
  }
  return steps;
}

/** ATIF has no field for a failed call, so producers put one in `extra`. */
function statusIn(extra: unknown): Pick<ToolCall, "isError" | "exitCode"> | undefined {
  if (!extra) return undefined;
  for (const holder of [extra, valueAt(extra, ["tool_metadata"]), valueAt(extra, ["metadata"])]) {
    const flag = valueAt(holder, ["tool_result_is_error"]) ?? valueAt(holder, ["is_error"]);
    const isError = typeof flag === "boolean" ? flag : valueAt(holder, ["error"]) ? true : undefined;
    const code = valueAt(holder, ["exit_code"]) ?? valueAt(holder, ["returncode"]);
    if (typeof code === "number") return { isError, exitCode: code };
    if (isError !== undefined) return { isError };
  }
}
