/**
 * Imports the jobs of Harbor and Terminal-Bench: an episode for each trial, with the verifier's reward as its outcome.
 *
 * @module
 */
import { join, resolve } from "node:path";
import { statOf } from "../../text/paths.ts";
import type { Source } from "../adapter.ts";
import { valueAt } from "../json.ts";
import { fileAt, plainPath } from "../names.ts";
import { Probe } from "../probe.ts";
import { documentOf } from "../records.ts";
import { formatOf } from "../transcripts/formats/mod.ts";
import { Runs, type TranscriptOptions } from "../transcripts/runs.ts";
import { JobModels } from "./job_models.ts";
import { readOldTrial } from "./terminal_bench.ts";
import { readTrial } from "./trial.ts";

export interface HarborOptions extends TranscriptOptions {
  /** Which of the verifier's rewards gives the outcome. */
  reward?: string;
}

export function harborSource(options: HarborOptions = {}): Source {
  return {
    name: "harbor",
    noun: "Harbor trial",
    recognises: (file) => isTrialResult(file) || isJobResult(file),
    ownsFolder: isTrial,
    folderOf(file) {
      const path = resolve(file.path);
      return [...path.matchAll(/[\\/](agent|agent-logs|artifacts|steps)(?=[\\/])/g)]
        .map(({ index }) => path.slice(0, index)).find((folder) => formatOf(file) && isTrial(folder));
    },
    adapter: (paths) =>
      async function* (context) {
        const runs = new Runs(context, options);
        await readResults(paths, runs, options.reward);
        yield* runs.records();
      },
  };
}

function isTrial(folder: string): boolean {
  const result = resultIn(folder);
  if (result && isTrialResult(new Probe(result))) return true;
  // A trial that is still running has only its config. Its transcript must wait for the result, or count twice.
  const config = fileAt(join(folder, "config.json"));
  return !!config && new Probe(config).hasKeys("task", "trial_name");
}

const isJobResult = (file: Probe): boolean =>
  file.hasKeys("n_total_trials") || (file.hasEntry("results", "\\[") && file.hasKeys("trial_name", "failure_mode"));
const isTrialResult = (file: Probe): boolean =>
  file.hasKeys("trial_name") && (file.hasKeys("task_name", "trial_uri") || file.hasKeys("task_id", "instruction")) &&
  !isJobResult(file) && !/\.jsonl$/i.test(plainPath(file.path));
const resultIn = (folder: string): string | undefined =>
  ["result.json", "results.json"].map((name) => fileAt(join(folder, name))).find(Boolean);

async function readResults(paths: string[], runs: Runs, reward?: string): Promise<void> {
  const models = new JobModels();
  const listed: [unknown, string][] = [];
  for (const given of paths) {
    const path = statOf(given)?.isFile ? given : resultIn(given);
    if (!path) {
      runs.tally("left out, as the trial has no result yet.");
      continue;
    }
    await runs.attempt(path, async () => {
      const document = await documentOf(path);
      const field = (key: string): unknown => valueAt(document, [key]);
      const trials = field("results");
      if (Array.isArray(trials)) { for (const trial of trials) listed.push([trial, path]); }
      else if (field("instruction") !== undefined) await readOldTrial(document, path, runs);
      else if (field("n_total_trials") === undefined) await readTrial(document, path, runs, models, reward);
      else if (paths.length === 1) runs.note(`${path} only sums up a job. Give the job's folder, with its trials.`);
    });
  }
  // Terminal-Bench 1 lists every trial again in the run's own results, which are sometimes all that was kept.
  const read = new Set<unknown>(runs.all().map(({ episode }) => episode.refs?.[0]?.id));
  for (const [document, path] of listed.filter(([document]) => !read.has(valueAt(document, ["trial_name"])))) {
    await runs.attempt(path, () => readOldTrial(document, path, runs, true));
  }
}
