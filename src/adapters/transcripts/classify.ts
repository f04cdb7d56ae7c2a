/**
 * Says what a tool call did, in the same way for every format. What cannot be told is null.
 *
 * @module
 */
import type { Classified } from "../../events/records.ts";
import { readTestSummary, type TestSummary } from "../../text/test_summary.ts";
import { exitCodeOf, hasFailed, outputOf } from "./outputs.ts";
import { type Part, partsOf } from "./shell.ts";
import type { ToolCall } from "./steps.ts";
import { argumentsOf, commandOf, filesOf, isPoll, kindOf, type ToolKind } from "./tools.ts";
import { type Claims, isClaim } from "./transcript.ts";

/** Most output has none of these words, which are three times as quick to look for as a summary. */
const MAY_BE_SUMMARY = /[Tt]est|[Ff]ail|FAIL|[Pp]ass|ok {2}\t| in \d/;

type Result = "passed" | "failed" | undefined;

/**
 * @param folder The project's working directory.
 *
 * ```ts
 * import assert from "node:assert/strict";
 *
 * const { action, check_result } = classify({ name: "Bash", input: { command: "go test ./..." }, exitCode: 1 });
 * assert.deepEqual([action, check_result], ["check", "failed"]);
 * ```
 */
export function classify(call: ToolCall, claims: Claims = {}, folder?: string): Classified {
  if (call.classified) return isClaim(call, claims) ? { ...call.classified, action: "submit" } : call.classified;
  const exit_code = exitCodeOf(call) ?? null;
  const is_error = hasFailed(call, exit_code) ?? null;
  const kind = kindOf(call);
  const parts = partsOfCall(call, kind).filter(({ files }) => !files?.every((file) => isScratch(file, folder)));
  const edits = parts.filter(({ action }) => action === "edit");
  // A command may fail after it has changed a file, but an editing tool that fails has changed nothing.
  const hasEdited = edits.length > 0 && !(is_error && (kind !== "shell" || exit_code === null));
  const isDocs = edits.every(({ files }) => files?.every((file) => DOCUMENT.test(file) || isScratch(file, folder)));

  // A summary in what was only read, such as a saved log, is not that of a run.
  const mayRunTests = kind === "poll" || (kind === "shell" && (parts.some(runsProgram) || isPoll(call)));
  const output = mayRunTests ? outputOf(call) : "";
  const summary = MAY_BE_SUMMARY.test(output) ? readTestSummary(output) : undefined;
  const last = parts.findLast(({ action }) =>
    action === "edit" || action === "check" || (summary && action === "other")
  );
  const isRead = parts.length > 0 && parts.every(({ action }) => action === "read");
  const action = last?.action === "edit" ? "edit" : last || summary ? "check" : isRead ? "read" : "other";
  return {
    action: isClaim(call, claims) ? "submit" : action,
    is_error,
    exit_code,
    check_result: (summary ? resultOf(summary) : resultByExitCode(parts, exit_code, call)) ?? null,
    edited: hasEdited ? (isDocs ? "docs" : "code") : null,
  };
}

/** Undefined if no test ran. */
const resultOf = ({ passed, failed }: TestSummary): Result => failed ? "failed" : passed ? "passed" : undefined;

const runsProgram = ({ action }: Part): boolean => action === "check" || action === "other";

function partsOfCall(call: ToolCall, kind?: ToolKind): Part[] {
  if (kind === "shell") return partsOf(commandOf(call) ?? "");
  const isView = kind === "editor" && /^(view|str_replace_editor view)/.test(`${commandOf(call)}`);
  if (kind === "read" || isView) return [{ action: "read", then: "" }];
  return kind === "edit" || kind === "editor" ? [{ action: "edit", files: filesOf(call), then: "" }] : [];
}

export const DOCUMENT =
  /\.(md|mdx|rst|adoc)$|(^|[\\/])(README|CHANGELOG|CHANGES|LICENSE|NOTICE|AUTHORS|NOTES|TODO)(\.txt)?$/i;

function isScratch(file: string, folder?: string): boolean {
  return /^((\/private|\/var)?\/tmp\/|\/var\/folders\/|\$\{?TMP)/.test(file) && !(folder && file.startsWith(folder));
}

const NEVER_STARTED = /No module named '?pytest|[Mm]issing script|No rule to make target|command not found/;

/** The exit code speaks for the tests only where no later command can have replaced it. */
function resultByExitCode(parts: Part[], code: number | null, call: ToolCall): Result {
  const index = parts.findLastIndex(({ action }) => action === "check");
  if (index < 0 || code === null || argumentsOf(call).run_in_background === true) return undefined;
  const followers = parts.slice(index).map(({ then }) => then);
  if (code === 0) return followers.every((then) => /^(&&)*$/.test(then)) ? "passed" : undefined;
  const isOwn = followers[0] === "" && !parts.some(({ action, then }) => action === "other" && then.includes("&&"));
  // From 124 on, a program was stopped or could not be started.
  return isOwn && code > 0 && code < 124 && !NEVER_STARTED.test(outputOf(call)) ? "failed" : undefined;
}
