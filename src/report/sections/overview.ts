/**
 * How many slices reached each verdict. Verdicts are counted, never averaged: there is no score.
 *
 * @module
 */
import { type ColumnTable, from, op } from "arquero";
import { toTable } from "../../text/formats.ts";
import { type Block, heading, link, name, note, paragraph, type Text, text } from "../document.ts";
import { count, counted, percent } from "../numbers.ts";
import { csvPath, type Source } from "../queries.ts";
import { type Family, MIN_OUTCOMES, type Results } from "../rows.ts";
import { familyAnchor } from "./family.ts";
import { figure, tableOf, verdict, words } from "./table.ts";

const MOST_ROWS = 60;

interface Tally {
  task_family: string;
  question: string;
  verdict: string;
  n_slices: number;
}

export function overview(
  results: Results,
  withSection: Set<string>,
  full: boolean,
): { blocks: Block[]; source: Source } {
  const tallies = verdictCounts(results);
  const groups = Map.groupBy(tallies, (row) => row.question + row.task_family);
  const counts = (question: string) => (row: Family): Text | null =>
    groups.get(question + row.task_family)
      ?.flatMap((tally) => [" ", ...verdict(tally.verdict, `: ${count(tally.n_slices)}`)]).slice(1) ?? null;
  const families = results.task_families;
  const leftOut = families.length - withSection.size;
  const blocks = [
    heading(2, "Overview"),
    ...(tallies.length
      ? [
        paragraph(
          text`The number of slices with each verdict, from ${link("verdict_counts.csv", csvPath("verdict_counts"))}.
"Undecided" means that the evidence is insufficient, not that there is no effect. A slice is thin below
${count(MIN_OUTCOMES)} independent outcomes.`,
        ),
      ]
      : []),
    ...tableOf<Family>(families, {
      source: "task_families",
      columns: [
        words("Task family", ({ task_family }) => [
          withSection.has(task_family) ? link(task_family, `#${familyAnchor(task_family)}`) : name(task_family),
        ]),
        figure("Episodes", count, "n_episodes"),
        figure("With an outcome", percent, "outcome_coverage"),
        words("Calibration", counts("calibration")),
        words("Ranking", counts("ranking")),
        words("Threshold", counts("threshold")),
      ],
      legend: tallies.length
        ? "A calibration verdict counts here only if it holds whatever the unknown outcomes are; a ranking verdict is about the resolved episodes."
        : "No signal was logged.",
      size: (row) => row.n_episodes,
      isNotable: (row) => withSection.has(row.task_family),
      most: full ? Infinity : MOST_ROWS,
    }),
  ];
  if (leftOut) {
    blocks.push(note(
      text`Only ${count(withSection.size)} of ${counted(families.length, "task family", "task families")} have a
        section: first those with a problem, then those with most outcomes. The findings above and the CSV files cover
        all of them, and --full shows them all.`,
    ));
  }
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
