/**
 * Reads the JSON of other systems.
 *
 * @module
 */
import { FILE_LIMITS, parseJson } from "../text/files.ts";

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
  // Nearly all is plain JSON, and to scan its text first would take longer than to parse it.
  try {
    const value = /^[[\s]{999}/.test(text) ? undefined : JSON.parse(text);
    if (value !== undefined && !isDeeperThan(FILE_LIMITS.nesting, value)) return value;
  } catch {
    // The careful way below reads the constants, or names the fault.
  }
  const hasConstant = /[:,[]\s*-?(NaN|Infinity)/.test(text);
  const json = hasConstant
    ? text.replace(STRING_OR_CONSTANT, (token) => (token[0] === '"' ? token : AS_JSON[token]!))
    : text;
  return parseJson(json, where);
}

function isDeeperThan(levels: number, value: unknown): boolean {
  if (!isObject(value)) return false;
  if (levels === 0) return true;
  if (Array.isArray(value)) return value.some((inner) => isDeeperThan(levels - 1, inner));
  for (const key in value) if (isDeeperThan(levels - 1, value[key])) return true;
  return false;
}

/** What lies under the keys, or undefined. */
export function valueAt(root: unknown, keys: string[]): unknown {
  return keys.reduce((inner, key) => (isObject(inner) && Object.hasOwn(inner, key) ? inner[key] : undefined), root);
}

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null;
}
