/**
 * Reads what the user points to within a sample: confidences, the task family and tags.
 *
 * @module
 */
import { InputError, shown } from "../../errors.ts";
import type { Signal } from "../../events/schema.ts";
import { tagName } from "../../events/tags.ts";
import { asLabel, asNumber } from "../fields.ts";
import { isObject, valueAt } from "../json.ts";
import type { EvalOptions, ReadContext, Sample } from "./tool.ts";

export class Stated {
  readonly #confidences: string[];
  readonly #tags: Map<string, string>;
  readonly #largest = new Map<string, number>();
  readonly #found = new Set<string>();
  #example: unknown;

  constructor(private readonly options: EvalOptions) {
    const { confidence = [], scale, tag = [] } = options;
    if (scale !== undefined && confidence.length === 0) throw new InputError("--scale needs --confidence");
    this.#confidences = [...new Map(confidence.map((path) => [sourceOf(path), path])).values()];
    this.#tags = tagPaths(tag);
  }

  /** The sample with what the options pick from its record, and without the record. */
  applyTo({ record, ...sample }: Sample, { settings, tally }: ReadContext): Sample {
    const { scale = 1, taskFamily } = this.options;
    this.#example ??= record;
    const nameAt = (path: string, otherwise: string): string | undefined => {
      const found = lookUp(record, path);
      if (isObject(found)) throw new InputError(`${sample.where}: ${path} must be a name, found ${shown(found)}`);
      if (found == null || found === "") return void tally(`no value at ${path}, so ${otherwise}.`);
      this.#found.add(path);
      return asLabel(String(found));
    };
    const family = taskFamily && nameAt(taskFamily, "the task family is the tool's own");
    const episode = inFamily(sample, settings.task_family ?? (family || undefined));

    for (const [name, path] of this.#tags) {
      const value = nameAt(path, `they lack the tag ${name}`);
      if (value !== undefined) episode.tags = { ...episode.tags, [name]: value };
    }
    for (const path of this.#confidences) {
      const signal = confidenceAt(record, path, scale, sample.where);
      if (!signal) {
        tally(`no confidence at ${path}.`);
        continue;
      }
      this.#largest.set(path, Math.max(signal.value, this.#largest.get(path) ?? 0));
      if (path === this.#confidences[0] && episode.predicted_success == null) {
        Object.assign(episode, { predicted_success: signal.value, prediction_source: signal.source });
      } else episode.signals = [...episode.signals ?? [], signal];
    }
    const { task_family, task_id } = episode;
    // The store keeps the family that the user chose apart from the log's own.
    const chosen = task_family === sample.episode.task_family ? undefined : { task_family, task_id };
    return {
      ...sample,
      episode: { ...episode, task_family: sample.episode.task_family, task_id: sample.episode.task_id },
      chosen,
    };
  }

  /** Refuses a path that no sample had. */
  finish(note: ReadContext["note"]): void {
    const { scale = 1, taskFamily } = this.options;
    if (taskFamily !== undefined && !this.#found.has(taskFamily)) throw this.#notFound("--task-family", taskFamily);
    for (const path of this.#tags.values()) if (!this.#found.has(path)) throw this.#notFound("--tag", path);
    for (const path of this.#confidences) {
      if (!this.#largest.has(path)) throw this.#notFound("--confidence", path);
      if (scale > 1 && this.#largest.get(path)! <= 1 / scale) {
        note(`No value of ${path} is above 1. Check that --scale ${scale} is right.`);
      }
    }
  }

  #notFound(flag: string, path: string): InputError {
    const offered = HOMES.flatMap((home) => {
      const fields = valueAt(this.#example, [home]);
      const keys = isObject(fields) ? Object.keys(fields).slice(0, 20) : [];
      return keys.length ? `The first sample's ${home} has: ${keys.map(shown).join(", ")}.` : [];
    });
    return new InputError(
      `no sample has a value at ${flag} ${shown(path)}`,
      offered.join(" ") || "Write the keys from the sample down, with dots between them.",
    );
  }
}

/** Where the tools keep the user's own fields. A path may leave these out. */
const HOMES = ["metadata", "doc", "vars"];

const keysOf = (path: string): string[] => path.split(/[.[\]]+/).filter(Boolean);

/** A path such as `scores.match.metadata.p` or `votes[0]`. */
function lookUp(record: unknown, path: string): unknown {
  const keys = keysOf(path);
  return valueAt(record, ["metadata", ...keys]) ?? valueAt(record, keys) ?? valueAt(record, ["doc", ...keys]) ??
    valueAt(record, ["vars", ...keys]);
}

/** The signal source that a `--confidence` path gives. */
const sourceOf = (path: string): string => asLabel(path.replace(/^metadata\./, ""));

function tagPaths(options: string[]): Map<string, string> {
  const advice = "Give the tag another name with --tag NAME=PATH.";
  const paths = new Map<string, string>();
  for (const option of options) {
    const [, given, path = option] = /^([^=]+)=(.+)$/s.exec(option) ?? [];
    const name = tagName(given ?? keysOf(path).findLast((key) => !/^\d+$/.test(key)) ?? path, advice);
    if ((paths.get(name) ?? path) !== path) throw new InputError(`two values of --tag have the name ${name}`, advice);
    paths.set(name, path);
  }
  return paths;
}

function confidenceAt(record: unknown, path: string, scale: number, where: string): Signal | undefined {
  const found = lookUp(record, path);
  if (found == null || found === "") return undefined;
  const value = asNumber(found);
  if (value === undefined) throw new InputError(`${where}: ${path} must be a number, found ${shown(found)}`);
  if (value < 0 || value > scale) {
    throw new InputError(
      `${where}: ${path} must be between 0 and ${scale}, found ${value}`,
      "Give the value that stands for certainty with --scale, such as --scale 100 for percentages.",
    );
  }
  return { source: sourceOf(path), name: "confidence", value: value / scale, kind: "probability" };
}

// Benchmarks number their tasks alike, so in a family of the user's making the number alone would fake repeats.
function inFamily({ episode, benchmark }: Sample, family = episode.task_family): Sample["episode"] {
  const isRegrouped = benchmark !== undefined && family !== episode.task_family;
  const task_id = isRegrouped ? `${benchmark.slice(0, 127)}/${episode.task_id}` : episode.task_id;
  return { ...episode, task_family: family, task_id };
}
