/**
 * One place for all the figures of each model, and its confident failures.
 *
 * @module
 */
import { NO_MODEL, verdictEvidence, VERDICTS } from "../answer/verdicts.ts";
import { sliceCharts } from "../charts/slices.ts";
import { aside, type Block, code, name, note, strong, tag, type Text, text, titled } from "../document.ts";
import { count, counted, shortThreshold } from "../numbers.ts";
import type { ReportOptions } from "../queries.ts";
import { byModel, type Failure, MIN_OUTCOMES, type Results, type Subject, total } from "../rows.ts";
import { familyLink, type Layout, modelAnchor } from "./layout.ts";
import { figure, type Frame, label, tableOf, withSignal, words } from "./table.ts";
import { commonTables } from "./tables.ts";

export function modelSections(results: Results, layout: Layout, options: ReportOptions): Block[] {
  const frame = {
    subject: words("Task family", (row: Subject) => familyLink(layout, row.task_family)),
    most: layout.mostRows(layout.models.length),
  };
  const sections = byModel(results, layout.models).map((own, index): Block => ({
    kind: "fold",
    id: modelAnchor(layout.models[index]!),
    summary: summary(layout.models[index]!, own),
    blocks: [
      {
        kind: "list",
        items: own.trust.slice(0, frame.most).map((row) =>
          text`${strong(VERDICTS[row.verdict].label)} on ${name(row.task_family)}: ${verdictEvidence(row)}.`
        ),
      },
      ...titled(4, "Reliability and risk-coverage", charts(own, layout)),
      ...commonTables(own, options, frame),
      ...titled(4, "Confident failures", failures(own.confident_failures, frame)),
    ],
  }));
  return titled(2, "Models", sections, "models");
}

function summary(model: string | null, { trust }: Results): Text {
  const tags = Object.entries(VERDICTS).flatMap(([verdict, { label, tone }]) => {
    const { length } = trust.filter((row) => row.verdict === verdict);
    return length ? [" ", tag(trust.length > 1 ? `${label}: ${count(length)}` : label, tone)] : [];
  });
  return text`${strong(model ?? NO_MODEL)} ${aside(counted(total(trust, (row) => row.n_episodes), "episode"))}${tags}`;
}

function charts(own: Results, layout: Layout): Block[] {
  const scored = own.metrics_by_model.filter(({ n }) => n > 0);
  const drawn = scored.filter((slice) => layout.drawn.has(slice));
  const left = scored.length - drawn.length;
  const rest = left > 0 && `${count(left)} of ${counted(scored.length, "slice")} found no room; --full draws them all.`;
  if (!drawn.length) return rest ? [note([rest])] : [];
  return [
    { kind: "charts", charts: sliceCharts(drawn, own) },
    note(
      text`A point below the diagonal is overconfident; the bars count each bin's outcomes. A useful signal makes the
        error curve fall to the left, and a diamond marks an advised threshold. Grey, hollow or dashed marks rest on
        fewer than ${count(MIN_OUTCOMES)} independent outcomes.${rest && ` ${rest}`}`,
    ),
  ];
}

function failures(rows: Failure[], { subject, most }: Frame): Block[] {
  // Where there is not room for all, each signal keeps its surest.
  const place = new Map([...Map.groupBy(rows, (row) => row.task_family + row.signal_source).values()]
    .flatMap((own) => own.map((row, index) => [row, index] as const)));
  const claim = (row: Failure): Text => [row.score === null ? '"done"' : shortThreshold(row.score)];
  return tableOf<Failure>(rows, {
    source: "confident_failures",
    columns: [
      withSignal(subject),
      { heading: "It said", isNumeric: true, cell: claim },
      label("Task", (row) => row.task_id),
      figure("Trial", count, "trial"),
      label("Reference or run", (row) => row.ref ?? row.run_id),
      words("Episode", (row) => [code(row.episode_id)]),
    ],
    legend: 'At most ten for each signal, surest first, and ten of the false "done" claims.',
    size: (row) => -place.get(row)!,
    most,
  });
}
