/**
 * What the model may say, as lines or as native tool calls. The readers in `replies/` go by the same lists.
 *
 * @module
 */
import type { ToolDefinition } from "../model/model.ts";
import { type Grant, rulesOnFiles, type ToolDescription, toolsOf } from "./tools.ts";

export const VERBS = {
  TOOL: { usage: "name arguments", meaning: "call a tool", ending: null },
  DONE: { usage: "answer", meaning: "the task is complete; give the bare answer and nothing else", ending: "done" },
  BLOCKED: { usage: "why", meaning: "the task cannot be done with what is here", ending: "blocked" },
  CLARIFY: { usage: "question", meaning: "the task can be read in more than one way", ending: "needs_input" },
} as const;

export type Verb = keyof typeof VERBS;

/** The system prompt, without the task. It offers every verb, and only the tools that are granted. */
export function rulesFor(start: Grant & { limits: { steps: number }; settings?: { native_tools?: boolean } }): string {
  const opening = `You work on a task in a folder of files. You have at most ${start.limits.steps} replies.`;
  if (start.settings?.native_tools) {
    const calls = 'Each calls exactly one tool. End with done, blocked or clarify. The top folder is ".".';
    return [`${opening} ${calls}`, ...rulesOnFiles(start)].join("\n");
  }
  const lines = (entries: [string, { usage: string; meaning: string }][]): string[] =>
    entries.map(([name, { usage, meaning }]) => `${name} ${usage}  (${meaning})`);
  return [
    `${opening} Each is exactly one line, one of:`,
    ...lines(Object.entries(VERBS)),
    "",
    "When you end the task, put your probability that this ending is right after the verb, as in:",
    "DONE [confidence=0.8] 1999",
    "",
    start.tools.length
      ? 'Tools (the top folder is "."; put a PATH with spaces in double quotes):'
      : "There are no tools.",
    ...lines(toolsOf(start)),
    ...rulesOnFiles(start),
  ].join("\n");
}

/** Without this, a small model guesses an answer and never opens a file. */
export function firstStepFor({ tools, settings }: Grant & { settings?: { native_tools?: boolean } }): string {
  const example = tools.includes("list") && !settings?.native_tools ? ", such as: TOOL list ." : ".";
  return `You see the files only through the tools. Your first reply is a tool call${example}`;
}

/** The granted tools and the three endings, for native calls. */
export function toolDefinitions(grant: Grant): ToolDefinition[] {
  const confidence = { type: "number", description: "your probability, from 0 to 1, that this ending is right" };
  const endings = Object.entries(VERBS).filter(([, { ending }]) => ending).map(([verb, { usage, meaning }]) =>
    definition(verb.toLowerCase(), meaning, { [usage]: { type: "string" }, confidence }, [usage, "confidence"])
  );
  return [...toolsOf(grant).map(([name, tool]) => toolDefinition(name, tool)), ...endings];
}

// The words of a tool's usage, such as "PATH [FIRST_LINE]", are its parameters in order.
function toolDefinition(name: string, { usage, meaning, hasPath }: ToolDescription): ToolDefinition {
  const names = ["path", "text", "replacement"].slice(hasPath === false ? 1 : 0);
  const words = usage.split(" ").map((word, index) => ({ word, name: names[index]! }));
  return definition(
    name,
    // How to quote text on a line would only mislead here.
    meaning.replace(/; [^;]*JSON string.*/, ""),
    Object.fromEntries(
      words.map(({ word, name }) => [name, { type: "string", description: word.replace(/[["\]]/g, "") }]),
    ),
    words.filter(({ word }) => !word.startsWith("[")).map(({ name }) => name),
  );
}

function definition(name: string, description: string, properties: object, required: string[]): ToolDefinition {
  return { name, description, parameters: { type: "object", properties, required } };
}
