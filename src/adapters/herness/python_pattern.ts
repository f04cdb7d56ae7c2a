const WORD = String.raw`\p{L}\p{N}_`;
const IN_CLASS: Record<string, string> = { w: WORD, d: String.raw`\p{Nd}` };
const OUTSIDE_CLASS: Record<string, string> = {
  ...IN_CLASS,
  w: `[${WORD}]`,
  W: `[^${WORD}]`,
  b: `(?:(?<=[${WORD}])(?![${WORD}])|(?<![${WORD}])(?=[${WORD}]))`,
  A: "^",
  Z: "$",
};

/**
 * A pattern as herness's Python reads it, where `\w` and `\b` know every alphabet. Syntax that JavaScript lacks throws.
 *
 * ```ts
 * import assert from "node:assert/strict";
 *
 * assert.ok(pythonPattern(String.raw`(?i)\bшаг\w\-\d`).test("ШАГИ-4"));
 * ```
 */
export function pythonPattern(source: string): RegExp {
  const [, flags = "", body = ""] = /^(?:\(\?([ims]+)\))?(.*)$/s.exec(source)!;
  const translate = (text: string, escapes: Record<string, string>): string =>
    text.replace(
      /\\(.)/gsu,
      (whole, letter) => escapes[letter] ?? (/[a-z\d]/i.test(letter) ? whole : RegExp.escape(letter)),
    );
  const translated = body.replace(
    /\[(?:\\.|[^\\\]])*\]|\\./gsu,
    (part) => translate(part, part.startsWith("[") ? IN_CLASS : OUTSIDE_CLASS),
  );
  return new RegExp(translated, `${flags}u`);
}
