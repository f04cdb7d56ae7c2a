import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { gzipSync } from "node:zlib";
import { CSV_LIMITS } from "../../src/tables/csv.ts";
import { withDatabase } from "../../src/store/database.ts";
import { literal } from "../../src/store/quote.ts";
import { scratch } from "../support.ts";
import { assertRefused, imported } from "./support.ts";

const CLEAN = "id,conf,ok\n007,0.85,true\n010,0.5,false\n7,,\n";
const ROWS = [["007", 0.85, "success"], ["010", 0.5, "failure"], ["7", null, "unknown"]];
const RECORDS = [{ id: "007", conf: 0.85, ok: true }, { id: "010", conf: 0.5, ok: false }, { id: 7, ok: null }];

const FORMS = {
  "clean": CLEAN,
  "semicolons and decimal commas": "id;conf;ok\n007;0,85;WAHR\n010;0,5;FALSCH\n7;;\n",
  "tabs": CLEAN.replaceAll(",", "\t"),
  "a byte-order mark and Windows line ends": `\ufeff${CLEAN.replaceAll("\n", "\r\n")}`,
  "UTF-16": Buffer.from(`\ufeff${CLEAN}`, "utf16le"),
  "percent signs": "id,conf,ok\n007,85%,1\n010,50 %,0\n7,NA,#N/A\n",
  "a title, empty rows and no last line end": "Results, March\n,,\n\nid,conf,ok\n007,.85,Yes\n,,\n\n010,5e-1,no\n7,,",
  "header case and spaces": "ID, Conf ,OK\n007, 0.85, TRUE\n 010 ,0.5,False\n7,null,-\n",
  "quotes, and other columns": 'note,ok,conf,id\n"a, ""b""\nc",1.0,"0,85","007"\n,0.0,0.5,010\n,,,7\n',
  "two files joined": "id,conf,ok\n007,0.85,true\nid,conf,ok\n010,0.5,false\n7,,\n",
  "spaces": "A title with conf and ok\nid conf ok\n007 0.85 true\n010 0.5 false\n7  \n",
  "columns lined up with spaces": " id  conf     ok\n007  0.85   true\n010   0.5  false\n  7    NA     NA\n",
  "gzip, in two members": Buffer.concat([gzipSync(CLEAN.slice(0, 20)), gzipSync(CLEAN.slice(20))]),
  "rows under a key": JSON.stringify({ id: "run", data: { notes: [{ by: "x" }], rows: RECORDS } }, null, 1),
  "a JSON array": JSON.stringify(RECORDS, null, 2),
  "JSON Lines": RECORDS.map((record) => JSON.stringify(record)).join("\r\n\r\n"),
  "JSON Lines with a byte-order mark": `\ufeff${RECORDS.map((record) => JSON.stringify(record)).join("\n")}`,
};

Deno.test("a table gives the same episodes however it was saved", async (t) => {
  for (const [form, content] of Object.entries(FORMS)) {
    await t.step(form, async () => assert.deepEqual(await imported(content), ROWS));
  }
  await t.step("Parquet", async () => {
    using tmp = scratch();
    const rows = "from (values ('007', 0.85::float, true), ('010', 0.5, false), ('7', null, null)) as t(id, conf, ok)";
    await withDatabase((db) => db.run(`copy (${rows}) to ${literal(tmp.path("t.parquet"))}`));
    assert.deepEqual(await imported(Deno.readFileSync(tmp.path("t.parquet"))), ROWS);
  });
});

Deno.test("a header may part its words in another way, and an exact name wins", async () => {
  const mapping = { id: ["item_id"] };
  assert.deepEqual(await imported("Item Id,conf,ok\na,1,1\n", mapping), [["a", 1, "success"]]);
  assert.deepEqual(await imported("item-id,item_id,conf,ok\na,b,1,1\n", mapping), [["b", 1, "success"]]);
});

Deno.test("a column may change its look deep in the file", async () => {
  const body = `id,conf,ok\n${Array.from({ length: 30_000 }, (_, row) => `${row},1,1\n`).join("")}`;
  const rows = await imported(`${body}x01,0.25,no\n`);
  assert.deepEqual([rows.length, rows.at(-1)], [30_001, ["x01", 0.25, "failure"]]);
  await assertRefused(`${body}x01,high,no\n`, /t\.csv:30002: conf must be a number from 0 to 1, found "high"/);
});

Deno.test("where one thread's piece of a file begins, no row is lost or invented", async () => {
  // Three long rows reach just past the first piece, of 4,000,000 bytes.
  const start = `id,conf,ok,x\n${["a", "b", "c"].map((id) => `${id},1,1,${"x".repeat(1_333_330)}\n`).join("")}`;
  await assertRefused(`${start}d,1\ne,1,1,\n`, /t\.csv:5: the row has fewer/);
  const quoted = `${start.slice(0, -1000)}\nd,1,1,"${"z,0,0,q\n".repeat(500)}"\ne,1,1,\n`;
  assert.deepEqual((await imported(quoted)).map(([id]) => id), ["a", "b", "c", "d", "e"]);
});

Deno.test("paths and column names stay plain names", async () => {
  const column = `it's "p*" [1]`;
  const content = `id,"it's ""p*"" [1]",ok\na,0.5,1\n`;
  const options = { name: "a'b [x]*/k=v/t?.csv", columns: "prediction_source, predicted_success" };
  assert.deepEqual(await imported(content, { scores: [{ column, kind: "confidence" }] }, options), [[column, 0.5]]);
});

Deno.test("a number with two readings is refused until the file or the user settles it", async () => {
  const costs = (cells, spellings) =>
    imported(
      `id;conf;ok;cost\n${cells.map((cell, row) => `${row};1;1;${cell}\n`).join("")}`,
      { columns: { actual_cost: "cost" }, spellings },
      { columns: "actual_cost" },
    );
  await assert.rejects(costs(["1,200"]), /t\.csv:2: cost must be/);
  assert.deepEqual(await costs(["1,200"], { decimal: "point" }), [[1200]]);
  assert.deepEqual(await costs(["1,200", "0,5"]), [[1.2], [0.5]]);
  assert.deepEqual(await costs(["1.200", "1.234,5"]), [[1200], [1234.5]]);
});

Deno.test("a date with two readings is refused until the user settles it", async () => {
  const day = (cell, spellings) =>
    imported(`id;conf;ok;at\na;1;1;${cell}\n`, { columns: { observed_at: "at" }, spellings }, {
      columns: "strftime(observed_at, '%Y-%m-%d %H')",
    });
  for (const cell of ["2026-03-01", "2026-03-01T01:00:00+01:00", "01.03.2026", "Mar 1, 2026", "1772323200"]) {
    assert.deepEqual(await day(cell), [["2026-03-01 00"]], cell);
  }
  await assert.rejects(day("01/03/2026"), /day and month cannot be confused/);
  assert.deepEqual(await day("01/03/2026", { dates: "month-first" }), [["2026-01-03 00"]]);
});

const REFUSALS = {
  "a scale is never guessed": ["id,conf,ok\na,0.5,1\nb,85,1\n", /t\.csv:3: conf must be .* found "85".*--scale/],
  "an unknown word, below a title": ["Title\n\nid,conf,ok\na,1,maybe\n", /t\.csv:4: ok must be true or false/],
  "a fault below a cell of two lines": ['id,conf,ok,x\na,1,1,"b\nc"\n\nd,2,1,\n', /t\.csv:5: conf/],
  "a missing id": ["id,conf,ok\n,0.5,1\n", /t\.csv:2: id must be filled in/],
  "a short row": ["id,conf,ok\na,0.5,1\nb,0.5\n", /t\.csv:3: the row has fewer/],
  "an unquoted decimal comma": ["id,conf,ok\na,0,1,1\n", /t\.csv:2: the row has more/],
  "an open quote": ['id,conf,ok\na,0.5,1\n"b,0.5,1\nc,0.5,1\n', /t\.csv:3: a quote is not closed/],
  "a row of totals": ["id,conf,ok\na,0.2,1\nTotal,0.2,\n", /t\.csv:3: "Total" looks like a row of totals/],
  "a missing column": ["id,p,ok\na,1,1\n", /has no column "conf" Its columns are: "id", "p", "ok"/],
  "a column twice": ["id,conf,conf,ok\na,1,0,1\n", /has 2 columns named "conf"/],
  "no rows": ["id,conf,ok\n", /a header but no rows/],
  "no bytes": ["", /t\.csv is empty/],
  "Latin-1": [Buffer.from("id,conf,ok\né,1,1\n", "latin1"), /t\.csv:2: the text is not UTF-8/],
  "cut-off gzip": [gzipSync(CLEAN).subarray(0, 30), /is cut off or damaged/],
  "a zip that is no workbook": ["PK\x03\x04abc", /not a whole \.xlsx workbook/],
  "rows in two places": [JSON.stringify({ dev: RECORDS, test: RECORDS }), /--records one of: "dev", "test"/],
  "a name with a space, between spaces": ["id conf ok\nGPT 1 1 1\n", /t\.csv:2: the row has more/],
  "cut-off Parquet": ["PAR1\x15\x00abc", /is cut off or damaged/],
  "cut-off JSON Lines": ['{"id":"a","conf":1,"ok":1}\n\n{"id":"b","co', /t\.csv:3: the line is not one whole/],
  "a cut-off JSON array": ['[{"id":"a","conf":1,"ok":1},{"id"', /the JSON is cut off/],
  "a row over the limit": [`id,conf,ok,x\na,1,1,${"x".repeat(CSV_LIMITS.rowBytes)}\n`, /:2: the row is over the limit/],
  "a row far over it": [`id,conf,ok,x\r\na,1,1,\r\nb,1,1,${"x".repeat(5e6)}\r\nc,1,1,\r\n`, /:3: the row is over/],
  "prose as an id": [`id,conf,ok\n${"word ".repeat(60)},1,1\n`, /at most 256 characters/],
};

Deno.test("a faulty table is refused with its line and cause", async (t) => {
  for (const [fault, [content, pattern]] of Object.entries(REFUSALS)) {
    await t.step(fault, () => assertRefused(content, pattern));
  }
});
