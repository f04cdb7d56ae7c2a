/**
 * Reads a language model's reply to an item. Prose is never interpreted.
 *
 * @module
 */
import { z } from "zod";
import { probabilityOf, tokensOf, withoutReasoning } from "../src/model/answers.ts";
import type { Reply, Token } from "../src/model/model.ts";
import { responseFrom } from "./answers.ts";
import type { Answer } from "./items.ts";
import type { Response } from "./subject.ts";

// These keep the search quick in a reply that is nothing but braces.
const LAST_CHARACTERS = 32_000;
const MOST_BRACES = 100;

const cell = z.union([z.string(), z.number(), z.boolean()]).transform((value) => String(value).trim()).nullish();
const replySchema = z.object({ answer: cell, confidence: cell, control: cell });

/** The last JSON object with an answer or a control. Anything else is no answer. */
export function readReply({ text, finish }: Pick<Reply, "text" | "finish">): Response | undefined {
  if (finish !== "complete") return;
  try {
    const { answer, confidence, control } = replySchema.parse(lastObject(withoutReasoning(text)));
    return responseFrom(answer ?? null, confidence ?? null, control ?? null, 1);
  } catch {
    return;
  }
}

function lastObject(whole: string): object | undefined {
  const text = whole.slice(-LAST_CHARACTERS);
  const closings = [...text.matchAll(/\}/g)].map(({ index }) => index + 1);
  let last: { object: object; end: number } | undefined;
  for (const { index: start } of [...text.matchAll(/\{\s*"/g)].slice(-MOST_BRACES)) {
    if (last && start < last.end) continue;
    for (const end of closings.filter((end) => end > start).slice(0, MOST_BRACES)) {
      const object = parsed(text.slice(start, end));
      if (object && ("answer" in object || "control" in object)) last = { object, end };
      if (object) break;
    }
  }
  return last?.object;
}

// LaTeX inside a string, such as "\sigma", is not valid JSON until its backslash is doubled.
function parsed(text: string): object | undefined {
  const escaped = text.replace(/\\(["\\/bfnrt]|u[\da-fA-F]{4})?/g, (all, known) => (known ? all : "\\\\"));
  try {
    return Object.fromEntries(Object.entries(JSON.parse(escaped)).map(([key, value]) => [key.toLowerCase(), value]));
  } catch {
    return;
  }
}

/** The probability of the answer's token, as a share of yes and no together where the server names its rivals. */
export function answerProbability(tokens: Token[], answer: Answer): number | undefined {
  const spelling = tokensOf(tokens, (text) => {
    const span = [...text.matchAll(/"answer"\s*:\s*"?(\w+)/dgi)].at(-1);
    return span && span[1]!.toLowerCase() === answer ? span.indices![1] : undefined;
  });
  if (spelling.length === 0) return;
  const massOf = (word: string): number =>
    spelling[0]!.alternatives.filter(({ token }) => token.replace(/\W/g, "").toLowerCase() === word)
      .reduce((sum, token) => sum + probabilityOf([token]), 0);
  const [own, rival] = [massOf(answer), massOf(answer === "yes" ? "no" : "yes")];
  return own > 0 && rival > 0 ? own / (own + rival) : probabilityOf(spelling);
}
