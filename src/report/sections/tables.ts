/**
 * The tables that a task family's section and a model's section both have.
 *
 * @module
 */
import { type Block, titled } from "../document.ts";
import type { ReportOptions } from "../queries.ts";
import type { Results } from "../rows.ts";
import * as agents from "./agents.ts";
import { trustTable } from "./grid.ts";
import * as signals from "./signals.ts";
import type { Frame } from "./table.ts";

export function commonTables(own: Results, options: ReportOptions, frame: Frame): Block[] {
  const hasScores = own.metrics_by_model.some(({ n }) => n > 0);
  // With one run per task and no endings, this table only restates the first.
  const hasRuns = own.agent_reliability.some((row) =>
    row.n_runs > row.n_tasks || row.no_claim_rate !== null || !hasScores
  );
  return [
    ...titled(4, "Trust", trustTable(own, frame)),
    ...titled(4, "Calibration and ranking", signals.verdicts(own.metrics_by_model, frame)),
    ...titled(4, "Where to abstain", hasScores ? signals.thresholds(own, options, frame) : []),
    ...titled(4, "Signal against signal", signals.comparisons(own.signal_comparisons, frame)),
    ...titled(4, "Within routes, runs and periods", signals.pooling(own.pooling, frame)),
    ...titled(4, "Agent reliability", [
      ...(hasRuns ? agents.reliability(own.agent_reliability, frame) : []),
      ...agents.repeats(own.pass_k, frame),
      ...agents.costs(own.agent_reliability, frame),
    ]),
    ...titled(4, "Parts of the Brier score (CORP decomposition)", signals.decomposition(own.metrics_by_model, frame)),
  ];
}
