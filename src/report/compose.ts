/**
 * Puts the sections in order, and renders them as the files of a report.
 *
 * @module
 */
import type { GateResult } from "../gate/mod.ts";
import type { Snapshot } from "../store/snapshot.ts";
import { formatTable } from "../text/formats.ts";
import { type Block, chartsOf, heading, link, note, paragraph, SYNTHETIC, text } from "./document.ts";
import { findingBlocks, findingsOf } from "./findings/mod.ts";
import { count, counted } from "./numbers.ts";
import { csvPath, type ReportOptions, type Source } from "./queries.ts";
import { html } from "./render/html.ts";
import { markdown } from "./render/markdown.ts";
import { svgFile } from "./render/svg.ts";
import type { Results } from "./rows.ts";
import { limits, provenance } from "./sections/closing.ts";
import { familySections } from "./sections/family.ts";
import { gateFindings, gateSection, gateSources } from "./sections/gate.ts";
import { overview } from "./sections/overview.ts";

const OPEN_FINDINGS = 9;
const INTERVALS = "The range after a figure is its 95% interval. An episode is resolved, and counts in n, " +
  "when its outcome is success or failure. A case is one model, or one signal, in one task family.";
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

/** The text of each file, by its path within the report's folder. */
export function reportFiles(evidence: Evidence, options: ReportOptions): Map<string, string> {
  const { snapshot, results, gates } = evidence;
  const families = familySections(results, options);
  const summary = overview(results, families.shown, options.full);
  const sources = [...evidence.sources, ...gateSources(gates), summary.source];
  const scope = results.task_families.length > 1 ? "store" : "family";
  const blocks = [
    introduction(results),
    heading(2, "Findings, worst first"),
    ...findingBlocks(findingsOf(results, options.target, scope, gateFindings(gates)), OPEN_FINDINGS),
    note([results.metrics_by_model.length ? `${INTERVALS} ${TERMS}` : INTERVALS]),
    ...summary.blocks,
    ...families.blocks,
    ...gateSection(gates),
    ...provenance(snapshot, sources, options),
    ...limits(results),
  ];
  const document = { title: "Does the agent know when it is wrong?", blocks };
  return new Map([
    ...sources.map(({ name, table }) => [csvPath(name), formatTable(table, "csv")] as const),
    ...chartsOf(blocks).map((chart) => [chart.path, svgFile(chart)] as const),
    ["report.md", markdown(document)],
    ["report.html", html(document)],
  ]);
}

function introduction({ task_families }: Results): Block {
  const total = (column: "n_episodes" | "n" | "n_synthetic"): number =>
    task_families.reduce((sum, family) => sum + family[column], 0);
  const [all, resolved, synthetic] = [total("n_episodes"), total("n"), total("n_synthetic")];
  return paragraph(
    text`${counted(all, "episode")} in ${counted(task_families.length, "task family", "task families")},
      ${resolved === all ? "all" : count(resolved)} with an outcome.${
      synthetic > 0 && text` ${SYNTHETIC} ${synthetic === all ? "All" : count(synthetic)} of them came from a
        simulation or a benchmark.`
    } See also the ${link("adoption gate", "#gate")} and
      ${link("what this does not prove", "#limits")}.`,
  );
}
