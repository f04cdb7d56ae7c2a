/**
 * What the data says and what to do about it: the report's first screen, and all that `scan` prints.
 *
 * @module
 */
import { basename, dirname } from "node:path";
import { describeCertificate } from "../../review/words.ts";
import { batchesInForce, type Snapshot } from "../../store/snapshot.ts";
import { type Block, code, type Document, type Fact, heading, joined, listed, name, QUESTION } from "../document.ts";
import { strong, SYNTHETIC, type Text, text } from "../document.ts";
import { count, counted } from "../numbers.ts";
import type { ReportOptions } from "../queries.ts";
import { distinct, type Finding, type Results, total } from "../rows.ts";
import { FEW_SIGNALS, leaders, loggedRankings, warnings } from "./findings.ts";
import { nextSteps } from "./next_steps.ts";
import { among, nUntested, turnBlocks } from "./turns.ts";
import { type Medium, verdictBlocks } from "./verdicts.ts";
import { type Words, wordsFor } from "./words.ts";

const MOST_NAMES = 3;
const MOST_TASKS = 5;

export function answerOf(snapshot: Snapshot, results: Results, options: ReportOptions, medium: Medium): Document {
  const words = wordsFor(results);
  const limit = (most: number): number => (options.full ? Infinity : most);
  const best = leaders(results, words);
  const facts = (all: Fact[]): Block[] => (all.length ? [{ kind: "facts", facts: all }] : []);
  const hasOutcomes = results.task_families.some(({ n }) => n > 0);
  const trust = results.trust.filter((row) => row.n > 0 || !words.isWatched(row));
  const [summary, detail] = hasOutcomes ? verdictBlocks(trust, words, options, medium) : [[], []];
  const comparisons = [...best.table, ...facts([...best.facts, ...savings(results, words), ...falseTasks(results)])];
  const isAboutConfidence = loggedRankings(results.findings).length > 0;
  const lead = isAboutConfidence ? onConfidence : onClaims;
  return {
    title: QUESTION,
    subtitle: dataSet(snapshot, results, options),
    blocks: [
      { kind: "lead", text: hasOutcomes ? lead(results, words) : unchecked(results) },
      ...facts(warnings(results, words)),
      ...summary,
      ...isAboutConfidence ? [...comparisons, ...detail] : [...detail, ...comparisons],
      ...facts(reviews(results)),
      ...turnBlocks(results, "without outcomes", limit, medium === "page"),
      heading(2, "What to do next", "next"),
      { kind: "steps", steps: nextSteps({ ...results, trust }, words) },
    ],
  };
}

function unchecked(results: Results): Text {
  const shares = among(results.turn_evidence, results, "without outcomes");
  const claims = total(results.task_families, (row) => row.n_done_claims);
  return text`${strong("Not known: no episode has an outcome.")}${
    shares.length > 0
      ? ` Edited code was handed back with no passing test run recognised in ${count(nUntested(shares))} of ${
        counted(total(shares, (row) => row.n_turns), "turn")
      }.`
      : claims > 0 &&
        ` Nothing shows whether ${claims === 1 ? "its claim" : `its ${count(claims)} claims`} of "done" held.`
  }`;
}

function onConfidence({ findings }: Results): Text {
  const signals = loggedRankings(findings);
  const having = (...kinds: string[]): Finding[] =>
    findings.filter((row) => !row.is_fitted && kinds.includes(row.finding));
  const [ranking, calibrated] = [having("ranks"), having("calibrated")];
  const holdsForAll = (rows: Finding[]): boolean =>
    rows.filter(({ level }) => level === "good").length === signals.length;
  let verdict = "The data does not show it.";
  if (holdsForAll(ranking) && holdsForAll(calibrated)) verdict = "Yes.";
  else if (having("nearly_perfect").length === signals.length) verdict = "Only if the scores came before the grades.";
  else if (having("ranks", "ranks_unevenly", "ranks_but_worse", "nearly_perfect").length) verdict = "In part.";
  else if (having("ranks_weakly").length) verdict = "Barely.";
  else if (having("inverted", "constant").length === signals.length) verdict = "No.";
  const sure = (rows: Finding[]): number => rows.filter((row) => !row.is_resolved_only).length;
  const tooHigh = sure(having("overconfident"));
  return text`${strong(verdict)}${
    signals.length > FEW_SIGNALS &&
    ` Of ${count(signals.length)} logged signals, ${
      counted(sure(ranking), "is", "are")
    } shown to tell right from wrong${tooHigh ? `, and ${count(tooHigh)} to be overconfident` : ""}.`
  }`;
}

function onClaims({ trust, task_families }: Results, { answers }: Words): Text {
  if (!task_families.some((row) => row.n_done_claims > 0 && row.n > 0)) {
    return text`${strong("These logs cannot tell.")} No episode with an outcome has a confidence or a claim of "done".`;
  }
  const allAre = (verdict: string): boolean => trust.every((row) => row.verdict === verdict && !row.needs_record);
  const [trusted, unsafe, mixed] = answers === "claims"
    ? ['Its "done" can be trusted.', 'No: its "done" needs a check.', 'Not always: "done" was sometimes false.']
    : ["Its answers can be trusted.", "No: its answers need a check.", "Not always: some answers were wrong."];
  if (allAre("trust")) return [strong(trusted)];
  return [strong(allAre("do_not_trust") ? unsafe : trust.some((row) => row.n_errors) ? mixed : "Too early to say.")];
}

/** A review speaks of one batch, and is no verdict. */
function reviews({ reviews, task_families }: Results): Fact[] {
  return reviews.map((row) => ({
    label: `Review ${row.review}, ${row.is_certified ? "a certificate for one batch" : "under way"}`,
    text: text`${task_families.length > 1 && text`In ${name(row.task_family)}. `}${
      row.where !== null && text`Where ${code(row.where)}. `
    }${describeCertificate(row)}`,
  }));
}

function savings({ review_savings: rows, trust }: Results, words: Words): Fact[] {
  const cases = rows.map((row) =>
    text`about ${count(row.n_reviewed)} of ${count(row.n_claims)} ${words.answers}${
      trust.length > 1 && text` for ${words.agent(row)}`
    }`
  );
  return rows.length ? [{ label: "A review of this batch would have checked", text: joined(cases, "; ") }] : [];
}

function falseTasks({ tasks, task_families }: Results): Fact[] {
  const most = task_families.length > 1 ? MOST_NAMES : MOST_TASKS;
  const worst = tasks.toSorted((a, b) => b.n_false_done - a.n_false_done).slice(0, most);
  if (!worst.length || worst[0]!.n_false_done < 2) return [];
  const cases = worst.map((row) =>
    text`${name(row.task_id)}${task_families.length > 1 && text` in ${name(row.task_family)}`} (${
      count(row.n_false_done)
    } of ${count(row.n_done_claims)})`
  );
  return [{ label: "Tasks with most false claims", text: joined(cases, ", ") }];
}

function dataSet(snapshot: Snapshot, { task_families: families, trust }: Results, options: ReportOptions): Text {
  const [all, resolved] = [total(families, (row) => row.n_episodes), total(families, (row) => row.n)];
  const synthetic = total(families, (row) => row.n_synthetic);
  const days = families.flatMap((row) => [row.first_day, row.last_day]).filter((day) => day !== null).sort();
  const undated = days.length && all - total(families, (row) => row.n_dated);
  const models = distinct(trust.filter(({ model }) => model), (row) => row.model).length;
  return joined([
    text`Data: ${options.name ? name(options.name) : nameOf(snapshot)}${
      options.where !== undefined && text`, where ${code(options.where)}`
    }`,
    distinct([days[0], days.at(-1)], (day) => day ?? "undated").join(" to ") +
    (undated ? ` (${count(undated)} undated)` : ""),
    `${counted(all, "episode")}, ${resolved === all ? "all" : resolved ? count(resolved) : "none"} with an outcome`,
    models > 1 && counted(models, "model"),
    families.length > 1 && counted(families.length, "task family", "task families"),
    synthetic > 0 && text`${synthetic < all && `${count(synthetic)} `}${SYNTHETIC}`,
  ], " · ");
}

/** The files that the episodes were imported from, or else the store's folder. */
function nameOf(snapshot: Snapshot): Text {
  const inputs = distinct(batchesInForce(snapshot).flatMap((batch) => batch.inputs ?? []), (input) => input);
  const isHidden = basename(snapshot.dir).startsWith(".");
  if (!inputs.length) return [name(basename(isHidden ? dirname(snapshot.dir) : snapshot.dir))];
  const names = inputs.slice(0, MOST_NAMES).map((input) => [name(input)]);
  return listed(inputs.length > MOST_NAMES ? [...names, [`${count(inputs.length - MOST_NAMES)} more`]] : names);
}
