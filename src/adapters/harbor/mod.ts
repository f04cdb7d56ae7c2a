/**
 * Imports the jobs of Harbor and Terminal-Bench: an episode for each trial, with the verifier's reward as its outcome.
 *
 * @module
 */
import { basename, join } from "node:path";
import { statOf } from "../../text/paths.ts";
import type { Source } from "../adapter.ts";
import { valueAt } from "../json.ts";
import { Probe } from "../probe.ts";
import { documentOf } from "../records.ts";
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
    ownsFolder(folder) {
      const [result, config] = [resultIn(folder), join(folder, "config.json")];
      if (result && isTrialResult(new Probe(result))) return true;
      // A trial that is still running has only its config. Its transcript must wait for the result, or count twice.
      return statOf(config)?.isFile === true && new Probe(config).hasKeys("task", "trial_name");
    },
    adapter: (paths) =>
      async function* (context) {
        const runs = new Runs(context, options);
        await readResults(paths, runs, options.reward);
        yield* runs.records();
      },
  };
}

const isJobResult = (file: Probe): boolean =>
  file.hasKeys("n_total_trials") || (file.hasEntry("results", "\\[") && file.hasKeys("trial_name", "failure_mode"));
const isTrialResult = (file: Probe): boolean =>
  file.hasKeys("trial_name") && (file.hasKeys("task_name", "trial_uri") || file.hasKeys("task_id", "instruction")) &&
  !isJobResult(file) && !/\.jsonl$/i.test(basename(file.path));
const resultIn = (folder: string): string | undefined =>
  ["result.json", "results.json"].map((name) => join(folder, name)).find((path) => statOf(path)?.isFile);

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
