/**
 * With what evidence an agent handed back the code that it edited. This is a signal, never an outcome.
 *
 * @module
 */
import { shellWord } from "../../text/shell.ts";
import { type Block, command, type Span, tag } from "../document.ts";
import { count, roughPercent } from "../numbers.ts";
import { byFamily, type Results, type Subject, total, type Turn, type TurnShares } from "../rows.ts";
import { type Column, figure, label, numeric, qualified, tableOf, words as column } from "../sections/table.ts";
import { modelName } from "./words.ts";

const MOST = { shares: 10, turns: 5 };

const EVIDENCE = { passed: "Tests passed", failed: "Tests failed", stale: "Edited after", none: "No test recognised" };

export type Families = "with outcomes" | "without outcomes";

export function among<Row extends Subject>(rows: Row[], { task_families }: Results, which: Families): Row[] {
  const checked = new Set(task_families.filter(({ n }) => n > 0).map((row) => row.task_family));
  return rows.filter((row) => checked.has(row.task_family) === (which === "with outcomes"));
}

export const nUntested = (shares: TurnShares[]): number =>
  total(shares, (row) => row.n_failed + row.n_stale + row.n_none);

export function turnBlocks(
  results: Results,
  which: Families,
  limit: (most: number) => number,
  hasFiles: boolean = true,
): Block[] {
  const shares = among(results.turn_evidence, results, which);
  // A failed check is an outcome, so it goes before what the agent's own tests showed.
  const hasFailed = which === "without outcomes" && results.failed_turns.length > 0;
  const turns = hasFailed ? results.failed_turns : among(results.untested_turns, results, which);
  const evidence = ({ evidence }: Turn): Span =>
    hasFailed
      ? tag("Failed your check", "problem")
      : tag(EVIDENCE[evidence], evidence === "failed" ? "problem" : "open");
  const hasFamilies = byFamily(shares).size > 1;
  const project = label<Turn | TurnShares>("Project", (row) => row.project ?? row.task_family);
  const share = (evidence: keyof typeof EVIDENCE): Column<TurnShares> =>
    numeric(
      EVIDENCE[evidence],
      (row) => qualified(roughPercent(row[`${evidence}_share`]), count(row[`n_${evidence}`])),
    );
  return [
    ...tableOf<TurnShares>(shares.slice(0, limit(MOST.shares)), {
      source: hasFiles ? "turn_evidence" : undefined,
      columns: [
        project,
        label("Task family", (row) => (hasFamilies && row.project !== null ? row.task_family : null)),
        label("Model", modelName),
        figure("Turns", count, "n_turns"),
        ...(["passed", "failed", "stale", "none"] as const).map(share),
        numeric("Unreadable", (row) => (row.n_unreadable ? [count(row.n_unreadable)] : null)),
      ],
      outOf: shares.length,
      legend: 'Turns that edited code, by their last test run. "Edited after" means that an edit followed it. ' +
        "The agent chose the tests, so a pass is no proof.",
    }),
    ...tableOf<Turn>(turns.slice(0, MOST.turns), {
      source: !hasFiles ? undefined : hasFailed ? "failed_turns" : "untested_turns",
      columns: [
        label("Handed back (UTC)", (row) => row.ended_at?.slice(0, 16).replace("T", " ")),
        project,
        column("Evidence", (row) => [evidence(row)]),
        column(
          "To read it",
          (row) => [command(`metacog show ${shellWord(row.episode_id)} --turn ${row.turn}`)],
        ),
      ],
      outOf: hasFailed ? turns.length : nUntested(shares),
      legend: "The latest turns come first.",
    }),
  ];
}
