/**
 * A `tabular` that needs no package.
 *
 * @module
 */
// In LaTeX's default font encoding, < > | and " print other signs.
const COMMANDS = {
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
export function escapeLatex(text) {
    return text.replace(/[\s\p{Cc}]+/gu, " ")
        .replace(/[\\~^<>|"`'#$%&_{}]/g, (sign) => COMMANDS[sign] ?? `\\${sign}`)
        // Two hyphens or commas would be joined, and the \\ that ends a row would take a [ or * after it as its own.
        .replace(/([-,])(?=\1)/g, "$1{}").replace(/^ ?([[*])/, "{$1}");
}
/** A table of cells that are LaTeX already. The first row is the header. */
export function latexTable([head = [], ...body], isNumeric) {
    const line = (row) => `${row.join(" & ")} \\\\\n`;
    const alignments = isNumeric.map((isRight) => (isRight ? "r" : "l")).join("") || "l";
    return `\\begin{tabular}{${alignments}}\n\\hline\n${line(head)}\\hline\n${body.map(line).join("")}\\hline\n\\end{tabular}\n`;
}
