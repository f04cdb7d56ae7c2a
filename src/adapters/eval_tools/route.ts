/**
 * The one rule for what makes two runs the same system: everything that the tool records as shaping a run, except the
 * settings known to change no answer. A setting that metacog has never seen therefore keeps runs apart.
 *
 * @module
 */
import { configHash } from "../../events/ids.ts";
import { EVENT_LIMITS } from "../../events/limits.ts";
import { asLabel } from "../fields.ts";
import { isObject } from "../json.ts";

// Compared in lower case and without underscores, since the tools spell them differently.
const WITHOUT_EFFECT = new RegExp(`^(${
  [
    "apikey(envar)?|(auth|hf|access)?token|authorization",
    "(max)?retries|retryonerror|(attempt|streamidle|request)?timeout(ms)?|delay",
    "(max|adaptive)connections|numconcurrent|batch|(max)?batchsizes?",
    "device|devicemap|parallelize|(tensor|data|pipeline)parallelsize|gpumemoryutilization",
    "(use)?cache|cache(prompt|dir)|logprobs|toplogprobs|(input|output)?cost",
    // Another seed is what makes a repeat.
    "(random|numpy|torch)?seed",
  ].join("|")
})$`);

/** The settings that can change an answer, without the further ones that `others` matches. */
export function shaping(settings: unknown, others?: RegExp): unknown {
  if (!isObject(settings) || Array.isArray(settings)) return settings;
  const matters = (name: string): boolean =>
    !WITHOUT_EFFECT.test(name.toLowerCase().replace(/[_-]/g, "")) && !others?.test(name);
  return Object.fromEntries(Object.entries(settings).filter(([name]) => matters(name)));
}

/**
 * The route of a system: its name, and a hash of its settings if it has any.
 *
 * ```ts
 * import assert from "node:assert/strict";
 *
 * const route = (config: object) => routeOf("generate", { config: shaping(config) });
 * assert.equal(route({ max_retries: 3, top_p: null }), "generate");
 * assert.notEqual(route({ temperature: 0 }), route({ temperature: 1 }));
 * ```
 */
export function routeOf(name: string, settings: Record<string, unknown>): string | undefined {
  const stated = withoutBlanks(settings);
  const parts = [name && asLabel(name), stated !== undefined && configHash(stated).slice(0, 8)].filter(Boolean);
  return parts.join("-").slice(-EVENT_LIMITS.labelLength) || undefined;
}

/** Leaves out what is null or empty, which one version of a tool writes and the next does not. */
export function withoutBlanks(value: unknown): unknown {
  // Python prints a function with its place in memory.
  if (typeof value === "string") return value.replace(/ at 0x[0-9a-f]+>/gi, ">");
  if (!isObject(value)) return value ?? undefined;
  const entries = Object.entries(value).map(([key, inner]) => [key, withoutBlanks(inner)])
    .filter(([, inner]) => inner !== undefined);
  return entries.length ? Object.fromEntries(entries) : undefined;
}
