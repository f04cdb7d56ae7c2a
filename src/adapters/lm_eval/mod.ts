/**
 * The `--log_samples` output of lm-evaluation-harness: an episode for each document and filter.
 *
 * @module
 */
import { dirname, join, resolve } from "node:path";
import { InputError, shown } from "../../errors.ts";
import { configHash, stableId } from "../../events/ids.ts";
import { gradeSignals, offScale, resultOf } from "../eval_tools/grades.ts";
import { routeOf } from "../eval_tools/route.ts";
import type { EvalTool, ReadContext, Sample, Summary } from "../eval_tools/tool.ts";
import { asLabel } from "../fields.ts";
import { valueAt } from "../json.ts";
import { originalName, plainName } from "../names.ts";
import { choicePrediction } from "./confidence.ts";
import { readRows, type Row } from "./rows.ts";
import { describeRun, namesBeside, resultsTimestamp } from "./run.ts";

const USUAL_METRICS = ["acc", "exact_match", "acc_norm", "em", "pass@1", "pass_at_1", "prompt_level_strict_acc"];

const isSamplesFile = (path: string): boolean => /^samples_.*\.jsonl?$/i.test(plainName(path));

/** A results file stands for the samples files of its run. */
export const lmEval: EvalTool = {
  name: "lm-eval",
  noun: "samples_<task>_<time>.jsonl file, which lm-eval writes with --log_samples",
  recognises: (file) =>
    file.hasKeys("doc_id", "filtered_resps") || (isSamplesFile(file.path) && file.hasKeys("doc_id")) ||
    (resultsTimestamp(file.path) !== undefined && file.hasKeys("n-shot")),
  mainFiles: (paths) => [...new Map(paths.flatMap(samplesFilesOf).map((path) => [resolve(path), path])).values()],
  read: readSamples,
};

function samplesFilesOf(path: string): string[] {
  const timestamp = resultsTimestamp(path);
  if (timestamp === undefined) return [path];
  return namesBeside(path).filter((name) => isSamplesFile(name) && originalName(name).includes(`_${timestamp}.`)).map((
    name,
  ) => join(dirname(path), name));
}

// The file is read twice, so that what holds for all of its rows is known without keeping their prompts in memory.
async function* readSamples(path: string, context: ReadContext): AsyncGenerator<Sample> {
  const { grades, filters, nDocuments, digest, first } = await survey(path);
  if (nDocuments === 0) return;
  const run = await describeRun(path, context);
  if (nDocuments < (run.nDocuments ?? 0)) {
    context.note(`${path} looks cut off: it has ${nDocuments} of the ${run.nDocuments} documents in its results file.`);
  }
  const metric = chooseMetric(path, run.task, grades, context);
  // A graded share, such as the acc of TruthfulQA mc2, is not about the top choice.
  const isBinary = metric !== undefined && [...grades.get(metric)!].every((grade) => Number(grade) % 1 === 0);
  const hasFilters = new Set(filters).size > 1;
  if (hasFilters) {
    context.note(`${run.task} grades each answer under several filters. Each is a task family of its own.`);
  }

  const byFilter = new Map([...new Set(filters)].map((filter) => {
    const name = [run.revision, run.shots != null && `${run.shots}-shot`, filter !== "none" && filter].filter(Boolean)
      .join("/");
    const value = run.figures?.[`${metric},${filter}`];
    const summary: Summary | undefined = typeof value === "number"
      ? { name: `lm-eval's ${metric} for ${path}${hasFilters ? ` under ${filter}` : ""}`, value }
      : undefined;
    const task_family = asLabel(hasFilters ? `${run.task}/${filter}` : run.task);
    return [filter, { task_family, summary, route: routeOf(name, { ...run.system, prompt: first?.prompt_hash }) }];
  }));
  const [benchmark, model, formerModel] = [run.task, run.model, run.modelInLayout ?? run.folder].map(asLabel);
  const [run_id, observed_at] = [run.timestamp ?? digest, run.timestamp?.replace(/T(\d\d)-(\d\d)-(.*)/, "T$1:$2:$3Z")];
  const { modelGraded = [] } = context.options;
  // A time and an answer tell a run from all others, in whichever folder a copy of it lies.
  const owner = run.timestamp ? configHash(first!.resps ?? first!.filtered_resps) : run.modelInLayout;

  let index = 0;
  for await (const { row, where } of readRows(path)) {
    const filter = filters[index++]!;
    const { task_family, summary, route } = byFilter.get(filter)!;
    const { doc_id } = row;
    const idOf = (owner?: string | null): string =>
      stableId("lm-eval", owner ?? null, run.task, run_id, doc_id, filter);
    yield {
      where,
      record: row,
      benchmark,
      result: metric === undefined ? undefined : resultOf(row[metric], "gold_label"),
      doubt: metric === undefined && modelGraded.some((name) => name in row) ? "opinion" : undefined,
      summary,
      question: questionOf(row),
      // The harness does not log which answers it took from its cache. It never takes a sampled one.
      isReplay: run.usesCache && !valueAt(row.arguments, ["gen_args_0", "arg_1", "do_sample"]),
      formerModel,
      namedBy: run.namedBy,
      formerIds: [idOf(run.modelInLayout)],
      formerIdsUnder: (stored) => stored.run_id === run_id && run.timestamp ? [idOf(stored.model), idOf()] : [],
      episode: {
        episode_id: idOf(owner),
        task_family,
        decision_seam: "answer",
        control: "proceed",
        ...(isBinary && choicePrediction(row, metric, run, context)),
        signals: modelGraded.flatMap((name) => gradeSignals(name, row[name])),
        run_id,
        observed_at,
        task_id: String(row.doc_id),
        model,
        route,
      },
    };
  }
}

function questionOf({ doc, doc_hash }: Row): string | undefined {
  if (typeof doc_hash === "string") return configHash(doc_hash);
  return doc && Object.keys(doc).length > 0 ? configHash(doc) : undefined;
}

interface Survey {
  /** The distinct values of each metric. */
  grades: Map<string, Set<unknown>>;
  /** The filter of each row. */
  filters: string[];
  nDocuments: number;
  /** Tells runs apart when the file's name has no timestamp. */
  digest: string;
  /** The first document. The hash of its prompt shows a change of wording that no setting does. */
  first?: Row;
}

async function survey(path: string): Promise<Survey> {
  const [grades, timesSeen] = [new Map<string, Set<unknown>>(), new Map<number, number>()];
  const filters: string[] = [];
  let digest = "";
  let first: Row | undefined;
  for await (const { row } of readRows(path)) {
    const times = (timesSeen.get(row.doc_id) ?? 0) + 1;
    timesSeen.set(row.doc_id, times);
    // Older versions repeat a document for each filter without naming it.
    filters.push(row.filter ?? (times > 1 ? `filter-${times}` : "none"));
    for (const name of metricsOf(row)) grades.set(name, (grades.get(name) ?? new Set()).add(row[name]));
    if (!first || row.doc_id < first.doc_id) first = row;
    digest = configHash([digest, row.doc_id, row.filtered_resps]);
  }
  return { grades, filters, nDocuments: timesSeen.size, digest, first };
}

const metricsOf = (row: Row): string[] =>
  Object.keys(row).filter((name) =>
    !/^(doc|target|arguments|(filtered_)?resps|filter|metrics|doc_id|\w+_hash)$/.test(name)
  );

function chooseMetric(path: string, task: string, grades: Survey["grades"], context: ReadContext): string | undefined {
  const { grade: wanted = [], modelGraded = [] } = context.options;
  const offered = `It has: ${[...grades.keys()].join(", ") || "none"}.`;
  const isUsable = (name: string): boolean =>
    grades.has(name) && !modelGraded.includes(name) && offScale([...grades.get(name)!]) === undefined;
  const candidates = wanted.length ? wanted : USUAL_METRICS;
  const metric = candidates.find(isUsable);
  for (const name of metric === undefined ? candidates : candidates.slice(0, candidates.indexOf(metric))) {
    const odd = offScale([...grades.get(name) ?? []]);
    if (odd !== undefined) context.note(`${task}: ${name} gives no outcome, because it has the grade ${shown(odd)}.`);
  }
  if (metric === undefined && wanted.length) {
    throw new InputError(`${path} has no metric ${shown(wanted[0])} that a checker grades from 0 to 1`, offered);
  }
  if (metric === undefined) {
    context.note(`${task}: outcomes are unknown until --metric names a pass-or-fail metric. ${offered}`);
  } else if (!wanted.length && USUAL_METRICS.filter(isUsable).length > 1) {
    context.note(`Where a task has several metrics, outcomes come from ${metric}. --metric chooses another.`);
  }
  return metric;
}
