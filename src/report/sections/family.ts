/**
 * The section of each task family, within a budget that keeps the page a size that a browser can hold.
 *
 * @module
 */
import { stableId } from "../../events/ids.ts";
import { type Block, heading, paragraph, SYNTHETIC, text } from "../document.ts";
import { findingBlocks, findingsOf } from "../findings/mod.ts";
import { count, counted } from "../numbers.ts";
import type { ReportOptions } from "../queries.ts";
import { byFamily, type Results } from "../rows.ts";
import * as agents from "./agents.ts";
import * as signals from "./signals.ts";
import { largest } from "./table.ts";

/** Without `--full`: task families with a section, and over all of them the slices drawn and the rows of a table. */
export const REPORT_LIMITS = { families: 24, charts: 72, rows: 300, rowsPerFamily: 60 } as const;

const OPEN_FINDINGS = 6;
/** With more slices than this, several families show only their findings until they are unfolded. */
const OPEN_SLICES = 100;

export const familyAnchor = (family: string): string => `family-${stableId(family).slice(0, 10)}`;

/** The blocks, and the task families that have a section. */
export function familySections(results: Results, options: ReportOptions): { blocks: Block[]; shown: Set<string> } {
  const all = byFamily(results).map((own) => {
    const findings = findingsOf(own, options.target, "family");
    const problems = findings.filter(({ level }) => level === "problem");
    const concern = problems.some(({ isSynthetic }) => !isSynthetic) ? 2 : Math.sign(problems.length);
    return { own, findings, weight: concern * 2 ** 40 + own.task_families[0]!.n };
  });
  const families = largest(all, options.full ? Infinity : REPORT_LIMITS.families, ({ weight }) => weight);
  const sizes = families.map(({ own }) => own.metrics_by_model.length);
  const mostCharts = options.full ? Infinity : fairShare(sizes, REPORT_LIMITS.charts);
  const mostRows = options.full
    ? Infinity
    : Math.min(REPORT_LIMITS.rowsPerFamily, fairShare(sizes, REPORT_LIMITS.rows));
  const isFolded = all.length > 1 && results.metrics_by_model.length > OPEN_SLICES;
  return {
    blocks: families.flatMap(({ own, findings }) => {
      const body = details(own, options, mostRows, mostCharts);
      return [
        ...introduction(own),
        // With one family, the opening has just said all this.
        ...(all.length > 1 ? findingBlocks(findings, OPEN_FINDINGS) : []),
        ...(isFolded ? folded("Tables and charts", body) : body),
      ];
    }),
    shown: new Set(families.map(({ own }) => own.task_families[0]!.task_family)),
  };
}

/** The largest cap on each size that keeps their sum within the budget. */
function fairShare(sizes: number[], budget: number): number {
  let cap = budget;
  while (sizes.reduce((sum, size) => sum + Math.min(size, cap), 0) > budget) cap--;
  return cap;
}

function introduction(own: Results): Block[] {
  const { task_family, n_episodes, n, n_synthetic } = own.task_families[0]!;
  const share = n_synthetic === n_episodes ? "All" : count(n_synthetic);
  return [
    heading(2, `Task family: ${task_family}`, familyAnchor(task_family)),
    paragraph(
      text`${counted(n_episodes, "episode")}, ${n === n_episodes ? "all" : count(n)} with an outcome.${
        n_synthetic > 0 && text` ${SYNTHETIC} ${share} of them came from a simulation or a benchmark.`
      }`,
    ),
  ];
}

const titled = (title: string, blocks: Block[]): Block[] => (blocks.length ? [heading(3, title), ...blocks] : []);
const folded = (summary: string, blocks: Block[]): Block[] => blocks.length ? [{ kind: "fold", summary, blocks }] : [];

function details(own: Results, options: ReportOptions, mostRows: number, mostCharts: number): Block[] {
  const hasScores = own.metrics_by_model.some(({ n }) => n > 0);
  // Without repeats, endings or costs, this table only restates the success rates of the first.
  const addsNothing = hasScores &&
    own.agent_reliability.every((row) =>
      row.n_runs === row.n_tasks && [row.no_claim_rate, row.total_cost, row.accepted_per_hour].every((x) => x === null)
    );
  return [
    ...titled("Calibration and ranking", signals.verdicts(own.metrics_by_model, mostRows)),
    ...signals.charts(own, mostCharts),
    ...titled("Where to abstain", hasScores ? signals.thresholds(own, options, mostRows) : []),
    ...titled("Signal against signal", signals.comparisons(own.signal_comparisons, mostRows)),
    ...titled("Controls and intervention", [
      ...agents.controls(own.control_effects),
      ...agents.benefit(own.intervention_benefit),
    ]),
    ...titled("Monitor health", signals.health(own.monitor_health, mostRows)),
    ...(addsNothing ? folded : titled)("Agent reliability", [
      ...agents.reliability(own.agent_reliability, mostRows),
      ...agents.repeats(own.pass_k, mostRows),
      ...(hasScores ? [] : agents.successChart(own.agent_reliability)),
    ]),
    ...folded("Parts of the Brier score (CORP decomposition)", signals.decomposition(own.metrics_by_model, mostRows)),
  ];
}
