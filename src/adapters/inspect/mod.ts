/**
 * The logs of Inspect AI: an episode for each sample and epoch.
 *
 * @module
 */
import { configHash, stableId } from "../../events/ids.ts";
import type { Episode, Signal } from "../../events/schema.ts";
import { asLabel, dollars } from "../fields.ts";
import { gradeSignals, resultOf } from "../eval_tools/grades.ts";
import type { EvalTool, Sample } from "../eval_tools/tool.ts";
import { type Header, type LoggedSample, readLog } from "./log.ts";
import { chooseScorers, gradesOf, type Scorers } from "./scorers.ts";

/** The reader for one import. */
export function inspect(): EvalTool {
  // A retry copies the finished samples of a failed log, and a copy is not a second trial.
  const runOfUnfinished = new Map<string, string>();
  return {
    fileKind: "Inspect log",
    isCandidate: (path) => /\.(eval|json)$/i.test(path),
    async *read(path, context) {
      const log = await readLog(path);
      const { header, samples } = log;
      const scorers = chooseScorers(path, log, context);
      const planned = header.results?.total_samples ?? 0;
      if (samples.length > 0 && (planned ? samples.length < planned : header.status !== "success")) {
        context.note(
          `${path} has the status ${header.status} and holds ${samples.length}` +
            `${planned ? ` of ${planned}` : ""} samples. Samples that are not in it are not counted.`,
        );
      }
      const [run, route] = [runOf(header), routeOf(header)];
      for (const sample of samples) {
        if (sample.uuid && (runOfUnfinished.get(sample.uuid) ?? run) !== run) {
          context.note(`${path} repeats samples of the unfinished log that it retried. They count once.`);
          continue;
        }
        if (sample.uuid && header.status !== "success") runOfUnfinished.set(sample.uuid, run);
        yield toSample(sample, header, route, scorers);
      }
    },
  };
}

const runOf = ({ eval: spec }: Header): string => spec.eval_id || `${spec.run_id}-${spec.task_id}`;

const WITHOUT_EFFECT = new Set(["max_connections", "max_retries", "timeout", "attempt_timeout", "seed"]);

// The same task under another solver, prompt or temperature is not a repeat.
function routeOf({ eval: spec, plan }: Header): string {
  const config = Object.entries(plan?.config ?? {}).filter(([key, value]) => value != null && !WITHOUT_EFFECT.has(key));
  const hash = configHash([spec.task_version, spec.task_args, plan?.steps, Object.fromEntries(config)]);
  return asLabel(`${plan?.steps.at(-1)?.solver ?? "plan"}-${hash.slice(0, 8)}`);
}

function toSample(sample: LoggedSample, header: Header, route: string, { checker, modelGraded }: Scorers): Sample {
  const { task, model, created } = header.eval;
  const grades = gradesOf(sample);
  const usage = sample.model_usage?.[model];
  const isGraded = checker !== undefined && sample.error == null && sample.invalidation == null;
  return {
    where: sample.where,
    record: sample.record,
    benchmark: asLabel(task),
    result: isGraded ? resultOf(grades.get(checker), "gold_label") : undefined,
    episode: {
      episode_id: stableId("inspect", runOf(header), String(sample.id), sample.epoch),
      task_family: asLabel(task),
      decision_seam: "answer",
      control: [...grades.values()].includes("N") ? "abstain" : "proceed",
      signals: [...logprobSignals(sample), ...modelGraded.flatMap((name) => gradeSignals(name, grades.get(name)))],
      run_id: asLabel(runOf(header)),
      observed_at: sample.started_at ?? created,
      task_id: asLabel(sample.id),
      trial: sample.epoch,
      model: asLabel(model),
      route,
      ...dollars(usage?.total_cost),
      seconds: sample.total_time,
      input_tokens: usage?.input_tokens,
      output_tokens: usage?.output_tokens,
      ...endingOf(sample),
    },
  };
}

function endingOf({ error, limit }: LoggedSample): Pick<Episode, "ending" | "stop_reason"> {
  if (error != null) return { ending: "crashed", stop_reason: "error" };
  return limit ? { ending: "stopped", stop_reason: asLabel(`${limit.type}_limit`) } : { stop_reason: "completed" };
}

// The probability of a long answer is near 0 however sure the model is, so the mean per token is kept as well.
function logprobSignals({ output }: LoggedSample): Signal[] {
  const logprobs = output?.choices?.[0]?.logprobs?.content?.map(({ logprob }) => logprob) ?? [];
  if (logprobs.length === 0 || !logprobs.every((logprob): logprob is number => Number.isFinite(logprob))) return [];
  const total = Math.min(0, logprobs.reduce((sum, logprob) => sum + logprob));
  return [
    { source: "answer_probability", name: "logprobs", value: Math.exp(total), kind: "probability" },
    { source: "mean_logprob", name: "logprobs", value: total / logprobs.length, kind: "rank" },
  ];
}
