/**
 * Reads the JSON of other systems.
 *
 * @module
 */
import { parseJson } from "../text/files.ts";

// A string is matched whole, even if cut off, so that the letters NaN inside it are left alone.
const STRING_OR_CONSTANT = /"[^"\\]*(?:\\.[^"\\]*)*"?|NaN|Infinity/gs;
const AS_JSON: Record<string, string> = { NaN: "null", Infinity: "1e999" };

/**
 * Parses JSON as Python writes it. NaN becomes null.
 *
 * ```ts
 * import assert from "node:assert/strict";
 *
 * assert.deepEqual(parsePythonJson('[NaN, -Infinity, "a, NaN"]', "log.json"), [null, -Infinity, "a, NaN"]);
 * ```
 */
export function parsePythonJson(text: string, where: string): unknown {
  const hasConstant = /[:,[]\s*-?(NaN|Infinity)/.test(text);
  const json = hasConstant
    ? text.replace(STRING_OR_CONSTANT, (token) => (token[0] === '"' ? token : AS_JSON[token]!))
    : text;
  return parseJson(json, where);
}

/** What lies under the keys, or undefined. */
export function valueAt(root: unknown, keys: string[]): unknown {
  return keys.reduce((inner, key) => (isObject(inner) && Object.hasOwn(inner, key) ? inner[key] : undefined), root);
}

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null;
}
