/**
 * Asks `sql/` how good a fit's forecasts are. Everything here reads the view `_scored`.
 *
 * @module
 */
import type { Database } from "../store/database.ts";
import { literal } from "../store/quote.ts";
import type { SavedSlice } from "./monitor_file.ts";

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
  /** Among the runs that claimed completion. */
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
const asForecasts = (source: string, score: string, kind: string, where = "true", more: string[] = []): string => `
  select slice, slice::varchar as task_family, '${source}' as signal_source, ${kind} as kind, ${score} as score,
    if(${kind} = 'probability', ${score}, null) as p, y, episode_id, task_id, is_synthetic, null::varchar as route, ${more}
  from _scored where ${score} is not null and ${where}`;

/**
 * One judgement per slice, in their order.
 *
 * @param probabilityBefore The slices whose column `before` is a probability.
 */
export async function judge(db: Database, probabilityBefore: number[], hasRepeats: boolean): Promise<Judgement[]> {
  const kindBefore = `if(slice in (${[-1, ...probabilityBefore]}), 'probability', 'rank')`;
  await db.run(`
    create or replace temp view _after as ${asForecasts("after", "after", "'probability'", "y is not null")};
    create or replace temp view _before as ${asForecasts("before", "before", kindBefore, "y is not null")};
    create or replace temp view _claims as
      ${asForecasts("claims", "after", "'rank'", "y is not null and ending = 'done'")};
    create or replace temp view _repeats as from _after where ${hasRepeats}`);
  return await db.rows<Judgement>(`
    select
      after.success_rate, after.unc as brier_base_rate,
      before.brier as brier_before, after.brier, before.ece as ece_before, after.ece,
      before.auroc as auroc_before, after.auroc, after.auroc_low, after.auroc_high, after.ranking_verdict,
      claims.n as n_claims, claims.auroc as auroc_claims,
      claims.auroc_low as auroc_claims_low, claims.auroc_high as auroc_claims_high,
      repeats.n_tasks as n_mixed_tasks, repeats.auroc as auroc_within_task,
      repeats.auroc_low as auroc_within_task_low, repeats.auroc_high as auroc_within_task_high
    from _input_slices
    left join metrics(source := '_after') as after on after.task_family = _input_slices.slice::varchar
    left join metrics(source := '_before') as before on before.task_family = _input_slices.slice::varchar
    left join metrics(source := '_claims') as claims on claims.task_family = _input_slices.slice::varchar
    left join _auroc_within_tasks('_repeats') as repeats using (slice)
    order by _input_slices.slice`);
}

/** The threshold that the column `held_out` supports, by slice. */
export async function certify(db: Database, target: number): Promise<Map<number, SavedSlice["threshold"]>> {
  await db.run(
    `create or replace temp view _held_out as
    ${asForecasts("held_out", "held_out", "'probability'", "true", CERTIFIED_COLUMNS)}`,
  );
  const rows = await db.rows<SavedSlice["threshold"] & { slice: number }>(`
    select task_family::integer as slice, verdict, threshold as value, target, confidence, coverage, risk_bound,
      n_episodes as n_held_out
    from thresholds_by(source := '_held_out', target := ${literal(target)})`);
  return new Map(rows.map(({ slice, ...threshold }) => [slice, threshold]));
}
