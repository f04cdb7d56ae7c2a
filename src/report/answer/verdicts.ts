/**
 * The view `trust` in words: a row for each model and task family, or a grid where there are many of both.
 *
 * @module
 */
import { aside, type Block, type Fact, folded, joined, listed, name, note, SYNTHETIC, tag } from "../document.ts";
import { type Text, text, type Tone } from "../document.ts";
import { count, counted, exactPercent, percent, roughBounds, roughCount, roughPercent } from "../numbers.ts";
import { shortThreshold } from "../numbers.ts";
import type { ReportOptions } from "../queries.ts";
import { agentKey, byFamily, distinct, isRepresentative, MIN_OUTCOMES } from "../rows.ts";
import type { Finding, Subject, Trust } from "../rows.ts";
import { type Column, label, numeric, qualified, tableOf, words as column } from "../sections/table.ts";
import { modelName, type Words } from "./words.ts";

/** Best first. */
const VERDICTS: Record<Trust["verdict"], [label: string, tone: Tone]> = {
  trust: ["Trust as it is", "good"],
  trust_above_threshold: ["Trust above a threshold", "above"],
  insufficient_evidence: ["Not yet known", "neutral"],
  do_not_trust: ["Do not trust", "problem"],
};

const MOST = { rows: 12, foldedRows: 600, gridRows: 20, gridColumns: 6, places: 6 };

export type Medium = "page" | "terminal";

/** The label holds whatever the trust depends on, so that it cannot be read without. */
function verdictOf(row: Trust, words: Words): [label: string, tone: Tone] {
  const [label, tone] = VERDICTS[row.verdict];
  const limits = [
    row.needs_record && !row.new_task_signal_source && "on tasks with a record",
    words.found("nearly_perfect", row) && "if no input saw the grade",
  ].filter(Boolean);
  return limits.length ? [`${label}, only ${limits.join(" and ")}`, "open"] : [label, tone];
}

const unended = (row: Trust, { found }: Words): Finding | undefined =>
  found("endings_missing", { ...row, signal_source: null });

/** What must be on the first screen, and what may follow later. */
export function verdictBlocks(all: Trust[], words: Words, options: ReportOptions, medium: Medium): [Block[], Block[]] {
  const source = medium === "page" ? "trust" : undefined;
  const answering = all.filter((row) => row.n_answers > 0);
  const trust = answering.length ? answering : all;
  const legend = `A verdict speaks of future tasks like these. Trust means at most ${exactPercent(options.target)} ` +
    `${words.wrong} ${words.answers}, shown with ${exactPercent(options.confidence)} confidence.` +
    (trust.some((row) => row.needs_record)
      ? " A task has a record if other runs of it have outcomes. Check a new task, unless a rule for it is given."
      : "") +
    (trust.some((row) => row.signal_source) ? ' "Keeps" is a share of all episodes.' : "") +
    (trust.some((row) => unended(row, words)) ? " A run with no ending counts as an answer." : "") +
    (trust.length < all.length ? ` Left out: ${count(all.length - trust.length)} whose runs gave no answer.` : "");
  // An open case goes by its upper bound, so that a model with few answers cannot look the safest.
  const risk = (row: Trust): number =>
    (row.verdict === "insufficient_evidence" || !isRepresentative(row) ? row.error_rate_high : row.error_rate) ?? 2;
  const place = (row: Trust): number => Object.keys(VERDICTS).indexOf(row.verdict);
  const rows = trust.toSorted((a, b) => place(a) - place(b) || risk(a) - risk(b));
  const columns = [...words.subject, ...evidenceColumns(words)];
  if (rows.length <= MOST.rows) return [tableOf([...byFamily(rows).values()].flat(), { source, columns, legend }), []];

  const counts: Block[] = [{ kind: "facts", facts: verdictCounts(rows, words) }];
  const [families, models] = [distinct(trust, (row) => row.task_family), distinct(trust, (row) => row.model)];
  if (families.length > 1 && families.length <= MOST.gridColumns && models.length <= MOST.gridRows) {
    return medium === "page" ? [counts, grid(trust, words, legend)] : [[...counts, note([legend])], []];
  }
  if (options.full) return [counts, tableOf(rows, { source, columns, legend })];
  const judged = rows.filter(({ n }) => n > 0);
  const ends = new Set([...judged.slice(0, MOST.rows * 2 / 3), ...judged.slice(-MOST.rows / 3)]);
  const others = rows.filter((row) => !ends.has(row));
  return [counts, [
    ...tableOf([...ends], { columns, outOf: rows.length, legend: `They are the safest and the least safe. ${legend}` }),
    ...folded("The others", tableOf(others.slice(0, MOST.foldedRows), { source, columns, outOf: others.length })),
  ]];
}

function evidenceColumns(words: Words): Column<Trust>[] {
  const errors = (row: Trust): Text => {
    if (row.n_answers === 0) return [`no ${words.answers}`];
    if (row.n === 0) return [`${count(row.n_answers)} unchecked`];
    const remarks = [
      row.n_tasks < row.n && `the ${count(row.n)} cover ${counted(row.n_tasks, "task")}`,
      row.n < row.n_answers && `${count(row.n_answers - row.n)} more unchecked`,
    ];
    return qualified(`${count(row.n_errors)} of ${count(row.n)}`, remarks.filter(Boolean).join(", "));
  };
  const share = (row: Trust): Text | null => {
    if (row.n === 0) return null;
    const [low, high] = [row.error_rate_low!, row.error_rate_high!];
    const value = isRepresentative(row) ? row.error_rate : null;
    const bounds = roughBounds(low, high);
    return [
      { kind: "bar", text: "", value, low, high, target: row.target },
      ...value === null ? [bounds] : qualified(`${row.is_sampled ? "estimated " : ""}${percent(value)}`, bounds),
    ];
  };
  const claims = (row: Trust): Text | null => {
    const { n, n_failure, n_without_ending } = unended(row, words) ?? {};
    return n
      ? qualified(`${count(n_failure!)} of ${count(n)} false`, `${count(n_without_ending!)} have no ending`)
      : null;
  };
  return [
    numeric(words.errors, errors),
    numeric("Share, with bounds", share),
    column("Verdict", (row) => qualified([tag(...verdictOf(row, words))], conditions(row, words).join("; "))),
    numeric('Claims of "done" alone', claims),
  ];
}

/** What a reader must know beside the verdict. */
function conditions(row: Trust, words: Words): string[] {
  const rule = (signal_source: Subject["signal_source"], threshold: string | false): string =>
    `${words.signal({ ...row, signal_source })} ${threshold ? `≥\u00a0${threshold}` : "with any score"}`;
  const more = row.n_needed === null ? null : row.n_needed - row.n;
  return [
    row.verdict === "trust_above_threshold" &&
    `${rule(row.signal_source, row.threshold !== null && shortThreshold(row.threshold, row.score_below))} keeps ` +
      roughPercent(row.coverage) + (row.new_task_signal_source ? " on tasks with a record" : ""),
    row.new_task_signal_source &&
    `on a new task, ${
      rule(row.new_task_signal_source, row.new_task_threshold !== null && `${row.new_task_threshold}`)
    }`,
    row.failing_part &&
    `no trust, since ${
      percent(row.failing_part_error_rate)
    } of the kept ${words.answers} are ${words.wrong} in ${row.failing_part}`,
    row.verdict === "insufficient_evidence" && row.n > 0 && !row.failing_part &&
    (!isRepresentative(row)
      ? row.n_effective < MIN_OUTCOMES ? `trust needs ${MIN_OUTCOMES} tasks or more` : "needs the missing outcomes"
      : more === null
      ? "too close to the target to settle"
      : `needs about ${roughCount(more)} more outcomes${row.n_tasks < row.n ? ", on new tasks" : ""}`),
  ].filter((condition) => typeof condition === "string");
}

function verdictCounts(trust: Trust[], words: Words): Fact[] {
  const hasFamilies = byFamily(trust).size > 1;
  return [...Map.groupBy(trust, (row) => verdictOf(row, words)[0])].map(([label, rows]) => {
    const families = [...byFamily(rows)].sort(([, a], [, b]) => b.length - a.length);
    const places = families.slice(0, MOST.places).map(([family, own]) => text`${count(own.length)} on ${name(family)}`);
    if (families.length > MOST.places) places.push(["others"]);
    const where = hasFamilies && text` (${listed(places)})`;
    return { label, text: text`${count(rows.length)} of ${count(trust.length)}${where}` };
  });
}

function grid(trust: Trust[], words: Words, legend: string): Block[] {
  const rows = new Map(trust.map((row) => [agentKey(row), row]));
  const cell = (task_family: string, model: Trust["model"]): Text | null => {
    const row = rows.get(agentKey({ task_family, model }));
    if (!row) return null;
    const share = isRepresentative(row)
      ? `${row.is_sampled ? "estimated " : ""}${roughPercent(row.error_rate)}`
      : roughBounds(row.error_rate_low!, row.error_rate_high!);
    const errors = `${share} of ${
      count(isRepresentative(row) && !row.is_sampled ? row.n : row.n_answers)
    } ${words.wrong}`;
    const remarks = [row.n ? errors : `no checked ${words.answers}`, ...conditions(row, words)];
    const mark = [tag(...verdictOf(row, words))];
    return joined([mark, !!row.is_synthetic && [SYNTHETIC], [aside(remarks.join("; "))]], " ");
  };
  const models = distinct(trust, (row) => row.model).map((model) => ({ task_family: "", model }));
  return tableOf<Subject>(models, {
    source: "trust",
    columns: [
      label("Model", modelName),
      ...[...byFamily(trust).keys()].map((family) => column<Subject>(family, ({ model }) => cell(family, model))),
    ],
    legend,
  });
}
