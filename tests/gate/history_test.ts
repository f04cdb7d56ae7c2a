import assert from "node:assert/strict";
import { checkGates, describeGate, parsePolicy, readPolicy, registerPolicy } from "../../src/gate/mod.ts";
import { fitMonitor, monitorText } from "../../src/monitor/mod.ts";
import { scoreEpisode } from "../../src/monitor/score.ts";
import { readSnapshot } from "../../src/store/mod.ts";
import { undo } from "../../src/store/undo.ts";
import { withFiltered } from "../../src/store/where.ts";
import { runs } from "../monitor/support.ts";
import { assertClose, query, scratch } from "../support.ts";
import { overwrite } from "../store/support.ts";
import { add, block, check, convincing, policyFor, register, REGISTERED_AT } from "./support.ts";

const episodesOf = (events) => events.filter(({ type }) => type === "episode");
const lateScores = (events, value, name = "score") =>
  episodesOf(events).map(({ episode_id }) => (
    { type: "signal", episode_id, source: "stated", name, value, kind: "probability" }
  ));
const unscored = { predicted_success: null, prediction_source: null };
const changed = (events, fields) => events.map((event) => (event.type === "episode" ? { ...event, ...fields } : event));

Deno.test("nothing that is stored later can pick the gate's evidence", async () => {
  using tmp = scratch();
  // The policy abstains on these successes, which is all that keeps a family from passing.
  const spoilers = (family) => block(family, 40, 0.1, "success");
  const late = (family) => [block(family, 160, 0.9, "success", unscored), block(family, 40, 0.1, "failure", unscored)];
  const scored = ([high, low], name) => [...lateScores(high, 0.9, name), ...lateScores(low, 0.1, name)];
  const [earlier, misfiled] = [convincing("earlier"), convincing("elsewhere")];
  const spoiled = Object.fromEntries(
    ["undone", "reimported", "revised", "rescored"].map((name) => [name, spoilers(name)]),
  );
  const [restored, timely, tooLate, outOfFold, withdrawn] = [
    convincing("restored"),
    ...["timely", "too late", "out of fold", "withdrawn"].map(late),
  ];
  const pending = [timely, outOfFold, withdrawn].flat(2);
  const undoing = async (events) => await undo(tmp.store, [(await add(tmp.store, events)).batch]);

  await undoing(earlier);
  const families = [
    ...Object.keys(spoiled),
    "earlier",
    "misfiled",
    "restored",
    "timely",
    "too late",
    "out of fold",
    "withdrawn",
  ];
  await register(tmp.store, policyFor(Object.fromEntries(families.map((name) => [name, {}]))));
  await undoing([...spoiled.undone, ...spoiled.reimported, ...restored, ...misfiled]);
  await add(tmp.store, [
    ...Object.keys(spoiled).flatMap((name) => convincing(name)),
    ...[...spoiled.revised, ...spoiled.rescored, ...changed(spoiled.reimported, { predicted_success: 0.9 })],
    ...[...earlier, ...restored, ...changed(misfiled, { task_family: "misfiled" }), ...tooLate.flat()],
    ...episodesOf(pending),
  ]);
  await undoing(scored(withdrawn));
  await add(tmp.store, [...scored(timely), ...scored(outOfFold, "out_of_fold"), ...scored(tooLate)]);
  await add(tmp.store, [...pending.filter(({ type }) => type === "outcome"), ...lateScores(spoiled.rescored, 0.9)]);
  await overwrite(tmp.store, changed(spoiled.revised, { predicted_success: 0.9 }));

  const result = await check(tmp.store);
  assert.deepEqual(result.familiesMet, ["restored", "timely"]);
  const counts = (name) =>
    Object.fromEntries(result.intake.filter((row) => row[name]).map((row) => [row.task_family, row[name]]));
  assert.deepEqual(counts("n_counted_changed"), { reimported: 40, revised: 40, undone: 40, withdrawn: 200 });
  assert.deepEqual(counts("n_counted_late_signal"), { "too late": 200 });
  assert.deepEqual(counts("n_counted_without_signal"), { "too late": 200, "out of fold": 200 });
  assert.deepEqual(counts("n_earlier"), { earlier: 200 });
  assert.deepEqual(await withFiltered(readSnapshot(tmp.store), "y = 0", checkGates), [result]);
});

Deno.test("the gate scores a saved monitor itself, also where costs do not apply", async () => {
  using tmp = scratch();
  const twoFamilies = (count, prefix) =>
    runs(count, prefix, (index) => ({
      task_family: "ab"[index % 2],
      ...index % 10 === 2 && { output_tokens: null },
      ...index % 14 === 3 && { predicted_success: index % 28 === 3 ? 1 : 0 },
      // The second family has one input, and so gets a curve.
      ...index % 2 && { output_tokens: null, signals: [] },
    }));
  await add(tmp.store, twoFamilies(1800, "old"));
  const { monitor } = await fitMonitor(tmp.store, { target: 0.1 });
  tmp.write("m.json", monitorText(monitor));
  const family = { monitor: "m.json", signal_source: undefined, cost_cap: undefined };
  const fields = { costs: "not_applicable", margins: { benefit: 0, safety: 0.05, liveness: 0.7 } };
  const path = tmp.write("policy.json", JSON.stringify(policyFor({ a: family, b: family }, fields)));
  const { registration } = await registerPolicy(tmp.store, await readPolicy(path), () => REGISTERED_AT);
  const later = twoFamilies(1200, "new");
  await add(tmp.store, later);
  await fitMonitor(tmp.store);

  const result = await check(tmp.store);
  assert.equal(result.verdict, "eligible_for_human_review");
  assert.match(describeGate(result)[1], /costs do not apply/);
  const rows = await query(tmp.store, "select episode_id, score from gate_episodes($1) where standing = 'counted'", [
    JSON.stringify(registration),
  ]);
  const byId = new Map(episodesOf(later).map((event) => [event.episode_id, event]));
  assert.equal(rows.length, 1200);
  for (const { episode_id, score } of rows) assertClose(score, scoreEpisode(monitor, byId.get(episode_id)).p, 1e-11);
});

Deno.test("cost settings are required, unless the policy says that costs do not apply", () => {
  const parse = (family, fields) => () => parsePolicy(policyFor({ a: family, b: family }, fields), "policy");
  assert.throws(parse({ cost_cap: undefined }), /families\[0\]\.cost_cap is missing/);
  assert.throws(parse({}, { costs: "not_applicable" }), /margins\.cost must be left out/);
});
