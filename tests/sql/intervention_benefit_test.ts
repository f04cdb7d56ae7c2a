import assert from "node:assert/strict";
import { appendEvents, withStore } from "../../src/store/mod.ts";
import { scratch } from "../support.ts";
import { assertFields, episodes, stated } from "./decision_support.ts";

const shadowed = (task_family, control, shadow_control) => ({
  task_family,
  control,
  plain_control: control,
  shadow_control,
});

Deno.test("intervention_benefit", async (t) => {
  using tmp = scratch();
  const armed = (task_family, control) => ({ task_family, control, plain_control: "proceed" });
  await appendEvents(tmp.store, [
    ...episodes(80, shadowed("example", "proceed", "proceed")),
    ...episodes(8, shadowed("example", "proceed", "abstain"), { actual: "failure" }),
    ...episodes(4, shadowed("example", "proceed", "abstain"), { actual: "success" }),
    ...episodes(8, shadowed("example", "abstain", "proceed")),
    ...episodes(40, shadowed("helps", "proceed", "abstain"), { actual: "failure" }),
    ...episodes(10, { task_family: "helps" }, { actual: "failure" }),
    ...episodes(40, shadowed("harms", "proceed", "defer"), { actual: "success" }),
    ...episodes(40, { ...shadowed("one task", "proceed", "abstain"), task_id: "t" }, { actual: "failure" }),
    ...episodes(1, shadowed("never verified", "proceed", "verify"), { actual: "failure" }),
    ...episodes(1, shadowed("withheld", "abstain", "proceed"), { actual: "success" }),
    ...episodes(1, shadowed("replayed", "abstain", "proceed"), { shadow: "success" }),
    ...episodes(1, armed("armed", "verify"), { actual: "success", plain: "failure" }),
    ...episodes(1, armed("both ran", "proceed"), { actual: "success", plain: "failure" }),
    ...episodes(1, shadowed("mixed", "proceed", "abstain"), { actual: "mixed" }),
    ...[[0.9, "success"], [0.9, "success"], [0.8, "failure"], [0.6, "success"], [0.9, "unknown"], [0.3, "unknown"]]
      .flatMap(([p, actual]) => episodes(1, { task_family: "unresolved", ...stated(p) }, { actual })),
  ], { source: "test" });

  await withStore(tmp.store, async (db) => {
    const rows = await db.rows("from intervention_benefit");
    const row = (family) => rows.find(({ task_family }) => task_family === family);

    await t.step(
      "gives bounds, and no single figure, in the reference's worked example",
      () =>
        assertFields(row("example"), {
          ...{ n_paired: 100, n_changed: 20, exact_share: 0.92, benefit: null, benefit_min: -0.02, benefit_max: 0.06 },
          // Twenty differences of ±0.5 and two imaginary ones of ±1.
          benefit_low: -2 / 102 - 1.959963984540054 * Math.sqrt((7 / 102 - (2 / 102) ** 2) / 102),
          verdict: "insufficient_evidence",
        }),
    );

    await t.step(
      "stands beside the reference's bounds for missing outcomes",
      async () =>
        assertFields((await db.rows("from metrics_by_source"))[0], {
          ...{ success_rate_min: 3 / 6, success_rate_max: 5 / 6, brier_min: 0.92 / 6, brier_max: 2.12 / 6 },
          ...{ ece_min: 1.2 / 6, ece_max: 2.6 / 6 },
        }),
    );

    await t.step("gives a verdict only on enough independent episodes with a plain path", () => {
      assertFields(row("helps"), { verdict: "helps", benefit: 0.5, n_episodes: 50, n_paired: 40 });
      assertFields(row("harms"), { verdict: "harms", benefit: -0.5 });
      assertFields(row("one task"), { verdict: "insufficient_evidence", benefit: 0.5, n_effective: 1 });
      assert.equal(row("unresolved"), undefined);
    });

    await t.step("never lends one action's outcome to another", () => {
      assertFields(row("never verified"), { benefit: null, benefit_min: 0, benefit_max: 1 });
      assertFields(row("withheld"), { benefit: null, benefit_min: -0.5, benefit_max: 0.5 });
      assertFields(row("mixed"), { benefit: null, benefit_min: -0.5, benefit_max: 0.5 });
    });

    await t.step("is exact where both paths were run", () => {
      assertFields(row("replayed"), { benefit: 0.5, n_shadow: 1 });
      assertFields(row("armed"), { benefit: 1, n_shadow: 0 });
      assertFields(row("both ran"), { benefit: 1, n_changed: 0 });
    });

    await t.step("uses the declared utilities, and refuses those out of order", async () => {
      const [example] = await db.rows("from intervention_benefit_by(withhold := 0.8) where task_family = 'example'");
      assertFields(example, { benefit_min: (6.4 - 0.8 - 6.4) / 100, benefit_max: (6.4 - 0.8 + 1.6) / 100 });
      await assert.rejects(db.rows("from intervention_benefit_by(withhold := 2)"), /utilities must/);
    });
  });
});
