import assert from "node:assert/strict";
import { randomLcg } from "d3-random";
import { fitMonitor } from "../../src/monitor/mod.ts";
import { appendEvents } from "../../src/store/mod.ts";
import { eventsOf } from "../../src/watch/outcomes.ts";
import { metacog, query, scratch } from "../support.ts";

/** Synthetic: 300 conversations of two turns, in which untested work fails more often in the second half. */
function* dailyWork() {
  const random = randomLcg(1);
  for (let index = 0; index < 600; index++) {
    const evidence = random() < (index < 300 ? 0.9 : 0.5) ? "passed" : "none";
    const outcome = random() < (evidence === "passed" ? 0.99 : 0.3) ? "success" : "failure";
    const seen = {
      conversation: `c${index >> 1}`,
      turn: index % 2 + 1,
      nSteps: 2,
      endedAt: Date.UTC(2026, 0, 1, 4 * index),
    };
    const row = { task_id: seen.conversation, task_family: "codex", model: "toy", n_edits: 1, n_checks: 0, evidence };
    yield* eventsOf({ seen, row, result: { outcome }, before: "success" }, "/home/user/shop");
  }
}

Deno.test("fit, trust and drift work on the episodes that watch stores", async () => {
  using temp = scratch();
  await appendEvents(temp.store, dailyWork(), { source: "watch" });
  await fitMonitor(temp.store, {});

  // Tested work fails 1% of the time, and untested work 70%, so the threshold must keep the one and not the other.
  const [{ task_family, verdict, n_tasks, n_kept }] = await query(temp.store, "from trust");
  const [{ n }] = await query(temp.store, "select sum(value) as n from signals where name = 'evidence_passed'");
  assert.deepEqual([task_family, verdict, Number(n_tasks)], ["shop/turns", "trust_above_threshold", 300]);
  assert.ok(Math.abs(Number(n_kept) - n) < 30, `${n_kept} kept, ${n} tested`);

  const drift = (...more) =>
    metacog(["drift", "--period", "month", "--fail-on-regression", "--store", temp.store, ...more]);
  assert.equal((await drift("--where", "observed_at < '2026-04-01'")).code, 1);
  assert.equal((await drift("--where", "observed_at < '2026-02-20'")).code, 0);
});
