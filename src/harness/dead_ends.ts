/**
 * Dead ends. A call is fruitless when it brings nothing that the run has not seen, or only replaces the agent's own
 * work. Fruitless calls are counted for each target, and every count starts again when a call is fruitful.
 *
 * @module
 */
import { type EntryOf, type JournalRecord, ofKind } from "./journal/records.ts";

type Call = EntryOf<"call">;
type Attempt = Pick<EntryOf<"result">, "status" | "findings" | "exit_code" | "changes">;
type Step = { call: Call; result: Attempt };

const SUGGESTIONS = 5;
const WRITING_TOOLS = ["write", "edit"];
// These differ between two runs of a command that did the same.
const TIMES_AND_ADDRESSES =
  /\d+(\.\d+)? ?(m?s|seconds?)\b|\bduration_ms:? [\d.]+|\d\d:\d\d:\d\d(\.\d+)?|0x[0-9a-f]{6,}/g;

/**
 * A call that looks is fruitful if it shows something new, other than what the agent wrote itself. A change is
 * fruitful if it is the first to its file since the agent last learned something, or edits text that is not its own.
 */
export function isFruitful(call: Call, result: Attempt, records: readonly JournalRecord[]): boolean {
  const results = ofKind(records, "result");
  const steps = ofKind(records, "call").slice(0, results.length).map((call, index) => ({
    call,
    result: results[index]!,
  }));
  const seen = new Set<string>();
  const changedSinceNews = new Set<string>();
  const written: { path: string; text: string }[] = [];
  const hasWritten = (text: string, path?: string): boolean =>
    written.some((own) => (own.path === path || own.path === "." || !path) && own.text.includes(text.trim()));

  let verdict = false;
  for (const step of [...steps, { call, result }]) {
    const { tool, path, text, replacement } = step.call;
    const changed = pathsChangedBy(step);
    const isNewEdit = tool === "edit" && changed.length > 0 && text !== replacement && !hasWritten(text, path);
    if (changed.length || tool === "exec") written.push({ path, text: replacement ?? text });
    const shown = shownBy(step);
    const isNews = shown.some((one) =>
      !seen.has(one.key) && !(one.text !== undefined && hasWritten(one.text, one.path))
    );
    verdict = isNews || isNewEdit || changed.some((path) => !changedSinceNews.has(path));
    if (isNews) changedSinceNews.clear();
    for (const { key } of shown) seen.add(key);
    for (const path of changed) changedSinceNews.add(path);
  }
  return verdict;
}

function pathsChangedBy({ call, result }: Step): string[] {
  const hasWritten = WRITING_TOOLS.includes(call.tool) && ["ok", "dead_end"].includes(result.status);
  return result.changes?.map(({ path }) => path) ?? (hasWritten ? [call.path] : []);
}

/** What a step showed, piece by piece. `text` is there if the piece is a line, which the agent may have written. */
function shownBy({ call, result }: Step): { key: string; text?: string; path?: string }[] {
  if (WRITING_TOOLS.includes(call.tool)) return [];
  if (call.tool !== "exec") {
    return result.findings.map(({ path, line, text }) => ({
      key: JSON.stringify([path, line, text]),
      ...line !== undefined && { text, path },
    }));
  }
  const lines = result.findings.flatMap(({ text }) => text.split("\n")).filter((line) => line.trim());
  // A check that now passes in silence is news too.
  const ending = result.exit_code === undefined || result.changes?.length
    ? []
    : [{ key: `${result.exit_code} ${lines.length > 0}` }];
  return [...lines.map((text) => ({ key: `$ ${text.replace(TIMES_AND_ADDRESSES, "")}`, text })), ...ending];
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
export function moveOn(
  call: Call,
  callsLeft: number,
  paths: Iterable<string>,
  records: readonly JournalRecord[],
): string {
  const tried = new Set(ofKind(records, "call").map(({ path }) => path));
  const untried = [...paths].filter((path) => !tried.has(path)).slice(0, SUGGESTIONS);
  const complaint = WRITING_TOOLS.includes(call.tool)
    ? "You keep rewriting this file, and have learned nothing new. Check your work, or leave it."
    : call.tool === "exec"
    ? "These commands print nothing that you have not seen. Try another way."
    : "This path keeps giving nothing new. Leave it.";
  return [
    complaint,
    untried.length > 0 && `Not opened yet: ${untried.join(", ")}.`,
    `If the task cannot be done, say BLOCKED. The run is stopped after ${callsLeft} more of these calls.`,
  ].filter(Boolean).join(" ");
}
