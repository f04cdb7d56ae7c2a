/**
 * Whether a claim shares a specific token with a tool result. That shows overlap, never truth.
 *
 * @module
 */
import { type JournalRecord, ofKind } from "../journal/records.ts";

/**
 * Line numbers, error messages, the harness's notes and text that the agent wrote itself ground nothing.
 * Nor does a token that the task supplied, unless the answer has no other.
 */
export function isGrounded(answer: string, records: readonly JournalRecord[]): boolean {
  const calls = ofKind(records, "call");
  const written = new Set(calls.filter(({ tool }) => tool === "write").map(({ path }) => path));
  // A command can print whatever the agent has put into it, or into a file.
  const hasCommands = calls.some(({ tool }) => tool === "exec" || tool === "edit");
  const typed = new Set<string>();
  const evidence = new Set<string>();
  for (const record of records) {
    if (hasCommands && record.kind === "call" && ["write", "edit", "exec"].includes(record.tool)) {
      tokensOf(`${record.text} ${record.replacement ?? ""}`).flatMap(spellings).forEach((token) => typed.add(token));
    }
    for (const { path, text } of record.kind === "result" ? record.findings : []) {
      const tokens = written.has(path) ? [path.toLowerCase()] : tokensOf(`${path} ${text}`).flatMap(spellings);
      for (const token of tokens) if (!typed.has(token)) evidence.add(token);
    }
  }
  const supplied = new Set(tokensOf(ofKind(records, "start")[0]?.prompt ?? ""));
  const all = tokensOf(answer);
  const own = all.filter((token) => !supplied.has(token));
  const tokens = own.length ? own : all;
  const specific = tokens.filter(isSpecific);
  if (specific.length) return specific.some((token) => evidence.has(token));
  // A name has no specific token, so all of its words must have been seen.
  return tokens.length > 0 && tokens.every((token) => evidence.has(token));
}

function tokensOf(text: string): string[] {
  return text.normalize("NFC").toLowerCase().match(/[\p{L}\p{M}\p{N}]+(?:[/._-][\p{L}\p{M}\p{N}]+)*/gu) ?? [];
}

function isSpecific(token: string): boolean {
  return /^\p{N}+$/u.test(token) || (token.length >= 3 && /[\p{N}/._-]/u.test(token));
}

// notes/T-0042.md also stands for T-0042.md and T-0042, but 3.14 does not stand for 3.
function spellings(token: string): string[] {
  const name = token.slice(token.lastIndexOf("/") + 1);
  return [token, name, name.replace(/\.\p{L}+$/u, "")];
}
