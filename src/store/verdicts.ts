/**
 * The one rule for an episode that comes again, whichever command brought it.
 *
 * @module
 */
import { InputError, shown } from "../errors.ts";
import type { Cell } from "../text/formats.ts";
import { EPISODE_COLUMNS, FIELDS, RESULT } from "./columns.ts";
import type { Database } from "./database.ts";
import { identifier } from "./quote.ts";
import { batchesInForce } from "./snapshot.ts";
import { hasTrait, type Staged } from "./staged.ts";

/** The first row that applies decides. */
const DECISION_TABLE = [
  ["new", "not is_stored"],
  ["same", "not is_changed"],
  ["grown", "is_restored or is_withdrawn"],
  ["conflict", "is_settled and rewrites_forecast"],
  ["grown", "is_settled or not contradicts"],
  ["stale", "is_earlier_version or is_tentative"],
  ["conflict", "true"],
];

/** Signals and tags are compared one by one, since a table with one more score column fills these differently. */
const ITEMISED = ["predicted_success", "predicted_error", "prediction_source", "signals", "tags"];

/** The fields in which two records of an episode must agree. */
export const FIXED_FIELDS = Object.keys(EPISODE_COLUMNS).filter((name) =>
  ![...ITEMISED, "episode_id", "knowledge_boundary", "is_synthetic"].includes(name)
);
const boundaryOf = (prefix: string): string => `replace(${prefix}knowledge_boundary, 'monitor_dark', 'unknown')`;

/** Up to this many, the stored episodes are read once and kept in memory. */
const FEW = 50_000;

/**
 * Creates `verdicts`, with a row for each episode of the view `rows` that the store knows, or has outcomes for.
 * `known` holds the stored ones; `changed` and `superseded` are the two sides of those that differ.
 */
export async function judge(
  db: Database,
  rows: string,
  nRows: number,
  staged: Pick<Staged, "traits" | "areAllSettled" | "set">,
): Promise<void> {
  const digests = (source: string): string =>
    `(select episode_id, hash(${FIELDS}) as fields, if(outcome is null, null, hash(${RESULT})) as result, is_withdrawn from ${source})`;
  const kind = nRows <= FEW ? "table" : "view";
  const time = `if(${hasTrait(staged, "undated")}, stored.observed_at, incoming.observed_at)`;
  await db.run(`
    create or replace temp ${kind} known as
    from (
      select *, false as is_withdrawn from stored_episodes
      union all by name
      select * exclude (batch, first_batch), first_batch as batch from _latest_revisions where is_withdrawn
    )
    where episode_id in (select episode_id from ${rows}) or ${hasTrait(staged, "withdrawn")};

    create or replace temp table verdicts as
    select
      episode_id,
      stored.fields is not null as is_stored,
      stored.fields <> incoming.fields or stored.is_withdrawn as is_changed,
      coalesce(stored.result = incoming.result and history.episode_id is null, false) as has_same_result,
      if(is_stored, 'same', 'new') as verdict
    from ${digests(`(select *, false as is_withdrawn from ${rows})`)} as incoming
    left join ${digests("known")} as stored using (episode_id)
    left join (select distinct episode_id from stored_outcomes) as history using (episode_id)
    where is_stored or history.episode_id is not null;

    create or replace temp ${kind} superseded as from known semi join (from verdicts where is_changed) using (episode_id);
    create or replace temp ${kind} changed as
    select incoming.* replace (${time} as observed_at) from ${rows} as incoming join superseded as stored using (episode_id)`);
  if (!await db.value<boolean>("select exists (from verdicts where is_changed)")) return;

  const forecast = (side: string): string => `coalesce(${side}.predicted_success, -${side}.predicted_error)`;
  const isTentative = hasTrait(staged, "tentative");
  const facts = {
    is_restored: hasTrait(staged, "restored"),
    is_settled: hasTrait(staged, "settled"),
    is_tentative: isTentative,
    is_withdrawn: "stored.is_withdrawn",
    rewrites_forecast: `${forecast("incoming")} <> ${forecast("stored")} and (stored.outcome <> 'unknown'
      or episode_id in (select episode_id from stored_outcomes where outcome <> 'unknown'))`,
    contradicts: !staged.areAllSettled &&
      `${fieldsDiffer(db, staged)} or episode_id in (select episode_id from (${CONTRADICTIONS}))
        or (${isTentative} and ${forecast("incoming")} is distinct from ${forecast("stored")})`,
    is_earlier_version: !staged.areAllSettled && `episode_id in (
      select episode_id from (select episode_id, hash(${FIELDS}) as digest from changed)
      semi join (select episode_id, hash(${FIELDS}) as digest from _episode_history where not is_undone) using (episode_id, digest))`,
  };
  const cases = DECISION_TABLE.map(([verdict, condition]) => `when ${condition} then '${verdict}'`);
  await db.run(`
    update verdicts set verdict = case ${cases.join(" ")} end
    from (
      select episode_id, ${Object.entries(facts).map(([name, fact]) => `coalesce(${fact}, false) as ${name}`)}
      from changed as incoming join superseded as stored using (episode_id)
    ) as facts
    where verdicts.episode_id = facts.episode_id`);
}

/** A value from `--set` may be missing on one side, unless the outcome differs too, as that of another episode would. */
function fieldsDiffer(db: Database, staged: Pick<Staged, "set">): string {
  const set = new Set([staged, ...batchesInForce(db.snapshot)].flatMap(({ set = [] }) => set));
  const differs = (names: string[], how: string): string[] =>
    names.map((name) => `incoming."${name}" ${how} stored."${name}"`);
  const [lenient, strict] = [true, false].map((isSet) => FIXED_FIELDS.filter((name) => set.has(name) === isSet));
  return [
    ...differs(strict!, "is distinct from"),
    ...differs(lenient!, "<>"),
    ...differs(lenient!, "is distinct from").map((differ) => `(incoming.outcome <> stored.outcome and ${differ})`),
    `${boundaryOf("incoming.")} <> ${boundaryOf("stored.")}`,
  ].join(" or ");
}

const itemsOf = (rows: string): string =>
  `(select episode_id, 'signal ' || key as key, 'the signal ' || source as what, kind || ' ' || value as value
    from _own_signals(${rows})
    union all
    select episode_id, 'tag ' || lower(key), 'the tag ' || key, to_json(value)::varchar
    from (select episode_id, unnest(map_entries(tags), max_depth := 2) from ${rows})
    union all
    select episode_id, 'prediction ' || prediction_source, 'predicted_success', predicted_success::varchar from ${rows})`;

const CONTRADICTIONS = `
  select episode_id, replace(format('{} is {} here and {} in the store', incoming.what, incoming.value, stored.value), 'probability ', '') as difference
  from ${itemsOf("changed")} as incoming join ${itemsOf("superseded")} as stored using (episode_id, key)
  where incoming.value <> stored.value`;

/** The error for an episode that `judge` found in conflict. */
export async function conflictError(db: Database, id: string, staged: Staged): Promise<InputError> {
  const [where] = await staged.locate(id);
  // What was set is named last, as it may only be missing.
  const set = batchesInForce(db.snapshot).flatMap(({ set = [] }) => set);
  const fields = FIXED_FIELDS.toSorted((a, b) => Number(set.includes(a)) - Number(set.includes(b))).map(identifier);
  const version = (rows: string): string =>
    `select ${boundaryOf("")} as knowledge_boundary, ${fields} from ${rows} where episode_id = $1`;
  const isRun = await db.value<boolean>(`select ${hasTrait(staged, "settled")} from (select $1 as episode_id)`, [id]);
  const difference =
    await db.value<string | null>(`select min(difference) from (${CONTRADICTIONS}) where episode_id = $1`, [id]) ??
      await firstDifference(db, `${version("changed")} union all ${version("superseded")}`, id, "in the store");
  return new InputError(
    `${where}: the store holds a different episode under the id ${shown(id)}: ${difference}`,
    `${isRun ? "A forecast is never changed once its outcome is known." : staged.conflictAdvice} ${await undoAdvice(
      db,
      id,
    )}`,
  );
}

/** Points to the command that takes a stored episode back. */
export async function undoAdvice(db: Database, episodeId: string): Promise<string> {
  const batches = await db.value<number[] | null>(
    `select list(distinct batch order by batch) from (
       select episode_id, batch from _episode_history where not is_undone
       union all select episode_id, batch from _held_episodes
       union all select episode_id, batch from _run_versions where is_offered
     ) where episode_id = $1`,
    [episodeId],
  );
  const imports = batches?.filter((number) => !db.snapshot.batches[number - 1]!.undoes) ?? [];
  return `If the earlier import was the mistake, take it back with \`${["metacog undo", ...imports].join(" ")}\`.`;
}

/** A column in which the first and last row of `versions` differ. `$1` in it is the id. */
export async function firstDifference(
  db: Database,
  versions: string,
  episodeId: string,
  elsewhere: string,
): Promise<string> {
  const { columns, rows } = await db.table(versions, [episodeId]);
  const [here, there] = [rows[0]!, rows.at(-1)!];
  const differing = [...columns.keys()].filter((at) => JSON.stringify(here[at]) !== JSON.stringify(there[at]));
  const index = differing.find((at) => here[at] !== null && there[at] !== null) ?? differing[0];
  if (index === undefined) return `the forecast differs from that ${elsewhere}`;
  const value = (cell: Cell | undefined): string => (cell === null ? "absent" : shown(cell));
  if ([here[index], there[index]].some((cell) => cell !== null && typeof cell === "object")) {
    return `${columns[index]} differ from those ${elsewhere}`;
  }
  return `${columns[index]} is ${value(here[index])} here and ${value(there[index])} ${elsewhere}`;
}
