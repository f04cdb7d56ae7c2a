/**
 * How many slices reached each verdict. Verdicts are counted, never averaged: there is no score.
 *
 * @module
 */
import { type ColumnTable, from, op } from "arquero";
import { toTable } from "../../text/formats.ts";
import { type Block, folded, type Text } from "../document.ts";
import { count, percent } from "../numbers.ts";
import type { Source } from "../queries.ts";
import type { Family, Results } from "../rows.ts";
import { familyLink, type Layout } from "./layout.ts";
import { figure, tableOf, verdict, words } from "./table.ts";

const MOST_ROWS = 60;

interface Tally {
  task_family: string;
  question: string;
  verdict: string;
  n_slices: number;
}

export function overview(results: Results, layout: Layout, full: boolean): { blocks: Block[]; source: Source } {
  const tallies = verdictCounts(results);
  const groups = Map.groupBy(tallies, (row) => row.question + row.task_family);
  const counts = (question: string) => (row: Family): Text | null =>
    groups.get(question + row.task_family)
      ?.flatMap((tally) => [" ", ...verdict(tally.verdict, `: ${count(tally.n_slices)}`)]).slice(1) ?? null;
  const blocks = folded("Episodes and verdicts per task family", [
    ...tableOf<Family>(results.task_families, {
      source: "task_families",
      columns: [
        words("Task family", (row) => familyLink(layout, row.task_family)),
        figure("Episodes", count, "n_episodes"),
        figure("With an outcome", percent, "outcome_coverage"),
        words("Calibration", counts("calibration")),
        words("Ranking", counts("ranking")),
        words("Threshold", counts("threshold")),
      ],
      legend: tallies.length
        ? 'The number of slices with each verdict. "Undecided" means that the evidence is insufficient, not that there ' +
          "is no effect. A calibration verdict counts only if it holds whatever the unknown outcomes are."
        : "No signal was logged.",
      size: (row) => row.n_episodes,
      isNotable: (row) => layout.families.includes(row.task_family),
      most: full ? Infinity : MOST_ROWS,
    }),
  ]);
  const description = "Counts the verdicts in metrics_by_model.csv and thresholds.csv.";
  const table = toTable(tallies, ["task_family", "question", "verdict", "n_slices", "n_synthetic_slices"]);
  return { blocks, source: { name: "verdict_counts", table, origin: { description } } };
}

function verdictCounts({ metrics_by_model, thresholds }: Results): Tally[] {
  if (!metrics_by_model.length) return [];
  const verdicts = (rows: object[], column: string, question: string): ColumnTable =>
    from(rows, ["task_family", "is_synthetic", column]).rename({ [column]: question })
      .fold(question, { as: ["question", "verdict"] });
  return verdicts(metrics_by_model, "ranking_verdict", "ranking")
    .concat(
      verdicts(metrics_by_model.filter(({ kind }) => kind !== "rank"), "worst_case_verdict", "calibration"),
      verdicts(thresholds, "verdict", "threshold"),
    )
    .groupby("task_family", "question", "verdict")
    .rollup({ n_slices: op.count(), n_synthetic_slices: op.sum("is_synthetic") })
    .orderby("task_family", "question", (row: Tally) => row.verdict === "insufficient_evidence", "verdict")
    .objects() as Tally[];
}
