/**
 * The `results.json` of a trial of Terminal-Bench 1, Harbor's forerunner.
 *
 * @module
 */
import { dirname, join } from "node:path";
import { z } from "zod";
import { stableId } from "../../events/ids.ts";
import { text, tokens } from "../fields.ts";
import { fileAt } from "../names.ts";
import { checker, documentOf } from "../records.ts";
import { checked, type Runs } from "../transcripts/runs.ts";
import { type Ending, timeOf, UUID } from "../transcripts/transcript.ts";
import { trialRun } from "./logs.ts";

const checkResult = checker(z.object({
  id: text,
  trial_name: z.string(),
  task_id: z.string(),
  is_resolved: z.boolean().nullish(),
  failure_mode: text,
  total_input_tokens: tokens,
  total_output_tokens: tokens,
  agent_started_at: text,
  agent_ended_at: text,
}));
const checkMetadata = checker(z.object({ run_id: text, dataset_name: text, agent_name: text, model_name: text }));

/** The other failure modes arise in the grading, and must not show in the episode. */
const ENDINGS = new Map<unknown, Ending["ending"]>([
  ["agent_timeout", "stopped"],
  ["context_length_exceeded", "stopped"],
  ["output_length_exceeded", "stopped"],
  ["fatal_llm_parse_error", "stopped"],
  ["unknown_agent_error", "crashed"],
  ["agent_installation_failed", "crashed"],
]);

/** @param isListed Whether `path` is the run's list of all trials, and not RUN/TASK/TRIAL/results.json. */
export async function readOldTrial(document: unknown, path: string, runs: Runs, isListed = false): Promise<void> {
  const result = checkResult(document, path);
  const metadata = fileAt(join(dirname(path), isListed ? "." : "../..", "run_metadata.json"));
  const run = checkMetadata(metadata ? await documentOf(metadata) : {}, metadata ?? path);
  const ending = ENDINGS.get(result.failure_mode);
  const trial = {
    episodeId: UUID.test(result.id ?? "") ? result.id! : stableId("terminal-bench", result.trial_name),
    name: result.trial_name,
    job: run.run_id,
    agent: run.agent_name,
    taskFamily: run.dataset_name ?? "terminal-bench",
    task: result.task_id,
    model: run.model_name,
    totals: { inputTokens: result.total_input_tokens, outputTokens: result.total_output_tokens },
    times: [timeOf(result.agent_started_at), timeOf(result.agent_ended_at)],
    interruption: ending ? { ending, stop_reason: result.failure_mode } : undefined,
  };
  const isResolved = result.failure_mode === "agent_installation_failed" ? null : result.is_resolved;
  if (isResolved == null) runs.tally("the agent's work was not tested, so the outcome is unknown.");
  const trialsRun = await trialRun(trial, path, isListed ? undefined : dirname(path), runs);
  runs.add({ ...trialsRun, result: isResolved == null ? undefined : checked(isResolved) });
}
