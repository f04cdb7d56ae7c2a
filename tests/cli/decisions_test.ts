import assert from "node:assert/strict";
import { appendEvents } from "../../src/store/mod.ts";
import { assertFields, episodes, stated } from "../sql/decision_support.ts";
import { metacog, scratch } from "../support.ts";

Deno.test("the decision commands", async (t) => {
  using tmp = scratch();
  const run = (...args) => metacog([...args, "--store", tmp.store]);
  const json = async (...args) => JSON.parse((await run(...args, "--format", "json")).stdout);
  const answers = (model, p, actual, shadow_control) =>
    episodes(60, (i) => ({
      ...{ model, task_id: `${actual}${i}`, ...stated(p), plain_control: "proceed", shadow_control },
      signals: [{ source: "flat", name: "p", value: 0.5, kind: "probability" }],
    }), { actual });
  await appendEvents(tmp.store, [
    ...answers("it's", 0.99986126, "success", "proceed"),
    ...answers("it's", 0.2, "failure", "abstain"),
    ...answers("other", 0.5, "success", "proceed"),
    ...answers("other", 0.5, "failure", "proceed"),
  ], { source: "test" });

  await t.step("thresholds prints a threshold unrounded", async () => {
    const { stdout, stderr } = await run("thresholds");
    assert.match(stdout, /it's +│ stated +│ threshold_found │ 0\.99986126 /);
    assert.match(stderr, /nothing was armed/);
  });

  await t.step("thresholds follows --by and --target", async () => {
    const rows = await json("thresholds", "--by", "task_family", "--target", "0.7");
    assert.deepEqual(rows.map(({ verdict }) => verdict), ["none_needed", "none_needed"]);
  });

  await t.step("compare takes two signals or two models by name", async () => {
    const [signals] = await json("compare", "signals", "stated", "flat");
    assertFields(signals, { model: "it's", signal_a: "stated", auroc_difference: 0.5, ranking_verdict: "a_better" });
    const [, models] = await json("compare", "models", "other", "it's");
    assertFields(models, { signal_source: "stated", model_b: "it's", n: 120, ranking_verdict: "b_better" });
  });

  await t.step(
    "benefit follows the declared utilities",
    async () => assertFields((await json("benefit", "--withhold", "0.2"))[0], { benefit: 60 * 0.2 / 240 }),
  );

  await t.step("metrics slices, filters and bins", async () => {
    const rows = await json("metrics", "--where", "model = 'it''s' and signal_source = 'stated'");
    assert.equal(rows.length, 1);
    assertFields(rows[0], { model: "it's", n: 120, auroc: 1, ece: (0.2 + 0.00013874) / 2 });
    const [oneBin] = await json("metrics", "--by", "Task-Family", "--bins", "1", "--where", "signal_source = 'stated'");
    assertFields(oneBin, { n: 240, ece: (0.2 - 0.00013874) / 4 });
  });

  await t.step("rank orders the models, and says when it cannot tell them apart", async () => {
    const rows = await json("rank", "--figure", "auroc", "--where", "signal_source = 'stated'");
    assert.deepEqual(rows.map((row) => [row.model, row.value, row.rank_low, row.rank_high]), [
      ["it's", 1, 1, 1],
      ["other", 0.5, 2, 2],
    ]);
    assert.deepEqual((await json("rank")).map((row) => [row.rank, row.rank_low, row.rank_high]), [[1, 1, 2], [
      1,
      1,
      2,
    ]]);
  });

  await t.step("--fail-on-regression exits with 1 only when b is worse, and with 2 when it cannot tell", async () => {
    const check = (...args) => run("compare", "models", ...args, "--fail-on-regression");
    const worse = await check("it's", "other");
    assert.deepEqual([worse.code, /AUROC/.test(worse.stdout)], [1, true]);
    assert.equal((await check("other", "it's")).code, 0);
    assert.equal((await check("it's", "other", "--where", "task_id like '%1'")).code, 2);
  });

  await t.step("a comparison warns of missing outcomes and signals, and a filter of matching nothing", async () => {
    await appendEvents(tmp.store, episodes(3, (i) => ({ model: "mute", task_id: `success${i}` })), { source: "test" });
    const { stderr } = await run("compare", "models", "other", "mute");
    assert.match(stderr, /3 of the 3 episodes of "mute" have no outcome[^]*"mute" lacks the signal "stated"/);
    assert.doesNotMatch(stderr, /of "other"|"other" lacks/);
    assert.match((await run("metrics", "--where", "model = 'Other'")).stderr, /No episode meets --where/);
  });

  await t.step("bad usage exits with 2 and names the cause", async () => {
    for (
      const [args, reason] of [
        [["thresholds", "--target", "10"], /between 0 and 1/],
        [["thresholds", "--by", "outcome"], /Allowed choices/],
        [["compare", "signals", "stated", "tokn"], /no forecast has the signal_source "tokn"\n.*"flat", "stated"/],
        [["compare", "colour", "red", "blue"], /neither a field nor a tag/],
        [["benefit", "--success", "0.4"], /utilities must run/],
      ]
    ) {
      const { code, stderr } = await run(...args);
      assert.equal(code, 2);
      assert.match(stderr, reason);
    }
  });
});
