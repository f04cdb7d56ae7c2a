/**
 * A tag is the user's own label on an episode. Each name becomes a column of `episodes` and `forecasts`.
 *
 * @module
 */
import { InputError, shown } from "../errors.js";
import { EVENT_LIMITS, VIEW_COLUMNS } from "./limits.js";
import { episodeFields } from "./schema.js";
const TAG_NAME = /^\p{L}[\p{L}\p{M}\p{N}_]*$/u;
const TAKEN = new Set([...Object.keys(episodeFields.shape).filter((field) => field !== "type"), ...VIEW_COLUMNS]);
/** Why a tag cannot have this name, if it cannot. */
export function tagNameProblem(name) {
    if (name.length > EVENT_LIMITS.tagNameLength || !TAG_NAME.test(name)) {
        return `the tag name ${shown(name)} must start with a letter and hold at most ${EVENT_LIMITS.tagNameLength} ` +
            "letters, digits and underscores";
    }
    if (TAKEN.has(name.toLowerCase()))
        return `the tag name ${shown(name)} is taken by a column of the views`;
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
export function tagName(text, advice = "Give the tag another name.") {
    const name = text.normalize().toLowerCase().replace(/[^\p{L}\p{M}\p{N}_]+/gu, "_").replace(/^_+|_+$/g, "");
    const problem = tagNameProblem(name || text);
    if (problem)
        throw new InputError(problem, advice);
    return name;
}
