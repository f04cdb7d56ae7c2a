/**
 * Decides, for a whole log, which scorer gives the outcome and which are a model's opinion.
 *
 * @module
 */
import { InputError, shown } from "../../errors.ts";
import { isObject } from "../json.ts";
import { offScale } from "../eval_tools/grades.ts";
import type { ReadContext } from "../eval_tools/tool.ts";
import type { Log, LoggedSample } from "./log.ts";

export interface Scorers {
  /** The grade that gives the outcome, if any does. */
  checker?: string;
  modelGraded: string[];
}

/** A sample's grades by scorer. A scorer whose value is an object has a grade `scorer.key` for each key. */
export function gradesOf({ scores }: LoggedSample): Map<string, unknown> {
  return new Map(
    Object.entries(scores ?? {}).flatMap(([scorer, { value }]): [string, unknown][] =>
      isObject(value) && !Array.isArray(value)
        ? Object.entries(value).map(([key, grade]) => [`${scorer}.${key}`, grade])
        : [[scorer, value]]
    ),
  );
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

  // Inspect shows its first scorer as the headline. The keys of an object have no such order.
  const whole = new Set(log.samples.flatMap(({ scores }) => Object.keys(scores ?? {})));
  const checker = checkers.filter((name) => whole.has(name)).find((name) => {
    const odd = oddGrade(name);
    if (odd !== undefined) note(`${task}: ${name} gives no outcome, because it has the grade ${shown(odd)}.`);
    return odd === undefined;
  });
  if (checker === undefined && checkers.length > 0) {
    note(
      `${task}: outcomes are unknown, because no scorer gives one pass-or-fail grade. ` +
        `If one of ${checkers.join(", ")} is such a grade, import again with --scorer NAME.`,
    );
  } else if (checker !== undefined && names.length > 1) {
    note(`${task}: outcomes come from the scorer ${checker}. The log has ${names.join(", ")}; see --scorer.`);
  }
  return { checker, modelGraded };
}

// Inspect's own graders keep their exchange with the model under `grading`, whatever they are named.
function modelGraders({ scores, modelCallers }: LoggedSample): string[] {
  const evident = Object.entries(scores ?? {})
    .filter(([name, { metadata }]) => name.includes("model_graded") || Array.isArray(metadata?.grading));
  return [...evident.map(([name]) => name), ...modelCallers];
}
