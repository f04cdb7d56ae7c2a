import { z } from "zod";
import { InputError, shown } from "../errors.ts";
import { parseWith } from "../text/issues.ts";
import { type Episode, episodeFields } from "./schema.ts";

const settable = episodeFields.omit({
  type: true,
  episode_id: true,
  signals: true,
  refs: true,
  predicted_success: true,
  predicted_error: true,
}).partial();

/** Fields that `--set` gives to every episode of an import. A prediction is not among them: none is ever invented. */
export type Settings = Partial<Pick<Episode, keyof z.infer<typeof settable>>>;

/** The names of those fields. */
export const SETTABLE_FIELDS = Object.keys(settable.shape) as (keyof Settings)[];

/**
 * Reads the values of `--set`.
 *
 * ```ts
 * import assert from "node:assert/strict";
 *
 * assert.deepEqual(parseSettings(["model=007", "trial=2"]), { model: "007", trial: 2 });
 * ```
 */
export function parseSettings(pairs: string[]): Settings {
  const advice = `Write --set FIELD=VALUE, with one of: ${SETTABLE_FIELDS.join(", ")}.`;
  const entries = pairs.map((pair): [string, unknown] => {
    const [, name, text] = /^([^=]+)=(.*)$/s.exec(pair) ?? [];
    const field = name?.replaceAll("-", "_") ?? "";
    if (text === undefined || !Object.hasOwn(settable.shape, field)) {
      throw new InputError(`--set ${shown(pair)} does not name a field that can be set`, advice);
    }
    const schema = settable.shape[field as keyof Settings];
    const readings = [text, text.trim() ? Number(text) : text, z.stringbool().safeParse(text).data ?? text];
    return [field, readings.find((reading) => schema.safeParse(reading).success) ?? text];
  });
  return parseWith(settable, Object.fromEntries(entries), "--set");
}
