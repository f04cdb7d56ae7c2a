/**
 * The view `findings` in words: a label and a figure for each.
 *
 * @module
 */
import { type Block, type Fact, joined, name, strong, tag, type Text, text, type Tone } from "../document.ts";
import { count, counted, type Formatter, percent, range, threePlaces, twoPlaces } from "../numbers.ts";
import { agentKey, byFamily, type Finding, MIN_OUTCOMES, type Results, signalKey } from "../rows.ts";
import { label, qualified, tableOf, words as column } from "../sections/table.ts";
import { modelName, type Words } from "./words.ts";

const LABELS: Record<string, string> = {
  inverted: "It points the wrong way",
  ranks_but_worse: "It ranks, but got worse",
  got_worse: "It got worse",
  constant: "The score never varies",
  stale_fit: "It is out of date; fit again",
  ranks_only_pooled: "It ranks only with runs, routes or periods pooled",
  ranks_unevenly: "It ranks, but not in every run, route or period",
  nearly_perfect: "The ranking is nearly perfect, so check that no input was written after the grade",
  fixed_by_task: "The task all but fixes the outcome, so this ranking is not self-knowledge",
  near_chance: "It ranks near chance",
  ranks_weakly: "It ranks weakly, below 0.6",
  ranking_unknown: "Ranking not yet known",
  ranks: "It tells right from wrong",
  ranks_by_record: "It ranks with the task's record; this is not self-knowledge",
  overconfident: "Miscalibrated: too high",
  underconfident: "Miscalibrated: too low",
  miscalibrated: "Miscalibrated: right only on average",
  calibrated_only_pooled: "Miscalibrated in one run, route or period",
  calibration_unknown: "Calibration not yet known",
  calibrated: "Calibrated to within 0.05",
  success_fell: "The success rate fell",
  changed: "The figures changed over time",
  outcomes_missing: "Outcomes are missing",
  endings_missing: "Runs with no ending count as answers",
  confidence_missing: "No confidence was logged",
  routes_pooled: "Several routes are pooled",
  no_shared_task: "The models share no task, so they cannot be compared",
  few_shared_tasks: "The models share too few tasks to be ranked",
};

/** These change how the verdicts are to be read, so they stand beside them. */
const WARNINGS = ["ranks_but_worse", "got_worse", "success_fell", "no_shared_task", "few_shared_tasks"];
/** So do these, if a verdict rests on the signal. */
const DOUBTS = ["ranks_but_worse", "got_worse", "ranks_only_pooled", "ranks_unevenly"];
/** And these always, since our own forecast may be the one that misleads. */
const TOO_GOOD = ["nearly_perfect", "fixed_by_task"];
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
  false_claim_rate: ["false among the claims alone", percent],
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
  const whole = `${figure} ${format(row.value)}${bounds && ` (${bounds})`}`;
  if (row.finding === "ranking_unknown") {
    const [right, wrong] = [row.n - row.n_failure!, row.n_failure!];
    const rarer = wrong <= right ? counted(wrong, "failure") : counted(right, "success", "successes");
    return `${whole} from ${rarer}, where a verdict needs ${MIN_OUTCOMES} independent ones`;
  }
  const place = row.part ? ` in ${row.part}` : " within them";
  return whole + (row.part_value !== null ? `, but ${format(row.part_value)}${place}` : row.part ? place : "");
}

/** Whether the answer states a finding. The rest of the page then leaves it out. */
export function isInAnswer({ findings, trust }: Results): (row: Finding) => boolean {
  const hasFewSignals = loggedRankings(findings).length <= FEW_SIGNALS;
  const trusted = new Set(trust.map(signalKey));
  return (row) =>
    row.level === "note" || TOO_GOOD.includes(row.finding) ||
    (DOUBTS.includes(row.finding) && trusted.has(signalKey(row))) ||
    (!row.is_fitted && (WARNINGS.includes(row.finding) || (hasFewSignals && row.signal_source !== null)));
}

/** The findings of one kind together. Real and synthetic data never share a group. */
function groupsOf(findings: Finding[]): Finding[][] {
  const key = (row: Finding): string => [labelOf(row), row.level, row.is_fitted, row.is_synthetic].join();
  return [...Map.groupBy(findings, key).values()];
}

function caseOf(row: Finding, { trust }: Results, words: Words): Text {
  if (row.figure === "models") return text`${figureOf(row)} on ${name(row.task_family)}`;
  const size = row.figure in FIGURES && `, n\u00a0=\u00a0${count(row.n)}`;
  if (!row.signal_source) return text`${words.agent(row)}: ${figureOf(row)}${size}`;
  const owner = (row.model !== null || trust.length > 1) && text` for ${words.agent(row)}`;
  const hasOthers = trust.some((own) => agentKey(own) === agentKey(row) && own.n < row.n);
  return text`${name(words.signal(row))}${owner} has ${figureOf(row)}${size}${
    hasOthers && ", including runs that were stopped or gave no answer"
  }`;
}

export function warnings(results: Results, words: Words): Fact[] {
  const rows = results.findings.filter(isInAnswer(results)).filter(({ level }) => level !== "note");
  return groupsOf(rows).map((group) => {
    const quoted = group.slice(0, MOST_CASES).map((row) => caseOf(row, results, words));
    const more = group.length > MOST_CASES && `and ${count(group.length - MOST_CASES)} more`;
    return { label: labelOf(group[0]!), text: joined([...quoted, more], "; ") };
  });
}

/** A row for each kind among `chosen`, with its count and its clearest case. */
export function findingsTable(chosen: Finding[], results: Results, words: Words): Block[] {
  const { findings, trust } = results;
  const rows = groupsOf(chosen).map((group) => ({ ...group[0]!, size: group.length }));
  const peers = ({ figure, is_fitted, signal_source }: Finding): number =>
    signal_source === null
      ? trust.length
      : findings.filter((row) => row.figure === figure && row.is_fitted === is_fitted && row.level !== "note").length;
  const about = (row: Finding): string =>
    row.signal_source === null ? "models" : row.is_fitted ? "forecasts by metacog" : "logged signals";
  return tableOf(rows, {
    source: "findings",
    columns: [
      column("Finding", (row) => [tag(...LEVELS[row.level]), " ", strong(labelOf(row))]),
      column("Holds for", (row) => [`${count(row.size)} of ${count(peers(row))} ${about(row)}`]),
      column("Clearest case", (row) => caseOf(row, results, words)),
    ],
    legend: "A model or signal counts once in each task family.",
  });
}

/** A first or last place, with why it holds it and how sure that is. */
function holder(row: Finding, reasons: (string | false | undefined)[]): Text {
  const [rivals, others, what] = [row.n_rivals!, row.n_others!, row.signal_source ? "signal" : "model"];
  if (row.is_too_close) return qualified("Too close to call", `${rivals + 1} of ${counted(others + 1, what)} could be`);
  const doubt = `not certain: ${rivals} of ${counted(others, `other ${what}`)} could be`;
  const remarks = [...reasons, rivals ? doubt : "certain"];
  return qualified([name(modelName(row))], remarks.filter(Boolean).join("; "));
}

const bestModel = (row: Finding): Text => holder(row, [`on ${counted(row.n, "shared task")}`]);

/** Who answers best and, apart from that, whose confidence is worth most and least. */
export function leaders({ findings, task_families }: Results, words: Words): { facts: Fact[]; table: Block[] } {
  const confidence = (end: string) => (row: Finding): Text =>
    holder(row, [
      `${words.signal(row)} has the ${end} AUROC, ${twoPlaces(row.value)}` +
      (row.n_left_out ? `, leaving out ${count(row.n_left_out)} with thin or doubtful evidence` : ""),
      ["overconfident", "underconfident", "miscalibrated"].find((finding) => words.found(finding, row)),
    ]);
  const places = [
    ["best_model", "Best model", bestModel],
    ["best_confidence", "Most trustworthy confidence", confidence("highest")],
    ["worst_confidence", "Least trustworthy confidence", confidence("lowest")],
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
    const facts = families.map(([row]) => ({ label: `Best model on ${row!.task_family}`, text: bestModel(row!) }));
    return { facts, table: [] };
  }
  const table = tableOf(families.slice(0, MOST_FAMILIES), {
    columns: [label("Task family", ([first]) => first!.task_family), ...columns],
    outOf: families.length,
  });
  return { facts: [], table };
}
