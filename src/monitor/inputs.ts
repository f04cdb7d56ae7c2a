/**
 * What a monitor may learn from: which inputs a store holds, and which of them a fit was asked to use.
 *
 * @module
 */
import { z } from "zod";
import { InputError, shown } from "../errors.ts";
import { ENDINGS, episodeFields } from "../events/schema.ts";
import type { Database } from "../store/database.ts";
import { parseWith } from "../text/issues.ts";
import { INPUT_FIELDS } from "./score.ts";

/** The name of the feature with which `sample` records a draw. */
export const DRAW_POSITION = "draw_position";

/** Each input is a column in memory. */
export const MOST_INPUTS = 100;

export interface StoredInput {
  input: string;
  isProbability: boolean;
  /** The episodes in which it is known. */
  n: number;
}

/** Every input of the store, from the one that is known most often. A fit's own forecasts are none. */
export async function storedInputs(db: Database): Promise<StoredInput[]> {
  const signals = await db.rows<StoredInput>(`
    select input, bool_and(kind = 'probability') as "isProbability", sum(n)::double as n
    from (
      select _input_name(source, name, kind) as input, kind, n
      from (select source, name, kind, count(*) as n from signals group by all)
      where not (_is_out_of_fold(name, kind) or _is_from_monitor(name, kind) or name = '${DRAW_POSITION}')
      union all
      select 'signal:' || prediction_source, 'probability', count(*)
      from episodes where predicted_success is not null group by prediction_source
    )
    group by input order by input`);
  const { rows } = await db.table(
    `select ending, count(*), ${INPUT_FIELDS.map((field) => `count(${field})`)} from episodes group by ending`,
  );
  const total = (column: number, of = rows): number => of.reduce((sum, row) => sum + Number(row[column]), 0);
  const endings = ENDINGS.filter((ending) => rows.some(([stored]) => stored === ending));
  const withEnding = total(1, rows.filter(([ending]) => ending !== null));
  const others = [
    // The last ending is what the others are compared with.
    ...endings.slice(0, Math.max(1, endings.length - 1)).map((name) => ({ input: `ending:${name}`, n: withEnding })),
    ...INPUT_FIELDS.map((input, index) => ({ input, n: total(index + 2) })),
  ].filter(({ n }) => n > 0).map((input) => ({ ...input, isProbability: false }));
  return [...signals, ...others].sort((a, b) => b.n - a.n);
}

/** The inputs that `--signal` and `--feature` name; all of them if neither is given. */
export function chooseInputs(stored: StoredInput[], signals: string[], features: string[]): StoredInput[] {
  if (signals.length + features.length === 0) return stored;
  const isSignal = ({ input }: StoredInput): boolean => input.startsWith("signal:");
  const find = (what: string, names: string[], among: StoredInput[]): StoredInput[] =>
    names.flatMap((name) => {
      const found = among.filter(({ input }) => spellings(input).includes(name));
      if (found.length) return found;
      const known = [...new Set(among.map(({ input }) => spellings(input)[0]))];
      throw new InputError(
        `no episode has the ${what} ${shown(name)}`,
        `The store has ${known.slice(0, 20).map(shown).join(", ") || "none"}${known.length > 20 ? " and more" : ""}. ` +
          "The forecasts of another fit are never an input.",
      );
    });
  const chosen = new Set([
    ...find("signal", signals, stored.filter(isSignal)),
    ...find("feature", features, stored.filter((input) => !isSignal(input))),
  ]);
  return stored.filter((input) => chosen.has(input));
}

/** A forecast supersedes the signal of its source, so it may only take the name of another forecast. */
export function refuseTakenName(name: string, stored: StoredInput[]): void {
  parseWith(z.object({ name: episodeFields.shape.task_family }), { name }, "--name");
  if (!stored.some(({ input }) => input === `signal:${name}`)) return;
  throw new InputError(`the store already has a signal ${shown(name)} that no fit made`, "Choose another --name.");
}

/** An input as a person would call it. */
export function shortName(input: string): string {
  return input.startsWith("ending:") ? input : spellings(input)[0]!;
}

function spellings(input: string): string[] {
  const qualified = input.slice(input.indexOf(":") + 1);
  if (input.startsWith("ending:")) return ["ending", input];
  return [input.startsWith("feature:") ? qualified.slice(qualified.indexOf("/") + 1) : qualified, qualified, input];
}
