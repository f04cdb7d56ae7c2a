/**
 * Turns the rows that meet a rule into one finding: where it holds, and its clearest case in figures.
 *
 * @module
 */
import { listed, name, type Text, text } from "../document.ts";
import { count, counted, percent } from "../numbers.ts";
import { modelOf, type Subject } from "../rows.ts";

export const LEVELS = ["problem", "open", "neutral", "good"] as const;
export type Level = (typeof LEVELS)[number];

export interface Finding {
  level: Level;
  headline: string;
  /** Where it holds; empty when the evidence says it all. */
  extent: Text;
  evidence: Text;
  isSynthetic: boolean;
  /** Folded away first. */
  isMinor: boolean;
}

export interface Rule<Row> {
  level: Level;
  isMinor?: boolean;
  /** Set where noise alone meets the rule in up to one row in twenty. */
  canBeChance?: boolean;
  headline: string;
  applies(row: Row): boolean;
  /** Whether the episodes without an outcome could overturn the finding. */
  isPartial?(row: Row): boolean;
  /** The row that scores highest is quoted, after this word. */
  example: [word: string, score: (row: Row) => number];
  evidence(row: Row): string;
  /** What the finding is about, when that is not the row's signal. */
  signal?(row: Row): Text;
}

/** `family` leaves the task family's name out of the sentence. */
export type Scope = "store" | "family";

const MOST_PLACES = 3;

/**
 * Real and synthetic rows never share a finding, nor do sure and partial ones.
 *
 * @param outOf What the rows are, and how many; "3 of 60 slices" needs both.
 */
export function apply<Row extends Subject>(
  rows: Row[],
  scope: Scope,
  rules: Rule<Row>[],
  outOf: [total: number, one: string, many?: string] = [rows.length, "slice"],
): Finding[] {
  return rules.flatMap((rule) => {
    const isPartial = (row: Row): boolean => rule.isPartial?.(row) ?? false;
    const met = rows.filter(rule.applies);
    const caution = rule.canBeChance && met.length * 20 <= outOf[0] && " Among so many, a few can be chance.";
    const kinds = Map.groupBy(met, (row) => 2 * Number(row.is_synthetic) + Number(isPartial(row)));
    return [...kinds].sort(([a], [b]) => a - b).map(([kind, hits]): Finding => {
      const [word, score] = rule.example;
      const example = hits.reduce((best, row) => (score(row) > score(best) ? row : best));
      const isOpen = isPartial(example);
      const where = hits.length > 1 && text`: ${places(hits, rows, rule, scope)}`;
      return {
        level: isOpen && rule.level === "good" ? "open" : rule.level,
        headline: `${rule.headline}${isOpen ? " (resolved episodes only)" : ""}.`,
        extent: outOf[0] > 1
          ? text`In ${count(hits.length)} of ${counted(...outOf)}${where && where.length > 1 && where}.${
            caution ?? false
          }`
          : [],
        evidence: text`${hits.length > 1 ? `${word} is` : "This is"} ${subjectOf(example, rule, scope)}:
          ${rule.evidence(example)}.`,
        isSynthetic: example.is_synthetic ?? false,
        // Beside a sure finding of the same rule, a partial one adds little.
        isMinor: rule.isMinor || (isOpen && kinds.has(kind - 1)),
      };
    });
  });
}

/** "n = 200", and how much of the slice that is unless it is all. */
export function sample({ n, outcome_coverage }: { n: number; outcome_coverage: number }): string {
  return `n = ${count(n)}${outcome_coverage < 1 ? `, ${percent(outcome_coverage)} of its episodes` : ""}`;
}

function signalOf<Row extends Subject>(row: Row, rule: Rule<Row>): Text {
  return rule.signal?.(row) ?? (row.signal_source ? [name(row.signal_source)] : []);
}

function joined(first: Text, word: string, second: Text): Text {
  return first.length && second.length ? [...first, ` ${word} `, ...second] : [...first, ...second];
}

function subjectOf<Row extends Subject>(row: Row, rule: Rule<Row>, scope: Scope): Text {
  const model = modelOf(row);
  const who = joined(signalOf(row, rule), "for", model === null ? [] : [name(model)]);
  return joined(who, "on", scope === "store" || !who.length ? [name(row.task_family)] : []);
}

/** "verbal on sums (3 of 4 models) and maps (2 of 4 models); and 5 more". Empty where it would add nothing. */
function places<Row extends Subject>(hits: Row[], rows: Row[], rule: Rule<Row>, scope: Scope): Text {
  const signalKey = (row: Row): string => JSON.stringify(signalOf(row, rule));
  const placeKey = (row: Row): string => signalKey(row) + row.task_family;
  const all = Map.groupBy(rows, placeKey);
  if (scope === "family" && all.size === 1) return [];
  const found = [...Map.groupBy(hits, placeKey).values()].sort((a, b) => b.length - a.length);
  const shown = found.length === MOST_PLACES + 1 ? found : found.slice(0, MOST_PLACES);
  const describe = (place: Row[]): Text => {
    const total = all.get(placeKey(place[0]!))!.length;
    const share = total > 1 && `${count(place.length)} of ${count(total)} models`;
    return scope === "store" ? text`${name(place[0]!.task_family)}${share && ` (${share})`}` : text`${share}`;
  };
  const parts = [...Map.groupBy(shown, (place) => signalKey(place[0]!)).values()].map((group) =>
    joined(signalOf(group[0]![0]!, rule), scope === "store" ? "on" : "for", listed(group.map(describe)))
  );
  const rest = hits.length - shown.flat().length;
  if (rest) parts.push([`and ${count(rest)} more`]);
  return parts.flatMap((part, index) => (index ? ["; ", ...part] : part));
}
