/**
 * Imports the runs of SWE-agent and mini-swe-agent, with the grades of the SWE-bench harness as outcomes.
 *
 * @module
 */
import { resolve } from "node:path";
import { InputError } from "../../errors.ts";
import { statOf } from "../../text/paths.ts";
import type { Source } from "../adapter.ts";
import { Probe } from "../probe.ts";
import { instanceIn, runFolderOf } from "../transcripts/formats/mini_swe_agent.ts";
import { formatOf } from "../transcripts/formats/mod.ts";
import { type Run, Runs, type TranscriptOptions } from "../transcripts/runs.ts";
import { modelLabel } from "../transcripts/transcript.ts";
import { filesUnder } from "../walk.ts";
import { attachGrades, gradeFilesBeside, isGradeFile } from "./grades.ts";

export interface SweAgentOptions extends TranscriptOptions {
  /** Reports, run summaries or folders of them. Unless given, they are looked for beside the runs. */
  results?: string[];
}

export function sweAgentSource({ results = [], ...options }: SweAgentOptions = {}): Source {
  return {
    name: "swe-agent",
    noun: "SWE-agent trajectory",
    recognises: (file) => formatOf(file)?.command === "swe-agent" || isGradeFile(file),
    adapter: (paths) =>
      async function* (context) {
        const chosen = results.flatMap(gradeFilesUnder);
        const runs = new Runs({ ...context, namedPaths: [...context.namedPaths ?? [], ...chosen] }, options);
        const given = (await runs.read(paths)).map((path) => resolve(path));
        if (context.soughtKey) return;
        takeModelsFromBatches(runs.all());
        const folders = [...new Set(runs.all().map(({ path }) => runFolderOf(path)))];
        const files = chosen.length ? chosen : [...new Set([...given, ...folders.flatMap(gradeFilesBeside)])];
        await attachGrades(runs, files, chosen.length > 0);
        if (!folders.length && given.length) context.note("SWE-bench results were found, but no trajectory for them.");
        yield* runs.records();
      },
  };
}

/** A run that crashed at its start names no model. It takes that of its batch, if the other runs name just one. */
function takeModelsFromBatches(runs: Run[]): void {
  const nameless = runs.filter(({ path, episode }) => !episode.model && instanceIn(path));
  for (const [folder, batch] of Map.groupBy(nameless, ({ path }) => runFolderOf(path))) {
    const others = filesUnder(folder).filter((path) => instanceIn(path) && runFolderOf(path) === folder);
    const names = others.map((path) => new Probe(path)).flatMap((file) =>
      /"model_name":\s*"([^"\\]+)"/.exec(file.head + file.tail)?.[1] ?? []
    );
    if (new Set(names).size === 1) { for (const { episode } of batch) episode.model = modelLabel(names[0]!); }
  }
}

function gradeFilesUnder(path: string): string[] {
  const info = statOf(path);
  if (!info) throw new InputError(`--results ${path}: no such file or folder`, "Check the path.");
  const files = (info.isDirectory ? filesUnder(path) : [path]).filter((file) => isGradeFile(new Probe(file)));
  if (files.length) return files;
  throw new InputError(
    `--results ${path} holds no SWE-bench result`,
    "Give the harness's report.json files, or its run summary, which has resolved_ids.",
  );
}
