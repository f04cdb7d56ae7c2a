/**
 * Which task families, models and slices get room, within a budget that keeps the page a size that a browser can hold.
 *
 * @module
 */
import { stableId } from "../../events/ids.ts";
import { NO_MODEL } from "../answer/verdicts.ts";
import { link, name, type Text } from "../document.ts";
import type { Finding } from "../findings/rule.ts";
import { isThin, type Results, type Slice, total } from "../rows.ts";
import { largest } from "./table.ts";

/** Without `--full`. Charts and rows are shared among the sections. */
export const REPORT_LIMITS = { families: 24, models: 60, charts: 72, rows: 600, rowsPerTable: 120, cases: 60 } as const;

export interface Layout {
  /** Those with a section. */
  families: string[];
  models: (string | null)[];
  /** The slices that get charts of their own. */
  drawn: Set<Slice>;
  /** For a table in one of so many sections. */
  mostRows(sections: number): number;
  /** For a finding. */
  mostCases: number;
  /** For a chart that compares models. */
  mostModels: number;
}

export function layoutOf(results: Results, findings: Finding[], full: boolean): Layout {
  const limit = (most: number): number => (full ? Infinity : most);
  const troubled = (isSynthetic: boolean): Set<string | undefined> =>
    new Set(
      findings.filter((finding) => finding.level === "problem" && finding.isSynthetic === isSynthetic)
        .flatMap(({ cases }) => cases.map(({ row }) => row?.task_family)),
    );
  const [real, synthetic] = [troubled(false), troubled(true)];
  const concern = (family: string): number => (real.has(family) ? 2 : Number(synthetic.has(family)));
  const families = largest(
    results.task_families,
    limit(REPORT_LIMITS.families),
    (row) => concern(row.task_family) * 2 ** 40 + row.n,
  ).map((row) => row.task_family);
  const agents = [...Map.groupBy(results.trust, (row) => row.model ?? null)]
    .sort(([a], [b]) => Number(a === null) - Number(b === null) || (a?.toLowerCase()! < b?.toLowerCase()! ? -1 : 1));
  const models = largest(agents, limit(REPORT_LIMITS.models), ([, rows]) => total(rows, (row) => row.n))
    .map(([model]) => model);
  const harm = (slice: Slice): number => (slice.ranking_verdict === "inverted" ? 2 : slice.ece_low ?? 0);
  const shown = new Set(models);
  const drawn = results.metrics_by_model.filter((row) => row.n > 0 && shown.has(row.model ?? null))
    .sort((a, b) => Number(isThin(a)) - Number(isThin(b)) || harm(b) - harm(a) || b.n - a.n)
    .slice(0, limit(REPORT_LIMITS.charts));
  return {
    families,
    models,
    drawn: new Set(drawn),
    mostRows: (sections) => limit(Math.min(REPORT_LIMITS.rowsPerTable, Math.ceil(REPORT_LIMITS.rows / sections))),
    mostCases: limit(REPORT_LIMITS.cases),
    mostModels: limit(REPORT_LIMITS.models),
  };
}

export const familyAnchor = (family: string): string => `family-${stableId(family).slice(0, 10)}`;
export const modelAnchor = (model: string | null): string => `model-${model ? stableId(model).slice(0, 10) : "none"}`;

export function familyLink(layout: Layout, family: string): Text {
  return [layout.families.includes(family) ? link(family, `#${familyAnchor(family)}`) : name(family)];
}

export function modelLink(layout: Layout, model: string | null = null): Text {
  const label = model ?? NO_MODEL;
  return [layout.models.includes(model) ? link(label, `#${modelAnchor(model)}`) : name(label)];
}
