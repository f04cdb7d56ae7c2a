import { z } from "zod";
import { InputError, shown } from "../errors.ts";
import { parseWith } from "../text/issues.ts";
import { type Episode, episodeFields } from "./schema.ts";
import { tagName } from "./tags.ts";

const settable = episodeFields.omit({
  type: true,
  episode_id: true,
  signals: true,
  refs: true,
  recorded_at: true,
  predicted_success: true,
  predicted_error: true,
}).partial();

/** Fields that `--set` gives to every episode of an import. A prediction is not among them: none is ever invented. */
export type Settings = Partial<Pick<Episode, keyof z.infer<typeof settable>>>;

/** The names of those fields that hold one value. */
export const SETTABLE_FIELDS = Object.keys(settable.shape).filter((field) => field !== "tags") as Exclude<
  keyof Settings,
  "tags"
>[];

/** The fields that the settings give a value, if any. */
export function setFields(settings: Settings): string[] | undefined {
  const fields = SETTABLE_FIELDS.filter((field) => settings[field] !== undefined);
  return fields.length ? fields : undefined;
}

/** An episode with the settings laid over it. It keeps its other tags. */
export function withSettings(episode: Episode, settings: Settings = {}): Episode {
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
export function parseSettings(pairs: string[]): Settings {
  const advice = `Write --set tag.NAME=VALUE, or --set FIELD=VALUE with one of: ${SETTABLE_FIELDS.join(", ")}.`;
  const tags: Record<string, string> = {};
  const entries = pairs.map((pair): [string, unknown] => {
    const [, name, text] = /^([^=]+)=(.*)$/s.exec(pair) ?? [];
    if (name?.startsWith("tag.")) return ["tags", Object.assign(tags, { [tagName(name.slice(4))]: text })];
    const field = name?.replaceAll("-", "_") ?? "";
    if (text === undefined || !SETTABLE_FIELDS.some((known) => known === field)) {
      throw new InputError(`--set ${shown(pair)} does not name a field that can be set`, advice);
    }
    const schema = settable.shape[field as keyof Settings];
    const readings = [text, text.trim() ? Number(text) : text, z.stringbool().safeParse(text).data ?? text];
    return [field, readings.find((reading) => schema.safeParse(reading).success) ?? text];
  });
  return parseWith(settable, Object.fromEntries(entries), "--set");
}
