/**
 * Separates what a row's deterministic assertions prove from what a model thought of it.
 *
 * @module
 */
import type { Signal } from "../../events/schema.ts";
import { gradeSignals, resultOf } from "../eval_tools/grades.ts";
import type { ReadContext, Sample } from "../eval_tools/tool.ts";
import type { Component, Row } from "./output.ts";

// A type that is not listed counts as a model's opinion, so that a new kind of grader cannot become an outcome.
const DETERMINISTIC = new RegExp(`^(not-)?(${
  [
    "equals|i?contains(-.+)?|starts-with|regex|is-.+|word-count|levenshtein|bleu|gleu|meteor|rouge-.+",
    "javascript|python|ruby|webhook|cost|latency|perplexity(-score)?|finish-reason",
    "tool-call-f1|skill-used|trace-.+|trajectory:(tool|step)-.+|assert-set",
  ].join("|")
})$`);

// promptfoo counts an assertion that could not run as one that failed, and only its reason tells them apart.
const CHECKER_FAULT = new RegExp(`^(${
  [
    "(Python|Ruby) code execution failed|Custom function threw error|Error running (Python|Ruby) script",
    "Webhook error|Invalid regex pattern",
  ].join("|")
})`);

const hasCrashed = ({ pass, reason }: Partial<Component>): boolean =>
  pass === false && CHECKER_FAULT.test(String(reason));

/** Whether the provider failed. `error` cannot tell: it is also set for a failed assertion. */
export function isErrored({ failureReason, success, gradingResult }: Row): boolean {
  return failureReason == null ? !success && !gradingResult : failureReason === 2;
}

export function judge(row: Row, { options }: ReadContext): Pick<Sample, "result" | "doubt"> & { signals: Signal[] } {
  if (isErrored(row)) return { doubt: "error", signals: [] };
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
  if (deciding.length === 0) return { doubt: "unchecked", signals };
  // A test that passed by its threshold although a checker crashed would have passed anyway.
  const doubt = deciding.some(isOpinion)
    ? "opinion"
    : !row.success && deciding.some(hasCrashed)
    ? "checker"
    : undefined;
  if (!doubt) return { result: resultOf(row.success, "deterministic_checker"), signals };

  const mustAllPass = row.testCase.threshold == null && row.testCase.assertScoringFunction == null &&
    declared.every(({ type }) => type !== "assert-set");
  const hasFailed = deciding.some((component) =>
    component.pass === false && !isOpinion(component) && !hasCrashed(component)
  );
  return mustAllPass && hasFailed ? { result: resultOf(false, "deterministic_checker"), signals } : { doubt, signals };
}

const isHuman = ({ assertion }: Component): boolean => assertion!.type === "human";

// Several assertions of one type make one verdict, as strict as the strictest.
function opinionSignals(opinions: Component[]): Signal[] {
  return [...Map.groupBy(opinions, ({ assertion }) => assertion!.type)]
    .filter(([, group]) => group.every((component) => !component.metadata?.graderError && !hasCrashed(component)))
    .flatMap(([type, group]) => [
      ...gradeSignals(type, group.every(({ pass }) => pass)),
      ...gradeSignals(`${type}_score`, group.reduce((low, { score }) => Math.min(low, score ?? NaN), Infinity)),
    ]);
}
