/**
 * Compares the figures in a document, a claim and a command's output. Line breaks and runs of spaces never matter.
 *
 * @module
 */
import { lineAt } from "./check.ts";

const FIGURE = String.raw`(?<![\d.]|\d,(?=\d{3}\b))(?:(?<!\w)[-−])?\d+(?:,\d{3}\b)*(?:\.\d+)?(?:e[-+]?\d+)?%?`;
const MARKED = /\{(-?\d[\d,.]*%?)\}/;

const literal = (text: string): string => text.split(/\s+/).map(RegExp.escape).join(String.raw`\s+`);
const valueOf = (figure: string): number =>
  Number(figure.replace(/[,%]/g, "").replace("−", "-")) / (figure.endsWith("%") ? 100 : 1);

/**
 * Whether the output holds the expected text, and not merely as part of a longer number or word.
 *
 * ```ts
 * import assert from "node:assert/strict";
 *
 * assert.ok(holds("ece   0.25.", "ece 0.25"));
 * assert.ok(!holds("ece 0.251", "ece 0.25"));
 * assert.ok(!holds("10 failed", "0 failed"));
 * ```
 */
export function holds(output: string, expected: string): boolean {
  const before = /^\d/.test(expected) ? String.raw`(?<![\w.]|(?<!\w)[-−])` : /^\w/.test(expected) ? "\\b" : "";
  const after = /\d$/.test(expected) ? String.raw`(?!\w|\.\d)` : /\w$/.test(expected) ? "\\b" : "";
  return new RegExp(before + literal(expected) + after).test(output);
}

/** The figures that a quote marks with braces and that are no figure of `expected`, even rounded or as a percentage. */
export function unsupportedFigures(quote: string, expected: string): string[] {
  // In CSV a comma parts two figures; elsewhere it may group thousands.
  const values = `${expected} ${expected.replaceAll(",", " ")}`.match(new RegExp(FIGURE, "g"))?.map(valueOf) ?? [];
  return markedIn(quote).filter((figure) => {
    const decimals = (/\.(\d+)/.exec(figure)?.[1]?.length ?? 0) + (figure.endsWith("%") ? 2 : 0);
    return !values.some((value) => Math.abs(value - valueOf(figure)) <= 0.5000001 * 10 ** -decimals);
  });
}

/** Every place where the document has the quote's words, with each figure there that is not the quote's. */
export function findQuote(document: string, quote: string): { line: number; differences: string[] }[] {
  const pattern = quote.split(MARKED).map((part, index) => (index % 2 ? `(${FIGURE})` : literal(part))).join("");
  return [...document.matchAll(new RegExp(pattern, "g"))].map((match) => ({
    line: lineAt(document, match.index),
    differences: markedIn(quote).flatMap((figure, index) =>
      match[index + 1]!.replace("−", "-") === figure ? [] : [`${match[index + 1]} in place of ${figure}`]
    ),
  }));
}

function markedIn(quote: string): string[] {
  return quote.split(MARKED).filter((_, index) => index % 2);
}
