import assert from "node:assert/strict";
import { describeGate } from "../../src/gate/mod.ts";
import { withDatabase } from "../../src/store/mod.ts";
import { assertFields, episodes, stated } from "../sql/decision_support.ts";
import { assertClose, episode, outcome, scratch } from "../support.ts";
import { add, block, check, convincing, policyFor, register } from "./support.ts";

Deno.test("e_value gives the four reference values, and neither overflows nor skips an unknown", () =>
  withDatabase(async (db) => {
    const eValue = (gains, losses, ties, margin, loss = -1) =>
      db.value(
        `select _e_value(case when i < ${gains} then 1 when i < ${gains + losses} then ${loss} else 0 end, ${margin})
        from range(${gains + losses + ties}) rows(i)`,
      );
    for (
      const [expected, ...counts] of [
        [37.0315576996, 30, 10, 60, 0],
        [0.693966338892, 12, 10, 78, 0],
        [15.1392909297, 0, 0, 100, -0.05],
        [11.1020282803, 5, 5, 190, -0.05],
        [37.0315576996, 30, 10, 60, 0, null],
        [1e9, 100000, 0, 0, 0],
        [0, 0, 100000, 0, 0],
      ]
    ) assertClose(await eValue(...counts), expected, expected * 1e-9);
  }));

Deno.test("each condition of the gate can fail alone", async (t) => {
  using tmp = scratch();
  const withheld = { control: "abstain", shadow_control: "proceed", actual_cost: 1, plain_cost: 1 };
  const replayed = (task_family, count, p, shadow) =>
    episodes(count, { task_family, ...withheld, ...stated(p) }, { shadow });
  const bolder = { above: "proceed", below: "plain" };
  // A family's own settings, its episodes, and the conditions that it must miss.
  const cases = {
    good: [{}, convincing, []],
    few: [{ min_outcomes: 201 }, convincing, ["outcomes"]],
    "never abstains": [{ threshold: 0 }, convincing, ["beats_plain"]],
    "no better than always abstaining": [{}, (f) => [
      ...block(f, 300, 0.9, "success"),
      ...block(f, 300, 0.9, "failure"),
      ...block(f, 100, 0.1, "failure"),
    ], ["beats_naive"]],
    "abstains too often": [{}, (f) => [...block(f, 60, 0.9, "success"), ...block(f, 140, 0.1, "failure")], [
      "liveness",
    ]],
    dearer: [{}, (f) => convincing(f, { actual_cost: 1.2 }), ["cost"]],
    "cost unknown": [{}, (f) => convincing(f, { plain_cost: null }), ["cost"]],
    "other currency": [{ currency: "EUR" }, (f) => convincing(f, { currency: "USD" }), ["cost"]],
    "lets failures through": [bolder, (f) => [
      ...block(f, 160, 0.9, "success", { plain_control: "abstain" }),
      ...block(f, 40, 0.9, "failure", { plain_control: "abstain" }),
      ...replayed(f, 100, 0.1, "failure"),
    ], ["safety"]],
    "proceeds at a cost never seen": [bolder, (f) => [
      ...replayed(f, 160, 0.9, "success"),
      ...replayed(f, 100, 0.1, "failure"),
    ], ["cost"]],
    "failures reported, successes not": [{}, (f) => [...convincing(f), ...block(f, 40, 0.1)], ["beats_plain"]],
    "other signal": [{ signal_source: "token" }, convincing, ["outcomes", "beats_plain"]],
  };
  const entries = Object.entries(cases);
  await register(tmp.store, policyFor(Object.fromEntries(entries.map(([family, [own]]) => [family, own]))));
  await add(tmp.store, entries.flatMap(([family, [, events]]) => events(family)));
  const result = await check(tmp.store);

  for (const [family, [, , missed]] of entries) {
    await t.step(family, () => {
      const open = result.conditions.filter((row) => row.task_family === family && row.status !== "met");
      assert.deepEqual(open.map(({ condition }) => condition), missed);
    });
  }
  await t.step("the families share alpha, and one good family is not enough", () => {
    const wealth = (stake) => (1 + stake / 2) ** 40;
    assertFields(result.conditions.find((row) => row.task_family === "good" && row.condition === "beats_plain"), {
      evidence: [0.05, 0.1, 0.2, 0.4, 0.8].map(wealth).reduce((a, b) => a + b) / 5,
      ...{ required: 12 / 0.05, gain_min: 0.1, n: 200, n_exact: 200 },
    }, 1e-6);
    assert.deepEqual(result.familiesMet, ["good"]);
    assert.equal(result.verdict, "insufficient_evidence");
  });
});

Deno.test("the gate counts only new, real and independent episodes", async () => {
  using tmp = scratch();
  const at = (observed_at, fields) => block("a", 1, 0.9, "success", { observed_at, model: "m", ...fields });
  const later = "2030-01-02T00:00:00Z";
  await add(tmp.store, [...at(later), ...at(later, { task_id: "tuned on" }), outcome("known", "success")]);
  await register(tmp.store, policyFor({ a: { model: "m" }, b: {} }, { undated_episodes: "exclude" }));
  await add(tmp.store, [
    ...at(later),
    ...at("2030-01-01T00:30:00+01:00"),
    episode("known", { task_family: "a", model: "m", observed_at: later }),
    ...at(null),
    ...at(later, { is_synthetic: true }),
    ...at(later, { task_id: "tuned on" }),
    ...at(later, { model: "another" }),
    ...block("a", 1, 0.9, "failure", { observed_at: later, model: "m", task_id: "retried", trial: 1 }),
  ]);
  await add(tmp.store, at(later, { task_id: "retried", trial: 0 }));
  const result = await check(tmp.store);

  assertFields(result.intake[0], { n_counted: 2, n_earlier: 4, n_undated: 1, n_synthetic: 1, n_repeats: 2 });
  // One success and the failure that was stored first: +0.5 and -0.5 against always abstaining.
  assertFields(result.conditions.find(({ condition }) => condition === "beats_naive"), { gain_min: 0 });
  assert.match(describeGate(result)[1], /Left out: 4 from before registration, 1 without observed_at, 1 synthetic, 2/);
  assert.match(describeGate(result)[2], /^b: 0 episodes counted/);
});

Deno.test("late outcomes can earn a review, and favourable corrections cannot", async () => {
  using tmp = scratch();
  await register(tmp.store, policyFor({ a: {}, b: {} }));
  const [open, mislabelled] = [block("a", 40, 0.1), block("b", 40, 0.1, "success")];
  const failures = (events) =>
    events.filter(({ type }) => type === "episode").map((e) => outcome(e.episode_id, "failure"));
  await add(tmp.store, [
    ...block("a", 160, 0.9, "success"),
    ...block("b", 160, 0.9, "success"),
    ...open,
    ...mislabelled,
  ]);
  assert.deepEqual((await check(tmp.store)).familiesMet, []);

  await add(tmp.store, failures([...open, ...mislabelled]));
  assert.deepEqual((await check(tmp.store)).familiesMet, ["a"]);
});
