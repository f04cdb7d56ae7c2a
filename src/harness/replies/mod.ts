/**
 * Reads a reply. Where it could mean two things the model is asked again, because a wrong guess of ours would be
 * recorded as its false "done".
 *
 * @module
 */
import { isDeepStrictEqual } from "node:util";
import { probabilityOf, tokensOf, withoutReasoning } from "../../model/answers.ts";
import type { Reply, ToolCall } from "../../model/model.ts";
import { type Action, correction } from "./actions.ts";
import { readLines } from "./lines.ts";
import { readToolCall } from "./native.ts";

const COMMAND_CHARACTERS = 32_000;

/**
 * The first native tool call, or else the first command in the text.
 *
 * ```ts
 * import assert from "node:assert/strict";
 *
 * const action = parseReply({ text: "DONE [confidence=0.9] T-0042", finish: "complete" });
 * assert.deepEqual(action, { kind: "end", ending: "done", text: "T-0042", confidence: 0.9 });
 * ```
 */
export function parseReply(reply: Pick<Reply, "text" | "finish"> & { tool_calls?: ToolCall[] }): Action {
  if (reply.finish === "cut_off" && (reply.tool_calls || !isCutInRemark(reply.text))) {
    return correction("Your reply was cut off, so it was not used. Keep it short.");
  }
  if (reply.finish === "filtered") return correction("Your reply was withheld by the provider.");
  const action = reply.tool_calls?.[0] ? readToolCall(reply.tool_calls[0]) : readLines(spokenPart(reply.text));
  const texts = Object.values(action).join("");
  if (texts.length > COMMAND_CHARACTERS) {
    return correction(`A command may have at most ${COMMAND_CHARACTERS} characters.`);
  }
  return texts.includes("\0") ? correction("Your reply holds a NUL character.") : action;
}

// Small models give their command and then talk on until the token limit, which takes nothing from the command.
function isCutInRemark(text: string): boolean {
  const [line = "", ...rest] = spokenPart(text).trim().split("\n");
  const action = readLines(line);
  return rest.length > 0 && action.kind !== "correction" && isDeepStrictEqual(action, readLines(spokenPart(text)));
}

/** A reply without its reasoning. A call that comes first has none, though the file that it writes may hold the tag. */
export function spokenPart(text: string): string {
  return text.trimStart().startsWith("TOOL ") ? text : withoutReasoning(text);
}

/** The probability that the model gave to the words of its claim, if the server sent log-probabilities. */
export function answerProbability({ text, finish, toolCalls, tokens = [] }: Reply): number | undefined {
  const action = tokens.length ? parseReply({ text, finish, tool_calls: toolCalls }) : undefined;
  if (action?.kind !== "end" || action.ending !== "done" || !action.text) return;
  const spelling = tokensOf(tokens, (all) => {
    // The answer may also occur in the reasoning, the confidence or a remark. Those are blanked, or come later.
    const blanked = all.replace(/confidence"?\s*[=:]?\s*[\d.]+/gi, (field) => " ".repeat(field.length));
    const spoken = all.length - withoutReasoning(all).length;
    const verb = (toolCalls ? /"answer"\s*:/ : /^[^\w\n]*DONE/m).exec(blanked.slice(spoken));
    const start = verb ? blanked.indexOf(action.text, spoken + verb.index + verb[0].length) : -1;
    return start < 0 ? undefined : [start, start + action.text.length];
  });
  return spelling.length ? probabilityOf(spelling) : undefined;
}
