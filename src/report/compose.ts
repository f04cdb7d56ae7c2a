/**
 * Puts the sections in order, and renders them as the files of a report.
 *
 * @module
 */
import type { GateResult } from "../gate/mod.ts";
import type { Snapshot } from "../store/snapshot.ts";
import { formatTable } from "../text/formats.ts";
import { type Answer, answerOf } from "./answer/mod.ts";
import { type Block, chartsOf, heading, note, paragraph, QUESTION } from "./document.ts";
import { findingBlocks, findingsOf } from "./findings/mod.ts";
import { csvPath, type ReportOptions, type Source } from "./queries.ts";
import { html } from "./render/html.ts";
import { markdown } from "./render/markdown.ts";
import { svgFile } from "./render/svg.ts";
import type { Results } from "./rows.ts";
import { limits, provenance } from "./sections/closing.ts";
import { familySections } from "./sections/family.ts";
import { gateFindings, gateSection, gateSources } from "./sections/gate.ts";
import { grid } from "./sections/grid.ts";
import { layoutOf } from "./sections/layout.ts";
import { modelSections } from "./sections/models.ts";
import { overview } from "./sections/overview.ts";

const INTERVALS = "The range after a figure is its 95% interval. An episode is resolved, and counts in n, " +
  "when its outcome is success or failure. A case is one model in one task family.";
const TERMS = "A slice is one signal of one model in one task family. AUROC is the chance that a success gets a " +
  "higher confidence than a failure; 0.5 is a coin toss. ECE is the mean gap between confidence and success over " +
  "ten equal bins, closed on the left; each end of its range is a one-sided 95% bound.";

/** All that a report is made from. */
export interface Evidence {
  snapshot: Snapshot;
  results: Results;
  sources: Source[];
  gates: GateResult[];
}

/** The report's answer, and the text of each file by its path within the report's folder. */
export function compose(evidence: Evidence, options: ReportOptions): { answer: Answer; files: Map<string, string> } {
  const { snapshot, results, gates } = evidence;
  const findings = findingsOf(results, options.target, gateFindings(gates));
  const answer = answerOf(snapshot, results, findings, options);
  const layout = layoutOf(results, findings, options.full);
  const counts = overview(results, layout, options.full);
  const sources = [...evidence.sources, ...gateSources(gates), counts.source];
  const tables = new Map(sources.map(({ name, table }) => [csvPath(name), formatTable(table, "csv")]));
  const [first, ...rest] = answer.sentences;
  const blocks: Block[] = [
    { kind: "lead", text: first! },
    paragraph([...rest, answer.trust].flatMap((sentence, index) => (index ? [" ", ...sentence] : sentence))),
    ...grid(results, layout, options),
    heading(2, "What to do next", "next"),
    { kind: "steps", steps: answer.steps },
    heading(2, "Findings, worst first", "findings"),
    ...findingBlocks(findings, layout.mostCases),
    ...counts.blocks,
    note([results.metrics_by_model.length ? `${INTERVALS} ${TERMS}` : INTERVALS]),
    ...familySections(results, layout, options),
    ...modelSections(results, layout, options),
    ...gateSection(gates, options),
    ...provenance(snapshot, sources, tables, options),
    ...limits(results),
  ];
  const document = { title: QUESTION, subtitle: answer.dataSet, blocks };
  const files = new Map([
    ...tables,
    ...chartsOf(blocks).map((chart) => [chart.path, svgFile(chart)] as const),
    ["report.md", markdown(document)],
    ["report.html", html(document)],
  ]);
  return { answer, files };
}
