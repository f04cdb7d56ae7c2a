/**
 * The line protocol as models really write it: after prose, in bold, inside a code fence, or spread over several lines.
 *
 * @module
 */
import { type Verb, VERBS } from "../protocol.ts";
import { type ToolName, TOOLS } from "../tools.ts";
import { type Action, call, correction, end } from "./actions.ts";

const COMMAND = new RegExp(
  `^[ \\t>#-]*([*_\`]*)(${Object.keys(VERBS).join("|")})([*_\`]*)(?:[:.]\\1?|:|\\s|$|(?=[[(]))(.*)`,
  "s",
);
const FENCE = /^\s*(`{3,}|~{3,})[\w+#.-]*\s*$/;
const JSON_STRING = String.raw`"(?:[^"\\]|\\.)*"`;
const FIELD = String.raw`[[({]confidence\b ?[=:]?([^\])}]{0,40})[\])}]|confidence ?[=:] ?(\d*\.?\d+ ?%?)`;
const LEADING_FIELD = new RegExp(String.raw`^[*_]{0,2}(?:${FIELD})[*_]{0,2}[:,]?`, "i");
const TRAILING_FIELD = new RegExp(String.raw`,? ?[*_]{0,2}(?:${FIELD})[*_]{0,2}\.?$`, "i");

const isBlank = (line: string): boolean => line.trim() === "";
// Models go on to make up the result, and their next move.
const isNextTurn = (line: string): boolean => COMMAND.test(line) || line.startsWith("RESULT ");

export function readLines(text: string): Action {
  const lines = text.split(/\r?\n/);
  const first = lines.findIndex((line) => !isBlank(line) && !FENCE.test(line));
  if (first < 0) return correction("Your reply was empty.");
  const at = lines.findIndex((line) => COMMAND.test(line));
  if (at < 0) return correction(`Begin with one of ${Object.keys(VERBS).join(", ")}.`);

  const [, opening = "", name, closing, tail = ""] = COMMAND.exec(lines[at]!)!;
  const isWrapped = opening && !closing && tail.trimEnd().endsWith(opening) && !lines[at]!.includes(`:${opening}`);
  const rest = (isWrapped ? tail.trimEnd().slice(0, -opening.length) : tail).trim();
  const isInFence = lines.slice(0, at).filter((line) => FENCE.test(line)).length % 2 === 1;
  const after = lines.slice(at + 1);
  const fenceEnd = isInFence ? after.findLastIndex((line) => FENCE.test(line)) : -1;
  const following = fenceEnd < 0 ? after : after.slice(0, fenceEnd);

  const { ending, usage } = VERBS[name as Verb];
  if (!ending) return readCall(rest, following) ?? correction(`Write ${name} ${usage}.`);
  // Prose that lists several commands may be weighing them up.
  if (at > first && following.some((line) => COMMAND.test(line))) return correction("Give one command only.");
  const { said, confidence } = withoutConfidence([rest, ...following]);
  const answer = answerIn(said, ending === "done");
  // A bare DONE is still a claim, and acceptance refuses it.
  if (answer !== undefined && (answer || ending === "done")) return end(ending, answer, confidence);
  return correction(`Write one line: ${name} [confidence=0.8] ${usage}`);
}

/** The lines of an ending without its confidence field, which may open or close any of them. */
function withoutConfidence(lines: string[]): { said: string[]; confidence?: string } {
  const next = lines.findIndex((line, index) => index > 0 && isNextTurn(line));
  const said = next < 0 ? lines : lines.slice(0, next);
  for (const [index, line] of said.entries()) {
    const field = LEADING_FIELD.exec(line.trim()) ?? TRAILING_FIELD.exec(line.trim());
    if (field) return { said: said.with(index, line.replace(field[0], "")), confidence: field[1] ?? field[2] };
  }
  return { said };
}

/** Undefined if it is unclear where the answer ends, or if something like a confidence is left in it. */
function answerIn(lines: string[], mustBeExact: boolean): string | undefined {
  const [line = "", next = ""] = lines.slice(Math.max(0, lines.findIndex((line) => !isBlank(line))));
  if (FENCE.test(line)) return fenced(lines)?.trim();
  const answer = line.trim().replace(/^answer ?[:=] ?/i, "").replace(/^\*\*([^*]+)\*\*$/, "$1");
  if (!mustBeExact) return answer;
  const isRemark = isBlank(next) || FENCE.test(next) || /^\s*(\S+ ){3,}\S*[.!)]\s*$/.test(next);
  const isUnclear = !isRemark || answer.endsWith(":") || /^\[0?\.\d+\] \S|confidence ?[=:] ?[\d.]/i.test(answer);
  return isUnclear ? undefined : answer;
}

function readCall(rest: string, following: string[]): Action | undefined {
  const [, tool, given = ""] = /^[*`]*(\w{1,40})[*`]*:?(?:\s+(.*))?$/s.exec(rest) ?? [];
  if (!tool) return undefined;
  const { hasPath, hasBody, hasReplacement } = TOOLS[tool as ToolName] ?? {};
  const [, word = ".", text = ""] = hasPath === false ? [, ".", given] : /^("[^"]*"|\S+)\s*(.*)$/s.exec(given) ?? [];
  const path = unquoted(word.replace(/^([`'])(.+)\1$/, "$2"));
  if (hasReplacement) {
    const texts = replacementIn([text, ...following].join("\n").trim());
    return texts ? call(tool, path, ...texts) : correction(`Write TOOL ${tool} ${TOOLS[tool as ToolName].usage}.`);
  }
  const body = hasBody ? bodyIn(text, following) : unquoted(text);
  if (body !== undefined) return call(tool, path, body);
  return correction(
    'Nothing was done: it is not clear what the text is. Give it as one JSON string, such as "one\\ntwo", ' +
      "or in a code fence that starts on the next line.",
  );
}

/** The text of a call that may take several lines, or undefined if it is unclear where it ends. */
function bodyIn(onTheLine: string, following: string[]): string | undefined {
  if (new RegExp(`^${JSON_STRING}$`).test(onTheLine)) return unquoted(onTheLine);
  const all = [onTheLine, ...following];
  if (FENCE.test(all.find((line) => !isBlank(line)) ?? "")) return fenced(all);
  const whole = all.join("\n").trim();
  if (onTheLine && new RegExp(`^${JSON_STRING}$`, "s").test(whole)) return unquoted(whole);
  const next = following.find((line) => !isBlank(line));
  if (onTheLine) return next === undefined || isNextTurn(next) ? unquoted(onTheLine) : undefined;
  // Below the command, one paragraph is all text. A second could be a remark on it.
  const paragraph = following.slice(0, following.findLastIndex((line) => !isBlank(line)) + 1);
  const isClear = paragraph.length > 0 && !paragraph.some((line) => isBlank(line) || isNextTurn(line));
  return isClear ? `${paragraph.join("\n")}\n` : undefined;
}

/** What the first fence holds. Undefined if it is not closed, or if a second fence makes its end doubtful. */
function fenced(lines: string[]): string | undefined {
  const open = lines.findIndex((line) => FENCE.test(line));
  const marks = FENCE.exec(lines[open]!)![1]!;
  const close = lines.findIndex((line, index) => index > open && line.trim() === marks);
  const remainder = lines.slice(close + 1);
  const next = remainder.findIndex(isNextTurn);
  const isDoubtful = remainder.slice(0, next < 0 ? undefined : next).some((line) => line.trim() === marks);
  return close < 0 || isDoubtful ? undefined : lines.slice(open + 1, close).map((line) => `${line}\n`).join("");
}

function replacementIn(text: string): [string, string] | undefined {
  const quoted = new RegExp(`^(${JSON_STRING})\\s+(${JSON_STRING})[ \\t]*(?:\n|$)`, "s").exec(text);
  if (quoted) return [unquoted(quoted[1]!), unquoted(quoted[2]!)];
  // Cut at the three markers, one block gives seven parts.
  const parts = text.split(/^(<{5,9} SEARCH|={5,9}|>{5,9} REPLACE)(?:\n|$)/m);
  const isOneBlock = parts.length === 7 && [1, 3, 5].map((at) => parts[at]![0]).join("") === "<=>";
  return isOneBlock ? [parts[2]!, parts[4]!] : undefined;
}

function unquoted(text: string): string {
  if (!/^".*"$/s.test(text)) return text;
  try {
    return JSON.parse(text.replaceAll("\n", "\\n").replaceAll("\t", "\\t")).toWellFormed();
  } catch {
    return /^"[^"]*"$/.test(text) ? text.slice(1, -1) : text;
  }
}
