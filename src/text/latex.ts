/**
 * A `tabular` that needs no package.
 *
 * @module
 */

// In LaTeX's default font encoding, < > | and " print other signs.
const COMMANDS: Record<string, string> = {
  "\\": "\\textbackslash{}",
  "~": "\\textasciitilde{}",
  "^": "\\textasciicircum{}",
  "<": "\\textless{}",
  ">": "\\textgreater{}",
  "|": "\\textbar{}",
  '"': "\\texttt{\\char34}",
  "`": "\\textasciigrave{}",
  "'": "\\textquotesingle{}",
};

/**
 * Text that LaTeX prints as written, on one line.
 *
 * ```ts
 * import assert from "node:assert/strict";
 *
 * assert.equal(escapeLatex("[50%] a_b--c"), "{[}50\\%] a\\_b-{}-c");
 * ```
 */
export function escapeLatex(text: string): string {
  return text.replace(/[\s\p{Cc}]+/gu, " ")
    .replace(/[\\~^<>|"`'#$%&_{}]/g, (sign) => COMMANDS[sign] ?? `\\${sign}`)
    // Two hyphens or commas would be joined, and the \\ that ends a row would take a [ or * after it as its own.
    .replace(/([-,])(?=\1)/g, "$1{}").replace(/^ ?([[*])/, "{$1}");
}

/** A number with so many decimals. A share near 0 or 1 is not rounded to it. */
export function latexNumber(value: number | bigint, decimals: number): string {
  const signed = (digits: string): string => digits.replace("-", () => "$-$");
  if (typeof value === "bigint") return signed(String(value));
  const [shown, step] = [Number(value.toFixed(decimals)), 10 ** -decimals];
  if (shown === value || !(shown === 0 || (shown === 1 && value < 1))) return signed(value.toFixed(decimals));
  return value > shown ? `$<$${step.toFixed(decimals)}` : `$>$${signed((shown - step).toFixed(decimals))}`;
}

/** A table of cells that are LaTeX already. The first row is the header. */
export function latexTable([head = [], ...body]: string[][], isNumeric: boolean[]): string {
  const line = (row: string[]): string => `${row.join(" & ")} \\\\\n`;
  const alignments = isNumeric.map((isRight) => (isRight ? "r" : "l")).join("") || "l";
  return `\\begin{tabular}{${alignments}}\n\\hline\n${line(head)}\\hline\n${
    body.map(line).join("")
  }\\hline\n\\end{tabular}\n`;
}
