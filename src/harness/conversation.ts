/**
 * A journal as the prompt for the next step, and the rule that trims it when the model's context is full.
 *
 * @module
 */
import type { Message, ToolCall } from "../model/model.ts";
import { type EntryOf, type JournalRecord, ofKind, type RecordOf } from "./journal/records.ts";
import { firstStepFor, rulesFor } from "./protocol.ts";
import { parseReply, spokenPart } from "./replies/mod.ts";
import { argumentsOf } from "./replies/native.ts";

/** A longer task is not worth stating twice. */
const REPEATED_CHARACTERS = 2000;
/** No message is shortened below this. */
const LEAST_CHARACTERS = 1000;

/**
 * The rules, the task and the history. The task and the user's answers stand in the system message, which is all that
 * some servers keep when they drop old messages without a word.
 */
export function conversationOf(records: readonly JournalRecord[]): Message[] {
  const [start] = ofKind(records, "start");
  const dropped = ofKind(records, "trim").at(-1)?.steps_dropped;
  const answers = ofKind(records, "answer").map(({ text }) => `The user has answered your question: ${text}`);
  const opening = start!.prompt.length <= REPEATED_CHARACTERS ? start!.prompt : "Do the task that is stated above.";
  const system = [rulesFor(start!), `The task: ${start!.prompt}`, ...answers];
  if (start!.tools.length) system.push(firstStepFor(start!));
  return [
    { role: "system", content: system.join("\n\n") },
    { role: "user", content: opening + (dropped ? `\n\n(Your first ${dropped} steps are left out for space.)` : "") },
    ...historyOf(records).flat(),
  ];
}

/**
 * Drops the older half of the steps that are still shown. Once only the latest is left, its messages are halved.
 * Undefined when nothing more can go.
 */
export function nextTrim(records: readonly JournalRecord[], detail: string): EntryOf<"trim"> | undefined {
  const { steps_dropped = 0 } = ofKind(records, "trim").at(-1) ?? {};
  const shown = historyOf(records);
  const trim = { kind: "trim", steps_dropped: steps_dropped + Math.floor(shown.length / 2), detail } as const;
  if (shown.length > 1) return { ...trim, message_characters: null };
  const half = Math.floor(Math.max(0, ...shown.flat().map(({ content }) => content.length)) / 2);
  return half >= LEAST_CHARACTERS ? { ...trim, message_characters: half } : undefined;
}

/** The messages of each step that the latest trim leaves. */
function historyOf(records: readonly JournalRecord[]): Message[][] {
  const isNative = ofKind(records, "start")[0]!.settings?.native_tools;
  const { steps_dropped = 0, message_characters = null, seq = 0 } = ofKind(records, "trim").at(-1) ?? {};
  const steps: Message[][] = [];
  let toolCall: ToolCall | undefined;
  for (const record of records) {
    const text = textOf(record);
    if (text === undefined) continue;
    const content = shortened(text, record.seq < seq ? message_characters : null);
    if (record.kind === "reply") {
      // Only the first call is run, and servers reject a history whose arguments are broken.
      toolCall = record.tool_calls?.slice(0, 1).find((call) => isNative && call.arguments && argumentsOf(call));
      // Some reject a message with no text.
      steps.push([{ role: "assistant", ...toolCall ? { content, toolCall } : { content: content || asLine(record) } }]);
    } else {steps.at(-1)?.push(
        toolCall ? { role: "tool", content, toolCallId: toolCall.id } : { role: "user", content },
      );}
  }
  return steps.slice(steps_dropped);
}

function textOf(record: JournalRecord): string | undefined {
  if (record.kind === "reply") return spokenPart(record.text).trim();
  if (record.kind === "result") return showResult(record);
  if (record.kind === "correction") return record.problem;
  if (record.kind === "answer") return `The user answers: ${record.text}`;
}

// A native call that was not asked for is shown back in the form that the rules describe.
function asLine(reply: RecordOf<"reply">): string {
  const action = parseReply(reply);
  if (action.kind !== "call") return action.kind === "end" ? action.text || "(empty)" : "(empty)";
  const words = [action.path, action.text, action.replacement].filter(Boolean).map((word) => JSON.stringify(word));
  return ["TOOL", action.tool, ...words].join(" ");
}

// The end of a result says how to get the next page, so the middle goes.
function shortened(text: string, characters: number | null): string {
  if (characters === null || text.length <= characters) return text;
  const gap = "\n(The middle is left out for space.)\n";
  const kept = Math.floor((characters - gap.length) / 2);
  return (text.slice(0, kept) + gap + text.slice(-kept)).toWellFormed();
}

function showResult({ status, note, findings }: RecordOf<"result">): string {
  const lines = findings.map(({ path, line, text }, index) => {
    if (line === undefined) return `${path}: ${text}`;
    const previous = findings[index - 1];
    return `${previous?.path === path && previous.line !== undefined ? "" : `== ${path}\n`}${line}: ${text}`;
  });
  return [`RESULT ${status}`, ...lines, note].filter(Boolean).join("\n");
}
