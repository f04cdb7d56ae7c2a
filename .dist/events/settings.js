import { z } from "zod";
import { InputError, shown } from "../errors.js";
import { parseWith } from "../text/issues.js";
import { episodeFields } from "./schema.js";
import { tagName } from "./tags.js";
const settable = episodeFields.omit({
    type: true,
    episode_id: true,
    signals: true,
    refs: true,
    predicted_success: true,
    predicted_error: true,
}).partial();
/** The names of those fields that hold one value. */
export const SETTABLE_FIELDS = Object.keys(settable.shape).filter((field) => field !== "tags");
/** An episode with the settings laid over it. It keeps its other tags. */
export function withSettings(episode, settings = {}) {
    return { ...episode, ...settings, ...(settings.tags && { tags: { ...episode.tags, ...settings.tags } }) };
}
/**
 * Reads the values of `--set`.
 *
 * ```ts
 * import assert from "node:assert/strict";
 *
 * assert.deepEqual(parseSettings(["model=007", "trial=2"]), { model: "007", trial: 2 });
 * assert.deepEqual(parseSettings(["tag.split=test"]), { tags: { split: "test" } });
 * ```
 */
export function parseSettings(pairs) {
    const advice = `Write --set tag.NAME=VALUE, or --set FIELD=VALUE with one of: ${SETTABLE_FIELDS.join(", ")}.`;
    const tags = {};
    const entries = pairs.map((pair) => {
        const [, name, text] = /^([^=]+)=(.*)$/s.exec(pair) ?? [];
        if (name?.startsWith("tag."))
            return ["tags", Object.assign(tags, { [tagName(name.slice(4))]: text })];
        const field = name?.replaceAll("-", "_") ?? "";
        if (text === undefined || !SETTABLE_FIELDS.some((known) => known === field)) {
            throw new InputError(`--set ${shown(pair)} does not name a field that can be set`, advice);
        }
        const schema = settable.shape[field];
        const readings = [text, text.trim() ? Number(text) : text, z.stringbool().safeParse(text).data ?? text];
        return [field, readings.find((reading) => schema.safeParse(reading).success) ?? text];
    });
    return parseWith(settable, Object.fromEntries(entries), "--set");
}
