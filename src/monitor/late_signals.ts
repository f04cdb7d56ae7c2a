/**
 * Stores what was computed for many episodes as one batch of late signals.
 *
 * @module
 */
import { join } from "node:path";
import { append } from "../store/append.ts";
import { signalRow } from "../store/columns.ts";
import type { Database } from "../store/database.ts";
import { constantText, literal } from "../store/quote.ts";
import { writeParquet } from "../store/staged.ts";

/** Where the signal of a fit rests on the task's record, this one beside it speaks for new tasks. */
export const withoutRecord = (name: string): string => `${name}_without_record`;

/**
 * Stores one signal, and returns the number of its batch; undefined if nothing is new.
 *
 * @param rows A query on `db` for `episode_id` and `value`, with each episode once.
 */
export function storeSignal(
  db: Database,
  command: string,
  { source, name, kind }: { source: string; name: string; kind: "probability" | "feature" },
  rows: string,
): Promise<number | undefined> {
  const labels = { source: constantText(source), name: constantText(name), kind: constantText(kind) };
  const query = `select ${signalRow({ episode_id: "episode_id", value: "value", ...labels })} from (${rows})`;
  return appendSignals(db, { source: command }, query);
}

export interface Forecasts {
  command: "fit" | "apply";
  /** How their names start. `sql/25_fits.sql` describes the names. */
  maker: string;
  /** A query for `episode_id`, `source`, `uses_record` and `value`, which is null for an answer without a forecast. */
  rows: string;
  /** A query for the `episode_id` and `source` of earlier forecasts to take back. */
  withdrawn?: string;
  partOf?: number;
}

/** Stores the forecasts that the store does not show already. */
export async function storeForecasts(db: Database, forecasts: Forecasts): Promise<number | undefined> {
  const { command, maker, rows, withdrawn, partOf } = forecasts;
  const hasEarlier = await db.value<boolean>("select _has_late_signals()");
  const standing = `
    select episode_id, source, _uses_record(name) as uses_record, coalesce(value, -1) as shown
    from _fitted_rows join stored_episodes using (episode_id)
    where starts_with(name, ${
    literal(maker)
  }) and _fit_key(task_family, model, name, signal_batch) not in (from _void_fits)`;
  const name = `${maker}@${db.snapshot.batches.length}`;
  await db.run(`
    create or replace temp table _new_forecasts as
    select episode_id, source, if(uses_record, ${literal(`${name}+record`)}, ${literal(name)}) as name, value
    from (select *, coalesce(value, -1) as shown from (${rows}))
    ${hasEarlier ? `anti join (${standing}) using (episode_id, source, uses_record, shown)` : ""}
    ${
    hasEarlier && withdrawn ? `union all select episode_id, source, _withdrawn_name(), null from (${withdrawn})` : ""
  }`);
  if (!await db.value<boolean>("select exists (from _new_forecasts)")) return;
  const columns = { episode_id: "episode_id", source: "source", name: "name", value: "value" };
  const row = signalRow({ ...columns, kind: constantText("probability") });
  return await appendSignals(
    db,
    { source: command, partOf },
    `select ${row} from _new_forecasts order by source, episode_id`,
  );
}

async function appendSignals(
  db: Database,
  options: Parameters<typeof append>[1],
  query: string,
): Promise<number | undefined> {
  const { batch } = await append(db.snapshot.dir, options, async (_, workDir) => ({
    signals: await writeParquet(db, join(workDir, "signal.parquet"), query),
    signalsAreChecked: true,
    locate: () => Promise.resolve([]),
    conflictAdvice: "",
  }));
  return batch;
}
