/**
 * A tag is the user's own label on an episode. Each name becomes a column of `episodes` and `forecasts`.
 *
 * @module
 */
import { InputError, shown } from "../errors.ts";
import { EVENT_LIMITS } from "./limits.ts";
import { episodeFields, TAG_NAME } from "./schema.ts";

/** Columns that the views add to an episode's fields. */
const VIEW_COLUMNS = `batch n_signals outcome outcome_source outcome_cycle outcome_refs y plain_outcome shadow_outcome
  signal_source kind p score slice_id n n_episodes verdict`.split(/\s+/);

const TAKEN = new Set([...Object.keys(episodeFields.shape).filter((field) => field !== "type"), ...VIEW_COLUMNS]);

/** Why a tag cannot have this name, if it cannot. */
export function tagNameProblem(name: string): string | undefined {
  if (name.length > EVENT_LIMITS.tagNameLength || !TAG_NAME.test(name)) {
    return `the tag name ${shown(name)} must start with a letter and hold at most ${EVENT_LIMITS.tagNameLength} ` +
      "letters, digits and underscores";
  }
  if (TAKEN.has(name.toLowerCase())) return `the tag name ${shown(name)} is taken by a column of the views`;
}

/**
 * The tag name for a column header or a metadata key. It throws an `InputError` if there can be none.
 *
 * ```ts
 * import assert from "node:assert/strict";
 *
 * assert.equal(tagName("Difficulty level"), "difficulty_level");
 * assert.throws(() => tagName("model"), /is taken/);
 * ```
 */
export function tagName(text: string, advice: string = "Give the tag another name."): string {
  const name = text.normalize().toLowerCase().replace(/[^\p{L}\p{M}\p{N}_]+/gu, "_").replace(/^_+|_+$/g, "");
  const problem = tagNameProblem(name || text);
  if (problem) throw new InputError(problem, advice);
  return name;
}
