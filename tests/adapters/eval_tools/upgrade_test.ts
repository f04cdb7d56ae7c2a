import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { inspect } from "../../../src/adapters/inspect/mod.ts";
import { lmEval } from "../../../src/adapters/lm_eval/mod.ts";
import { promptfoo } from "../../../src/adapters/promptfoo/mod.ts";
import { tauBench } from "../../../src/adapters/tau_bench/mod.ts";
import { fixture, scratch } from "../../support.ts";
import { faultFile, importInto, sampleFile, values } from "./support.ts";

/** What metacog 0.1 imported into the store, a batch each, and what a new import must say has changed. */
const RELEASED = [
  [inspect, faultFile("inspect_cache_replay"), /12 runs: replayed/],
  [lmEval, faultFile("lm_named_output"), /12 runs: now read with another model/],
  [lmEval, faultFile("lm_two_checkpoints"), /2 routes/],
  [promptfoo, faultFile("pf_same_vars.json"), /3 runs: now read with another task_id/],
  [promptfoo, faultFile("pf_checker_crash.json"), /1 stored outcomes are now unknown/],
  [tauBench, faultFile("tau2_zero_cost")],
  [tauBench, sampleFile("tau_bench/toy-agent-retail.json")],
];

Deno.test("logs in a store of metacog 0.1 are corrected by a new import, and none counts twice", async () => {
  using tmp = scratch();
  cpSync(fixture("eval_faults/store_0.1"), tmp.store, { recursive: true });
  const ids = () => values(tmp.store, "select episode_id from episodes order by all");
  const mostRuns = async () =>
    Object.fromEntries(await values(tmp.store, "select task_family || ' ' || model, max(k) from pass_k group by all"));
  const [idsBefore, before] = [await ids(), await mostRuns()];
  for (const [tool, path, change] of RELEASED) {
    const { episodesAdded, notes } = await importInto(tmp.store, tool, path);
    assert.equal(episodesAdded, 0, path);
    if (change) assert.match(notes, change);
  }
  const idsAfter = (await ids()).flat();
  assert.deepEqual([idsAfter.length, idsAfter.filter((id) => !idsBefore.flat().includes(id))], [
    idsBefore.length - 12,
    [],
  ]);
  const after = await mostRuns();
  const slices = ["sums acme/m", "quiz toy/m", "conv1916 toy:m", "retail toy-agent", "sums out", "sums acme/large"];
  assert.deepEqual(slices.map((slice) => before[slice]), [3, 2, 3, 2, 2, undefined]);
  assert.deepEqual(slices.map((slice) => after[slice]), [1, 1, 1, 2, undefined, 1]);
  assert.deepEqual(
    await values(tmp.store, "select pass_1_min, pass_1_max from agent_reliability where task_family = 'pyerr827'"),
    [[0.5, 1]],
  );
});
