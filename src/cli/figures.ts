/**
 * What the commands that print a table of figures share: slicing, filtering and the notes beneath.
 *
 * @module
 */
import { Option } from "@commander-js/extra-typings";
import { InputError, shown } from "../errors.ts";
import type { Database } from "../store/database.ts";
import { identifier, literal } from "../store/quote.ts";
import { readSnapshot, tagNames } from "../store/snapshot.ts";
import type { Format, Table } from "../text/formats.ts";
import { printBrief, say, withProgress } from "./output.ts";

export interface Question {
  ask(db: Database): Promise<Table>;
  /** The columns that the formats for people show. */
  brief: string[];
  ifEmpty: string;
  footnote: string;
}

// A slice chosen by its outcome would void every interval; the others are lists, or the forecast itself.
const NOT_FOR_SLICING = [
  ...["y", "outcome", "outcome_source", "outcome_cycle", "outcome_refs", "plain_outcome", "shadow_outcome"],
  ...[
    "episode_id",
    "refs",
    "tags",
    "signals",
    "n_signals",
    "predicted_success",
    "predicted_error",
    "prediction_source",
  ],
];

/** `--by FIELD...`. `fieldsNamed` checks the names against the store. */
export function byOption(): Option<"--by <field...>"> {
  return new Option("--by <field...>", "the episode fields or tags to slice by, beside the task family");
}

/** The columns that a user's names stand for, without the task family, which every slice has. */
export async function fieldsNamed(store: string, names: readonly string[], flag: string = "--by"): Promise<string[]> {
  const { EPISODE_COLUMNS } = await import("../store/columns.ts");
  const known = [...Object.keys(EPISODE_COLUMNS), "batch", ...tagNames(readSnapshot(store))]
    .filter((name) => !NOT_FOR_SLICING.includes(name));
  const fields = names.flatMap((name) => name.split(",")).map((name) => {
    const wanted = name.trim().toLowerCase().replace(/^tags?\./, "").replaceAll("-", "_");
    const field = known.find((one) => one.toLowerCase() === wanted);
    if (field) return field;
    throw new InputError(
      NOT_FOR_SLICING.includes(wanted)
        ? `${flag} ${shown(name)} is not a label that is known before the outcome`
        : `${flag} ${shown(name)} is neither a field nor a tag of this store`,
      `Allowed choices are ${known.join(", ")}.`,
    );
  });
  return [...new Set(fields)].filter((name) => name !== "task_family");
}

/** Names as an SQL list. */
export const sqlList = (names: string[]): string => `[${names.map(literal)}]`;

/** A query for `rows`, which has a row per model and reads kept stages, if `by` asks for just those slices. */
export async function fromModelSlices(db: Database, rows: string, by: string[]): Promise<string | undefined> {
  if (!by.includes("model") || by.some((name) => name !== "model" && name !== "model_family")) return;
  // A model whose episodes give it two families has two rows there.
  const isSplit =
    "select exists(select model from _model_labels group by model having count(distinct hash(model_family)) > 1)";
  if (await db.value<boolean>(isSplit)) return;
  const labels = ["task_family", "signal_source", ...by];
  return `select ${labels}, * exclude (task_family, signal_source, model_family, model) from ${rows} order by ${labels}`;
}

/** Prints the answer to a question about the store, and returns its rows. */
export async function answer(
  { store, where, format }: { store: string; where?: string; format: Format },
  by: string[],
  { ask, brief, ifEmpty, footnote }: Question,
): Promise<Table> {
  const { withFiltered } = await import("../store/where.ts");
  const compute = async (db: Database) => ({
    table: await ask(db),
    nPooled: await modelsWithRoutes(db, by),
    isEmpty: await db.value<boolean>("select not exists (from episodes)"),
  });
  const { table, nPooled, isEmpty } = await withProgress(
    "Computing",
    () => withFiltered(readSnapshot(store), where, compute),
  );
  const hasSynthetic = table.rows.some((row) => row[table.columns.indexOf("is_synthetic")]);
  const columns = [...new Set(["task_family", ...by, ...brief, ...(hasSynthetic ? ["is_synthetic"] : [])])];
  await printBrief(table, format, columns);
  if (isEmpty) {
    say(
      where
        ? `No episode meets --where. Text is compared with its letter case.`
        : `The store ${store} holds no episodes.`,
    );
  } else if (!table.rows.length) say(`Nothing to show in ${store}${where ? " under --where" : ""}: ${ifEmpty}.`);
  else say(footnote);
  if (table.rows.length && nPooled) {
    say(
      `note: ${
        nPooled === 1 ? "a model was" : `${nPooled} models were`
      } run by several routes, which these figures pool. Add route to --by to keep them apart.`,
    );
  }
  return table;
}

function modelsWithRoutes(db: Database, by: string[]): Promise<number> {
  return db.value(`
    select count(distinct coalesce(model, '')) from (
      select ${[...new Set(["task_family", "model", ...by])].map(identifier)} from episodes
      where route is not null group by all having min(route) < max(route))`);
}

/**
 * What a comparison of resolved episodes cannot see: a grader or a signal that failed on one side. `side` is SQL for an
 * episode's side, and the first of `sides` is the baseline.
 */
export async function gapsOf(db: Database, side: string, sides: (string | undefined)[]): Promise<string[]> {
  const named = sides.includes(undefined) ? `${side} is not null` : `${side} in (${sides.map(literal)})`;
  const counts = await db.rows<{ name: string; n: number; open: number; sources: string[] }>(`
    select name, n, open, coalesce(sources, []) as sources
    from (select ${side} as name, count(*) as n, count(*) - count(y) as open from episodes where ${named} group by 1)
    left join (select ${side} as name, list(distinct signal_source) as sources from forecasts where ${named} group by 1) using (name)
    order by name`);
  const baseline = counts.find(({ name }) => name === sides[0])?.sources.sort() ?? [];
  return counts.flatMap(({ name, n, open, sources }) => [
    ...open
      ? [`${open} of the ${n} episodes of ${shown(name)} have no outcome, and are left out. They may hide failures.`]
      : [],
    ...baseline.filter((source) => !sources.includes(source))
      .map((source) => `${shown(name)} lacks the signal ${shown(source)}, so its AUROC and ECE are not compared.`),
  ]);
}
