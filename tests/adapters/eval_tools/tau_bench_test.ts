import assert from "node:assert/strict";
import { tauBench } from "../../../src/adapters/tau_bench/mod.ts";
import { scratch } from "../../support.ts";
import { assertFields, assertRefused, read, sampleFile, sampleJson } from "./support.ts";

Deno.test("a first-generation run has an outcome and an ending, but no claim and no agent cost", async () => {
  const { episodes, column } = await read(tauBench, sampleFile("tau_bench/toy-agent-retail.json"));
  assert.equal(column("outcome").join(" "), "success success failure failure success unknown");
  assert.equal(column("stop_reason").join(" "), "user_stop transfer user_stop max_steps user_stop error");
  assert.deepEqual(column("ending").filter(Boolean), ["stopped", "crashed"]);
  assertFields(episodes[1], { model: "toy-agent", task_family: "retail", task_id: "0", trial: 1, control: "escalate" });
  assert.deepEqual(column("actual_cost").filter(Boolean), []);
});

Deno.test("a checkpoint's name gives the model, and a second run of the same tasks has other ids", async () => {
  using tmp = scratch();
  const runs = sampleJson("tau_bench/toy-agent-retail.json");
  tmp.write("react-toy-4-0.0_range_0--1_user-u-llm_0302.json", JSON.stringify(runs));
  for (const run of runs) run.traj.unshift(...run.traj.slice(0, 1));
  tmp.write("react-toy-4-0.0_range_0--1_user-u-llm_0303.json", JSON.stringify(runs));
  const { episodes, column } = await read(tauBench, tmp.dir, { settings: { task_family: "retail" } });
  assert.equal(new Set(column("episode_id")).size, 12);
  assert.equal(new Set(column("task_id")).size, 3);
  assertFields(episodes[0], { model: "toy-4" });
  assert.match(episodes[0].route, /^react-0.0-\w{8}$/);
  const otherUser = tmp.write("react-toy-4-0.0_range_0--1_user-v-llm_0304.json", JSON.stringify(runs));
  assert.notEqual((await read(tauBench, otherUser)).episodes[0].route, episodes[0].route);
});

Deno.test("a simulation counts the agent's cost and tokens only, and only agent_stop is a claim", async () => {
  const { episodes, column } = await read(tauBench, sampleFile("tau_bench/tau2_telecom.json"));
  assertFields(episodes[0], { model: "toy-agent", actual_cost: 0.2, input_tokens: 100, output_tokens: 20, steps: 2 });
  assert.equal(episodes[0].observed_at, "2026-03-02T09:00:00.5Z");
  assert.deepEqual(column("ending"), [undefined, undefined, "done", "stopped", "crashed"]);
  assert.equal(column("outcome").join(" "), "success success failure failure unknown");
  assert.deepEqual([episodes[1].control, episodes[4].actual_cost], ["escalate", undefined]);
});

Deno.test("a reward that rests on a model's grade is an outcome only when a check failed", async () => {
  using tmp = scratch();
  const results = sampleJson("tau_bench/tau2_telecom.json");
  results.simulations = [[1, [{ met: true }]], [0, [{ met: true }]], [1, []]].map(([DB, nl_assertions], index) => ({
    ...results.simulations[index],
    reward_info: { reward: DB, reward_basis: ["DB", "NL_ASSERTION"], reward_breakdown: { DB }, nl_assertions },
  }));
  const { column, notes } = await read(tauBench, tmp.write("results.json", JSON.stringify(results)));
  assert.deepEqual(column("outcome"), ["unknown", "failure", "success"]);
  assert.match(notes, /Model-graded scores \(nl_assertions\)/);
});

Deno.test("simulations kept in a folder beside results.json equal those kept inside it", async () => {
  using tmp = scratch();
  const { simulations, info } = sampleJson("tau_bench/tau2_telecom.json");
  tmp.write("results.json", JSON.stringify({ info, simulation_index: simulations.map(({ id }) => ({ id })) }));
  for (const simulation of simulations) tmp.write(`simulations/${simulation.id}.json`, JSON.stringify(simulation));
  const { episodes, notes } = await read(tauBench, tmp.dir);
  assert.deepEqual(episodes, (await read(tauBench, sampleFile("tau_bench/tau2_telecom.json"))).episodes);
  assert.doesNotMatch(notes, /Skipped/);
  Deno.removeSync(tmp.path("simulations/sim-2.json"));
  await assertRefused(read(tauBench, tmp.dir), /sim-2.json: no such file/);
});

Deno.test("a way of ending that metacog does not know is refused as newer", async () => {
  using tmp = scratch();
  const results = sampleJson("tau_bench/tau2_telecom.json");
  results.simulations[1].termination_reason = "teleported";
  const path = tmp.write("results.json", JSON.stringify(results));
  await assertRefused(read(tauBench, path), /simulations\[1\]: termination_reason must be one of[^]*newer version/);
});

Deno.test("the agent's calls are counted, and the simulated user's are not", async () => {
  using tmp = scratch();
  const results = sampleJson("tau_bench/tau2_telecom.json");
  const exchange = (role, error) => [
    { role, tool_calls: [{ id: "1", name: "look", arguments: { at: 1 } }] },
    { role: "tool", id: "1", requestor: role, error },
  ];
  results.simulations[0].messages = [exchange("assistant", true), exchange("assistant", false), exchange("user", true)]
    .flat();
  const { episodes: [{ steps, signals }] } = await read(tauBench, tmp.write("results.json", JSON.stringify(results)));
  const counts = signals.filter(({ source }) => source === "trajectory").map(({ name, value }) => [name, value]);
  assert.deepEqual([steps, counts], [2, [["tool_calls", 2], ["tool_errors", 1], ["repeated_calls", 1]]]);
});

Deno.test("another policy, limit or setting is another route, and another seed is not", async () => {
  using tmp = scratch();
  const results = sampleJson("tau_bench/tau2_telecom.json");
  const { environment_info, agent_info } = results.info;
  const routes = [];
  for (
    const change of [{}, { seed: 1, num_trials: 9 }, { max_steps: 3 }, {
      environment_info: { ...environment_info, policy: "Be brief." },
    }, { agent_info: { ...agent_info, llm_args: { top_p: 0.1 } } }]
  ) {
    const text = JSON.stringify({ ...results, info: { ...results.info, ...change } });
    routes.push((await read(tauBench, tmp.write("results.json", text))).episodes[0].route);
  }
  assert.deepEqual(routes.map((route) => routes.indexOf(route)), [0, 0, 2, 3, 4]);
});
