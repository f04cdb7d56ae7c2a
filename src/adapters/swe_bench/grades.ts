/**
 * The grades of the SWE-bench harness, and which runs they belong to. A grade names only its instance, which every
 * run of the benchmark shares, so the runs are told apart by where the file lies.
 *
 * @module
 */
import { basename, dirname, join, resolve, sep } from "node:path";
import { z } from "zod";
import { statOf } from "../../text/paths.ts";
import { valueAt } from "../json.ts";
import { fileAt, plainName, plainPath } from "../names.ts";
import { Probe } from "../probe.ts";
import { checker, checkVersion, documentOf } from "../records.ts";
import { runFolderOf } from "../transcripts/formats/mini_swe_agent.ts";
import { checked, type Run, type Runs } from "../transcripts/runs.ts";
import { entriesBeside, filesUnder } from "../walk.ts";

const ids = z.array(z.string()).default([]);
const checkSummary = checker(
  z.object({ resolved_ids: ids, unresolved_ids: ids, empty_patch_ids: ids, error_ids: ids, infra_failure_ids: ids }),
);
const checkReports = checker(
  z.record(z.string(), z.object({ resolved: z.boolean(), infra_failure: z.boolean().nullish() })),
);

/** Whether an instance was resolved; null where the harness blames its own environment. */
type Grade = boolean | null;

const LOG = "run_instance.log";

/** The harness writes no report for a patch that does not apply, and lists it among its own errors. */
export function isGradeFile(file: Probe): boolean {
  if (plainName(file.path) === LOG) {
    const hasFailed = [file.head, file.tail].some((text) => text.includes(">>>>> Patch Apply Failed"));
    return hasFailed && !fileAt(join(dirname(file.path), "report.json"));
  }
  return file.hasKeys("resolved_ids") || file.hasKeys("total_instances", "resolved_instances") ||
    file.hasKeys("patch_exists");
}

async function gradesIn(path: string, runs: Runs): Promise<Map<string, Grade>> {
  if (plainName(path) === LOG) return new Map([[basename(dirname(resolve(path))), false]]);
  const document = await documentOf(path);
  if (valueAt(document, ["resolved_ids"]) === undefined) {
    // A flat report names its instance only by its folder.
    const isFlat = valueAt(document, ["patch_exists"]) !== undefined;
    const reports = checkReports(isFlat ? { [basename(dirname(resolve(path)))]: document } : document, path);
    return new Map(Object.entries(reports).map(([id, report]) => [id, report.infra_failure ? null : report.resolved]));
  }
  const version = valueAt(document, ["schema_version"]);
  if (typeof version === "number") checkVersion(path, version, "2", runs.note);
  const summary = checkSummary(document, path);
  const graded = (list: string[], grade: Grade): [string, Grade][] => list.map((id) => [id, grade]);
  return new Map([
    ...graded(
      summary.error_ids.filter((id) => logsOf(path, id, LOG).some((log) => isGradeFile(new Probe(log)))),
      false,
    ),
    ...graded(summary.empty_patch_ids, false),
    ...graded(summary.unresolved_ids, false),
    ...graded(summary.resolved_ids, true),
    ...graded(summary.infra_failure_ids, null),
  ]);
}

/** An instance's file in the logs beside a summary, which is named MODEL.RUN.json. Either name may hold dots. */
export function logsOf(summary: string, instance: string, name: string): string[] {
  const stem = basename(plainPath(summary), ".json");
  return [...stem.matchAll(/\./g)].map(({ index }) =>
    join(dirname(summary), "logs/run_evaluation", stem.slice(index + 1), stem.slice(0, index), basename(instance), name)
  ).flatMap((path) => fileAt(path) ?? []);
}

/** The grades in a run's folder, and summaries up to two folders above it that are named for it: MODEL.RUN.json. */
export function gradeFilesBeside(folder: string): string[] {
  const filesIn = (dir: string, ending: string): string[] =>
    entriesBeside(dir).filter(({ name, isFile }) => isFile && plainPath(name).endsWith(ending)).map(({ path }) => path);
  const logs = statOf(join(folder, "logs"))?.isDirectory ? filesUnder(join(folder, "logs")) : [];
  return [
    ...filesIn(folder, ".json").filter((path) => !plainPath(path).endsWith(".traj.json")),
    ...logs.filter((path) => ["report.json", LOG].includes(plainName(path))),
    ...["..", "../.."].flatMap((up) => filesIn(join(folder, up), `.${basename(folder)}.json`)),
  ].sort().filter((path) => isGradeFile(new Probe(path)));
}

/** @param isChosen Whether the user named the files, and so vouches for them. */
export async function attachGrades(runs: Runs, files: string[], isChosen: boolean): Promise<void> {
  const byTask = Map.groupBy(runs.all(), ({ episode }) => episode.task_id);
  const folderOf = new Map(runs.all().map((run) => [run, runFolderOf(run.path)]));
  const folders = [...new Set(folderOf.values())];
  const grades = new Map<Run, Set<Grade>>();
  const unclear = new Set<Run>();
  const used = new Set<string>();

  for (const file of files) {
    const owners = ownersOf(resolve(file), folders);
    for (const [task, grade] of await runs.attempt(file, () => gradesIn(file, runs)) ?? []) {
      const candidates = (byTask.get(task) ?? []).filter((run) =>
        !owners.length || owners.includes(folderOf.get(run)!)
      );
      if (candidates.length === 1 && (owners.length || isChosen || folders.length === 1)) {
        grades.getOrInsert(candidates[0]!, new Set()).add(grade);
        used.add(file);
        candidates[0]!.origin?.paths.push(file);
      } else for (const run of candidates) unclear.add(run);
    }
  }

  if (used.size && !isChosen) {
    runs.note(`The outcomes are from ${[...used][0]}${used.size > 1 ? ` and ${used.size - 1} more files` : ""}.`);
  }

  for (const run of runs.all()) {
    const found = [...grades.get(run) ?? []];
    const unknown = (reason: string, advice: string): void =>
      runs.tally(`${reason}, so the outcome is unknown. ${advice}`);
    if (found.includes(null)) unknown("the grading environment failed", "Grade them again.");
    else if (found.length === 1) run.result = checked(found[0]!);
    else if (found.length) unknown("two results disagree", "Choose one with --results.");
    else if (unclear.has(run)) unknown("a result could be another run's", "Import each batch with its own --results.");
    else unknown("no SWE-bench result", "--results names reports or a run summary.");
  }
}

/** The run folders that a file of grades is named for, or else the one that it lies in. */
function ownersOf(path: string, folders: string[]): string[] {
  const named = folders.filter((folder) =>
    plainPath(path).endsWith(`.${basename(folder)}.json`) ||
    path.includes(join(sep, "run_evaluation", basename(folder), sep))
  );
  return named.length ? named : folders.filter((folder) => path.startsWith(folder + sep)).sort().slice(-1);
}

/** The failed tests in the first report among these files. A summary's reports are looked for beside it. */
export async function failedTestsIn(files: string[], instance?: string): Promise<string[] | undefined> {
  const reports = files.flatMap((file) =>
    plainName(file) === "report.json" ? file : logsOf(file, instance ?? "", "report.json")
  );
  for (const path of reports.filter(statOf)) {
    const document = await documentOf(path);
    const status = [document, ...Object.values(document ?? {})].map((report) => valueAt(report, ["tests_status"])).find(
      Boolean,
    );
    const failed = (group: string): unknown => valueAt(status, [group, "failure"]) ?? [];
    if (status) return ["FAIL_TO_PASS", "PASS_TO_PASS"].flatMap(failed).map(String);
  }
}
