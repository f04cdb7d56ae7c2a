/**
 * Decides, for a whole log, which scorer gives the outcome and which are a model's opinion.
 *
 * @module
 */
import { InputError, shown } from "../../errors.ts";
import { isObject } from "../json.ts";
import { offScale } from "../eval_tools/grades.ts";
import type { ReadContext, Summary } from "../eval_tools/tool.ts";
import { asLabel } from "../fields.ts";
import type { Header, Log, LoggedSample } from "./log.ts";

export interface Scorers {
  /** The grade that gives the outcome, if any does. */
  checker?: string;
  modelGraded: string[];
  /** Every grade is a model's. */
  isAllOpinion?: boolean;
}

/** A sample's grades by scorer. A scorer whose value is an object has a grade `scorer.key` for each key. */
export function gradesOf({ scores }: LoggedSample): Map<string, unknown> {
  return new Map(
    Object.entries(scores ?? {}).filter(([, score]) => !isFault(score)).flatMap((
      [scorer, { value }],
    ): [string, unknown][] =>
      isObject(value) && !Array.isArray(value)
        ? Object.entries(value).map(([key, grade]) => [`${scorer}.${key}`, grade])
        : [[scorer, value]]
    ),
  );
}

type Score = NonNullable<LoggedSample["scores"]>[string];

// Some scorers give an I when they fail themselves.
function isFault({ reason, explanation }: Score): boolean {
  return /^(grader_failed|scoring_failed|timeout)$/.test(reason ?? "") ||
    Boolean(explanation?.startsWith("Grade not found in model output"));
}

/** Whether the scorer behind a grade failed to judge the sample. */
export function isCheckerFault({ scores }: LoggedSample, grade: string): boolean {
  return Object.entries(scores ?? {}).some(([scorer, score]) => `${grade}.`.startsWith(`${scorer}.`) && isFault(score));
}

/** An N is an abstention, except from the scorers that give it whenever they cannot find an answer in the reply. */
export function hasAbstained({ scores }: LoggedSample): boolean {
  return Object.entries(scores ?? {}).some(([scorer, { value, reason, explanation }]) => {
    if (reason != null) return reason === "refusal";
    const isUnparsed = /(^|\/)(pattern|answer|choice)\d*$/.test(scorer) ||
      explanation?.startsWith("Scoring pattern not");
    return !isUnparsed && (isObject(value) ? Object.values(value) : [value]).includes("N");
  });
}

export function chooseScorers(path: string, log: Log, { options, note }: ReadContext): Scorers {
  const grades = log.samples.map(gradesOf);
  const names = [
    ...new Set(grades.flatMap((byName) => [...byName].filter(([, grade]) => grade != null).map(([name]) => name))),
  ];
  const graders = [...new Set([...log.samples.flatMap(modelGraders), ...options.modelGraded ?? []])];
  const modelGraded = names.filter((name) => graders.some((grader) => `${name}.`.startsWith(`${grader}.`))).sort();
  const checkers = names.filter((name) => !modelGraded.includes(name));
  const oddGrade = (name: string): unknown => offScale(grades.map((byName) => byName.get(name)));
  const { task } = log.header.eval;

  const unmatched = options.modelGraded?.find((grader) => !names.some((name) => `${name}.`.startsWith(`${grader}.`)));
  if (unmatched && names.length > 0) {
    note(`${task} has no scorer ${shown(unmatched)} for --model-graded; it has ${names.join(", ")}.`);
  }

  if (options.grade?.length && names.length > 0) {
    const checker = options.grade.find((name) => names.includes(name));
    if (checker === undefined) {
      throw new InputError(`${path} has no scorer ${shown(options.grade[0])}`, `It has: ${names.join(", ")}.`);
    }
    if (modelGraded.includes(checker)) {
      throw new InputError(
        `${path}: ${checker} is graded by a model, and a model's opinion is never an outcome`,
        "Leave out --scorer to store it as a signal.",
      );
    }
    if (oddGrade(checker) !== undefined) {
      throw new InputError(
        `${path}: ${checker} has grades that are not C, I, P, N or from 0 to 1, such as ${shown(oddGrade(checker))}`,
      );
    }
    return { checker, modelGraded };
  }

  // Inspect shows its first scorer as the headline, unless the task names another. The keys of an object have no such order.
  const whole = new Set(log.samples.flatMap(({ scores }) => Object.keys(scores ?? {})));
  const isHeadline = (name: string): number => Number(name === log.header.results?.headline?.scorer);
  const checker = checkers.filter((name) => whole.has(name)).sort((a, b) => isHeadline(b) - isHeadline(a)).find(
    (name) => {
      const odd = oddGrade(name);
      if (odd !== undefined) note(`${task}: ${name} gives no outcome, because it has the grade ${shown(odd)}.`);
      return odd === undefined;
    },
  );
  if (checker === undefined && checkers.length > 0) {
    note(
      `${task}: outcomes are unknown, because no scorer gives one pass-or-fail grade. ` +
        `If one of ${checkers.join(", ")} is such a grade, import again with --scorer NAME.`,
    );
  } else if (checker !== undefined && names.length > 1) {
    note(`${task}: outcomes come from the scorer ${checker}. The log has ${names.join(", ")}; see --scorer.`);
  }
  return { checker, modelGraded, isAllOpinion: modelGraded.length > 0 && checkers.length === 0 };
}

/** Inspect's own accuracy for the scorer that gives the outcome, or else for its first. */
export function summaryOf(path: string, { results }: Header, { checker, modelGraded }: Scorers): Summary | undefined {
  const scores = results?.scores ?? [];
  const own = checker ?? modelGraded[0];
  const score = scores.find(({ name, scorer }) => name === own || `${scorer}.${name}` === own);
  const value = (score?.metrics?.accuracy ?? score?.metrics?.mean)?.value;
  if (!score || typeof value !== "number") return undefined;
  const caveat = (score.reducer ?? "mean") === "mean"
    ? undefined
    : `Inspect reduced each sample's epochs by ${asLabel(score.reducer!)}; metacog keeps them all, for pass_k.`;
  return { name: `Inspect's accuracy for ${path}`, value, caveat };
}

// Inspect's own graders keep their exchange with the model under `grading`, whatever they are named.
function modelGraders({ scores, transcript }: LoggedSample): string[] {
  const evident = Object.entries(scores ?? {})
    .filter(([name, { metadata }]) => name.includes("model_graded") || Array.isArray(metadata?.grading));
  return [...evident.map(([name]) => name), ...transcript.modelCallers];
}
