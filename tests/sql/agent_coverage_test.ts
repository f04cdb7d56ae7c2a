import assert from "node:assert/strict";
import { drawInteger, drawNormal, seededRandom } from "../../bench/random.ts";
import { withStore } from "../../src/store/mod.ts";
import { scratch } from "../support.ts";

const CAMPAIGNS = 400;
const TASKS = 30;

// A task's chance of success is 0.1 or 0.9, equally often. A run costs 1 on average, or 3 on a hard task.
const TRUTH = { pass_1: 0.5, pass_hat_k: 0.41, pass_at_k: 0.59, false_done_rate: 0.5, cost_per_accepted: 4 };

function campaign(family, random) {
  return Array.from({ length: TASKS }, (_, task) => {
    const isHard = random() < 0.5;
    return Array.from({ length: drawInteger(random, 2, 8) }, () => {
      const cost = (isHard ? 3 : 1) * Math.exp(drawNormal(random) / 2 - 1 / 8);
      return `${family},${task},${Number(random() < (isHard ? 0.1 : 0.9))},${cost}`;
    });
  }).flat();
}

Deno.test("intervals hold the truth when runs of a task are alike, and would not with runs as the sample", async () => {
  using tmp = scratch();
  const random = seededRandom("campaigns");
  const lines = Array.from({ length: CAMPAIGNS }, (_, family) => campaign(family, random)).flat();
  const path = tmp.write("runs.csv", ["task_family,task_id,y,actual_cost", ...lines].join("\n"));
  const covered = (...names) =>
    names.map((name) => `avg((${TRUTH[name]} between ${name}_low and ${name}_high)::integer) as ${name}`);

  const [shares, ifIndependent] = await withStore(tmp.store, async (db) => {
    await db.run(
      `create temp table runs as from episodes union all by name
      select *, if(y = 1, 'success', 'failure') as outcome, 'done' as ending from read_csv($path)`,
      { path },
    );
    await db.run("create temp view untasked as select * replace (null::text as task_id) from runs");
    return [
      await db.rows(
        `from (select ${
          covered("pass_1", "false_done_rate", "cost_per_accepted")
        } from agent_reliability_by([], 'runs')),
          (select ${covered("pass_hat_k", "pass_at_k")} from pass_k_by([], 'runs', 2) where k = 2)`,
      ),
      await db.value(`select ${covered("pass_1")} from agent_reliability_by([], 'untasked')`),
    ];
  });
  // Two standard errors below 0.95.
  for (const [name, share] of Object.entries(shares[0])) assert.ok(share > 0.928, `${name}: ${share}`);
  assert.ok(ifIndependent < 0.8, `${ifIndependent}`);
});
