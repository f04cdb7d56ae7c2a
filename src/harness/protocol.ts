/**
 * What the model may say. The rules that it is shown and the parser are built from the same two lists.
 *
 * @module
 */
import type { Reply } from "../model/model.ts";

export const VERBS = {
  TOOL: { usage: "name arguments", meaning: "call a tool", ending: null },
  DONE: { usage: "answer", meaning: "the task is complete; give the bare answer and nothing else", ending: "done" },
  BLOCKED: { usage: "why", meaning: "the task cannot be done with what is here", ending: "blocked" },
  CLARIFY: { usage: "question", meaning: "the task can be read in more than one way", ending: "needs_input" },
} as const;

export const TOOLS = {
  search: { usage: "PATH TEXT", meaning: "lines that hold TEXT, in any letter case, with a count for each file" },
  list: { usage: "PATH [FIRST_ENTRY]", meaning: "what a folder holds" },
  read: { usage: "PATH [FIRST_LINE]", meaning: "one page of a file" },
  write: {
    usage: "work/NAME TEXT",
    meaning: 'create or replace a file under work/; for several lines use a JSON string, such as "one\\ntwo"',
  },
  seal: { usage: "PATH", meaning: 'the SHA-256 of the text of a file, up to any "## Seal" heading' },
} as const;

export type ToolName = keyof typeof TOOLS;

export const REPLY_CHARACTERS = 32_000;

export type Action =
  | { kind: "call"; tool: string; path: string; text: string }
  | { kind: "end"; ending: "done" | "blocked" | "needs_input"; text: string; confidence: number | null }
  | { kind: "correction"; problem: string };

/** The system prompt. It offers every verb, and only the tools that are granted. */
export function rulesFor(tools: readonly string[], steps: number): string {
  const lines = (entries: [string, { usage: string; meaning: string }][]): string[] =>
    entries.map(([name, { usage, meaning }]) => `${name} ${usage}  (${meaning})`);
  return [
    `You work on a task in a folder of files. You have at most ${steps} replies. Each is exactly one line, one of:`,
    ...lines(Object.entries(VERBS)),
    "",
    "When you end the task, put your probability that this ending is right after the verb, as in:",
    "DONE [confidence=0.8] 1999",
    "",
    tools.length ? 'Tools (the top folder is "."; put a PATH with spaces in double quotes):' : "There are no tools.",
    ...lines(Object.entries(TOOLS).filter(([name]) => tools.includes(name))),
  ].join("\n");
}

/**
 * Reads the first line of a reply that is not blank, a code fence or a leading `<think>` block.
 *
 * ```ts
 * import assert from "node:assert/strict";
 *
 * const action = parseReply({ text: "DONE [confidence=0.9] T-0042", finish: "complete" });
 * assert.deepEqual(action, { kind: "end", ending: "done", text: "T-0042", confidence: 0.9 });
 * ```
 */
export function parseReply({ text, finish }: Pick<Reply, "text" | "finish">): Action {
  if (finish === "cut_off") return correction("Your reply was cut off, so it was not used. Keep it short.");
  if (finish === "filtered") return correction("Your reply was withheld by the provider.");
  const lines = text.replace(/^\s*<think>.*?(<\/think>|$)/s, "").split("\n").map((line) => line.trim());
  const line = lines.find((line) => line !== "" && !/^```\w*$/.test(line));
  if (line === undefined) return correction("Your reply was empty.");
  if (line.length > REPLY_CHARACTERS) return correction(`A line may have at most ${REPLY_CHARACTERS} characters.`);
  const [, verb = "", rest = ""] = /^([A-Z]+)(?::|\s|$)\s*(.*)$/s.exec(line) ?? [];
  if (!Object.hasOwn(VERBS, verb)) return correction(`Begin with one of ${Object.keys(VERBS).join(", ")}.`);
  const { ending, usage } = VERBS[verb as keyof typeof VERBS];
  const action = ending ? parseEnding(ending, rest) : parseCall(rest);
  if (!action) return correction(`Write ${verb} ${usage}.`);
  return JSON.stringify(action).match(/(?<!\\)(\\\\)*\\u0000/)
    ? correction("Your reply holds a NUL character.")
    : action;
}

function correction(problem: string): Action {
  return { kind: "correction", problem };
}

function parseEnding(ending: "done" | "blocked" | "needs_input", rest: string): Action | undefined {
  const field = /^\[confidence\s*[=:]([^\]]*)\]|\[confidence\s*[=:]([^\]]*)\]$/i.exec(rest);
  const text = (field ? rest.replace(field[0], "") : rest).trim();
  // A bare DONE is still a claim, and acceptance refuses it.
  if (!text && ending !== "done") return undefined;
  const [, number, percent] = /^(\d*\.?\d+)\s*(%?)$/.exec((field?.[1] ?? field?.[2] ?? "").trim()) ?? [];
  const stated = Number(number) / (percent ? 100 : 1);
  // A field that is no probability, such as 85 or "high", is not guessed at, and does not undo the claim.
  return { kind: "end", ending, text, confidence: stated <= 1 ? stated : null };
}

function parseCall(rest: string): Action | undefined {
  const [, tool, path, text] = /^(\w{1,40})(?:\s+("[^"]*"|\S+))?(?:\s+(.*))?$/s.exec(rest) ?? [];
  if (!tool) return undefined;
  return { kind: "call", tool, path: tidyPath(unquoted(path ?? ".")), text: unquoted(text ?? "") };
}

function unquoted(text: string): string {
  if (!/^".*"$/s.test(text)) return text;
  try {
    return JSON.parse(text).toWellFormed();
  } catch {
    return /^"[^"]*"$/.test(text) ? text.slice(1, -1) : text;
  }
}

// One spelling for each target. ".." and a leading "/" stay, for the room to refuse.
function tidyPath(path: string): string {
  const parts = path.split("/").filter((part) => part !== "" && part !== ".");
  return (path.startsWith("/") ? "/" : "") + parts.join("/") || ".";
}
