/**
 * The view `findings` in words: a label and a figure for each.
 *
 * @module
 */
import { type Block, type Fact, joined, name, strong, tag, type Text, text, type Tone } from "../document.ts";
import { count, counted, type Formatter, percent, range, threePlaces, twoPlaces } from "../numbers.ts";
import { byFamily, type Finding, type Results, signalKey, sliceKey } from "../rows.ts";
import { label, qualified, tableOf, words as column } from "../sections/table.ts";
import { modelName, type Words } from "./words.ts";

const LABELS: Record<string, string> = {
  inverted: "It points the wrong way",
  ranks_but_worse: "It ranks, but got worse",
  got_worse: "It got worse",
  constant: "It never varies",
  stale_fit: "It is out of date; fit again",
  ranks_only_pooled: "It ranks only with runs, routes or periods pooled",
  ranks_unevenly: "It ranks, but not in every run, route or period",
  near_chance: "It ranks near chance",
  ranks_weakly: "It ranks weakly, below 0.6",
  ranking_unknown: "Ranking not yet known",
  ranks: "It tells right from wrong",
  overconfident: "Miscalibrated: too high",
  underconfident: "Miscalibrated: too low",
  miscalibrated: "Miscalibrated: right only on average",
  calibrated_only_pooled: "Miscalibrated in one run, route or period",
  calibration_unknown: "Calibration not yet known",
  calibrated: "Calibrated to within 0.05",
  success_fell: "The success rate fell",
  changed: "The figures changed over time",
  outcomes_missing: "Outcomes are missing",
  confidence_missing: "No confidence was logged",
  routes_pooled: "Several routes are pooled",
  no_shared_task: "The models share no task, so they cannot be compared",
  few_shared_tasks: "The models share too few tasks to be ranked",
};

/** These change how the verdicts are to be read, so they stand beside them. */
const WARNINGS = ["ranks_but_worse", "got_worse", "success_fell", "no_shared_task", "few_shared_tasks"];
/** So do these, if a verdict rests on the signal. */
const DOUBTS = ["ranks_but_worse", "got_worse", "ranks_only_pooled", "ranks_unevenly"];
/** With no more logged signals than this, the answer holds all their findings. */
export const FEW_SIGNALS = 2;
const MOST_CASES = 2;
const MOST_FAMILIES = 8;

const LEVELS: Record<Finding["level"], [label: string, tone: Tone]> = {
  problem: ["Problem", "problem"],
  open: ["Open", "open"],
  good: ["Good", "good"],
  note: ["Note", "neutral"],
};

const FIGURES: Record<string, [name: string, format: Formatter]> = {
  auroc: ["AUROC", twoPlaces],
  ece: ["ECE", threePlaces],
  success_rate: ["success", percent],
};

export const labelOf = (row: Finding): string =>
  `${LABELS[row.finding]}${row.is_resolved_only ? " (among those with an outcome)" : ""}`;

export const toneOf = (row: Finding): Tone => (row.finding.endsWith("_unknown") ? "neutral" : LEVELS[row.level][1]);

/** The findings on the ranking of the signals that the agent logged: one for each. */
export const loggedRankings = (findings: Finding[]): Finding[] =>
  findings.filter((row) => row.figure === "auroc" && row.level !== "note" && !row.is_fitted);

/** "AUROC 0.66 (0.61 to 0.72)", and where it differs. */
export function figureOf(row: Finding): string {
  if (row.figure === "share") return `${percent(row.value)} of ${counted(row.n, "episode")}`;
  if (!FIGURES[row.figure]) return `${count(row.value)} ${row.figure}`;
  const [figure, format] = FIGURES[row.figure]!;
  const bounds = range(format, row.value_low, row.value_high);
  const place = row.part ? ` in ${row.part}` : " within them";
  return `${figure} ${format(row.value)}${bounds && ` (${bounds})`}` +
    (row.part_value !== null ? `, but ${format(row.part_value)}${place}` : row.part ? place : "");
}

/** Whether the answer states a finding. The rest of the page then leaves it out. */
export function isInAnswer({ findings, trust }: Results): (row: Finding) => boolean {
  const hasFewSignals = loggedRankings(findings).length <= FEW_SIGNALS;
  const trusted = new Set(trust.map(signalKey));
  return (row) =>
    row.level === "note" || (DOUBTS.includes(row.finding) && trusted.has(signalKey(row))) ||
    (!row.is_fitted && (WARNINGS.includes(row.finding) || (hasFewSignals && row.signal_source !== null)));
}

/** The findings of one kind together. Real and synthetic data never share a group. */
const groupsOf = (
  findings: Finding[],
): Finding[][] => [...Map.groupBy(findings, (row) => `${labelOf(row)} ${row.is_fitted} ${row.is_synthetic}`).values()];

function cases(group: Finding[], words: Words, most: number): Text {
  const quoted = group.slice(0, most).map((row) =>
    row.figure === "models"
      ? text`${figureOf(row)} on ${name(row.task_family)}`
      : text`${words.agent(row)}${!!row.signal_source && text`, ${name(words.signal(row))}`}: ${figureOf(row)}${
        row.figure in FIGURES && `, n\u00a0=\u00a0${count(row.n)}`
      }`
  );
  return joined([...quoted, group.length > most && `and ${count(group.length - most)} more`], "; ");
}

export function warnings(results: Results, words: Words): Fact[] {
  const rows = results.findings.filter(isInAnswer(results)).filter(({ level }) => level !== "note");
  return groupsOf(rows).map((group) => ({ label: labelOf(group[0]!), text: cases(group, words, MOST_CASES) }));
}

/** A row for each kind among `chosen`, with its count and its clearest case. */
export function findingsTable(chosen: Finding[], { findings, trust }: Results, words: Words): Block[] {
  const rows = groupsOf(chosen).map((group) => ({ ...group[0]!, group }));
  const extent = ({ group, figure, is_fitted, signal_source }: typeof rows[number]): Text => {
    if (signal_source === null) return [`${count(group.length)} of ${count(trust.length)}`];
    const all = findings.filter((row) => row.figure === figure && row.is_fitted === is_fitted && row.level !== "note");
    return [`${count(group.length)} of ${count(all.length)}`];
  };
  const about = (row: Finding): string =>
    row.signal_source === null ? "models" : row.is_fitted ? "forecasts by metacog" : "logged signals";
  return tableOf(rows, {
    source: "findings",
    columns: [
      column("Finding", (row) => [tag(...LEVELS[row.level]), " ", strong(labelOf(row))]),
      column("Holds for", (row) => text`${extent(row)} ${about(row)}`),
      column("Clearest case", ({ group }) => cases(group.slice(0, 1), words, 1)),
    ],
    legend: "A model or signal counts once in each task family.",
  });
}

const certainty = ({ n_rivals }: Finding): string =>
  n_rivals ? `not certain: ${counted(n_rivals, "other")} could be` : "certain";

const bestModel = (row: Finding): Text =>
  qualified(
    [name(modelName(row))],
    `on ${counted(row.n, "shared task")}; ${certainty(row)}`,
  );

/** Who answers best and, apart from that, whose confidence is worth most and least. */
export function leaders({ findings, task_families }: Results, words: Words): { facts: Fact[]; table: Block[] } {
  const calibration = new Map(findings.filter((row) => row.figure === "ece").map((row) => [sliceKey(row), row]));
  const confidence = (row: Finding): Text => {
    const { finding } = calibration.get(sliceKey(row)) ?? {};
    const lean =
      { overconfident: "too high", underconfident: "too low", miscalibrated: "miscalibrated" }[finding ?? ""];
    return qualified(
      [name(modelName(row))],
      [`${words.signal(row)}: AUROC ${twoPlaces(row.value)}`, lean, certainty(row)].filter(Boolean).join("; "),
    );
  };
  const places = [
    ["best_model", "Best model", bestModel],
    ["best_confidence", "Most trustworthy confidence", confidence],
    ["worst_confidence", "Least trustworthy confidence", confidence],
  ] as const;
  const columns = places.map(([finding, heading, cell]) =>
    column<Finding[]>(heading, (own) => own.filter((row) => row.finding === finding).map(cell)[0] ?? null)
  );
  const families = [...byFamily(findings.filter(({ level }) => level === "note")).values()];
  if (task_families.length === 1) {
    const facts = columns.map(({ heading, cell }) => ({ label: heading, text: cell(families[0] ?? []) ?? [] }));
    return { facts: facts.filter(({ text }) => text.length), table: [] };
  }
  if (!findings.some(({ finding }) => finding === "worst_confidence") && families.length <= MOST_FAMILIES) {
    return {
      facts: families.map(([row]) => ({ label: `Best model on ${row!.task_family}`, text: bestModel(row!) })),
      table: [],
    };
  }
  const table = tableOf(families.slice(0, MOST_FAMILIES), {
    columns: [label("Task family", ([first]) => first!.task_family), ...columns],
    outOf: families.length,
  });
  return { facts: [], table };
}
