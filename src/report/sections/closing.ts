/**
 * Where the figures come from, and what they do not prove.
 *
 * @module
 */
import { type ColumnTable, from, op } from "arquero";
import manifest from "../../../deno.json" with { type: "json" };
import type { Snapshot } from "../../store/snapshot.ts";
import { toTable } from "../../text/formats.ts";
import { shellWord } from "../../text/shell.ts";
import { type Block, heading, name, paragraph, strong, type Text, text } from "../document.ts";
import { count, counted } from "../numbers.ts";
import { csvPath, MOST_LISTED, type ReportOptions, type Source } from "../queries.ts";
import { type Results, total } from "../rows.ts";

export function provenance(
  snapshot: Snapshot,
  sources: Source[],
  files: Map<string, string>,
  options: ReportOptions,
): Block[] {
  const { full, target, confidence, success, withhold, failure } = options;
  const flags = Object.entries({ target, confidence, success, withhold, failure })
    .map(([flag, value]) => ` --${flag} ${value}`).join("") +
    (["name", "where"] as const).map((flag) =>
      options[flag] === undefined ? "" : ` --${flag} ${shellWord(options[flag])}`
    ).join("");
  return [
    heading(2, "Where the figures come from", "sources"),
    paragraph(
      text`Written by metacog ${manifest.version} from a store of ${
        counted(snapshot.batches.length, "batch", "batches")
      }
        with the hash ${name(snapshot.hash!)}. With METACOG_STORE set to that store's folder, this gives the same
        report:`,
    ),
    { kind: "command", text: `metacog report --out report${flags}${full ? " --full" : ""}` },
    paragraph(text`The CSV files hold every column, unrounded. A risk-coverage curve keeps one point for each percent of
      coverage, and the lists of failures and turns stop at ${count(MOST_LISTED)} rows.`),
    {
      kind: "fold",
      summary: "Each table as CSV, and the command behind it",
      blocks: sources.flatMap(({ name, table, origin }): Block[] => {
        const path = csvPath(name);
        const size = `, ${counted(table.rows.length, "row")}`;
        const file = { kind: "download", path, content: files.get(path)! } as const;
        return "command" in origin
          ? [{ ...file, text: [`${size}:`] }, { kind: "command", text: origin.command }]
          : [{ ...file, text: [`${size}. ${origin.description}`] }];
      }),
    },
  ];
}

/** How many signals reached each verdict, as a file. Verdicts are counted, never averaged: there is no score. */
export function verdictCounts({ metrics_by_model, thresholds }: Results): Source[] {
  if (!metrics_by_model.length) return [];
  const verdicts = (rows: object[], column: string, question: string): ColumnTable =>
    from(rows, ["task_family", "is_synthetic", column]).rename({ [column]: question })
      .fold(question, { as: ["question", "verdict"] });
  const tallies = verdicts(metrics_by_model, "ranking_verdict", "ranking")
    .concat(
      verdicts(metrics_by_model.filter(({ kind }) => kind !== "rank"), "worst_case_verdict", "calibration"),
      verdicts(thresholds, "verdict", "threshold"),
    )
    .groupby("task_family", "question", "verdict")
    .rollup({ n_slices: op.count(), n_synthetic_slices: op.sum("is_synthetic") })
    .orderby("task_family", "question", "verdict");
  const description = "Counts the verdicts in metrics_by_model.csv and thresholds.csv.";
  return [{ name: "verdict_counts", table: toTable(tallies.objects()), origin: { description } }];
}

export function limits({ task_families }: Results, hasGate: boolean): Block[] {
  const unresolved = total(task_families, (row) => row.n_episodes - row.n);
  const synthetic = total(task_families, (row) => row.n_synthetic);
  const items: (Text | false)[] = [
    text`${strong("That the agent is aware of anything.")} This is functional measurement: it shows only whether
      logged signals went together with later outcomes.`,
    text`${strong("That the figures will hold elsewhere.")} They describe these tasks, models and prompts. A good
      result is checked within each route, run and week, but may still rest on differences that were not logged.`,
    text`${strong("That every verdict is right.")} Each interval stands alone, so among many some will miss.
      The case that a finding quotes was picked for being the clearest.`,
    text`${strong("That one model is better than another.")} Models may have met different tasks. Only the ranks
      use the tasks that they share.`,
    text`${strong("That the outcomes are true or independent.")} They are taken as logged, and only repeats that share
      a task id are counted as dependent.`,
    unresolved > 0 &&
    text`${strong("Anything about the episodes without an outcome")} (${count(unresolved)} here), beyond the bounds
      given. They may differ from the others.`,
    synthetic > 0 &&
    text`${strong("Anything about a real agent, where the data is synthetic")} (${counted(synthetic, "episode")} here).
      A row is marked synthetic if any of its episodes is.`,
    text`${strong("That a signal may be switched on.")} A threshold is advice. Even a passed gate only allows a human
      review; enforcement needs a person's approval and a separate change to the agent.${
      !hasGate && " No policy is registered with the adoption gate."
    }`,
  ];
  return [heading(2, "What this does not prove", "limits"), { kind: "list", items: items.filter((item) => !!item) }];
}
