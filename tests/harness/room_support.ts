import { declareAgent, modelOf, withAgent } from "../../src/harness/agent/declare.ts";
import { runCampaign } from "../../src/harness/campaign.ts";
import { findProgram } from "../../src/harness/commands.ts";
import { ofKind } from "../../src/harness/journal/records.ts";
import { rowOf } from "../../src/harness/results.ts";
import { readTasks } from "../../src/harness/task.ts";
import { readScript } from "../../src/model/scripted.ts";
import { scratch } from "../support.ts";

const bwrap = findProgram("bwrap");
export const hasBubblewrap = bwrap !== undefined &&
  new Deno.Command(bwrap, { args: ["--unshare-all", "--ro-bind", "/", "/", "--proc", "/proc", "true"] })
    .outputSync().success;

/** Set by `.ci/vm`. Without it, the tests in a virtual machine are left out. */
export const KERNEL = Deno.env.get("METACOG_TEST_KERNEL");

/** Declares a test for each of some confinements. Its body gets a scratch folder, and options for a campaign. */
export function testIn(kinds, name, body) {
  for (const confinement of kinds) {
    const ignore = confinement === "vm" ? !KERNEL : confinement === "bubblewrap" && !hasBubblewrap;
    Deno.test(`${confinement}: ${name}`, { ignore }, async () => {
      using temp = scratch();
      await body(temp, { confinement, kernel: KERNEL });
    });
  }
}

export const BUGGY = "echo 4\n";
export const TEST = '[ "$(sh src/five.sh)" = 5 ] || { echo "FAIL: not 5"; exit 1; }\necho PASS\n';

/** Writes a coding task, which is passed once src/five.sh prints 5. */
export function writeCodingTask(temp, fields = {}) {
  temp.write("tasks/five/src/five.sh", BUGGY);
  temp.write("tasks/five/tests/run.sh", TEST);
  temp.write("tasks/five/README", "Print five.\n");
  const task = {
    ...{ id: "five", task_family: "coding", prompt: "Fix it.", room: "five", tools: ["read", "write", "edit", "exec"] },
    ...{ writable: ["src/**"], protected: ["tests"], accept: { command: ["sh", "tests/run.sh"] }, ...fields },
  };
  return temp.write(`tasks/${task.id}.json`, JSON.stringify(task));
}

/** Plays cases, each `[fields of the task, replies]`, and gives their runs by id. */
export async function playCoding(temp, table, options) {
  for (const [id, [fields]] of Object.entries(table)) writeCodingTask(temp, { id, ...fields });
  const tasks = Object.fromEntries(Object.entries(table).map(([id, [, replies]]) => [id, [replies]]));
  const modelFor = await readScript(temp.write("script.json", JSON.stringify({ version: 1, tasks })));
  return await play(temp, await readTasks(temp.path("tasks")), { modelFor, ...options });
}

/** Runs cases, each `[fields of the task, the agent's command]`, and gives their runs by id. */
export async function playAgents(temp, table, { network, env, prices, ...options } = {}) {
  for (const [id, [fields]] of Object.entries(table)) writeCodingTask(temp, { id, ...fields });
  const agentFor = (id) => declareAgent(table[id][1], network, env);
  const tasks = (await readTasks(temp.path("tasks"))).map((task) => withAgent(task, agentFor(task.id)));
  return await play(temp, tasks, { modelFor: (id) => modelOf(agentFor(id), "m", prices), ...options });
}

async function play(temp, tasks, options) {
  const { runs } = await runCampaign({ tasks, out: temp.path("out"), ...options });
  return Object.fromEntries(runs.map((run) => [run.task.id, {
    ...run,
    ...rowOf(run),
    results: ofKind(run.records, "result"),
    file: (name) => Deno.readTextFileSync(`${run.folder}/${name}`),
  }]));
}

/** The ids of the processes whose command line holds some text. */
export function processesWith(text) {
  return [...Deno.readDirSync("/proc")].map(({ name }) => name).filter((id) => {
    try {
      return /^\d+$/.test(id) && Deno.readTextFileSync(`/proc/${id}/cmdline`).includes(text);
    } catch {
      return false;
    }
  });
}
