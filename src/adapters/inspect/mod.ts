/**
 * The logs of Inspect AI: an episode for each sample and epoch.
 *
 * @module
 */
import { stableId } from "../../events/ids.ts";
import type { Episode } from "../../events/schema.ts";
import type { Source } from "../adapter.ts";
import { REPLAYED } from "../eval_tools/evidence.ts";
import { gradeSignals, resultOf } from "../eval_tools/grades.ts";
import { evalSource } from "../eval_tools/mod.ts";
import type { Doubt, EvalTool, ReadContext, Sample } from "../eval_tools/tool.ts";
import { asLabel } from "../fields.ts";
import { valueAt } from "../json.ts";
import { countSteps } from "../transcripts/steps.ts";
import { type Header, type LoggedSample, readLog } from "./log.ts";
import { chooseScorers, gradesOf, hasAbstained, isCheckerFault, type Scorers, summaryOf } from "./scorers.ts";
import { agreementSignals, logprobSignals } from "./signals.ts";
import { routeOfLog } from "./system.ts";
import { ownUsage } from "./transcript.ts";

/** The reader for one import. */
export function inspect(): EvalTool {
  return {
    fileKind: "Inspect log",
    isCandidate: (path) => /\.(eval|json)$/i.test(path),
    // The `logs.json` of an eval set lists the headers of its logs, each under a file's name.
    recognises: (file) =>
      /\.eval$/i.test(file.path) ||
      (file.hasEntry("eval", "\\{") && file.hasKeys("version", "run_id", "task") &&
        !/^\{\s*"[^"]+\.(eval|json)"/.test(file.head)),
    read,
  };
}

export const inspectSource: Source = evalSource("inspect", inspect());

async function* read(path: string, context: ReadContext): AsyncGenerator<Sample> {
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
  const [route, summary] = [routeOfLog(log), summaryOf(path, header, scorers)];
  const agreement = agreementSignals(samples, scorers.checker);
  const logEditedAt = lastEditOf(samples);
  for (const logged of samples) {
    const sample = toSample(logged, header, scorers, context);
    sample.episode.signals!.push(...agreement.get(logged) ?? []);
    const editedAt = lastEditOf([logged]);
    // A copy that was rescored later, from the log as it was before, does not lift an invalidation.
    const rank = [
      logged.invalidation != null,
      editedAt ?? "",
      logEditedAt ?? "",
      header.status !== "started",
      gradesOf(logged).size,
    ];
    yield { ...sample, summary, editedAt, version: JSON.stringify(rank), episode: { ...sample.episode, route } };
  }
}

const runOf = ({ eval: spec }: Header): string => spec.eval_id || `${spec.run_id}-${spec.task_id}`;

function lastEditOf(samples: LoggedSample[]): string | undefined {
  return samples.flatMap(({ transcript, invalidation, scores }) => [
    transcript.scoredAt,
    valueAt(invalidation, ["timestamp"]),
    ...Object.values(scores ?? {}).map(({ history }) => history?.at(-1)?.provenance?.timestamp),
  ]).filter((time) => typeof time === "string").sort().at(-1);
}

function toSample(sample: LoggedSample, header: Header, scorers: Scorers, context: ReadContext): Sample {
  const { task, model, created, task_id } = header.eval;
  const { transcript, uuid, error } = sample;
  const { checker, modelGraded } = scorers;
  const grades = gradesOf(sample);
  const doubt = doubtOf(sample, scorers);
  const mayHideGrader = modelGraded.some((name) => grades.has(name)) && transcript.modelCallers.length === 0;
  const totals = ownUsage(transcript, model, sample.model_usage ?? {}, mayHideGrader);
  const { signals, ...counts } = countSteps(transcript.steps.map(({ calls }) => ({ calls })), { totals });
  const ending = endingOf(sample, header, context);
  return {
    where: sample.where,
    record: sample.record,
    benchmark: asLabel(task),
    result: doubt || checker === undefined ? undefined : resultOf(grades.get(checker), "gold_label"),
    doubt,
    question: sample.question,
    // A retry keeps the id of its task, and copies the finished samples with their uuids.
    attempt: uuid ? stableId(task_id, uuid, String(sample.id), sample.epoch) : undefined,
    isReplay: transcript.isReplay,
    episode: {
      episode_id: stableId("inspect", runOf(header), String(sample.id), sample.epoch),
      task_family: asLabel(task),
      decision_seam: "answer",
      control: !ending.ending?.match(/stopped|crashed/) && hasAbstained(sample) ? "abstain" : "proceed",
      signals: [
        ...logprobSignals(sample, context),
        ...modelGraded.flatMap((name) => gradeSignals(name, grades.get(name))),
        ...signals,
      ],
      run_id: asLabel(runOf(header)),
      observed_at: sample.started_at ?? created,
      task_id: asLabel(sample.id),
      trial: sample.epoch,
      model: asLabel(model),
      ...counts,
      steps: counts.steps || undefined,
      ...ending,
      // A replay is timed instead of the real call.
      ...transcript.isReplay && error == null ? { stop_reason: REPLAYED } : { seconds: sample.total_time },
    },
  };
}

function doubtOf(sample: LoggedSample, { checker, isAllOpinion }: Scorers): Doubt | undefined {
  if (sample.error != null) return "error";
  if (sample.invalidation != null) return "invalidated";
  if (checker === undefined) return isAllOpinion ? "opinion" : undefined;
  return isCheckerFault(sample, checker) ? "checker" : undefined;
}

const CUT_OFF: Record<string, string> = {
  model_length: "context_limit",
  max_tokens: "max_tokens",
  content_filter: "content_filter",
};

function endingOf(
  { error, limit, output, transcript }: LoggedSample,
  { plan }: Header,
  { options }: ReadContext,
): Pick<Episode, "ending" | "stop_reason"> {
  if (error != null) return { ending: "crashed", stop_reason: "error" };
  if (limit) return { ending: "stopped", stop_reason: asLabel(`${limit.type}_limit`) };
  // Inspect's agents claim completion by calling `submit`, unless the plan names another tool for it.
  const renamed = plan?.steps.map(({ params }) => valueAt(params, ["submit", "name"]) ?? params?.submit_name);
  const doneTools = ["submit", ...renamed ?? [], ...options.doneTool ?? []];
  if (transcript.steps.at(-1)?.calls?.some(({ name, isError }) => doneTools.includes(name) && !isError)) {
    return { ending: "done", stop_reason: "submitted" };
  }
  const reason = output?.choices?.[0]?.stop_reason ?? "";
  return Object.hasOwn(CUT_OFF, reason)
    ? { ending: "stopped", stop_reason: CUT_OFF[reason] }
    : { stop_reason: "completed" };
}
