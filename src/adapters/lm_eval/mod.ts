/**
 * The `--log_samples` output of lm-evaluation-harness: an episode for each document and filter.
 *
 * @module
 */
import { basename, dirname, join } from "node:path";
import { InputError, shown } from "../../errors.ts";
import { configHash, stableId } from "../../events/ids.ts";
import { openInput } from "../../text/files.ts";
import { asLabel } from "../fields.ts";
import { gradeSignals, offScale, resultOf } from "../eval_tools/grades.ts";
import type { EvalTool, ReadContext, Sample } from "../eval_tools/tool.ts";
import { choicePrediction } from "./confidence.ts";
import { readRows, type Row } from "./rows.ts";
import { describeRun, resultsTimestamp } from "./run.ts";

const USUAL_METRICS = ["acc", "exact_match", "acc_norm", "em", "pass@1", "prompt_level_strict_acc"];

const isSamplesFile = (path: string): boolean => /^samples_.*\.jsonl?$/i.test(basename(path));

/** The reader for one import. A results file stands for the samples files of its run. */
export function lmEval(): EvalTool {
  return {
    fileKind: "samples_<task>_<time>.jsonl file, which lm-eval writes with --log_samples",
    isCandidate: isSamplesFile,
    async *read(path, context) {
      const timestamp = resultsTimestamp(path);
      if (timestamp === undefined) return yield* readSamples(path, context);
      (await openInput(path)).close();
      const names = [...Deno.readDirSync(dirname(path))].map(({ name }) => name).sort();
      for (const name of names.filter((name) => isSamplesFile(name) && name.includes(`_${timestamp}.`))) {
        yield* readSamples(join(dirname(path), name), context);
      }
    },
  };
}

// The file is read twice, so that what holds for all of its rows is known without keeping their prompts in memory.
async function* readSamples(path: string, context: ReadContext): AsyncGenerator<Sample> {
  const { grades, filters, nDocuments, digest } = await survey(path);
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

  let index = 0;
  for await (const { row, where } of readRows(path)) {
    const filter = filters[index++]!;
    const route = [run.shots != null && `${run.shots}-shot`, filter !== "none" && filter].filter(Boolean).join("/");
    yield {
      where,
      record: row,
      benchmark: asLabel(run.task),
      result: metric === undefined ? undefined : resultOf(row[metric], "gold_label"),
      episode: {
        episode_id: stableId("lm-eval", run.namedModel ?? null, run.task, run.timestamp ?? digest, row.doc_id, filter),
        task_family: asLabel(hasFilters ? `${run.task}/${filter}` : run.task),
        decision_seam: "answer",
        control: "proceed",
        ...(isBinary && choicePrediction(row, metric, run)),
        signals: context.options.modelGraded?.flatMap((name) => gradeSignals(name, row[name])),
        run_id: run.timestamp ?? digest,
        observed_at: run.timestamp?.replace(/T(\d\d)-(\d\d)-(.*)/, "T$1:$2:$3Z"),
        task_id: String(row.doc_id),
        model: asLabel(run.model),
        route: route ? asLabel(route) : undefined,
      },
    };
  }
}

interface Survey {
  /** The distinct values of each metric. */
  grades: Map<string, Set<unknown>>;
  /** The filter of each row. */
  filters: string[];
  nDocuments: number;
  /** Tells runs apart when the file's name has no timestamp. */
  digest: string;
}

async function survey(path: string): Promise<Survey> {
  const [grades, timesSeen] = [new Map<string, Set<unknown>>(), new Map<number, number>()];
  const filters: string[] = [];
  let digest = "";
  for await (const { row } of readRows(path)) {
    const times = (timesSeen.get(row.doc_id) ?? 0) + 1;
    timesSeen.set(row.doc_id, times);
    // Older versions repeat a document for each filter without naming it.
    filters.push(row.filter ?? (times > 1 ? `filter-${times}` : "none"));
    for (const name of metricsOf(row)) grades.set(name, (grades.get(name) ?? new Set()).add(row[name]));
    digest = configHash([digest, row.doc_id, row.filtered_resps]);
  }
  return { grades, filters, nDocuments: timesSeen.size, digest };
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
