/**
 * Dead ends. A call is fruitless when it brings nothing that the run has not seen. Fruitless calls are counted for
 * each target, and every count starts again when a call is fruitful.
 *
 * @module
 */
import { type EntryOf, type JournalRecord, ofKind } from "./journal/records.ts";

type Findings = EntryOf<"result">["findings"];

const SUGGESTIONS = 5;

export function bringsNews(findings: Findings, records: readonly JournalRecord[]): boolean {
  const key = ({ path, line, text }: Findings[number]): string => JSON.stringify([path, line, text]);
  const seen = new Set(ofKind(records, "result").flatMap((result) => result.findings.map(key)));
  return findings.some((finding) => !seen.has(key(finding)));
}

/** Fruitless calls by target, since the last fruitful call or the user's last answer. */
export function fruitlessCalls(records: readonly JournalRecord[]): Map<string, number> {
  const counts = new Map<string, number>();
  let target = "";
  for (const record of records) {
    if (record.kind === "call") target = record.path;
    else if (record.kind === "answer" || (record.kind === "result" && record.is_fruitful)) counts.clear();
    else if (record.kind === "result") counts.set(target, (counts.get(target) ?? 0) + 1);
  }
  return counts;
}

/** What the agent gets in place of one more fruitless result: where else to go, and what happens if it stays. */
export function moveOn(callsLeft: number, paths: Iterable<string>, records: readonly JournalRecord[]): string {
  const tried = new Set(ofKind(records, "call").map(({ path }) => path));
  const untried = [...paths].filter((path) => !tried.has(path)).slice(0, SUGGESTIONS);
  return [
    "This path keeps giving nothing new. Leave it.",
    untried.length > 0 && `Not opened yet: ${untried.join(", ")}.`,
    `If the task cannot be done, say BLOCKED. The run is stopped after ${callsLeft} more of these calls.`,
  ].filter(Boolean).join(" ");
}
