import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { ingestFiles, verifyStore } from "../../src/store/mod.ts";
import { assertClose, fixture, metacog, outcome, query, scratch } from "../support.ts";
import { add, answered } from "./support.ts";

const STORE = fixture("store_format_1");
const input = (name) => fixture("store_format_1/inputs", name);
const verbal = async (store) =>
  (await query(store, "select n_episodes, n, brier, ece, auroc from metrics_by_source where signal_source = 'verbal'"))[
    0
  ];

Deno.test("a store of format 1 verifies and gives the figures calculated by hand", async () => {
  const { snapshot, problems } = await verifyStore(STORE);
  assert.deepEqual([snapshot.batches.length, problems], [3, []]);

  // Successes at 0.9, 0.9 and 0.6; a failure at 0.8; one episode open.
  const row = await verbal(STORE);
  assert.deepEqual([row.n_episodes, row.n], [5, 4]);
  assertClose(row.brier, (0.01 + 0.01 + 0.16 + 0.64) / 4);
  assertClose(row.ece, (0.2 + 0.4 + 0.8) / 4);
  assertClose(row.auroc, 2 / 3);
});

Deno.test("a store of format 1 gives back every field of an episode", async () => {
  const { type: _, signals, ...given } = JSON.parse(Deno.readTextFileSync(input("first.jsonl")).split("\n")[0]);
  const [row] = await query(STORE, "from episodes where episode_id = 'e1'");
  assert.deepEqual(row, {
    ...row,
    ...given,
    observed_at: "2026-03-01 12:00:00",
    signals: signals.map((signal) => ({ spread: null, repeats: null, ...signal })),
    outcome_refs: [{ kind: "test", id: "t-1" }],
    plain_outcome: "failure",
  });
});

Deno.test("a store of format 1 knows its own inputs, and takes new ones", async () => {
  using tmp = scratch();
  cpSync(STORE, tmp.store, { recursive: true });
  assert.equal((await ingestFiles(tmp.store, [input("first.jsonl"), input("second.jsonl")])).batch, undefined);
  const options = "--confidence confidence --outcome correct --task-family topic --set is_synthetic=true".split(" ");
  const { stderr } = await metacog(["import", "table", input("third.csv"), ...options, "--store", tmp.store]);
  assert.match(stderr, /0 added, 2 already present/);

  assert.equal((await add(tmp.store, outcome("e4", "failure"), ...answered("e6"))).batch, 4);
  assert.deepEqual((await verifyStore(tmp.store)).problems, []);
  assertClose((await verbal(tmp.store)).brier, (0.82 + 0.09 + 0.04) / 6);
});
