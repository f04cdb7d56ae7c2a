/**
 * The grid of models by task families, and the same verdicts as a table with their evidence.
 *
 * @module
 */
import { verdictDetail, verdictEvidence, verdictLabel, VERDICTS } from "../answer/verdicts.ts";
import { aside, type Block, type GridCell, link, note, tag, type Text, text } from "../document.ts";
import { count, counted, exactPercent, percent } from "../numbers.ts";
import type { ReportOptions } from "../queries.ts";
import { agentKey, fittedTest, isThin, MIN_OUTCOMES, type Results, type Trust } from "../rows.ts";
import { familyLink, type Layout, modelAnchor, modelLink } from "./layout.ts";
import { figure, type Frame, tableOf, words } from "./table.ts";

/** More columns than this do not fit a phone. */
const MOST_COLUMNS = 6;

export function grid(results: Results, layout: Layout, options: ReportOptions): Block[] {
  const { trust, task_families, thresholds } = results;
  const isFitted = fittedTest(results);
  const rows = new Map(trust.map((row) => [agentKey(row), row]));
  const signals = Map.groupBy(thresholds, agentKey);
  const isMixed = trust.some((row) => !row.is_synthetic);
  const cell = (task_family: string, model: string | null): GridCell | null => {
    const row = rows.get(agentKey({ task_family, model }));
    if (!row) return null;
    const notes = [
      verdictDetail(row),
      (signals.get(agentKey(row))?.length! > 1 || isFitted(row)) && row.signal_source,
      row.n_routes! > 1 && `${row.n_routes} routes`,
      isMixed && row.is_synthetic && "synthetic",
    ];
    return {
      verdict: VERDICTS[row.verdict].cell,
      label: verdictLabel(row),
      detail: notes.filter(Boolean).join(" · "),
      title: `${VERDICTS[row.verdict].label}: ${verdictEvidence(row)}.`,
      href: `#${modelAnchor(model)}`,
    };
  };
  const { families } = layout;
  const models = layout.models.filter((model) => families.some((family) => cell(family, model)));
  if (families.length === 1) {
    const errors = (model: string | null): number =>
      rows.get(agentKey({ task_family: families[0]!, model }))!.error_rate ?? 2;
    models.sort((a, b) => errors(a) - errors(b));
  }
  const isTurned = families.length > MOST_COLUMNS && models.length < families.length;
  const block: Block = isTurned
    ? {
      kind: "grid",
      corner: "Task family",
      columns: models.map((model) => modelLink(layout, model)),
      rows: families.map((family) => ({
        label: familyLink(layout, family),
        cells: models.map((model) => cell(family, model)),
      })),
    }
    : {
      kind: "grid",
      corner: "Model",
      columns: families.map((family) => familyLink(layout, family)),
      rows: models.map((model) => ({
        label: modelLink(layout, model),
        cells: families.map((family) => cell(family, model)),
      })),
    };
  const shown = block.rows.flatMap(({ cells }) => cells.filter(Boolean)).length;
  return [
    block,
    note(
      text`Trust means that at most ${exactPercent(options.target)} of the answers taken are wrong, shown with
        ${exactPercent(options.confidence)} confidence and with every unknown outcome counted as wrong${
        trust.some((row) => row.is_sampled) && ", unless a random sample speaks for it"
      }. A run that stopped
        or withheld its result gave no answer. A verdict needs ${
        count(MIN_OUTCOMES)
      } tasks; "needs" counts further outcomes. See
        ${link("what this does not prove", "#limits")}.${
        shown < trust.length &&
        ` Only ${count(families.length)} of ${counted(task_families.length, "task family", "task families")} and ` +
          `${count(shown)} of ${counted(trust.length, "case")} are shown: first the families with a problem, then ` +
          "those with most outcomes. The findings and the CSV files cover all of them, and --full shows them all."
      }`,
    ),
  ];
}

export function trustTable({ trust, ranks }: Results, { subject, most }: Frame): Block[] {
  const places = new Map(
    ranks.filter((row) => row.figure === "success_rate" && row.n_models > 1).map((row) => [agentKey(row), row]),
  );
  const place = (row: Trust): Text | null => {
    const found = places.get(agentKey(row));
    if (!found?.rank) return null;
    const range = found.rank_low === null ? "too few tasks" : `${count(found.rank_low)} to ${count(found.rank_high)}`;
    return text`${count(found.rank)} ${aside(`${range} of ${count(found.n_models)}`)}`;
  };
  const verdict = (row: Trust): Text =>
    text`${tag(verdictLabel(row), VERDICTS[row.verdict].tone)}${
      row.verdict === "insufficient_evidence"
        ? [
          " ",
          aside(
            row.failing_part
              ? `${percent(row.failing_part_error_rate)} wrong in ${row.failing_part}`
              : verdictDetail(row),
          ),
        ]
        : !!row.signal_source && [" ", aside(row.signal_source)]
    }`;
  return tableOf<Trust>(trust, {
    source: "trust",
    columns: [
      subject,
      words("Verdict", verdict),
      figure("Episodes", count, "n_episodes"),
      figure("Answers with an outcome", count, "n"),
      figure("Wrong", percent, "error_rate", "error_rate_low", "error_rate_high"),
      figure("Episodes trusted", percent, "coverage"),
      { heading: "Rank by success", isNumeric: true, cell: place },
    ],
    legend: "A withheld, stopped or crashed episode is no answer." +
      (places.size
        ? " Ranks are on the tasks that the models share, and their ranges hold for all models at once."
        : ""),
    size: (row) => row.n,
    most,
    isThin,
  });
}
