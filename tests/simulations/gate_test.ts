import assert from "node:assert/strict";
import { parsePolicy } from "../../src/gate/mod.ts";
import { withDatabase } from "../../src/store/mod.ts";
import { episodeRow } from "../../src/store/columns.ts";
import { draw } from "../sql/decision_support.ts";
import { policyFor, REGISTERED_AT } from "../gate/support.ts";

const [RUNS, LOOKS, PER_LOOK, ALPHA] = [100, 8, 60, 0.05];

/**
 * The runs that meet every condition at any look, and those that an ordinary z-test would pass.
 * Two episodes in five score low; they succeed with chance `lowSuccess`, the rest with 0.9.
 */
function simulate(lowSuccess, isReported = "true") {
  return withDatabase(async (db) => {
    await db.run(`create temp table simulated as
      select run, i, ${draw("'score'", "run", "i")} < 0.4 as is_low,
        ${draw("'y'", "run", "i")} < if(is_low, ${lowSuccess}, 0.9) as is_success
      from range(${RUNS}) runs(run), range(${LOOKS * PER_LOOK}) episodes(i)`);
    // Each run is a family of one policy, whose alpha is scaled so that each gets ALPHA to itself.
    const policy = parsePolicy(policyFor({ a: {}, b: {} }), "test");
    policy.families = Array.from({ length: RUNS }, (_, run) => ({ ...policy.families[0], task_family: String(run) }));
    Object.assign(policy, { alpha: ALPHA * RUNS, margins: { ...policy.margins, liveness: 0.7 } });
    const registration = { registered_at: REGISTERED_AT.toISOString(), start: { batch: 0 }, policy };
    const row = episodeRow({
      ...{ episode_id: "run || '/' || i", task_family: "run", control: "'proceed'", actual_cost: "1", plain_cost: "1" },
      ...{ predicted_success: "if(is_low, 0.1, 0.9)", prediction_source: "'stated'" },
      outcome: `if(${isReported}, if(is_success, 'success', 'failure'), null)`,
    });

    const passed = new Set();
    await db.define("stored_episodes _episode_files");
    for (let seen = PER_LOOK; seen <= LOOKS * PER_LOOK; seen += PER_LOOK) {
      await db.run(`create or replace view _episode_files as
        select ${row}, 1 as batch from (select *, ${seen} as seen from simulated) where i < seen;
        create or replace view stored_episodes as select * exclude (is_revision, is_undone) from _episode_history`);
      const met = await db.rows(
        `with _covered as (from _gate_episodes($1))
        select task_family from _gate_conditions($1, '_covered') group by all having bool_and(status = 'met')`,
        [JSON.stringify(registration)],
      );
      for (const { task_family } of met) passed.add(task_family);
    }
    const byZTest = await db.value(`select count(distinct run) from (
        select run, i, sum(if(is_success, -1, 1)) over so_far / sqrt(count(*) over so_far) as z
        from simulated where is_low window so_far as (partition by run order by i)
      ) where i >= 30 and z > 1.645`);
    if (Deno.env.get("SHOW_SIMULATIONS")) console.log({ passed: passed.size, byZTest });
    return { passed: passed.size, byZTest };
  });
}

Deno.test("a useless policy passes in at most alpha of runs, though checked again and again", async () => {
  // Abstaining on an even chance gains exactly nothing; every other condition is true.
  const { passed, byZTest } = await simulate(0.5);
  assert.ok(passed <= ALPHA * RUNS, `${passed} runs passed`);
  assert.ok(byZTest > 3 * ALPHA * RUNS, `the negative control passed only ${byZTest} runs`);
});

Deno.test("a useless policy gains nothing when the outcomes against it come late", async () => {
  const { passed } = await simulate(0.5, "not (is_low and is_success) or i < seen - 100");
  assert.ok(passed <= ALPHA * RUNS, `${passed} runs passed`);
});

Deno.test("a useful policy passes", async () => {
  const { passed } = await simulate(0.25);
  assert.ok(passed >= 0.95 * RUNS, `only ${passed} runs passed`);
});
