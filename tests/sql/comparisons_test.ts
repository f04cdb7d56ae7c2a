import assert from "node:assert/strict";
import { seededRandom } from "../../bench/random.ts";
import { appendEvents, withStore } from "../../src/store/mod.ts";
import { scratch } from "../support.ts";
import { assertFields, episodes, stated } from "./decision_support.ts";

const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;
const variance = (values) => mean(values.map((v) => (v - mean(values)) ** 2)) * values.length / (values.length - 1);

/** DeLong, DeLong and Clarke-Pearson (1988), pair by pair. */
function delong(items) {
  const [wins, losses] = [1, 0].map((y) => items.filter((item) => item.y === y));
  const lead = (win, loss) => (Math.sign(win.a - loss.a) - Math.sign(win.b - loss.b)) / 2;
  const perWin = wins.map((win) => mean(losses.map((loss) => lead(win, loss))));
  const perLoss = losses.map((loss) => mean(wins.map((win) => lead(win, loss))));
  return {
    auroc_difference: mean(perWin),
    auroc_difference_se: Math.sqrt(variance(perWin) / wins.length + variance(perLoss) / losses.length),
  };
}

Deno.test("paired comparisons", async (t) => {
  using tmp = scratch();
  const random = seededRandom("comparisons");
  // a ranks well but is far too sure; b is constant and right on average.
  const items = Array.from({ length: 600 }, (_, index) => {
    const y = index % 2;
    return { y, a: 0.9 + Math.round(3 * y + 6 * random()) / 100, b: 0.5, noise: Math.round(10 * random()) / 10 };
  });
  const result = (y) => ({ actual: y ? "success" : "failure" });
  const signal = (source, value, kind = "probability") => ({ source, name: "p", value, kind });
  const asModel = (task_family, model, p, y, task_id, trial) =>
    episodes(1, { task_family, model, task_id, trial, ...stated(p) }, result(y));
  await appendEvents(tmp.store, [
    ...items.flatMap(({ y, a, b, noise }) =>
      episodes(1, { signals: [signal("a", a), signal("b", b), signal("noise", noise, "rank")] }, result(y))
    ),
    ...episodes(50, { signals: [signal("a", 1)] }, result(0)),
    ...episodes(50, { signals: [signal("a", 1), signal("b", 0)] }),
    ...items.slice(0, 58).flatMap(({ y, a, b }) =>
      episodes(1, { task_family: "thin", signals: [signal("a", a), signal("b", b)] }, result(y))
    ),
    ...items.slice(0, 100).flatMap(({ y, a, noise }, task) =>
      [0, 1, 2].flatMap((trial) => [
        ...asModel("models", "big", a, y, `t${task}`, trial),
        ...(trial < 2 ? asModel("models", "small", noise, y, `t${task}`, trial) : []),
      ])
    ),
    ...asModel("models", "big", 1, 0, "only big"),
    ...[[0.9, 1], [0.8, 0], [0.7, 1], [0.6, 0]].flatMap(([p, y], task) => [
      ...asModel("own outcomes", "big", p, y, `t${task}`),
      ...asModel("own outcomes", "small", p, task === 0 ? 0 : 1, `t${task}`),
    ]),
  ], { source: "test" });

  await withStore(tmp.store, async (db) => {
    const signals = await db.rows("from signal_comparisons");
    const pair = (family, a, b) =>
      signals.find((r) => r.task_family === family && r.signal_a === a && r.signal_b === b);
    const againstNoise = items.map((item) => ({ ...item, b: item.noise }));

    await t.step(
      "judge ranking and calibration apart, on the common resolved episodes",
      () =>
        assertFields(pair("qa", "a", "b"), {
          ...{ n: 600, ranking_verdict: "a_better", calibration_verdict: "b_better", ...delong(items) },
          ece_difference: mean(items.map(({ a }) => a)) - 0.5,
          brier_difference: mean(items.map(({ a, y }) => (y - a) ** 2)) - 0.25,
        }),
    );

    await t.step("rank a rank signal, and give it no calibration", () =>
      assertFields(pair("qa", "a", "noise"), {
        ...delong(againstNoise),
        ...{
          ece_b: null,
          ece_difference_low: null,
          brier_difference: null,
          calibration_verdict: "insufficient_evidence",
        },
      }));

    await t.step("give no ranking verdict on 29 failures", () => {
      assertFields(pair("thin", "a", "b"), { n_rarer: 29, ranking_verdict: "insufficient_evidence" });
      assert.ok(pair("thin", "a", "b").auroc_difference_low > 0);
    });

    await t.step("mirror when the sides are swapped", async () => {
      const [swapped] = await db.rows("from compare_signals('b', 'a') where task_family = 'qa'");
      const { auroc_difference_low, ece_difference_high } = pair("qa", "a", "b");
      assertFields(swapped, {
        ...{ ranking_verdict: "b_better", calibration_verdict: "a_better" },
        ...{ auroc_difference_high: -auroc_difference_low, ece_difference_low: -ece_difference_high },
      });
    });

    const [repeated, own] = await db.rows("from compare_models('big', 'small')");
    await t.step("match two models' repeats by task, and gain no certainty from them", () => {
      const once = delong(againstNoise.slice(0, 100));
      assertFields(repeated, { n: 200, n_effective: 100, auroc_difference: once.auroc_difference });
      assertFields(repeated, { auroc_difference_se: once.auroc_difference_se }, 0.01 * once.auroc_difference_se);
    });

    await t.step("score each model on its own outcomes", () =>
      assertFields(own, {
        ...{ auroc_a: 0.75, auroc_b: 0, success_rate_a: 0.5, success_rate_b: 0.75 },
        ...{ auroc_difference_se: null, ranking_verdict: "insufficient_evidence" },
      }));
  });
});
