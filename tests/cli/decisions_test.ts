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
    assert.match(stdout, /it's +│ threshold_found │ 0\.99986126 /);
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

  await t.step("bad usage exits with 2 and names the cause", async () => {
    for (
      const [args, reason] of [
        [["thresholds", "--target", "10"], /between 0 and 1/],
        [["thresholds", "--by", "outcome"], /Allowed choices/],
        [["compare", "signals", "stated", "tokn"], /no forecast has the signal_source "tokn"\n.*"flat", "stated"/],
        [["benefit", "--success", "0.4"], /utilities must run/],
      ]
    ) {
      const { code, stderr } = await run(...args);
      assert.equal(code, 2);
      assert.match(stderr, reason);
    }
  });
});
