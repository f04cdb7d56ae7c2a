import assert from "node:assert/strict";
import { describeMacros } from "../../src/store/catalogue.ts";
import { withStore } from "../../src/store/mod.ts";
import { assertClose, fixture, readLines } from "../support.ts";

// A call of every macro and view of the first release, with the first rows that it gave then on this synthetic store.
const RELEASED = readLines(fixture("released_sql.jsonl"));

function assertAlike(found, expected, what) {
  if (typeof expected === "number") {
    assertClose(Number(found ?? NaN), expected, 1e-9 * Math.max(1, Math.abs(expected)), what);
  } else if (expected === null || typeof expected !== "object") {
    assert.equal(found, expected, `${what}: found ${found}`);
  } else for (const key of Object.keys(expected)) assertAlike(found?.[key], expected[key], `${what}.${key}`);
}

Deno.test("every released macro and view still gives its columns, in their order, and their values", () =>
  withStore(fixture("store_format_1"), async (db) => {
    const listed = (await describeMacros(db)).map(({ macro }) => macro.split("(")[0]);
    assert.equal(listed.filter((name) => RELEASED.some(({ sql }) => sql.includes(` ${name}(`))).length, 79);

    for (const { sql, columns, n_rows, rows } of RELEASED) {
      const found = await db.table(`from (${sql}) order by all`);
      // The macros that pass a source's columns through also pass the tags.
      const inOrder = sql.endsWith(")") ? found.columns.filter((name) => name !== "tags") : found.columns;
      assert.deepEqual([inOrder.slice(0, columns.length), found.rows.length], [columns, n_rows], sql);
      const named = (names) => (row) => Object.fromEntries(names.map((name, index) => [name, row[index]]));
      assertAlike(found.rows.map(named(found.columns)), rows.map(named(columns)), sql);
    }
    assert.throws(() => assertAlike([{ ece: 0.2 }], [{ ece: 0.21 }], "a changed figure"));
  }));
