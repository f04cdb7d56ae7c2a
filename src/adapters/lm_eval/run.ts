/**
 * A samples file names neither its model nor its task. This finds them in its name, its folder and its results file.
 *
 * @module
 */
import { basename, dirname, join, resolve } from "node:path";
import { z } from "zod";
import { readText } from "../../text/files.ts";
import { parseWith } from "../../text/issues.ts";
import { shaping } from "../eval_tools/route.ts";
import type { ReadContext, Sample } from "../eval_tools/tool.ts";
import { amount, anyFields } from "../fields.ts";
import { parsePythonJson, valueAt } from "../json.ts";
import { fileAt, originalName } from "../names.ts";
import { LAYOUT_ADVICE } from "../records.ts";

const TIMESTAMP = String.raw`\d{4}-\d\d-\d\dT\d\d-\d\d-\d\d(?:\.\d+)?`;
const SAMPLES_NAME = new RegExp(`^(?:samples_)?(.+?)(?:_(${TIMESTAMP}).*)?(?:\\.jsonl?)?$`, "i");
// It is called results, unless --output_path gave it another name.
const RESULTS_NAME = new RegExp(`^(?!samples_).+_(${TIMESTAMP})\\.json$`, "i");

const byTask = <Schema extends z.ZodType>(schema: Schema) => z.record(z.string(), schema).nullish();

const resultsSchema = z.looseObject({
  "model_name": z.string().nullish(),
  "config": anyFields.nullish(),
  "configs": byTask(z.looseObject({ output_type: z.string().nullish(), target_delimiter: z.string().nullish() })),
  "results": byTask(anyFields),
  "versions": byTask(z.unknown()),
  "n-shot": byTask(amount),
  "n-samples": byTask(z.object({ effective: amount })),
});

export interface Run {
  task: string;
  /** As in the file's name, with dashes for colons. */
  timestamp?: string;
  model: string;
  /** The model as the default layout names it. Earlier releases put this into every id. */
  modelInLayout?: string;
  namedBy: Sample["namedBy"];
  folder: string;
  outputType?: string | null;
  /** What stands between the prompt and a choice. */
  delimiter: string;
  shots?: number | null;
  nDocuments?: number | null;
  /** What shapes the run. */
  system: Record<string, unknown>;
  /** The checkpoint, where the model's arguments name one. */
  revision?: unknown;
  usesCache: boolean;
  /** The harness's own figures, by `metric,filter`. */
  figures?: Record<string, unknown>;
}

/** The timestamp in the name of a results file; undefined for any other file. */
export const resultsTimestamp = (path: string): string | undefined => RESULTS_NAME.exec(originalName(path))?.[1];

/** The names of the files beside this one. */
export const namesBeside = (path: string): string[] =>
  [...Deno.readDirSync(dirname(path))].map(({ name }) => name).sort();

export async function describeRun(path: string, { note, settings }: ReadContext): Promise<Run> {
  const [, task = basename(path), timestamp] = SAMPLES_NAME.exec(originalName(path)) ?? [];
  const usual = timestamp && fileAt(join(dirname(path), `results_${timestamp}.json`));
  const name = timestamp && !usual && namesBeside(path).find((name) => resultsTimestamp(name) === timestamp);
  const file = usual || (name && join(dirname(path), name));
  const results = file
    ? parseWith(resultsSchema, parsePythonJson(await readText(file), file), file, LAYOUT_ADVICE)
    : undefined;
  if (!results) {
    note(
      `${path} has no results file beside it, so its checkpoint and settings are unknown, and the kind of task is judged from its rows.`,
    );
  }

  const folder = basename(dirname(resolve(path)));
  const folderModel = folder.includes("__") ? folder.replaceAll("__", "/") : undefined;
  const namedModel = results?.model_name || folderModel;
  if (!namedModel && !settings.model) note(`The model is named after the folder ${folder}. --set model=NAME names it.`);
  return {
    task,
    timestamp,
    model: namedModel ?? folder,
    modelInLayout: usual ? namedModel : folderModel,
    namedBy: results?.model_name ? undefined : folderModel ? "convention" : "guess",
    folder,
    outputType: results?.configs?.[task]?.output_type,
    delimiter: results?.configs?.[task]?.target_delimiter ?? " ",
    shots: results?.["n-shot"]?.[task],
    nDocuments: results?.["n-samples"]?.[task]?.effective,
    system: results ? systemOf(results, task) : {},
    revision: valueAt(asFields(results?.config?.model_args), ["revision"]),
    usesCache: Boolean(results?.config?.use_cache),
    figures: results?.results?.[task],
  };
}

/** Of a task's configuration: its names, its data, and how its answers are graded. */
const NOT_THE_PROMPT =
  /^(task|task_alias|tag|group\w*|dataset_\w+|output_type|metric_list|filter_list|process_results|\w*decontaminat\w*|unsafe_code|metadata)$/;

function systemOf(results: z.infer<typeof resultsSchema>, task: string): Run["system"] {
  const { model_args, gen_kwargs, fewshot_seed, ...config } = results.config ?? {};
  return {
    run: shaping(config, /^(limit|bootstrap_iters)$/),
    model: shaping(asFields(model_args)),
    generation: shaping(asFields(gen_kwargs)),
    // This seed picks the examples in the prompt.
    examples: results["n-shot"]?.[task] ? fewshot_seed : undefined,
    task: shaping(results.configs?.[task], NOT_THE_PROMPT),
    version: results.versions?.[task],
    chat: [results.chat_template, results.system_instruction, results.fewshot_as_multiturn || undefined],
    hashes: [results.chat_template_sha, results.system_instruction_sha],
  };
}

// Arguments are logged as they were given: as `a=1,b=2` or as an object.
function asFields(given: unknown): unknown {
  if (typeof given !== "string") return given;
  return Object.fromEntries(given.split(",").filter(Boolean).map((pair) => pair.trim().split(/=(.*)/s, 2)));
}
