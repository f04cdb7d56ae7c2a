import { ofKind } from "../../src/harness/journal/records.ts";
import { connectModel } from "../../src/model/client.ts";
import { runCampaign } from "../../src/harness/campaign.ts";
import { rowOf } from "../../src/harness/results.ts";
import { readTasks } from "../../src/harness/task.ts";
import { scriptedServer } from "../model/scripted_server.ts";

export const TICKETS = "# Tickets\nT-0041 closed\nT-0042 open\n";
export const READ = "TOOL read tickets.md";

/** The scripted server's 100 input and 10 output tokens cost exactly 0.1 at these prices. */
export const PRICES = { input: 900, output: 1000, currency: "EUR" };

/** Writes a task, whose prompt is its id, and its room. */
export function writeTask(temp, fields = {}) {
  const id = fields.id ?? "open";
  temp.write("tasks/files/tickets.md", TICKETS);
  const task = { id, task_family: "lookup", prompt: id, room: "files", accept: { answer: "T-0042" }, ...fields };
  return temp.write(`tasks/${id}.json`, JSON.stringify(task));
}

/** Runs or resumes the tasks in `temp` against a scripted server, through the real bridge and real rooms. */
export async function campaign(temp, respond, { bridge = {}, ...options } = {}) {
  await using server = scriptedServer(respond);
  const model = connectModel({ endpoint: server.url, model: "m", prices: PRICES, waitSeconds: 0, ...bridge });
  const { runs, halt } = await runCampaign({
    tasks: await readTasks(temp.path("tasks")),
    modelFor: () => model,
    out: temp.path("out"),
    confinement: "deno_permissions",
    ...options,
  });
  const described = runs.map((run) => ({ ...run, ...rowOf(run), results: ofKind(run.records, "result") }));
  const byId = Object.fromEntries(described.map((run) => [run.task_id, run]));
  return { runs: described, run: described[0], byId, halt, requests: server.requests };
}

/** Plays each task's replies, by prompt. The last one repeats. */
export const byPrompt = (scripts) => ({ messages, turn }) => {
  const replies = scripts[messages[1].content];
  return replies[Math.min(turn, replies.length - 1)];
};

/** One campaign of many cases, each `[fields of the task, replies]`. */
export function cases(temp, table, options) {
  for (const [id, [fields]] of Object.entries(table)) writeTask(temp, { id, ...fields });
  return campaign(temp, byPrompt(Object.fromEntries(Object.entries(table).map(([id, row]) => [id, row[1]]))), options);
}

export const ended = ({ ending, stop_reason, outcome }) => [ending, stop_reason, outcome];
