/**
 * Reads what the user points to within a sample: a confidence, or the task family.
 *
 * @module
 */
import { InputError, shown } from "../../errors.ts";
import type { Signal } from "../../events/schema.ts";
import { isObject, valueAt } from "../json.ts";
import { asLabel, asNumber } from "../fields.ts";
import type { Sample } from "./tool.ts";

/** A path such as `scores.match.metadata.p` or `votes[0]`, from the sample or else from its `metadata`. */
function lookUp(record: unknown, path: string): unknown {
  const keys = path.split(/[.[\]]+/).filter(Boolean);
  return valueAt(record, ["metadata", ...keys]) ?? valueAt(record, keys);
}

/** The signal source that a `--confidence` path gives. */
export function sourceOf(path: string): string {
  return asLabel(path.replace(/^metadata\./, ""));
}

/** The confidence at a path, or undefined where the sample states none. */
export function statedConfidence({ record, where }: Sample, path: string, scale: number): Signal | undefined {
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

/** The task family at a path, or undefined where the sample has none. */
export function statedFamily({ record, where }: Sample, path: string): string | undefined {
  const found = lookUp(record, path);
  if (isObject(found)) throw new InputError(`${where}: ${path} must be a name, found ${shown(found)}`);
  return found == null || found === "" ? undefined : asLabel(String(found));
}

/** The error for a path that no sample has. */
export function pathNotFound(flag: string, path: string, example: unknown): InputError {
  const metadata = valueAt(example, ["metadata"]);
  const keys = isObject(metadata) ? Object.keys(metadata).slice(0, 20) : [];
  return new InputError(
    `no sample has a value at ${flag} ${shown(path)}`,
    keys.length
      ? `The first sample's metadata has: ${keys.map(shown).join(", ")}.`
      : "Write the keys from the sample down, with dots between them.",
  );
}
