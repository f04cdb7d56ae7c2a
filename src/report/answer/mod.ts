/**
 * What the data says and what to do about it: the report's first screen, and all that `scan` prints.
 *
 * @module
 */
import { basename, dirname } from "node:path";
import { batchesInForce, type Snapshot } from "../../store/snapshot.ts";
import { code, listed, name, plain, type Step, SYNTHETIC, type Text, text } from "../document.ts";
import { type Finding, places } from "../findings/rule.ts";
import { count, counted, exactPercent } from "../numbers.ts";
import type { ReportOptions } from "../queries.ts";
import { distinct, type Results, total, type Trust } from "../rows.ts";
import { nextSteps } from "./next_steps.ts";
import { sentences, trustSentence } from "./sentences.ts";
import { caseNamer, verdictDetail, verdictEvidence, VERDICTS } from "./verdicts.ts";

const MOST_NAMES = 3;

export interface Answer {
  /** The data set's name, period and size. */
  dataSet: Text;
  sentences: Text[];
  /** The verdicts of the grid, counted. */
  trust: Text;
  /** The bar for trust, and a line for each verdict with its evidence. */
  verdicts: string[];
  steps: Step[];
}

export function answerOf(snapshot: Snapshot, results: Results, findings: Finding[], options: ReportOptions): Answer {
  return {
    dataSet: dataSet(snapshot, results, options),
    sentences: sentences(results, findings),
    trust: trustSentence(results, options.target),
    verdicts: [
      `Trust means at most ${exactPercent(options.target)} wrong answers, shown with ${
        exactPercent(options.confidence)
      } confidence.`,
      ...verdictLines(results.trust).map((line) => `  ${line}`),
    ],
    steps: nextSteps(results, findings),
  };
}

function dataSet(snapshot: Snapshot, { task_families: families, trust }: Results, options: ReportOptions): Text {
  const [all, resolved] = [total(families, (row) => row.n_episodes), total(families, (row) => row.n)];
  const synthetic = total(families, (row) => row.n_synthetic);
  const days = families.flatMap((row) => [row.first_day, row.last_day]).filter((day) => day !== null).sort();
  const undated = days.length && all - total(families, (row) => row.n_dated);
  const period = distinct([days[0], days.at(-1)], (day) => day ?? "undated").join(" to ") +
    (undated ? ` (${count(undated)} undated)` : "");
  const models = distinct(trust.filter(({ model }) => model), (row) => row.model).length;
  return text`Data: ${options.name ? name(options.name) : nameOf(snapshot)}${
    options.where !== undefined && text`, where ${code(options.where)}`
  } · ${period} · ${counted(all, "episode")}, ${resolved === all ? "all" : resolved ? count(resolved) : "none"} with an
    outcome${models > 1 && ` · ${counted(models, "model")}`}${
    families.length > 1 && ` · ${counted(families.length, "task family", "task families")}`
  }${synthetic > 0 && text` · ${synthetic < all && `${count(synthetic)} `}${SYNTHETIC}`}`;
}

/** The files that the episodes were imported from, or else the store's folder. */
function nameOf(snapshot: Snapshot): Text {
  const inputs = distinct(batchesInForce(snapshot).flatMap((batch) => batch.inputs ?? []), (input) => input);
  const isHidden = basename(snapshot.dir).startsWith(".");
  if (!inputs.length) return [name(basename(isHidden ? dirname(snapshot.dir) : snapshot.dir))];
  const names = inputs.slice(0, MOST_NAMES).map((input) => [name(input)]);
  return listed(inputs.length > MOST_NAMES ? [...names, [`${count(inputs.length - MOST_NAMES)} more`]] : names);
}

function verdictLines(trust: Trust[]): string[] {
  const [named, isMixed] = [caseNamer(trust), trust.some((row) => !row.is_synthetic)];
  const nameOf = (row: Trust): Text => text`${isMixed && row.is_synthetic === true && "synthetic "}${named(row)}`;
  if (trust.length <= MOST_NAMES) {
    return trust.map((row) => `${VERDICTS[row.verdict].label}: ${plain(nameOf(row))}. Here ${verdictEvidence(row)}.`);
  }
  return Object.entries(VERDICTS).flatMap(([verdict, { label }]) => {
    const rows = trust.filter((row) => row.verdict === verdict).sort((a, b) =>
      (a.error_rate ?? 1) - (b.error_rate ?? 1)
    );
    const families = places(rows, trust);
    if (rows.length > MOST_NAMES && families.length) return `${label}: ${plain(families)}.`;
    const cases = rows.slice(0, MOST_NAMES).map((row) => text`${nameOf(row)} (${verdictDetail(row)})`);
    if (rows.length > MOST_NAMES) cases.push([`${count(rows.length - MOST_NAMES)} more`]);
    return rows.length ? `${label}: ${plain(listed(cases))}.` : [];
  });
}
