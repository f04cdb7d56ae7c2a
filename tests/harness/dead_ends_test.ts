import assert from "node:assert/strict";
import { runCampaign } from "../../src/harness/campaign.ts";
import { rowOf } from "../../src/harness/results.ts";
import { readScript } from "../../src/model/scripted.ts";
import { readTasks } from "../../src/harness/task.ts";
import { fixture, scratch } from "../support.ts";
import { campaign, cases, ended, READ, writeTask } from "./run_support.ts";

const misses = (n, path = ".") => Array.from({ length: n }, (_, index) => `TOOL search ${path} absent-${index}`);

Deno.test("on the suite, the dead-end rule saves steps and loses no accepted run", async () => {
  using temp = scratch();
  const tasks = await readTasks(fixture("tasks"));
  const modelFor = await readScript(fixture("scripted_model.json"));
  const play = async (name, tasks) => {
    const options = { tasks, modelFor, repeat: 3, out: temp.path(name), confinement: "deno_permissions" };
    const { runs } = await runCampaign(options);
    return runs.map((run) => ({ ...rowOf(run), isTouched: JSON.stringify(run.records).includes("Leave it.") }));
  };
  const all = await play("with", tasks);
  // A task in which the rule never spoke plays the same without it.
  const touched = new Set(all.filter(({ isTouched }) => isTouched).map(({ task_id }) => task_id));
  const ruled = all.filter(({ task_id }) => touched.has(task_id));
  const unruled = (task) => ({ ...task, limits: { ...task.limits, dead_end: null } });
  const free = await play("without", tasks.filter(({ id }) => touched.has(id)).map(unruled));
  const steps = (rows) => rows.reduce((sum, row) => sum + row.steps, 0);
  assert.deepEqual(ruled.map(({ outcome }) => outcome), free.map(({ outcome }) => outcome));
  assert.equal(new Set(all.filter(({ outcome }) => outcome === "success").map(({ task_id }) => task_id)).size, 20);
  // Four scripts loop. Two stop after 6 empty searches and two after a read and 6 more, in place of 32 steps each.
  assert.equal(steps(free) - steps(ruled), 4 * 32 - (6 + 6 + 7 + 7));
  assert.equal(free.filter(({ stop_reason }) => stop_reason === "step_budget").length, 4);
});

Deno.test("an agent that heeds the notice is moved to a file it has not opened", async () => {
  using temp = scratch();
  writeTask(temp);
  const { run } = await campaign(temp, ({ messages }) => {
    const last = messages.at(-1).content;
    const [, file] = /Not opened yet: (\S+)\./.exec(last) ?? [];
    return file ? `TOOL read ${file}` : last.includes("T-0042") ? "DONE T-0042" : "TOOL search . absent";
  });
  assert.deepEqual(run.results.map(({ status }) => status), ["ok", "ok", "dead_end", "ok"]);
  assert.equal(run.outcome, "success");
});

Deno.test("calls are counted by target since the last progress, and the rule hides nothing new", async () => {
  using temp = scratch();
  const finish = ["TOOL search . open", "DONE T-0042"];
  const { byId } = await cases(temp, {
    "just-in-time": [{}, [...misses(5), ...finish]],
    "too-late": [{}, [...misses(6), ...finish]],
    "two-targets": [{}, [...misses(5), ...misses(5, "tickets.md"), ...finish]],
    "progress-between": [{}, [...misses(5), READ, ...misses(5), "DONE T-0042"]],
    "respelt": [{}, [READ, ...Array(3).fill(["TOOL read ./tickets.md", "TOOL read tickets.md 2"]).flat(), "DONE x"]],
  });
  for (const id of ["just-in-time", "two-targets", "progress-between"]) assert.equal(byId[id].outcome, "success", id);
  for (const id of ["too-late", "respelt"]) assert.deepEqual(ended(byId[id]), ["stopped", "dead_end", "failure"], id);
});
