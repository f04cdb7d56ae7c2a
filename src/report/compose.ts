/**
 * Puts the sections in order, and renders them as the files of a report.
 *
 * @module
 */
import type { GateResult } from "../gate/mod.ts";
import type { Snapshot } from "../store/snapshot.ts";
import { formatTable } from "../text/formats.ts";
import { answerOf } from "./answer/mod.ts";
import { turnBlocks } from "./answer/turns.ts";
import { wordsFor } from "./answer/words.ts";
import { chartsOf, note, titled } from "./document.ts";
import { count } from "./numbers.ts";
import { csvPath, type ReportOptions, type Source } from "./queries.ts";
import { html } from "./render/html.ts";
import { markdown } from "./render/markdown.ts";
import { svgFile } from "./render/svg.ts";
import { type Family, largest, type Results } from "./rows.ts";
import { failuresSection, successSection, timeSection } from "./sections/agents.ts";
import { limits, provenance, verdictCounts } from "./sections/closing.ts";
import { controlsSection } from "./sections/controls.ts";
import { findingsSection } from "./sections/findings.ts";
import { gateSection, gateSources } from "./sections/gate.ts";
import { signalsSection } from "./sections/signals.ts";
import type { Page } from "./sections/table.ts";

/** Without `--full`, only so many task families get charts. */
const MOST_FAMILIES = 12;

/** All that a report is made from. */
export interface Evidence {
  snapshot: Snapshot;
  results: Results;
  sources: Source[];
  gates: GateResult[];
}

/** The text of each file, by its path within the report's folder. */
export function compose({ snapshot, results, sources, gates }: Evidence, options: ReportOptions): Map<string, string> {
  const limit = (most: number): number => (options.full ? Infinity : most);
  const troubled = new Set(results.findings.filter(({ level }) => level === "problem").map((row) => row.task_family));
  const checked = results.task_families.filter(({ n }) => n > 0);
  const weight = (row: Family): number => Number(troubled.has(row.task_family)) * 2 ** 40 + row.n;
  const drawn = largest(checked, limit(MOST_FAMILIES), weight);
  const page: Page = { results, options, words: wordsFor(results), limit, drawn: drawn.map((row) => row.task_family) };
  const allSources = [...sources, ...gateSources(gates), ...verdictCounts(results)];
  const tables = new Map(allSources.map(({ name, table }) => [csvPath(name), formatTable(table, "csv")]));
  const answer = answerOf(snapshot, results, options, "page");
  const undrawn = `Charts are drawn for ${count(drawn.length)} of the ${count(checked.length)} task families with ` +
    "outcomes: first those with a problem, then the largest. --full draws them all.";
  const blocks = [
    ...answer.blocks,
    ...findingsSection(page),
    ...failuresSection(page),
    ...drawn.length < checked.length ? [note([undrawn])] : [],
    ...controlsSection(page),
    ...successSection(page),
    ...signalsSection(page),
    ...timeSection(page),
    ...titled(2, "Was edited code tested?", turnBlocks(results, "with outcomes", limit), "turns"),
    ...gateSection(gates, options),
    ...provenance(snapshot, allSources, tables, options),
    ...limits(results, gates.length > 0),
  ];
  const document = { ...answer, blocks };
  return new Map([
    ...tables,
    ...chartsOf(blocks).map((chart) => [chart.path, svgFile(chart)] as const),
    ["report.md", markdown(document)],
    ["report.html", html(document)],
  ]);
}
