import assert from "node:assert/strict";
import { withDatabase } from "../../src/store/mod.ts";
import { literal } from "../../src/store/quote.ts";
import { runStatements, splitStatements } from "../../src/store/statements.ts";
import { formatStream } from "../../src/text/formats.ts";
import { scratch } from "../support.ts";

async function results(db, sql) {
  const all = [];
  for await (const { parts } of runStatements(db, sql)) all.push((await Array.fromAsync(parts)).flat());
  return all;
}

Deno.test("runStatements()", (t) =>
  withDatabase(async (db) => {
    await t.step("gives one result per query, and none for other statements or comments", async () => {
      assert.deepEqual(await results(db, "create table t as select 1; from t; select 2;"), [[[1]], [[2]]]);
      assert.deepEqual(await results(db, "-- nothing\n;"), []);
    });

    await t.step("gives plain values, and keeps every digit of a large integer", async () => {
      const [[row]] = await results(db, "select 9007199254740993, 2::hugeint, 1.5, [{a: null}], date '2026-03-01'");
      assert.deepEqual(row, [9007199254740993n, 2, 1.5, [{ a: null }], "2026-03-01"]);
    });

    await t.step("suggests the name that was meant", async () => {
      await assert.rejects(results(db, "select breir from metrics_by_model"), /Candidate bindings: "brier"/);
      await assert.rejects(results(db, "from monitor_helth"), /Did you mean "monitor_health"/);
    });

    await t.step("does not take an error late in a stream for its end", async () => {
      const sql = "set threads = 1; set streaming_buffer_size = '16kB'; " +
        "select if(range = 50000, error('late'), range) from range(60000)";
      await assert.rejects(results(db, sql), /late/);
    });
  }));

Deno.test("DuckDB never asks for an extension", async () => {
  using tmp = scratch();
  let requests = 0;
  await using server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, () => {
    requests++;
    return new Response(null, { status: 404 });
  });
  const repository = `http://127.0.0.1:${server.addr.port}`;
  await withDatabase(async (db) => {
    await db.run(`
      set extension_directory = ${literal(tmp.dir)};
      set custom_extension_repository = '${repository}';
      set autoinstall_extension_repository = '${repository}'`);
    const needy = [
      "install httpfs",
      "force install httpfs",
      "load httpfs",
      "update extensions",
      `from '${repository}/runs.csv'`,
      `from read_xlsx(${literal(tmp.path("runs.xlsx"))})`,
      `attach ${literal(tmp.path("runs.db"))} (type sqlite)`,
    ];
    for (const sql of needy) await assert.rejects(results(db, sql), /extension/i, sql);
    assert.equal(requests, 0);

    await assert.rejects(db.connection.run("install httpfs"));
    assert(requests > 0, "the server would have noticed a download");
  });
});

Deno.test("a semicolon in text or in a comment ends no statement", () =>
  withDatabase(async (db) => {
    assert.deepEqual(await splitStatements(db, "select 'é;😀'; -- a;\n;from t /* ; */; select 'b;"), {
      ended: ["select 'é;😀'", "from t /* ; */"],
      open: "select 'b;",
    });
  }));

Deno.test("CSV that DuckDB writes", (t) =>
  withDatabase(async (db) => {
    const csv = async (sql) => {
      let text = "";
      for await (const result of runStatements(db, sql, true)) {
        text += (await Array.fromAsync(formatStream(result, "csv"))).join("");
        for await (const bytes of result.csv ?? []) text += new TextDecoder().decode(bytes);
      }
      return text;
    };
    await t.step("defuses formulas in cells and in the header, and leaves numbers alone", async () => {
      const cells = `'=1+1' as "@a", -2 as b, -0.5 as c, 1::double as d, '' as e, '-x'::enum('-x') as f, ['=']  as g`;
      assert.equal(await csv(`select ${cells}`), `'@a,b,c,d,e,f,g\n'=1+1,-2,-0.5,1,,'-x,"[""=""]"\n`);
    });
    await t.step("keeps the order and every row of a result of several pieces", async () => {
      const lines = (await csv("select range as n from range(400000) order by n desc -- last")).split("\n");
      assert.deepEqual(lines, ["n", ...Array.from({ length: 400_000 }, (_, row) => String(399_999 - row)), ""]);
    });
    await t.step("names repeated columns as the other formats do", async () => {
      assert.equal(await csv("select 1 as a, 2 as a; from range(0)"), "a,a:1\n1,2\nrange\n");
    });
    await t.step("does not take an error for the end", async () => {
      await assert.rejects(csv("select if(range = 900000, error('late'), range) from range(1000000)"), /late/);
    });
  }));
