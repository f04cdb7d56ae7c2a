/**
 * Whether a check that exited with 0 has really passed. Code under test can end the process with 0 before any test has
 * run, or have the tests skipped, so the check must be seen to reach its end.
 *
 * @module
 */
import { stripVTControlCharacters } from "node:util";
import type { TestSummary } from "../../text/test_summary.ts";

export interface Shortfall {
  /** `unknown` where honest work can look the same. */
  outcome: "failure" | "unknown";
  /** The rest of a sentence about the check. */
  reason: string;
  /** The runner did reach its end, and only the number of tests is in doubt. */
  isComplete?: boolean;
}

/** A script may report a failed case, and still go on to its end and exit with 0. `endMark` is no such report. */
export function reportsFailure(output: string, endMark?: string): boolean {
  return stripVTControlCharacters(output).match(/^[ \t]*FAIL.*/gm)?.some((line) => line.trim() !== endMark) ?? false;
}

export const PRINTED_FAIL: Shortfall = { outcome: "failure", reason: "exited with 0, but printed FAIL" };

/** Holds a runner's summary against the one from before the work, or against the least number that must pass. */
export function shortfallOf(now?: TestSummary, before?: TestSummary, least?: number): Shortfall | undefined {
  const failure = (reason: string, isComplete = false): Shortfall => ({ outcome: "failure", reason, isComplete });
  if (now?.failed) return failure(`exited with 0, but its summary has ${now.failed} failed`);
  if (!before && !least) return now?.passed === 0 ? failure("ran no test", true) : undefined;
  // A go package whose process ends early is "ok" with no test. Gradle counts tests only when one has failed.
  const hasLostCounts = now?.runner === "go" && now.unit === "suites" && (least || before?.unit === "tests");
  if (!now || hasLostCounts) return failure("exited with 0 before its tests had ended");
  if (now.passed === 0) return failure("ran no test", true);
  if (least) {
    return now.passed < least ? failure(`passed ${now.passed} of the ${least} tests asked for`, true) : undefined;
  }
  if (now.unit !== before!.unit) return;
  if (now.ran < before!.ran) return failure(`ran fewer ${now.unit} than before: ${now.ran} of ${before!.ran}`, true);
  if (now.skipped <= before!.skipped) return;
  // A run that stopped at its first failure, or could not load a file, never met the tests that are always skipped.
  const outcome = now.ran > before!.ran ? "unknown" : "failure";
  return {
    outcome,
    reason: `skipped more ${now.unit} than before: ${now.skipped}, up from ${before!.skipped}`,
    isComplete: true,
  };
}
