import assert from "node:assert/strict";
import { withDatabase } from "../../src/store/mod.ts";
import { literal } from "../../src/store/quote.ts";
import { runStatements } from "../../src/store/statements.ts";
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
