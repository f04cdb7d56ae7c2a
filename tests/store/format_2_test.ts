import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { ingestFiles, verifyStore } from "../../src/store/mod.ts";
import { assertClose, fixture, query, scratch } from "../support.ts";
import { add, answered } from "./support.ts";

const STORE = fixture("store_format_2");

Deno.test("a store of format 2 verifies and gives the figures calculated by hand", async () => {
  const { snapshot, problems } = await verifyStore(STORE);
  assert.deepEqual([snapshot.batches.length, problems], [6, []]);

  const expected = [
    ["judge", "easy", 1, 0.09], // a success at 0.7
    ["judge", "hard", 2, (0.25 + 0.01) / 2], // a success at 0.5, a failure at 0.1
    ["verbal", "easy", 1, 0.01], // a success at 0.9
    ["verbal", "hard", 3, (0.16 + 0.64 + 0.09) / 3], // a success at 0.6, failures at 0.8 and 0.3
  ];
  const rows = await query(
    STORE,
    "select signal_source, difficulty, n, brier from metrics(['difficulty']) order by all",
  );
  assert.deepEqual(rows.map((row) => Object.values(row).slice(0, 3)), expected.map((row) => row.slice(0, 3)));
  rows.forEach(({ brier }, index) => assertClose(brier, expected[index][3]));
  assert.deepEqual(
    await query(STORE, "select name, spread, repeats from signals where episode_id < 'e3' order by episode_id"),
    [
      { name: "score", spread: 0.1, repeats: 3 },
      { name: "length", spread: null, repeats: null },
    ],
  );
});

Deno.test("a store of format 2 knows its own inputs, and takes new ones", async () => {
  using tmp = scratch();
  cpSync(STORE, tmp.store, { recursive: true });
  const inputs = ["first.jsonl", "second.jsonl"].map((name) => fixture("store_format_2/inputs", name));
  assert.equal((await ingestFiles(tmp.store, inputs)).batch, undefined);
  assert.equal((await add(tmp.store, ...answered("e5"))).batch, 7);
  assert.deepEqual(await query(tmp.store, "select count(*) as n, count(model) as mistyped from episodes"), [{
    n: 5,
    mistyped: 0,
  }]);
});
