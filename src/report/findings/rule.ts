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
  text: Text;
  isSynthetic: boolean;
  /** Folded away first. */
  isMinor: boolean;
}

export interface Rule<Row> {
  level: Level;
  isMinor?: boolean;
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
const MOST_NAMES = 2;

/** Real and synthetic rows never share a finding, nor do sure and partial ones. */
export function apply<Row extends Subject>(rows: Row[], scope: Scope, rules: Rule<Row>[]): Finding[] {
  return rules.flatMap((rule) => {
    const isPartial = (row: Row): boolean => rule.isPartial?.(row) ?? false;
    const kinds = Map.groupBy(
      rows.filter(rule.applies),
      (row) => 2 * Number(row.is_synthetic) + Number(isPartial(row)),
    );
    return [...kinds].sort(([a], [b]) => a - b).map(([, hits]): Finding => {
      const [word, score] = rule.example;
      const example = hits.reduce((best, row) => (score(row) > score(best) ? row : best));
      const subject = subjectOf(example, rule, scope);
      const isOpen = isPartial(example);
      return {
        level: isOpen && rule.level === "good" ? "open" : rule.level,
        headline: `${rule.headline}${isOpen ? ", among the episodes with an outcome" : ""}.`,
        text: text`${hits.length > 1 && text`${extent(hits, rows, rule, scope)}. ${word} is `}${subject}: ${
          rule.evidence(example)
        }.`,
        isSynthetic: example.is_synthetic ?? false,
        isMinor: rule.isMinor ?? false,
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

/** "Seen with verbal on sums (3 of 4 models) and maps (2 of 4 models), and in 5 more cases". */
function extent<Row extends Subject>(hits: Row[], rows: Row[], rule: Rule<Row>, scope: Scope): Text {
  const signalKey = (row: Row): string => JSON.stringify(signalOf(row, rule));
  const placeKey = (row: Row): string => signalKey(row) + row.task_family;
  const all = Map.groupBy(rows, placeKey);
  const places = [...Map.groupBy(hits, placeKey).values()].sort((a, b) => b.length - a.length);
  const shown = places.slice(0, places.length === MOST_PLACES + 1 ? undefined : MOST_PLACES);
  const describe = (place: Row[]): Text => {
    const total = all.get(placeKey(place[0]!))!.length;
    const share = `${count(place.length)} of ${counted(total, "model")}`;
    if (scope === "store") return text`${name(place[0]!.task_family)}${total > 1 && ` (${share})`}`;
    const models = place.flatMap((row) => (modelOf(row) === null ? [] : [[name(modelOf(row)!)]]));
    if (total === 1) return listed(models);
    return text`${share}${models.length === place.length && place.length <= MOST_NAMES && text` (${listed(models)})`}`;
  };
  const parts = [...Map.groupBy(shown, (place) => signalKey(place[0]!)).values()].map((group) => {
    const signal = signalOf(group[0]![0]!, rule);
    const where = listed(group.map(describe));
    return text`${signal.length > 0 && text` with ${signal}`}${
      where.length > 0 && text` ${scope === "store" ? "on" : "for"} ${where}`
    }`;
  });
  const rest = hits.length - shown.flat().length;
  if (rest) parts.push([` and in ${counted(rest, "more case")}`]);
  return ["Seen", ...parts.flatMap((part, index) => (index ? [";", ...part] : part))];
}
