import assert from "node:assert/strict";
import { drawSample, fitMonitor } from "../../src/monitor/mod.ts";
import { withStore } from "../../src/store/mod.ts";
import { assertClose, episode, metacog, outcome, query, scratch } from "../support.ts";
import { add } from "./support.ts";

const isRight = (i) => i * 37 % 100 < 60;
const judged = (i) =>
  episode(`${i}`, {
    prediction_source: "judge",
    predicted_success: i % 7 ? 0.2 + 0.5 * isRight(i) + i % 10 / 50 : 0.9,
  });
const label = (id) => outcome(`${id}`, isRight(Number(id)) ? "success" : "failure");
const range = (from, to) => Array.from({ length: to - from }, (_, i) => from + i);

const draw = (store, n, seed = 1) =>
  withStore(store, async (db) => {
    const { episodeIds, record } = await drawSample(db, n, seed);
    return { ids: episodeIds, batch: await record() };
  });
const estimate = async (store, options = "") => (await query(store, `from success_estimates_by(${options})`))[0];

Deno.test("an estimate agrees with ppi-python", async () => {
  using tmp = scratch();
  await add(tmp.store, [...range(0, 400).map(judged), ...range(0, 60).map(label)]);
  const row = await estimate(tmp.store, "assume_random := true");
  // ppi_mean_pointestimate and ppi_mean_ci of version 0.2.3, with alpha = 0.05
  const [rate, low, high] = [0.6043529411764706, 0.5209905498847671, 0.6877153324681742];
  assertClose(row.success_rate, rate);
  assertClose(row.success_rate_se, (high - low) / 2 / 1.959963984540054);
  assertClose(row.success_rate_low, low, 0.02);
  assertClose(row.success_rate_high, high, 0.02);
  assert.ok(row.labels_only_low < row.success_rate_low && row.success_rate_high < row.labels_only_high);

  const { success_rate, success_rate_low, n_labels } = await estimate(tmp.store);
  assert.deepEqual([success_rate, n_labels], [null, 0], "outside a draw, labels speak only for themselves");
  assertClose(success_rate_low, range(0, 60).filter(isRight).length / 400);
});

Deno.test("a recorded draw", async (t) => {
  using tmp = scratch();
  await add(tmp.store, range(0, 1000).map(judged));
  const { ids } = await draw(tmp.store, 100);

  await t.step("follows from the seed, and is recorded once", async () => {
    assert.deepEqual(await draw(tmp.store, 100), { ids, batch: undefined });
    assert.notDeepEqual((await withStore(tmp.store, (db) => drawSample(db, 100, 2))).episodeIds, ids);
    assert.deepEqual(await query(tmp.store, "from success_estimates"), []);
  });
  await add(tmp.store, ids.slice(0, 60).map(label));
  const early = await estimate(tmp.store);
  await t.step("may be labelled only in part, from the top", async () => {
    assert.deepEqual([early.n_labels, early.n_skipped], [60, 0]);
    assert.deepEqual(early, await estimate(tmp.store, "assume_random := true"));
  });
  await t.step("is not swayed by labels that someone picked", async () => {
    await add(tmp.store, range(0, 200).filter((i) => !isRight(i) && !ids.includes(`${i}`)).map(label));
    assert.deepEqual(await estimate(tmp.store), early);
    assert.ok((await estimate(tmp.store, "assume_random := true")).success_rate_high < 0.6);
  });
  await t.step("allows for either outcome of a skipped row", async () => {
    await add(tmp.store, ids.slice(80).map(label));
    const row = await estimate(tmp.store);
    assert.deepEqual([row.n_labels, row.n_skipped], [80, 20]);
    assert.ok(row.success_rate_high - row.success_rate_low > 0.3);
    await add(tmp.store, ids.slice(60, 80).map(label));
  });
  await t.step("does not speak for later episodes, until another draw does", async () => {
    await add(tmp.store, range(1000, 2000).map(judged));
    const before = await estimate(tmp.store);
    assert.ok(before.n_uncovered === 1000 && before.success_rate_high - before.success_rate_low > 0.5);
    const more = await draw(tmp.store, 200);
    assert.ok(more.ids.every((id) => !ids.includes(id)));
    await add(tmp.store, more.ids.map(label));
    const row = await estimate(tmp.store);
    assert.ok(row.n_uncovered === 0 && row.n_labels >= 300 && row.success_rate_high - row.success_rate_low < 0.1);
    assert.ok(row.success_rate_low < 0.6 && 0.6 < row.success_rate_high);
  });
  await t.step("is no input for a fit", async () => {
    assert.equal((await fitMonitor(tmp.store)).slices[0].n_inputs_tried, 1);
  });
});

Deno.test("sample, import outcomes and estimate work together from the command line", async () => {
  using tmp = scratch();
  const [run, file] = [(...args) => metacog([...args, "--store", tmp.store]), tmp.path("labels.csv")];
  await add(tmp.store, range(0, 500).map(judged));
  assert.match((await run("estimate")).stderr, /no recorded draw[^]*--assume-random/);
  const { stderr } = await run("sample", "--n", "50", "--out", file);
  const filled = Deno.readTextFileSync(file).replace(/^(\d+),.*/gm, (line, id) => line + label(id).outcome);
  Deno.writeTextFileSync(file, filled);
  assert.match((await run("sample", "--n", "50", "--out", file)).stderr, /may hold labels/);
  await run(.../metacog (import .*)/.exec(stderr)[1].split(" "));
  const [row] = JSON.parse((await run("estimate", "--signal", "judge", "--format", "json")).stdout);
  assert.ok(row.n_labels === 50 && row.success_rate_low < 0.6 && 0.6 < row.success_rate_high);
});
