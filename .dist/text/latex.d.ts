/**
 * A `tabular` that needs no package.
 *
 * @module
 */
/**
 * Text that LaTeX prints as written, on one line.
 *
 * ```ts
 * import assert from "node:assert/strict";
 *
 * assert.equal(escapeLatex("[50%] a_b--c"), "{[}50\\%] a\\_b-{}-c");
 * ```
 */
export declare function escapeLatex(text: string): string;
/** A table of cells that are LaTeX already. The first row is the header. */
export declare function latexTable([head, ...body]: string[][], isNumeric: boolean[]): string;
