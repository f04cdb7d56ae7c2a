import assert from "node:assert/strict";
import * as fc from "fast-check";
import { readSheet } from "read-excel-file/node";
import stringWidth from "string-width";
import { formatStream, formatTable, readable } from "../../src/text/formats.ts";
import { workbook } from "../../src/text/xlsx.ts";

const table = { columns: ["model", "p"], rows: [["a|b, <i>*c*", 1 / 3], ["=1+1", -2], [null, 2n ** 60n]] };

Deno.test("each format keeps text as text, and CSV and JSON keep every digit", () => {
  assert.equal(
    formatTable(table, "csv"),
    `model,p\n"a|b, <i>*c*",0.3333333333333333\n'=1+1,-2\n,1152921504606846976\n`,
  );
  assert.match(formatTable(table, "json"), /"p":0.3333333333333333[^]*"=1\+1"[^]*"model":null,"p":1152921504606846976/);
  assert.deepEqual(formatTable(table, "markdown").split("\n").slice(1, 3), [
    "| --- | ---: |",
    "| a\\|b, &lt;i&gt;\\*c\\* | 0.3333 |",
  ]);
  assert.equal(
    formatTable({ columns: ["model", "n"], rows: [["\x1b[2J", 10], ["日本", 2]] }, "table"),
    [
      "┌─────────┬────┐",
      "│ model   │  n │",
      "├─────────┼────┤",
      "│ \\x1b[2J │ 10 │",
      "│ 日本    │  2 │",
      "└─────────┴────┘\n",
    ].join("\n"),
  );
});

Deno.test("rounding for the reader never makes a number whole", () => {
  assert.deepEqual([0.9999993, 0.00001234, 0.12345678].map(readable), ["0.9999993", "0.0000123", "0.1235"]);
});

Deno.test("a stream gives the same text as a whole table", async () => {
  for (const format of ["csv", "json", "markdown", "latex", "table"]) {
    for (const rows of [table.rows, []]) {
      const parts = [[], ...rows.map((row) => [row])];
      const pieces = await Array.fromAsync(formatStream({ columns: table.columns, parts }, format));
      assert.equal(pieces.join(""), formatTable({ columns: table.columns, rows }, format));
    }
  }
});

Deno.test("a terminal table is never too wide, and never drops a character", async () => {
  const text = fc.string({ unit: fc.constantFrom("x", "x", "é", "語", "🙂", " "), maxLength: 90, size: "max" });
  const fields = fc.array(fc.tuple(text, text), { minLength: 1, maxLength: 6 });
  const visible = (printed) => printed.match(/[xé語🙂]/gu)?.length ?? 0;
  await fc.assert(
    fc.property(fields, fc.integer({ min: 20, max: 160 }), (pairs, width) => {
      const [columns, row] = [0, 1].map((side) => pairs.map((pair) => pair[side]));
      const printed = formatTable({ columns, rows: [row] }, "table", width);
      assert.deepEqual(printed.split("\n").filter((line) => stringWidth(line) > width), []);
      assert.equal(visible(printed), visible(pairs.join("")));
    }),
    { seed: 1, numRuns: 200 },
  );
});

Deno.test("LaTeX keeps text as text, and sets numbers right", () => {
  const rows = [["\\input{x} 5% a&b", -0.25], ["[1] <a_b>", null]];
  assert.equal(
    formatTable({ columns: ["model", "n_#"], rows }, "latex"),
    String.raw`\begin{tabular}{lr}
\hline
model & n\_\# \\
\hline
\textbackslash{}input\{x\} 5\% a\&b & $-$0.25 \\
{[}1] \textless{}a\_b\textgreater{} & -- \\
\hline
\end{tabular}
`,
  );
});

Deno.test("LaTeX gives the numbers of a column even decimals, and rounds no share to 0 or 1", () => {
  const rows = [[0.5, 3, 0.12345678], [0.125, 40, 1e-9], [1, null, 0.9999993], [-2, 5, -1e-9]];
  assert.deepEqual(formatTable({ columns: ["a", "n", "p"], rows }, "latex").split("\n").slice(4, 8), [
    "0.500 & 3 & 0.1235 \\\\",
    "0.125 & 40 & $<$0.0001 \\\\",
    "1.000 & -- & $>$0.9999 \\\\",
    "$-$2.000 & 5 & $>$$-$0.0001 \\\\",
  ]);
});

Deno.test("a workbook keeps text as text and numbers as numbers, within its limits", async () => {
  const of = (...rows) => workbook(ReadableStream.from([{ columns: ["a", "b", "c"], parts: [rows] }]), "result");
  const bytes = await of(["=1+1", 1 / 3, true], ["007", 2n ** 60n, null], ["_x0041_ <&>", NaN, [1]]);
  assert.deepEqual(await readSheet(bytes), [
    ["a", "b", "c"],
    ["=1+1", 1 / 3, true],
    ["007", "1152921504606846976", null],
    ["_x0041_ <&>", "NaN", "[1]"],
  ]);
  await assert.rejects(of(["x".repeat(40_000), 1, 1]), /at most 32767 characters/);
});
