import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { importTable } from "../../src/tables/mod.ts";
import { ingestFiles, verifyStore } from "../../src/store/mod.ts";
import { assertClose, episode, outcome, query, scratch } from "../support.ts";
import { add, answered, fileHashes, forecast } from "./support.ts";

const lines = (...events) => events.map((event) => `${JSON.stringify(event)}\n`).join("");

Deno.test("a late outcome changes the metrics and no existing file", async () => {
  using tmp = scratch();
  const metrics = async () => (await query(tmp.store, "select n, brier from metrics_by_source"))[0];
  await add(tmp.store, forecast("a", 0.75));
  assert.deepEqual(await metrics(), { n: 0, brier: null });
  const before = await fileHashes(tmp.store);

  await add(tmp.store, outcome("a", "success"));
  assertClose((await metrics()).brier, 0.0625);
  const { outcomesCorrecting } = await add(tmp.store, outcome("a", "failure"));
  assert.equal(outcomesCorrecting, 1);
  assertClose((await metrics()).brier, 0.5625);

  const after = await fileHashes(tmp.store);
  assert.deepEqual({ ...after, ...before }, after);
  assert.deepEqual(await query(tmp.store, "select batch, outcome, is_current from outcome_events order by batch"), [
    { batch: 2, outcome: "success", is_current: false },
    { batch: 3, outcome: "failure", is_current: true },
  ]);
});

Deno.test("an old file imported again undoes no correction; a higher outcome_cycle does", async () => {
  using tmp = scratch();
  const current = async () => (await query(tmp.store, "select outcome from episodes"))[0].outcome;
  await add(tmp.store, ...answered("a"));
  await add(tmp.store, outcome("a", "failure"));

  const again = await add(tmp.store, ...answered("a"));
  assert.deepEqual([again.batch, again.episodesPresent, again.outcomesOutranked], [undefined, 1, 1]);
  assert.equal(await current(), "failure");
  await add(tmp.store, outcome("a", "success", { outcome_cycle: 1 }));
  assert.equal(await current(), "success");
});

Deno.test("a refused import names file, line and field, and writes nothing", async () => {
  using tmp = scratch();
  await add(tmp.store, ...answered("a"));
  const before = await fileHashes(tmp.store);
  const refusals = [
    [episode("c", { answer: "Paris" }), /log\.jsonl:2: .*answer/],
    [forecast("c", "0.8"), /log\.jsonl:2: predicted_success/],
    [forecast("a", 0.7), /log\.jsonl:2: .*different episode.*predicted_success is 0.7 here and 0.8 in the store/],
    [episode("b", { control: "abstain" }), /log\.jsonl:2: two different episodes.*control/],
  ];
  for (const [event, message] of refusals) {
    await assert.rejects(ingestFiles(tmp.store, [tmp.write("log.jsonl", lines(episode("b"), event))]), message);
    assert.deepEqual(await fileHashes(tmp.store), before);
  }
  await assert.rejects(ingestFiles(tmp.path("new"), [tmp.path("log.jsonl")]));
  assert(!existsSync(tmp.path("new")));
});

Deno.test("the same import gives the same store hash, wherever the store is", async () => {
  using tmp = scratch();
  const hashAfter = async (name, result) => {
    await add(tmp.path(name), ...answered("a", result));
    return (await verifyStore(tmp.path(name))).snapshot.hash;
  };
  const hash = await hashAfter("one", "success");
  assert.equal(await hashAfter("two", "success"), hash);
  assert.notEqual(await hashAfter("three", "failure"), hash);
});

Deno.test("a store's path is a plain name, whatever it holds", async () => {
  using tmp = scratch();
  // Read as patterns, the later names would match the first.
  const names = ["a1", "a*", "a[1]", `it's "my" store/model=x/é`];
  for (const name of names) await add(tmp.path(name), episode(name));
  for (const name of names) {
    assert.deepEqual(await query(tmp.path(name), "select episode_id, model, batch from episodes"), [
      { episode_id: name, model: null, batch: 1 },
    ]);
  }
});

Deno.test("within one file the last outcome wins, and a repeated episode counts once", async () => {
  using tmp = scratch();
  const log = lines(
    ...[outcome("early", "failure"), episode("early"), outcome("early", "success")],
    ...[episode("corrected"), outcome("corrected", "success"), outcome("corrected", "failure")],
    ...[episode("repeated"), outcome("repeated", "success"), episode("repeated")],
    ...[episode("replayed"), outcome("replayed", "success"), episode("replayed"), outcome("replayed", "failure")],
    ...[
      episode("shadowed"),
      outcome("shadowed", "failure", { outcome_path: "shadow" }),
      outcome("shadowed", "success"),
    ],
  );
  await ingestFiles(tmp.store, [tmp.write("log.jsonl", log)]);
  const rows = await query(tmp.store, "select episode_id, y from episodes");
  assert.deepEqual(
    rows.map(Object.values).sort(),
    [["corrected", 0], ["early", 1], ["repeated", 1], ["replayed", 0], ["shadowed", 1]],
  );
  assert.equal((await ingestFiles(tmp.store, [tmp.path("log.jsonl")])).batch, undefined);
});

Deno.test("a log long enough for two threads is stored whole, or refused at its first bad line", async () => {
  using tmp = scratch();
  const padded = Array.from({ length: 150 }, (_, index) => answered(`e${index}`)).flat()
    .map((event) => JSON.stringify(event).padEnd(60_000));
  const ingest = (texts) => ingestFiles(tmp.store, [tmp.write("log.jsonl", texts.join("\n"))]);
  for (const line of [160, 200, 240]) {
    await assert.rejects(
      ingest(padded.map((text, at) => (at + 1 < line ? text : `!${text}`))),
      RegExp(`:${line}: not`),
    );
  }
  await ingest(padded);
  assert.deepEqual(await query(tmp.store, "select count(y) as n from episodes"), [{ n: 150 }]);
  assert.deepEqual(await query(tmp.store, "from stored_outcomes"), []);
});

Deno.test("the views have the same types on an empty store and after either kind of import", async () => {
  using tmp = scratch();
  const types = (store) => query(store, "describe from stored_episodes, stored_outcomes");
  await add(tmp.path("events"), episode("a"), outcome("b", "success"));
  await importTable(tmp.path("table"), tmp.write("t.csv", "ok\n1\n"), { outcome: "ok" });
  for (const store of ["events", "table"]) assert.deepEqual(await types(tmp.path(store)), await types(tmp.store));
  assert.equal((await types(tmp.store))[0].column_type, "VARCHAR");
});
