/**
 * Turns the values of a log into fields of an episode.
 *
 * @module
 */
import { z } from "zod";
import { configHash } from "../events/ids.ts";
import { EVENT_LIMITS } from "../events/limits.ts";

const MAX_WORDS = 6;

/**
 * A short name as it is, and a hash in place of anything that could be prose.
 *
 * ```ts
 * import assert from "node:assert/strict";
 *
 * assert.equal(asLabel("high school physics"), "high school physics");
 * assert.match(asLabel("Which of these seven words is the odd one out?"), /^#[0-9a-f]{16}$/);
 * ```
 */
export function asLabel(name: string | number): string {
  const text = String(name);
  const isName = text !== "" && text.length <= EVENT_LIMITS.labelLength && !/\p{Cc}/u.test(text) &&
    text.split(/\s+/).length <= MAX_WORDS;
  return isName ? text : `#${configHash(text)}`;
}

/** A number, whether it is written as one or as text. */
export function asNumber(value: unknown): number | undefined {
  if (typeof value === "number") return value;
  const isDecimal = typeof value === "string" && /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i.test(value.trim());
  return isDecimal ? Number(value) : undefined;
}

/** A time in ISO 8601. One without a zone is read as UTC, never as the time of this machine. */
export const timestamp = z.string().transform((text) => text.replace(" ", "T").replace(/([+-]\d\d)(\d\d)$/, "$1:$2"))
  .pipe(z.iso.datetime({ offset: true, local: true }))
  .transform((text) => (/(Z|[+-]\d\d:\d\d)$/.test(text) ? text : `${text}Z`));

/** A cost, a duration or a count, which a log may leave out. */
export const amount = z.number().min(0).nullish();

export const tokens = z.int().min(0).nullish();
export const text = z.string().nullish();
export const anything = z.unknown().optional();
export const anyFields = z.record(z.string(), z.unknown());

/** A cost in US dollars, the currency of all these tools. */
export function dollars(cost: number | null | undefined): { actual_cost?: number; currency?: string } {
  return cost == null ? {} : { actual_cost: cost, currency: "USD" };
}
