/**
 * A samples file names neither its model nor its task. This finds them in its name, its folder and its results file.
 *
 * @module
 */
import { existsSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { z } from "zod";
import { readText } from "../../text/files.ts";
import { parseWith } from "../../text/issues.ts";
import { LAYOUT_ADVICE } from "../eval_tools/documents.ts";
import { parsePythonJson } from "../json.ts";
import { amount } from "../fields.ts";
import type { ReadContext } from "../eval_tools/tool.ts";

const TIMESTAMP = String.raw`\d{4}-\d\d-\d\dT\d\d-\d\d-\d\d(?:\.\d+)?`;
const SAMPLES_NAME = new RegExp(`^(?:samples_)?(.+?)(?:_(${TIMESTAMP}))?(?:\\.jsonl?)?$`, "i");
const RESULTS_NAME = new RegExp(`^results_(${TIMESTAMP})\\.json$`, "i");

const byTask = <Schema extends z.ZodType>(schema: Schema) => z.record(z.string(), schema).nullish();

const resultsSchema = z.object({
  "model_name": z.string().nullish(),
  "configs": byTask(z.object({ output_type: z.string().nullish(), target_delimiter: z.string().nullish() })),
  "n-shot": byTask(amount),
  "n-samples": byTask(z.object({ effective: amount })),
});

export interface Run {
  task: string;
  /** As in the file's name, with dashes for colons. */
  timestamp?: string;
  /** The model, where the harness itself named it. */
  namedModel?: string;
  model: string;
  outputType?: string | null;
  /** What stands between the prompt and a choice. */
  delimiter: string;
  shots?: number | null;
  nDocuments?: number | null;
}

/** The timestamp in the name of a results file; undefined for any other file. */
export const resultsTimestamp = (path: string): string | undefined => RESULTS_NAME.exec(basename(path))?.[1];

export async function describeRun(path: string, { note, settings }: ReadContext): Promise<Run> {
  const [, task = basename(path), timestamp] = SAMPLES_NAME.exec(basename(path)) ?? [];
  const resultsPath = join(dirname(path), `results_${timestamp}.json`);
  const results = timestamp && existsSync(resultsPath)
    ? parseWith(resultsSchema, parsePythonJson(await readText(resultsPath), resultsPath), resultsPath, LAYOUT_ADVICE)
    : undefined;
  if (!results) note(`${path} has no results file beside it, so the kind of task is judged from its rows.`);

  const folder = basename(dirname(resolve(path)));
  const namedModel = results?.model_name || (folder.includes("__") ? folder.replaceAll("__", "/") : undefined);
  if (!namedModel && !settings.model) note(`The model is named after the folder ${folder}. --set model=NAME names it.`);
  return {
    task,
    timestamp,
    namedModel,
    model: namedModel ?? folder,
    outputType: results?.configs?.[task]?.output_type,
    delimiter: results?.configs?.[task]?.target_delimiter ?? " ",
    shots: results?.["n-shot"]?.[task],
    nDocuments: results?.["n-samples"]?.[task]?.effective,
  };
}
