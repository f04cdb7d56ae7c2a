/**
 * Scores a store's episodes with a saved monitor, leaving out those that it was fitted on.
 *
 * @module
 */
import { InputError, shown } from "../errors.ts";
import type { Database } from "../store/database.ts";
import { literal } from "../store/quote.ts";
import { applyWhere } from "../store/where.ts";
import { InputTable } from "./input_table.ts";
import { refuseTakenName, shortName, storedInputs } from "./inputs.ts";
import { storeSignal } from "./late_signals.ts";
import { monitorId, type SavedMonitor } from "./monitor_file.ts";
import { type MonitorScore, scoreInputs } from "./score.ts";

export interface ApplyOptions {
  /** The signal source of the forecasts; by default, the monitor's name. */
  name?: string;
  /** Lends this model's parameters to the models that the monitor never saw. */
  asModel?: string;
  where?: string;
}

export interface ApplyResult {
  name: string;
  batch?: number;
  /** False if the monitor comes from another store, so that its own episodes cannot be told from new ones. */
  isOwnStore: boolean;
  nScored: number;
  nInFit: number;
  /** Scored episodes that repeat a task of the fit. */
  nKnownTasks: number;
  /** Scored episodes below a certified threshold. */
  nToReview: number;
  /** Scored episodes for which no threshold holds. */
  nWithoutAdvice: number;
  unseen: { task_family: string; model: string | null; n_episodes: number }[];
  /** How many episodes have each warning. */
  warnings: Map<string, number>;
  /** A query on the same database for the episodes, those to review first. */
  reviewQuery: string;
}

const UNSEEN = "not scored: the monitor never saw this task family and model";
const NO_INPUT = "not scored: it has none of the monitor's inputs";
const LISTED = ["trial", "run_id", "ending", "outcome"];

export async function applyMonitor(db: Database, monitor: SavedMonitor, options: ApplyOptions): Promise<ApplyResult> {
  const { name = monitor.name, asModel, where } = options;
  refuseTakenName(name, await storedInputs(db));
  if (asModel !== undefined && !monitor.slices.some(({ model }) => model === asModel)) {
    const models = [...new Set(monitor.slices.flatMap(({ model }) => model ?? []))];
    throw new InputError(
      `the monitor has no model ${shown(asModel)}`,
      `It has ${models.map(shown).join(", ") || "none"}.`,
    );
  }
  const isOwnStore = await findFitEpisodes(db, monitor);
  await applyWhere(db, where);
  const inputs = [...new Set(monitor.slices.flatMap(({ inputs }) => inputs))];
  const table = await InputTable.create(
    db,
    inputs.map((input) => ({ input, isProbability: false })),
    LISTED,
    "from episodes anti join _in_fit using (episode_id)",
  );

  const [p, isKept, remark] = [table.emptyColumn(), table.emptyColumn(), table.emptyColumn()];
  const remarks = new Map<string, number>();
  const warnings = new Map<string, number>();
  const unseen: ApplyResult["unseen"] = [];
  for await (const { labels, place, inputs } of table.read()) {
    const ofFamily = monitor.slices.filter(({ task_family }) => task_family === labels.task_family);
    const own = ofFamily.find(({ model }) => model === labels.model);
    const slice = own ?? ofFamily.find(({ model }) => model === asModel);
    if (!slice) unseen.push(labels);
    const columns = new Map(inputs.map(({ input, values }) => [input, values]));
    for (const [row, at] of place.entries()) {
      const score = slice ? scoreInputs(slice, (input) => columns.get(input)![row]!) : null;
      const said = score ? warningsOf(score, own ? undefined : asModel) : [slice ? NO_INPUT : UNSEEN];
      if (score) p[at] = score.p;
      // A threshold was certified for one model, and does not travel.
      if (own && score?.advice) isKept[at] = Number(score.advice === "keep");
      if (said.length === 0) continue;
      if (slice) { for (const warning of said) warnings.set(warning, (warnings.get(warning) ?? 0) + 1); }
      const text = said.join("; ");
      if (!remarks.has(text)) remarks.set(text, remarks.size + 1);
      remark[at] = remarks.get(text)!;
    }
  }
  await table.attach({ p, is_kept: isKept, remark });
  await db.run("create or replace temp table _remarks as select $1::json::varchar[] as texts", [
    JSON.stringify([...remarks.keys()]),
  ]);

  const [counts] = await db.rows<Pick<ApplyResult, Extract<keyof ApplyResult, `n${Capitalize<string>}`>>>(`
    select count(*) as "nScored", count(*) filter (is_kept = 0) as "nToReview",
      count(*) - count(is_kept) as "nWithoutAdvice", count(known.task_id) as "nKnownTasks",
      (select count(*) from episodes semi join _in_fit using (episode_id)) as "nInFit"
    from _scored
    left join (select distinct slice, task_id from _in_fit as fit join _input_slices
      on fit.task_family = _input_slices.task_family and fit.model is not distinct from _input_slices.model
    ) as known using (slice, task_id)
    where p is not null`);
  const signal = { source: name, name: `monitor:${monitorId(monitor)}`, kind: "probability" } as const;
  const forecasts = "select episode_id, p as value from _scored where p is not null";
  const batch = counts!.nScored ? await storeSignal(db, "apply", signal, forecasts) : undefined;
  const reviewQuery = `
    select episode_id, task_family, model, task_id, ${LISTED}, p,
      case is_kept when 1 then 'keep' when 0 then 'review' end as advice,
      (select texts from _remarks)[remark::integer] as warning
    from _scored join _input_slices using (slice)
    order by p is null, y is not null, p, episode_id`;
  return { name, batch, isOwnStore, ...counts!, unseen, warnings, reviewQuery };
}

/** Fills `_in_fit` with the episodes whose outcome the fit saw, whatever was undone since. False in another store. */
async function findFitEpisodes(db: Database, { name, fitted_on }: SavedMonitor): Promise<boolean> {
  const isOwnStore = db.snapshot.batches[fitted_on.batch - 1]?.hash === fitted_on.hash;
  await db.run(`
    create or replace temp table _in_fit as
    select episode_id, task_family, model, task_id
    from stored_episodes
    semi join (
      from _signal_history
      where source = ${literal(name)} and _is_out_of_fold(name, kind) and batch <= ${fitted_on.forecasts_batch}
    ) using (episode_id)
    semi join (from _outcome_history where _to_label(outcome) is not null and batch <= ${fitted_on.batch}) using (episode_id)
    where ${isOwnStore}`);
  return isOwnStore;
}

function warningsOf({ outOfRange, missing }: MonitorScore, lender?: string): string[] {
  return [
    ...(lender === undefined ? [] : [`a model that the monitor never saw, scored as ${lender}`]),
    ...outOfRange.map((input) => `${shortName(input)} is outside the range that the monitor saw`),
    ...missing.map((input) => `${shortName(input)} is unknown`),
  ];
}
