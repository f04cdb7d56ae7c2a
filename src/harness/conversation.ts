import type { JournalRecord, RecordOf } from "./journal/records.ts";
import type { Message } from "../model/model.ts";
import { rulesFor } from "./protocol.ts";

/** The prompt for the next step: the rules, the task and the whole history. */
export function conversationOf(records: readonly JournalRecord[]): Message[] {
  return records.flatMap((record): Message[] => {
    switch (record.kind) {
      case "start":
        return [{ role: "system", content: rulesFor(record.tools, record.limits.steps) }, user(record.prompt)];
      case "reply":
        // Some endpoints reject a message with no text.
        return [{ role: "assistant", content: record.text.trim() || "(empty)" }];
      case "result":
        return [user(showResult(record))];
      case "correction":
        return [user(record.problem)];
      case "answer":
        return [user(`The user answers: ${record.text}`)];
      default:
        return [];
    }
  });
}

function user(content: string): Message {
  return { role: "user", content };
}

function showResult({ status, note, findings }: RecordOf<"result">): string {
  const lines = findings.map(({ path, line, text }, index) => {
    if (line === undefined) return `${path}: ${text}`;
    const previous = findings[index - 1];
    return `${previous?.path === path && previous.line !== undefined ? "" : `== ${path}\n`}${line}: ${text}`;
  });
  return [`RESULT ${status}`, ...lines, note].filter(Boolean).join("\n");
}
