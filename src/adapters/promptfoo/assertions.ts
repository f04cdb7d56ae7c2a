/**
 * Separates what a row's deterministic assertions prove from what a model thought of it.
 *
 * @module
 */
import type { Signal } from "../../events/schema.ts";
import { gradeSignals, resultOf } from "../eval_tools/grades.ts";
import type { ReadContext, Result } from "../eval_tools/tool.ts";
import type { Component, Row } from "./output.ts";

// A type that is not listed counts as a model's opinion, so that a new kind of grader cannot become an outcome.
const DETERMINISTIC = new RegExp(`^(not-)?(${
  [
    "equals|i?contains(-.+)?|starts-with|regex|is-.+|word-count|levenshtein|bleu|gleu|meteor|rouge-.+",
    "javascript|python|ruby|webhook|cost|latency|perplexity(-score)?|finish-reason",
    "tool-call-f1|skill-used|trace-.+|trajectory:(tool|step)-.+|assert-set",
  ].join("|")
})$`);

/** Whether the provider failed. `error` cannot tell: it is also set for a failed assertion. */
export function isErrored({ failureReason, success, gradingResult }: Row): boolean {
  return failureReason == null ? !success && !gradingResult : failureReason === 2;
}

export function judge(row: Row, { options, tally }: ReadContext): { result?: Result; signals: Signal[] } {
  if (isErrored(row)) return { signals: [] };
  const isOpinion = ({ assertion, tokensUsed }: Pick<Component, "assertion" | "tokensUsed">): boolean =>
    !DETERMINISTIC.test(assertion!.type) || Boolean(tokensUsed?.total) ||
    (options.modelGraded ?? []).some((name) => name === assertion!.type || name === assertion!.metric);

  const components = row.gradingResult?.componentResults?.filter(({ assertion }) => assertion) ?? [];
  const [human, automatic] = [components.findLast(isHuman), components.filter((component) => !isHuman(component))];
  const signals = opinionSignals(automatic.filter(isOpinion));
  if (human) return { result: resultOf(human.pass, "human_decision"), signals };

  // An assertion of weight 0 is only a measurement: it cannot fail the test.
  const declared = row.testCase.assert ?? [];
  const asserted: Partial<Component>[] = automatic.length ? automatic : declared.map((assertion) => ({ assertion }));
  const deciding = asserted.filter(({ assertion }) => assertion!.weight !== 0);
  if (deciding.length === 0) {
    tally("no assertion checked the answer, so the outcome is unknown.");
    return { signals };
  }
  if (!deciding.some(isOpinion)) return { result: resultOf(row.success, "deterministic_checker"), signals };

  const mustAllPass = row.testCase.threshold == null && row.testCase.assertScoringFunction == null &&
    declared.every(({ type }) => type !== "assert-set");
  if (mustAllPass && deciding.some((component) => component.pass === false && !isOpinion(component))) {
    return { result: resultOf(false, "deterministic_checker"), signals };
  }
  tally("passing rests on a model's grade, so the outcome is unknown. Read pass_1_min and pass_1_max, not pass_1.");
  return { signals };
}

const isHuman = ({ assertion }: Component): boolean => assertion!.type === "human";

// Several assertions of one type make one verdict, as strict as the strictest.
function opinionSignals(opinions: Component[]): Signal[] {
  return [...Map.groupBy(opinions, ({ assertion }) => assertion!.type)]
    .filter(([, group]) => group.every(({ metadata }) => !metadata?.graderError))
    .flatMap(([type, group]) => [
      ...gradeSignals(type, group.every(({ pass }) => pass)),
      ...gradeSignals(`${type}_score`, group.reduce((low, { score }) => Math.min(low, score ?? NaN), Infinity)),
    ]);
}
