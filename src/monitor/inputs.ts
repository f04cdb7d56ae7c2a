/**
 * What a monitor may learn from: which inputs a store holds, and which of them a fit was asked to use.
 *
 * @module
 */
import { z } from "zod";
import { InputError, shown } from "../errors.ts";
import { episodeFields } from "../events/schema.ts";
import type { Database } from "../store/database.ts";
import { literal } from "../store/quote.ts";
import { parseWith } from "../text/issues.ts";
import { storeHas } from "../text/words.ts";
import { withoutRecord } from "./late_signals.ts";
import { EVIDENCE, INPUT_FIELDS } from "./score.ts";

/** The name of the feature with which `sample` records a draw. */
export const DRAW_POSITION = "draw_position";

/** The two parts of a task's record, which `sql/24_task_records.sql` defines. */
export const OTHER_MODELS = "record:other_models";
export const EARLIER_RUNS = "record:earlier_runs";
export const isRecord = (input: string): boolean => input.startsWith("record:");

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
      where _is_input(name, kind)
      union all
      select 'signal:' || prediction_source, 'probability', count(*)
      from episodes where predicted_success is not null group by prediction_source
    )
    group by input order by input`);
  await prepareInputs(db);
  const [counts] = await db.rows<Record<string, number>>(`
    from (select count(*) filter (ending = 'done') as "ending:done", count(columns([${
    INPUT_FIELDS.map(literal)
  }])) from episodes),
      (select count(other_models) as "${OTHER_MODELS}", count(earlier_runs) as "${EARLIER_RUNS}" from _records),
      (select ${
    EVIDENCE.map((one) => `count(*) filter (evidence = '${one}') as "evidence:${one}"`)
  } from _last_checks)`);
  const others = Object.entries(counts!).filter(([, n]) => n > 0).map(([input, n]) => ({
    input,
    isProbability: false,
    n,
  }));
  return [...signals, ...others].sort((a, b) => b.n - a.n);
}

/** Makes the tables `_records` and `_last_checks`. A caller may have made the first, with some outcomes hidden. */
export async function prepareInputs(db: Database): Promise<void> {
  for (const [table, view] of [["_records", "_task_records"], ["_last_checks", "_run_evidence"]]) {
    const exists = await db.connection.run(`from ${table} limit 0`).then(() => true, () => false);
    if (!exists) await db.run(`create temp table ${table} as from ${view}`);
  }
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
        `${storeHas(known)} The forecasts of another fit are never an input.`,
      );
    });
  const chosen = new Set([
    ...find("signal", signals, stored.filter(isSignal)),
    ...find("feature", features, stored.filter((input) => !isSignal(input))),
  ]);
  return stored.filter((input) => chosen.has(input));
}

/** A forecast supersedes the signal of its source, so it may only take the name of another forecast. */
export async function refuseTakenName(db: Database, name: string): Promise<void> {
  const names = [name, withoutRecord(name)];
  for (const name of names) parseWith(z.object({ name: episodeFields.shape.task_family }), { name }, "--name");
  const taken = await db.value<string | null>(
    `select source from _signals where source in $1 and kind <> 'feature' and _is_input(name, kind)
    union all select prediction_source from stored_episodes where prediction_source in $1 limit 1`,
    [names],
  );
  if (taken === null) return;
  throw new InputError(`the store already has a signal ${shown(taken)} that no fit made`, "Choose another --name.");
}

/** An input as a person would call it. */
export function shortName(input: string): string {
  return /^(ending|record|evidence):/.test(input) ? input : spellings(input)[0]!;
}

function spellings(input: string): string[] {
  const qualified = input.slice(input.indexOf(":") + 1);
  if (/^(ending|record|evidence):/.test(input)) return [input.slice(0, input.indexOf(":")), input];
  return [input.startsWith("feature:") ? qualified.slice(qualified.indexOf("/") + 1) : qualified, qualified, input];
}
