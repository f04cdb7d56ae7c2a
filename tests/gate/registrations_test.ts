import assert from "node:assert/strict";
import { joniSource } from "../../src/adapters/joni/mod.ts";
import { parsePolicy, readPolicy, registerPolicy } from "../../src/gate/mod.ts";
import { readSnapshot, verifyStore } from "../../src/store/mod.ts";
import { fixture, hasRealData, realData, scratch } from "../support.ts";
import { add, block, check, convincing, policyFor, register } from "./support.ts";

const policy = policyFor({ a: {}, b: {} });

Deno.test("a registration", async (t) => {
  using tmp = scratch();
  await add(tmp.store, block("a", 1, 0.9));
  const { hash } = readSnapshot(tmp.store);
  const { registration } = await register(tmp.store, policy);
  const path = tmp.path("store/gates/test.json");
  const text = Deno.readTextFileSync(path);

  await t.step("starts at the newest batch and leaves the store whole", async () => {
    assert.deepEqual(registration.start, { batch: 1, hash });
    const { problems, snapshot } = await verifyStore(tmp.store);
    assert.deepEqual([problems, snapshot.hash], [[], hash]);
  });

  await t.step("keeps its start when the same policy comes again, however it is spelt", async () => {
    await add(tmp.store, block("a", 1, 0.9));
    const respelt = Object.fromEntries(Object.entries({ ...policy, min_families: 2 }).reverse());
    assert.deepEqual(await register(tmp.store, respelt), { registration, isNew: false });
  });

  await t.step("refuses an edited policy under its name", async () => {
    await assert.rejects(register(tmp.store, policyFor({ a: { threshold: 0.6 }, b: {} })), /edited .* in families/);
    assert.equal(Deno.readTextFileSync(path), text);
  });

  await t.step("is refused once its file is edited", async () => {
    for (
      const [from, to, reason] of [
        ['"alpha": 0.05', '"alpha": 0.1', /was edited/],
        ['"batch": 1', '"batch": 0', /was edited/],
        ["2030-", "2020-", /was edited/],
        ['"format": 1', '"format": 2', /has format 2/],
        ['"start"', '"begin"', /start is missing/],
      ]
    ) {
      Deno.writeTextFileSync(path, text.replace(from, to));
      await assert.rejects(check(tmp.store), reason);
    }
    Deno.writeTextFileSync(path, text);
    assert.equal((await check(tmp.store)).intake[0].n_counted, 1);
  });

  await t.step("is refused in a store with another history", async () => {
    await add(tmp.path("other"), block("a", 2, 0.9));
    tmp.write("other/gates/test.json", text);
    await assert.rejects(check(tmp.path("other")), /batch 1 that this store does not hold/);
  });
});

Deno.test("parsePolicy() names the field that is wrong", () => {
  for (
    const [edit, reason] of [
      [{ enforce: true }, /unknown field "enforce"/],
      [{ name: "../up" }, /name must be up to 64/],
      [{ alpha: 5 }, /alpha must be at most 0.2/],
      [{ undated_episodes: undefined }, /undated_episodes is missing/],
      [{ min_families: 3 }, /min_families must not exceed/],
      [{ margins: { ...policy.margins, safety: 0 } }, /margins.safety must be above 0/],
      [{ utilities: { success: 0.4, withhold: 0.5, failure: 0 } }, /utilities must run from/],
      [{ families: policy.families.slice(1) }, /families must list two or more/],
      [{ families: [policy.families[0], policy.families[0]] }, /families\[1\].task_family must be listed only once/],
      [policyFor({ a: { above: "abstain" }, b: {} }), /families\[0\] must have different actions/],
    ]
  ) assert.throws(() => parsePolicy({ ...policy, ...edit }, "policy.json"), reason);
});

Deno.test(
  "the example policy has insufficient evidence in Joni's real snapshots",
  { ignore: !hasRealData },
  async () => {
    using tmp = scratch();
    // Registered as if before Joni ran, so that the lack is one of evidence and not of dates.
    await registerPolicy(tmp.store, await readPolicy(fixture("policies/joni.json")), () => new Date(0));
    for (const day of ["06-15", "06-16", "06-20", "07-02"]) {
      await add(tmp.store, joniSource().adapter([realData(`joni/2026-${day}`)])({ settings: {}, note() {} }));
    }
    const { verdict, familiesMet, conditions } = await check(tmp.store);
    assert.deepEqual([verdict, familiesMet], ["insufficient_evidence", []]);
    const outcomes = conditions.filter(({ condition }) => condition === "outcomes");
    assert.ok(outcomes[0].evidence >= 963, "the calls are counted");
    assert.equal(outcomes[1].evidence, 0);
  },
);

Deno.test("a registration written by release 0.1.0 still holds", async () => {
  using tmp = scratch();
  tmp.write("store/gates/test.json", Deno.readTextFileSync(fixture("policies/registration_format_1.json")));
  await add(tmp.store, [...convincing("a"), ...convincing("b")]);
  assert.equal((await register(tmp.store, policyFor({ a: {}, b: {} }))).isNew, false);
  assert.equal((await check(tmp.store)).verdict, "eligible_for_human_review");
});
