/**
 * Scores a store's answers with a saved monitor, leaving out those that it was fitted on.
 *
 * @module
 */
import { InputError, shown } from "../errors.ts";
import type { Database } from "../store/database.ts";
import { literal } from "../store/quote.ts";
import { applyWhere } from "../store/where.ts";
import { findFitEpisodes, lapsedThresholds, sliceKey } from "./fit_history.ts";
import { ANSWERS, InputTable, type SliceLabels } from "./input_table.ts";
import { isRecord, refuseTakenName, shortName } from "./inputs.ts";
import { storeForecasts, withoutRecord } from "./late_signals.ts";
import { monitorId, type SavedMonitor } from "./monitor_file.ts";
import { type MonitorScore, scoreInputs } from "./score.ts";

export interface ApplyOptions {
  /** The signal source of the forecasts; by default, the monitor's name. */
  name?: string;
  /** Lends this model's parameters to the models that the monitor never saw. */
  asModel?: string;
  where?: string;
}

interface Tally {
  nScored: number;
  /** Scored by the fit that rests on the task's record. */
  nWithRecord: number;
  nInFit: number;
  /** Episodes that were left out because they gave no answer. */
  nNoAnswer: number;
  /** Scored episodes that repeat a task of the fit. */
  nKnownTasks: number;
  /** Scored episodes below a certified threshold. */
  nToReview: number;
  /** Scored episodes for which no threshold holds. */
  nWithoutAdvice: number;
}

export interface ApplyResult extends Tally {
  name: string;
  batch?: number;
  /** False if the monitor comes from another store, so that its own episodes cannot be told from new ones. */
  isOwnStore: boolean;
  unseen: SliceLabels[];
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
  await refuseTakenName(db, name);
  if (asModel !== undefined && !monitor.slices.some(({ model }) => model === asModel)) {
    const models = [...new Set(monitor.slices.flatMap(({ model }) => model ?? []))];
    throw new InputError(
      `the monitor has no model ${shown(asModel)}`,
      `It has ${models.map(shown).join(", ") || "none"}.`,
    );
  }
  const isOwnStore = await findFitEpisodes(db, monitor);
  const lapsed = await lapsedThresholds(db, monitor, isOwnStore);
  await applyWhere(db, where);
  const inputs = new Set(monitor.slices.flatMap((slice) => [...slice.inputs, ...slice.with_record?.inputs ?? []]));
  const table = await InputTable.create(
    db,
    [...inputs].map((input) => ({ input, isProbability: false })),
    LISTED,
    `from (${ANSWERS}) anti join _in_fit using (episode_id)`,
  );
  const { unseen, warnings, forecasts } = await scoreTable(db, table, monitor, { name, asModel, lapsed });

  const [tally] = await db.rows<Tally>(`
    select count(*) as "nScored", count(p_with_record) as "nWithRecord", count(*) filter (is_kept = 0) as "nToReview",
      count(*) - count(is_kept) as "nWithoutAdvice", count(known.task_id) as "nKnownTasks",
      (select count(*) from (${ANSWERS}) semi join _in_fit using (episode_id)) as "nInFit",
      (select count(*) from _with_answers('episodes') where not is_answer) as "nNoAnswer"
    from _scored
    left join (select distinct slice, task_id from _in_fit as fit join _input_slices
      on fit.task_family = _input_slices.task_family and fit.model is not distinct from _input_slices.model
    ) as known using (slice, task_id)
    where coalesce(p_with_record, p_without_record) is not null`);
  const maker = `monitor:${monitorId(monitor)}`;
  const batch = tally!.nScored ? await storeForecasts(db, { command: "apply", maker, rows: forecasts }) : undefined;
  const reviewQuery = `
    select episode_id, task_family, model, task_id, ${LISTED}, coalesce(p_with_record, p_without_record) as p,
      case is_kept when 1 then 'keep' when 0 then 'review' end as advice,
      (select texts from _remarks)[remark::integer] as warning,
      ${monitor.slices.some(({ with_record }) => with_record) ? "p_with_record is not null" : null} as uses_record
    from _scored join _input_slices using (slice)
    order by p is null, y is not null, p, episode_id`;
  return { name, batch, isOwnStore, ...tally!, unseen, warnings, reviewQuery };
}

/** Fills the view `_scored`, and the table `_remarks` with its warnings. `forecasts` is a query for what to store. */
async function scoreTable(
  db: Database,
  table: InputTable,
  monitor: SavedMonitor,
  { name, asModel, lapsed }: { name: string; asModel?: string; lapsed: Map<string, string> },
): Promise<Pick<ApplyResult, "unseen" | "warnings"> & { forecasts: string }> {
  const [withRecord, plain] = [table.emptyColumn(), table.emptyColumn()];
  const [isKept, remark] = [table.emptyColumn(), table.emptyColumn()];
  const [remarks, warnings] = [new Map<string, number>(), new Map<string, number>()];
  const unseen: SliceLabels[] = [];
  // The slices whose fit without the record learned something, and those that have a fit with it.
  const [learned, recorded] = [[-1], [-1]];
  for await (const { labels, place, inputs } of table.read()) {
    const ofFamily = monitor.slices.filter(({ task_family }) => task_family === labels.task_family);
    const own = ofFamily.find(({ model }) => model === labels.model);
    const slice = own ?? ofFamily.find(({ model }) => model === asModel);
    if (!slice) unseen.push(labels);
    if (slice?.terms.length) learned.push(labels.slice);
    if (slice?.with_record) recorded.push(labels.slice);
    const records = slice?.with_record?.inputs.filter(isRecord) ?? [];
    const columns = new Map(inputs.map(({ input, values }) => [input, values]));
    // A threshold was certified for one model, and does not travel.
    const whyNoAdvice = (usesRecord: boolean): string | undefined =>
      own ? lapsed.get(sliceKey(own, usesRecord)) : `a model that the monitor never saw, scored as ${asModel}`;
    const [whyNot, whyNotWithRecord] = [whyNoAdvice(false), whyNoAdvice(true)];
    for (const [row, at] of place.entries()) {
      const valueOf = (input: string): number => columns.get(input)![row]!;
      const byRecord = records.some((input) => !Number.isNaN(valueOf(input)))
        ? scoreInputs(slice!.with_record!, valueOf)
        : null;
      const alone = slice ? scoreInputs(slice, valueOf) : null;
      [withRecord[at], plain[at]] = [byRecord?.p ?? NaN, alone?.p ?? NaN];
      const [score, objection] = byRecord ? [byRecord, whyNotWithRecord] : [alone, whyNot];
      if (score?.advice && !objection) isKept[at] = Number(score.advice === "keep");
      const said = score
        ? warningsOf(score, score.advice || !own ? objection : undefined)
        : [slice ? NO_INPUT : UNSEEN];
      if (said.length === 0) continue;
      if (slice) { for (const warning of said) warnings.set(warning, (warnings.get(warning) ?? 0) + 1); }
      const text = said.join("; ");
      if (!remarks.has(text)) remarks.set(text, remarks.size + 1);
      remark[at] = remarks.get(text)!;
    }
  }
  await table.attach({ p_with_record: withRecord, p_without_record: plain, is_kept: isKept, remark });
  await db.run("create or replace temp table _remarks as select $1::json::varchar[] as texts", [
    JSON.stringify([...remarks.keys()]),
  ]);
  const forecasts = `
    select episode_id, ${literal(name)} as source, true as uses_record, p_with_record as value
    from _scored where slice in (${recorded})
    union all
    select episode_id, if(slice in (${recorded}), ${literal(withoutRecord(name))}, ${
    literal(name)
  }), false, p_without_record
    from _scored where slice in (${learned})`;
  return { unseen, warnings, forecasts };
}

function warningsOf({ outOfRange, missing }: MonitorScore, objection?: string): string[] {
  return [
    ...(objection === undefined ? [] : [objection]),
    ...outOfRange.map((input) => `${shortName(input)} is outside the range that the monitor saw`),
    ...missing.map((input) => `${shortName(input)} is unknown`),
  ];
}
