/**
 * Turns the rows that meet a rule into one finding: where it holds, and each case in figures.
 *
 * @module
 */
import { listed, name, type Text, text } from "../document.ts";
import { count, counted, percent } from "../numbers.ts";
import { distinct, modelOf, type Subject } from "../rows.ts";

export const LEVELS = ["problem", "open", "neutral", "good"] as const;
export type Level = (typeof LEVELS)[number];

/** The findings of which the report's opening speaks. */
export type Topic =
  | "ranks"
  | "inverted"
  | "constant"
  | "calibrated"
  | "too_high"
  | "too_low"
  | "uneven"
  | "fitted"
  | "dark"
  | "unresolved"
  | "drift";

export interface Finding {
  level: Level;
  topic?: Topic;
  headline: string;
  /** Where it holds; empty when the cases say it all. */
  extent: Text;
  /** The clearest comes first. */
  cases: { row?: Subject; text: Text }[];
  isSynthetic: boolean;
  /** It holds for runs, routes or periods together, but not within them. */
  isPooled?: boolean;
  /** Folded away first. */
  isMinor: boolean;
}

export interface Rule<Row> {
  level: Level;
  topic?: Topic;
  isMinor?: boolean;
  /** Set where noise alone meets the rule in up to one row in twenty. */
  canBeChance?: boolean;
  headline: string;
  applies(row: Row): boolean;
  /** Whether the episodes without an outcome could overturn the finding. */
  isPartial?(row: Row): boolean;
  /** Why the finding does not hold within runs, routes or periods. Every rule of the level "good" has this. */
  pooled?(row: Row): string | undefined;
  /** Orders the cases, highest first. */
  weight(row: Row): number;
  evidence(row: Row): string;
  /** What the finding is about, when that is not the row's signal. */
  signal?(row: Row): Text;
}

const MOST_PLACES = 24;
const CAVEATS = ["", " (resolved episodes only)", " (only with runs, routes or periods pooled)"];

/**
 * Real and synthetic rows never share a finding, nor do those with different caveats.
 *
 * @param outOf What the rows are, and how many; "3 of 60 slices" needs both.
 */
export function apply<Row extends Subject>(
  rows: Row[],
  rules: Rule<Row>[],
  outOf: [total: number, one: string, many?: string] = [rows.length, "slice"],
): Finding[] {
  return rules.flatMap((rule) => {
    const caveatOf = (row: Row): number => (rule.pooled?.(row) ? 2 : Number(rule.isPartial?.(row) ?? false));
    const met = rows.filter(rule.applies);
    const caution = !!rule.canBeChance && met.length * 20 <= outOf[0] && " Among so many, a few can be chance.";
    const kinds = Map.groupBy(met, (row) => CAVEATS.length * Number(!!row.is_synthetic) + caveatOf(row));
    return [...kinds].sort(([a], [b]) => a - b).map(([kind, hits]): Finding => {
      const caveat = kind % CAVEATS.length;
      const where = places(hits, rows);
      // These are folded away, and must not look as if they passed.
      const partial = caveat === 0 && kinds.get(kind + 1);
      const more = !!partial && ` It also holds for the resolved episodes of ${count(partial.length)} more.`;
      return {
        level: caveat && rule.level === "good" ? "open" : rule.level,
        topic: rule.topic,
        headline: `${rule.headline}${CAVEATS[caveat]}.`,
        extent: outOf[0] > 1
          ? text`In ${count(hits.length)} of ${counted(...outOf)}${
            where.length > 0 && [": ", ...where]
          }.${more}${caution}`
          : [],
        cases: hits.toSorted((a, b) => rule.weight(b) - rule.weight(a)).map((row) => ({
          row,
          text: caseOf(row, rule),
        })),
        isSynthetic: hits[0]!.is_synthetic ?? false,
        isPooled: caveat === 2,
        // Beside a sure finding of the same rule, a partial one adds little.
        isMinor: rule.isMinor || (caveat === 1 && kinds.has(kind - 1)),
      };
    });
  });
}

/** "n = 200", and how much of the slice that is unless it is all. */
export function sample({ n, outcome_coverage }: { n: number; outcome_coverage: number }): string {
  return `n = ${count(n)}${outcome_coverage < 1 ? `, ${percent(outcome_coverage)} of its episodes` : ""}`;
}

/** "sums (3 of 4) and maps", with every task family by name. Empty where there is only one. */
export function places(hits: Subject[], rows: Subject[]): Text {
  if (distinct(rows, (row) => row.task_family).length === 1) return [];
  const all = Map.groupBy(rows, (row) => row.task_family);
  const found = [...Map.groupBy(hits, (row) => row.task_family)].sort(([, a], [, b]) => b.length - a.length);
  const named = found.slice(0, MOST_PLACES).map(([family, own]) => {
    const { length } = all.get(family)!;
    return text`${name(family)}${length > 1 && ` (${count(own.length)} of ${count(length)})`}`;
  });
  const rest = found.length - named.length;
  return listed(rest ? [...named, [counted(rest, "more task family", "more task families")]] : named);
}

function caseOf<Row extends Subject>(row: Row, rule: Rule<Row>): Text {
  const signal = rule.signal?.(row) ?? (row.signal_source ? [name(row.signal_source)] : []);
  const [model, doubt] = [modelOf(row), rule.pooled?.(row)];
  // A fixed first word, since a name at the start of a line could be read as Markdown.
  return text`On ${name(row.task_family)}${model !== null && text`, ${name(model)}`}${
    signal.length > 0 && text` (${signal})`
  }: ${rule.evidence(row)}${!!doubt && `; but ${doubt}`}.${
    row.n_routes! > 1 && ` This pools ${count(row.n_routes!)} routes.`
  }`;
}
