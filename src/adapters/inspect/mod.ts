/**
 * The logs of Inspect AI: an episode for each sample and epoch.
 *
 * @module
 */
import { stableId } from "../../events/ids.ts";
import { REPLAYED } from "../../events/records.ts";
import type { Episode } from "../../events/schema.ts";
import { gradeSignals, resultOf } from "../eval_tools/grades.ts";
import type { Doubt, EvalTool, ReadContext, Sample } from "../eval_tools/tool.ts";
import { asLabel } from "../fields.ts";
import { valueAt } from "../json.ts";
import { countSteps } from "../transcripts/steps.ts";
import { storedSteps } from "../transcripts/stored_steps.ts";
import { type Header, type LoggedSample, readLog } from "./log.ts";
import { chooseScorers, gradesOf, hasAbstained, isCheckerFault, type Scorers, summaryOf } from "./scorers.ts";
import { agreementSignals, logprobSignals } from "./signals.ts";
import { routeOfLog } from "./system.ts";
import { ownUsage } from "./transcript.ts";

export const inspect: EvalTool = {
  name: "inspect",
  noun: "Inspect log",
  // The `logs.json` of an eval set lists the headers of its logs, each under a file's name.
  recognises: (file) =>
    /\.eval$/i.test(file.path) ||
    (file.hasEntry("eval", "\\{") && file.hasKeys("version", "run_id", "task") &&
      !/^\{\s*"[^"]+\.(eval|json)"/.test(file.head)),
  read,
};

async function* read(path: string, context: ReadContext): AsyncGenerator<Sample> {
  const log = await readLog(path, (sample, header) => withoutText(sample, header, context));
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
  const numbers = new Set(samples.flatMap(({ id }) => (typeof id === "number" ? String(id) : [])));
  const logEditedAt = lastEditOf(samples);
  for (const logged of samples) {
    const sample = toSample(logged, header, scorers, context);
    sample.episode.signals!.push(...agreement.get(logged) ?? []);
    // A copy that was rescored later, from the log as it was before, does not lift an invalidation.
    const rank = [
      logged.invalidation != null,
      lastEditOf([logged]) ?? "",
      logEditedAt ?? "",
      header.status !== "started",
      gradesOf(logged).size,
    ];
    // To Inspect, the ids 1 and "1" are two samples.
    const task_id = typeof logged.id === "string" && numbers.has(logged.id) ? `"${logged.id}"` : sample.episode.task_id;
    yield { ...sample, summary, version: JSON.stringify(rank), episode: { ...sample.episode, route, task_id } };
  }
}

const runOf = ({ eval: spec }: Header): string => spec.eval_id || `${spec.run_id}-${spec.task_id}`;

const formerIdOf = ({ id, epoch }: LoggedSample, header: Header): string =>
  stableId("inspect", runOf(header), String(id), epoch);

function idOf(sample: LoggedSample, header: Header): string {
  const isNumberAsText = typeof sample.id === "string" && String(Number(sample.id)) === sample.id;
  return isNumberAsText ? stableId(formerIdOf(sample, header), "text") : formerIdOf(sample, header);
}

/** Inspect's agents claim completion by calling `submit`, unless the plan names another tool for it. */
function doneToolsOf({ plan }: Header, { options }: ReadContext): string[] {
  const renamed = plan?.steps.map(({ params }) => valueAt(params, ["submit", "name"]) ?? params?.submit_name) ?? [];
  return ["submit", ...renamed.filter((name) => typeof name === "string"), ...options.doneTools ?? []];
}

/** Counts and classifies the steps as each sample is read, so that a large log's text is never held at once. */
function withoutText(sample: LoggedSample, header: Header, context: ReadContext): LoggedSample {
  const { steps, request } = sample.transcript;
  const run = { steps, turns: [{ request, isFinished: true }], doneTools: doneToolsOf(header, context) };
  context.onTranscript?.(idOf(sample, header), run);
  const bare = steps.map(({ message: _, calls, ...step }) => ({
    ...step,
    calls: calls?.map(({ name, isError }) => ({ name, isError })),
  }));
  return {
    ...sample,
    features: countSteps(steps.map(({ calls }) => ({ calls }))).signals,
    steps: steps.some(({ calls }) => calls) ? storedSteps(run) : undefined,
    transcript: { ...sample.transcript, steps: bare, request: undefined },
  };
}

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
  const { signals, ...counts } = countSteps(transcript.steps.map(() => ({})), { totals });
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
    loggedAt: created ?? undefined,
    steps: sample.steps,
    formerIds: [formerIdOf(sample, header)],
    episode: {
      episode_id: idOf(sample, header),
      task_family: asLabel(task),
      decision_seam: "answer",
      control: !ending.ending?.match(/stopped|crashed/) && hasAbstained(sample) ? "abstain" : "proceed",
      signals: [
        ...logprobSignals(sample, context),
        ...modelGraded.flatMap((name) => gradeSignals(name, grades.get(name))),
        ...sample.features!,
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
  header: Header,
  context: ReadContext,
): Pick<Episode, "ending" | "stop_reason"> {
  if (error != null) return { ending: "crashed", stop_reason: "error" };
  if (limit) return { ending: "stopped", stop_reason: asLabel(`${limit.type}_limit`) };
  const doneTools = doneToolsOf(header, context);
  if (transcript.steps.at(-1)?.calls?.some(({ name, isError }) => doneTools.includes(name) && !isError)) {
    return { ending: "done", stop_reason: "submitted" };
  }
  const reason = output?.choices?.[0]?.stop_reason ?? "";
  return Object.hasOwn(CUT_OFF, reason)
    ? { ending: "stopped", stop_reason: CUT_OFF[reason] }
    : { stop_reason: "completed" };
}
