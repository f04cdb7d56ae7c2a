/**
 * Asks `sql/` how good a fit's forecasts are. Everything here reads the view `_scored`.
 *
 * @module
 */
import type { Database } from "../store/database.ts";
import { literal } from "../store/quote.ts";
import type { SavedFit } from "./monitor_file.ts";

type Figure = number | null;

export interface Judgement {
  success_rate: Figure;
  brier_base_rate: Figure;
  brier_before: Figure;
  brier: Figure;
  ece_before: Figure;
  ece: Figure;
  auroc_before: Figure;
  auroc: Figure;
  auroc_low: Figure;
  auroc_high: Figure;
  ranking_verdict: string | null;
  is_nearly_perfect: boolean;
  /** Of the fit for new tasks, where the main one rests on the record and this one learned something. */
  auroc_without_record: Figure;
  /** Among the claims of completion, which for an agent are all of its answers. */
  n_claims: Figure;
  auroc_claims: Figure;
  auroc_claims_low: Figure;
  auroc_claims_high: Figure;
  /** Among the repeats of the tasks that had both outcomes. */
  n_mixed_tasks: Figure;
  auroc_within_task: Figure;
  auroc_within_task_low: Figure;
  auroc_within_task_high: Figure;
}

/** The columns of the episodes that `judge` needs, and those that `certify` needs as well. */
export const JUDGED_COLUMNS = ["ending", "is_synthetic"];
export const CERTIFIED_COLUMNS = ["control", "plain_control", "plain_outcome", "shadow_control", "shadow_outcome"];

/** Rows shaped like `forecasts`. The slice's number stands in for the task family. */
const asForecasts = (source: string, p: string, where: string, more: string[] = []): string => `
  select slice as task_family, '${source}' as signal_source, 'probability' as kind, ${p} as score, ${p} as p, y,
    task_id, is_synthetic, ${more}
  from _scored where ${p} is not null and ${where}`;

/**
 * One judgement per slice, in their order.
 *
 * @param probabilityBefore A condition for the slices whose column `before` is a probability.
 */
export async function judge(db: Database, probabilityBefore: string, hasRepeats: boolean): Promise<Judgement[]> {
  const ifProbability = (figure: string): string => `if(${probabilityBefore}, ${figure}, null)`;
  return await db.rows<Judgement>(`
    with _partly_claims as (
      select slice from _scored group by slice having count(ending) between 1 and count(*) - 1
    ),
    _only_claims as (select slice from _scored group by slice having count(ending) = count(*)),
    _after as not materialized (
      ${asForecasts("all", "after", "y is not null")} union all
      ${asForecasts("claims", "after", "y is not null and ending = 'done' and slice in (from _partly_claims)")}
    ),
    _judged as materialized (
      select task_family as slice, signal_source, n, success_rate, unc, brier, ece, auroc, auroc_low, auroc_high,
        ranking_verdict
      from metrics(source := '_after')
    ),
    -- These need no interval, which is the dear part.
    _before as (select slice as slice_id, before as score, y from _scored where before is not null and y is not null),
    _before_tallies as materialized (from _tallies(_before)),
    _before_bins as (from _bins(_before_tallies)),
    _beside as (select slice as slice_id, without_record as score, y from _scored where score is not null and y is not null),
    _beside_tallies as (from _tallies(_beside)),
    _repeats as (select slice, task_id, after as score, y from _scored where after is not null and ${hasRepeats})
    select
      after.success_rate, after.unc as brier_base_rate,
      ${ifProbability("scores.brier")} as brier_before, after.brier,
      ${ifProbability("calibration.ece")} as ece_before, after.ece,
      ranking.auroc as auroc_before, after.auroc, after.auroc_low, after.auroc_high, after.ranking_verdict,
      _is_nearly_perfect(after.auroc) as is_nearly_perfect,
      beside.auroc as auroc_without_record, claims.n as n_claims, claims.auroc as auroc_claims,
      claims.auroc_low as auroc_claims_low, claims.auroc_high as auroc_claims_high,
      repeats.n_tasks as n_mixed_tasks, repeats.auroc as auroc_within_task,
      repeats.auroc_low as auroc_within_task_low, repeats.auroc_high as auroc_within_task_high
    from _input_slices
    left join (from _judged where signal_source = 'all') as after using (slice)
    left join (from _judged where signal_source = 'claims' or slice in (from _only_claims)) as claims using (slice)
    left join _auroc_within_tasks('_repeats') as repeats using (slice)
    left join _proper_scores('_before_tallies') as scores on scores.slice_id = slice
    left join _calibration('_before_bins') as calibration on calibration.slice_id = slice
    left join _auroc('_before_tallies') as ranking on ranking.slice_id = slice
    left join _auroc('_beside_tallies') as beside on beside.slice_id = slice
    order by slice`);
}

/** The threshold that a column of held-out forecasts supports, by slice. */
export async function certify(
  db: Database,
  column: string,
  target: number,
): Promise<Map<number, SavedFit["threshold"]>> {
  await db.run(
    `create or replace temp view _held_out as
    ${asForecasts("held_out", column, "true", ["episode_id", ...CERTIFIED_COLUMNS])}`,
  );
  const rows = await db.rows<SavedFit["threshold"] & { slice: number }>(`
    select task_family as slice, verdict, threshold as value, target, confidence, coverage, risk_bound,
      n_episodes as n_held_out
    from thresholds_by(source := '_held_out', target := ${literal(target)})`);
  return new Map(rows.map(({ slice, ...threshold }) => [slice, threshold]));
}
