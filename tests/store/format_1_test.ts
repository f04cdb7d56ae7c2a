import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { ingestFiles, undo, verifyStore } from "../../src/store/mod.ts";
import { assertClose, fixture, metacog, outcome, query, scratch } from "../support.ts";
import { add, answered, fileHashes } from "./support.ts";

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

Deno.test("a store of format 1 takes tags, a further score and an undo, and its files stay as they are", async () => {
  using tmp = scratch();
  cpSync(STORE, tmp.store, { recursive: true });
  const before = await fileHashes(tmp.store);
  const [header, ...rows] = Deno.readTextFileSync(input("third.csv")).trim().split(/\r?\n/);
  const wider = tmp.write("third.csv", [`${header},judge,level`, ...rows.map((row) => `${row},0.5,hard`)].join("\n"));
  const options = "--confidence judge --confidence confidence --tag level --outcome correct --task-family topic".split(
    " ",
  );
  const { stderr } = await metacog([
    "import",
    "table",
    wider,
    ...options,
    "--set=is_synthetic=true",
    "--store",
    tmp.store,
  ]);
  assert.match(stderr, /Episodes: 0 added[^]*Late signals: 2 added/);
  await add(tmp.store, ...answered("e6", "success", { tags: { level: "easy" } }));

  const levels = () => query(tmp.store, "select level, count(*) as n from episodes group by all order by all");
  assert.deepEqual(await levels(), [{ level: "easy", n: 1 }, { level: "hard", n: 2 }, { level: null, n: 5 }]);
  assert.deepEqual(
    await query(tmp.store, "select count(*) as n from forecasts where signal_source = 'judge' and level = 'hard'"),
    [{ n: 2 }],
  );
  await undo(tmp.store, [3, 4]);
  assert.deepEqual(await levels(), [{ level: "easy", n: 1 }, { level: null, n: 5 }]);
  const after = await fileHashes(tmp.store);
  assert.deepEqual(after, { ...after, ...before });
});
