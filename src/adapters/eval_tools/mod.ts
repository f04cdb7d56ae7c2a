/**
 * What the imports of all eval tools share: files and folders, the user's options, and the closing notes.
 *
 * @module
 */
import { join } from "node:path";
import { InputError, messageOf } from "../../errors.ts";
import type { Episode } from "../../events/schema.ts";
import type { Adapter } from "../adapter.ts";
import { UnusableFile } from "./documents.ts";
import { MODEL_GRADE } from "./grades.ts";
import { Remarks } from "./remarks.ts";
import { pathNotFound, sourceOf, statedConfidence, statedFamily } from "./stated.ts";
import type { EvalOptions, EvalTool, ReadContext, Sample } from "./tool.ts";

export type { EvalOptions, EvalTool } from "./tool.ts";

/** The adapter for one file of a tool, or for all of its files under a folder. */
export function evalAdapter(tool: EvalTool, path: string, options: EvalOptions = {}): Adapter {
  return async function* ({ settings, note }) {
    const { confidence = [], scale, taskFamily } = options;
    if (scale !== undefined && confidence.length === 0) throw new InputError("--scale needs --confidence");
    const paths = [...new Map(confidence.map((stated) => [sourceOf(stated), stated])).values()];
    const remarks = new Remarks();
    const largest = new Map<string, number>();
    let [example, hasFamily]: [unknown, boolean] = [undefined, false];

    for await (const sample of samplesUnder(path, tool, { options, settings, note, tally: remarks.tally })) {
      example ??= sample.record;
      const family = taskFamily === undefined ? undefined : statedFamily(sample, taskFamily);
      if (family) hasFamily = true;
      else if (taskFamily) remarks.tally(`no value at ${taskFamily}, so the task family is the tool's own.`);
      const episode = inFamily(sample, settings.task_family ?? family);

      for (const stated of paths) {
        const signal = statedConfidence(sample, stated, scale ?? 1);
        if (!signal) {
          remarks.tally(`no confidence at ${stated}.`);
          continue;
        }
        largest.set(stated, Math.max(signal.value, largest.get(stated) ?? 0));
        if (stated === paths[0] && episode.predicted_success == null) {
          Object.assign(episode, { predicted_success: signal.value, prediction_source: signal.source });
        } else episode.signals = [...episode.signals ?? [], signal];
      }

      remarks.add({ ...episode, ...settings }, sample.result, episode.signals?.filter(isModelGrade) ?? []);
      yield { ...episode, signals: episode.signals?.length ? episode.signals : undefined };
      // No event for an unknown outcome: it would overrule a label that a person has added since.
      if (sample.result) yield { type: "outcome", episode_id: episode.episode_id, ...sample.result };
    }

    if (taskFamily !== undefined && !hasFamily) throw pathNotFound("--task-family", taskFamily, example);
    for (const stated of paths) {
      if (!largest.has(stated)) throw pathNotFound("--confidence", stated, example);
      if (scale && scale > 1 && largest.get(stated)! <= 1 / scale) {
        note(`No value of ${stated} is above 1. Check that --scale ${scale} is right.`);
      }
    }
    remarks.notes().forEach((message) => note(message));
  };
}

const isModelGrade = ({ name }: { name: string }): boolean => name === MODEL_GRADE;

// Benchmarks number their tasks alike, so in a family of the user's making the number alone would fake repeats.
function inFamily({ episode, benchmark }: Sample, family = episode.task_family): Episode {
  const isRegrouped = benchmark !== undefined && family !== episode.task_family;
  const task_id = isRegrouped ? `${benchmark.slice(0, 127)}/${episode.task_id}` : episode.task_id;
  return { type: "episode", ...episode, task_family: family, task_id };
}

async function* samplesUnder(path: string, tool: EvalTool, context: ReadContext): AsyncGenerator<Sample> {
  const isFolder = await Deno.stat(path).then(({ isDirectory }) => isDirectory, () => false);
  let nSamples = 0;
  for (const file of isFolder ? filesUnder(path).filter(tool.isCandidate) : [path]) {
    try {
      const before = nSamples;
      for await (const sample of tool.read(file, context)) {
        nSamples++;
        yield sample;
      }
      if (nSamples === before) throw new UnusableFile(`${file} holds no samples`, "Run the tool with sample logs on.");
    } catch (error) {
      if (!isFolder || !(error instanceof UnusableFile)) throw error;
      context.note(`Skipped: ${error.message}.`);
    }
  }
  if (nSamples === 0) throw new InputError(`${path} holds no ${tool.fileKind}`, "Check the path and the command.");
}

/** The files under a folder, in a fixed order. Hidden entries and `node_modules` are left out. */
export function filesUnder(folder: string): string[] {
  let entries: Deno.DirEntry[];
  try {
    entries = [...Deno.readDirSync(folder)];
  } catch (error) {
    throw new InputError(`${folder} cannot be read: ${messageOf(error)}`);
  }
  return entries.filter(({ name }) => !name.startsWith(".") && name !== "node_modules")
    .flatMap(({ name, isDirectory }) => (isDirectory ? filesUnder(join(folder, name)) : [join(folder, name)])).sort();
}
