/**
 * What a store's history says about a saved monitor: which episodes it saw, and whether its thresholds still hold.
 *
 * @module
 */
import type { Database } from "../store/database.ts";
import { literal } from "../store/quote.ts";
import type { SavedMonitor } from "./monitor_file.ts";
import { countedNonAnswers } from "./score.ts";

type Subject = { task_family: string; model: string | null };

const RETRACTED = "no threshold, because data that the monitor learned from was since undone or revised; fit again";
const MISFITTED =
  "no threshold, because an earlier metacog certified it on runs or inputs that do not count; fit again";

export const sliceKey = ({ task_family, model }: Subject, usesRecord: boolean): string =>
  JSON.stringify([task_family, model, usesRecord]);

/** Fills `_in_fit` with the episodes whose outcome the fit saw, whatever was undone since. False in another store. */
export async function findFitEpisodes(db: Database, { name, fitted_on }: SavedMonitor): Promise<boolean> {
  const isOwnStore = db.snapshot.batches[fitted_on.batch - 1]?.hash === fitted_on.hash;
  // The condition may choose other episodes today, but the forecasts show which it chose then.
  const chosen = `semi join (
    select episode_id from _signal_history
    where source = ${literal(name)} and _is_out_of_fold(name, kind) and batch <= ${fitted_on.forecasts_batch}
    group by episode_id having arg_max(name, batch) <> _withdrawn_name()
  ) using (episode_id)`;
  await db.run(`
    create or replace temp table _in_fit as
    select episode_id, task_family, model, task_id
    from stored_episodes ${fitted_on.where === null ? "" : chosen}
    semi join (from _outcome_history where _to_label(outcome) is not null and batch <= ${fitted_on.batch}) using (episode_id)
    where ${isOwnStore}`);
  return isOwnStore;
}

/** By `sliceKey`, why a threshold no longer holds. It needs `_in_fit`. */
export async function lapsedThresholds(
  db: Database,
  { format, slices, fitted_on: { batch } }: SavedMonitor,
  isOwnStore: boolean,
): Promise<Map<string, string>> {
  const subjects = async (isAsked: boolean, query: string): Promise<Subject[]> =>
    isAsked ? await db.rows<Subject>(`select distinct task_family, model ${query}`) : [];
  const retracted = await subjects(isOwnStore, `from _retractions(${batch}) where since <= ${batch}`);
  const misfitted = format > 1 ? [] : [
    ...slices.filter(countedNonAnswers),
    ...await subjects(
      isOwnStore,
      "from (with _seen as (from episodes semi join _in_fit using (episode_id)) from _misfitted_models('_seen'))",
    ),
  ];
  const families = new Set(retracted.map(({ task_family }) => task_family));
  return new Map([
    ...misfitted.map((one) => [sliceKey(one, false), MISFITTED] as const),
    ...retracted.map((one) => [sliceKey(one, false), RETRACTED] as const),
    // A record spans all the models of a task family.
    ...slices.filter((one) => families.has(one.task_family)).map((one) => [sliceKey(one, true), RETRACTED] as const),
  ]);
}
