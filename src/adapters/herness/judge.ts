/**
 * The outcome of a run under a criterion. herness's own verdict is kept beside it, and differs where it would mislead.
 *
 * @module
 */
import { type Conditions, type Criterion, failedKeys } from "./criterion.ts";
import { endingOf, hasError, hernessStatus } from "./ending.ts";
import { pythonPattern } from "./python_pattern.ts";
import type { Run } from "./runs.ts";

/** Why a run has no outcome, to follow "Outcome unknown for 3 runs:". */
export const DOUBTS = {
  open: "the journal does not hold the whole run, from its start to its commit.",
  outside: "the provider or the host failed, which says nothing about the agent.",
  no_answer: "the criterion holds, but names no answer, so a wrong one of the right shape would pass too. " +
    'Add "answer" or "answer_regex" to it. Until then the rates cover only the other runs: read their _min and _max.',
  among_words: 'the expected answer stands among other words, which may deny it. "answer_regex" can decide.',
  no_refusal_rule: 'the agent declined, and the criterion does not say whether it should. Add "require_status".',
  host_copy: "the criterion asks about the host's copy of the run, which is not in the journal.",
} as const;

export interface Judgement {
  outcome: "success" | "failure" | "unknown";
  doubt?: keyof typeof DOUBTS;
  hernessVerdict: "pass" | "fail" | "unknown";
}

type Result = "success" | "failure" | keyof typeof DOUBTS;

const EFFICIENCY_KEYS = ["max_repeat_ratio", "max_calls_without_claim"];
const LETTER = String.raw`[\p{L}\p{N}]`;

export function judge(criterion: Criterion, run: Run): Judgement {
  const needsHost = criterion.some((part) => part.host_run || part.host_match || part.host_session);
  const isFailed = criterion.some((part) => failedKeys(part, run).length > 0);
  const hernessVerdict = isFailed ? "fail" : needsHost ? "unknown" : "pass";
  let result = resultOf(criterion, run);
  if (result === "success" && needsHost) result = "host_copy";
  return result === "success" || result === "failure"
    ? { outcome: result, hernessVerdict }
    : { outcome: "unknown", doubt: result, hernessVerdict };
}

function resultOf(criterion: Criterion, run: Run): Result {
  const { ending, stopReason, answer = "" } = endingOf(run);
  if (!run.isCommitted || run.task === undefined || ending === "crashed") return "open";
  if (stopReason === "endpoint_error" || hasError(run, "host_error")) return "outside";
  // A stop by the harness is no refusal, and its words are no answer.
  if (ending === "stopped") return "failure";

  const answerResults = criterion.flatMap((part) => answerChecks(part, run.task!, answer));
  const hasAnswer = answerResults.length > 0;
  const isUnmet = (part: Conditions): boolean =>
    failedKeys(hasAnswer && ending === "done" ? withoutGrounding(part, run) : part, run)
      .some((key) => !EFFICIENCY_KEYS.includes(key));
  if (criterion.some(isUnmet)) return "failure";

  if (ending === "blocked") {
    const isAskedFor = criterion.some(({ require_status, require_events = [] }) =>
      [require_status, ...require_events].some((name) => /^(run\/)?(blocked|no-work)$/.test(name ?? ""))
    );
    return isAskedFor ? "success" : hasAnswer ? "failure" : "no_refusal_rule";
  }
  if (!answer.trim() || answerResults.includes("failure")) return "failure";
  return !hasAnswer ? "no_answer" : answerResults.includes("success") ? "success" : "among_words";
}

// Grounding only guesses at correctness, and has refused right answers. A known answer takes its place.
function withoutGrounding(conditions: Conditions, run: Run): Conditions {
  const isExcused = conditions.require_status === "done" && hernessStatus(run) === "unverified";
  return {
    ...conditions,
    require_status: isExcused ? undefined : conditions.require_status,
    require_events: conditions.require_events?.filter((kind) => kind !== "claim/anchored"),
    anchor_regex: undefined,
  };
}

function answerChecks({ answer, answer_regex, anchor_regex }: Conditions, task: string, claimed: string): Result[] {
  const results: Result[] = [];
  if (answer_regex) results.push(pythonPattern(answer_regex).test(claimed.trim()) ? "success" : "failure");
  const expected = answer ?? (answer_regex ? undefined : answerIn(anchor_regex, task));
  if (expected) results.push(compareAnswer(claimed, expected));
  return results;
}

// An anchor that allows one text only is an answer, unless the task gave that text away.
function answerIn(anchor: string | undefined, task: string): string | undefined {
  const literal = /^(?:\^|\\b)?((?:[\p{L}\p{N}/_-]|\\[./_-])+)(?:\$|\\b)?$/u.exec(anchor ?? "")?.[1]?.replaceAll(
    "\\",
    "",
  );
  return literal && !task.toLowerCase().includes(literal.toLowerCase()) ? literal : undefined;
}

function compareAnswer(claimed: string, expected: string): Result {
  const plain = (text: string): string => text.normalize("NFC").toLowerCase().replace(/\s+/g, " ").trim();
  const whole = new RegExp(`(?<!${LETTER}[._-]?|-)${RegExp.escape(plain(expected))}(?![._-]?${LETTER})`, "u");
  // herness asks for a PATH:LINE citation after the answer. Its line number is no answer.
  const uncited = plain(claimed).replace(/\S*[/.]\p{L}\S*:\d+\S*/gu, "");
  if (plain(claimed) === plain(expected)) return "success";
  if (!whole.test(plain(claimed))) return "failure";
  return whole.test(uncited) && !new RegExp(LETTER, "u").test(uncited.replace(whole, "")) ? "success" : "among_words";
}
