import assert from "node:assert/strict";
import { describeGate, examplePolicy, parsePolicy } from "../../src/gate/mod.ts";
import { withStore } from "../../src/store/mod.ts";
import { scratch } from "../support.ts";
import { add, block, check, convincing, policyFor, register } from "./support.ts";

const example = (store) => withStore(store, (db) => examplePolicy(db, 0.1));

Deno.test("one family is refused unless the policy names it as its whole scope", () => {
  const refuses = (families, fields, reason) =>
    assert.throws(() => parsePolicy(policyFor(families, fields), "p"), reason);
  refuses({ a: {} }, {}, /two or more, unless the policy says "scope": "a"/);
  refuses({ a: {} }, { scope: "b" }, /scope must be the only task family/);
  refuses({ a: {}, b: {} }, { scope: "a" }, /scope must be the only task family/);
  refuses({ a: {}, b: {} }, { min_families: 1 }, /min_families must be at least 2/);
  refuses({ a: {} }, { scope: "a", min_families: 2 }, /min_families must not exceed/);
});

Deno.test("a service with one family registers its own example, and passes on later episodes only", async () => {
  using tmp = scratch();
  await add(tmp.store, convincing("support", { model: "m" }));
  const { policy, notes } = await example(tmp.store);
  assert.deepEqual([policy.scope, policy.min_families, policy.margins.liveness], ["support", 1, 0.35]);
  assert.deepEqual(policy.families, [{
    ...{ task_family: "support", signal_source: "stated", model: "m", currency: undefined, cost_cap: 1 },
    ...{ threshold: 0.9, above: "plain", below: "abstain", min_outcomes: 100 },
  }]);
  assert.match(notes[0], /advised for at most 10% errors. It would have withheld 20% of the episodes.$/);

  await register(tmp.store, JSON.parse(JSON.stringify(policy)));
  assert.equal((await check(tmp.store)).verdict, "insufficient_evidence");
  await add(tmp.store, convincing("support", { model: "m" }));
  const result = await check(tmp.store);
  assert.equal(result.verdict, "eligible_for_human_review");
  assert.match(describeGate(result)[0], /whole scope is support, and the result says nothing of other/);
});

Deno.test("the example takes each family's busiest model, and says where its threshold is a guess", async () => {
  using tmp = scratch();
  const fields = { model: "busy", plain_cost: null, observed_at: "2026-03-01T00:00:00Z" };
  await add(tmp.store, [
    ...convincing("a", fields),
    ...block("a", 5, 0.3, "success", { model: "rare" }),
    ...[block("b", 4, 0.2, "success", fields), block("b", 8, 0.6, "failure", fields)].flat(),
    ...block("constant", 5, 0.5, "success"),
  ]);
  const { policy, notes } = await example(tmp.store);
  assert.deepEqual(policy.families.map(({ task_family, model, threshold }) => [task_family, model, threshold]), [
    ["a", "busy", 0.9],
    ["b", "busy", 0.6],
  ]);
  assert.deepEqual([policy.scope, policy.costs, policy.undated_episodes], [undefined, "not_applicable", "exclude"]);
  assert.match(notes[1], /merely cuts off.* 33.3% .* Of those, 100% succeeded/);
});
