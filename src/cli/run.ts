import { join } from "node:path";
import { type Command, Option } from "@commander-js/extra-typings";
import { InputError } from "../errors.ts";
import type { CampaignOptions } from "../harness/campaign.ts";
import type { Task } from "../harness/task.ts";
import { firstFew } from "../text/words.ts";
import { connectFrom, pricesFrom, withLoopOptions, withModelOptions } from "./model_options.ts";
import { collect, formatOption, positiveInteger, positiveNumber, storeOption, wholeFrom } from "./options.ts";
import { printRecords, say } from "./output.ts";

const HELP = `
A task file, whose room is a folder beside it:
  {"id": "open-ticket", "task_family": "lookup", "prompt": "Which ticket is open?",
   "room": "files", "accept": {"answer": "T-0042"}}
accept takes answer, pattern, files, command, audit, refusal and question.
A command must exit with 0 and show its end: a test runner's summary, or PASS as its whole last line.
A task may also have tools, hooks, budget and dead_end. A coding task adds:
  "tools": ["read", "write", "edit", "exec"], "writable": ["src/**"], "protected": ["tests/**"]

An --agent gets the prompt on stdin and in METACOG_PROMPT. Exit 0 claims "done", unless it writes
{"ending": "blocked", "answer": "why", "confidence": 0.8} to the file METACOG_RESULT. A transcript
that it writes to the file METACOG_TRANSCRIPT is counted, and held to the budgets. It sees no file of
yours without --mount, not even its own script.

Exit code 0: every run was accepted. 1: not every one. The same command again resumes.`;

const NOT_FOR_AGENTS = [
  "endpoint",
  "scripted",
  "apiKeyEnv",
  "temperature",
  "maxTokens",
  "requestField",
  "logprobs",
  "wait",
  "retries",
  "nativeTools",
  "contextTokens",
];

function define(program: Command) {
  const command = program.command("run")
    .description("run an agent on tasks, check its work, and store the episodes")
    .argument("<task>", "a task file, or a folder of them")
    .requiredOption("--out <dir>", "the folder for journals and rooms");
  return withLoopOptions(withModelOptions(command))
    .addOption(new Option("--scripted <file>", "play replies from a file, with no network").conflicts("endpoint"))
    .addOption(
      new Option("--agent <command>", "a shell command to run in place of metacog's own loop").conflicts(
        NOT_FOR_AGENTS,
      ),
    )
    .option("--network", "give --agent the host's network")
    .option("--env <name>", "a variable for --agent, as NAME or NAME=VALUE (repeatable)", collect)
    .option("--mount <path>", "a file or folder that --agent, exec and the checker may read (repeatable)", collect)
    .option("--repeat <n>", "trials of each task", wholeFrom(1, 10_000), 1)
    .option("--answer <text>", "answer the question that a run ended with, and go on")
    .option("--max-steps <n>", "replies for each run, in place of the task's budget", positiveInteger)
    .option("--max-seconds <n>", "working time for each run, likewise", positiveNumber)
    .option("--max-cost <amount>", "cost for each run, likewise", positiveNumber)
    .option("--campaign-steps <n>", "replies for all runs in --out together", positiveInteger)
    .option("--campaign-seconds <n>", "working time for all runs together", positiveNumber)
    .option("--campaign-cost <amount>", "cost for all runs together", positiveNumber)
    .option("--no-dead-ends", "let the agent repeat fruitless calls")
    .addOption(
      new Option("--confinement <kind>", "auto takes bubblewrap where it works; vm is a virtual machine")
        .choices(["auto", "bubblewrap", "deno_permissions", "vm"] as const).default("auto" as const),
    )
    .option("--kernel <file>", "the kernel for --confinement vm")
    .addOption(storeOption())
    .addOption(formatOption())
    .addHelpText("after", HELP);
}

type Options = ReturnType<ReturnType<typeof define>["opts"]>;

export function register(program: Command): void {
  define(program).action(run);
}

async function run(path: string, options: Options): Promise<void> {
  refuseMismatches(options);
  const { modelFor, assign } = await chooseWorker(options);
  const [{ runCampaign }, { readTasks }, { EpisodeSink }, results] = await Promise.all([
    import("../harness/campaign.ts"),
    import("../harness/task.ts"),
    import("../harness/episode_sink.ts"),
    import("../harness/results.ts"),
  ]);
  const tasks = (await readTasks(path)).map((task) => assign(withLimits(task, options)));
  for (const note of new Set(tasks.flatMap(notesOn))) say(note);
  for (const { id, file, prompt } of tasks) {
    if (modelFor(id, 1).redact(prompt) !== prompt) say(`note: ${file}: the prompt holds the API key, which is hidden.`);
  }
  const sink = await EpisodeSink.open(options.store);
  let nEnded = 0;
  const campaign = await runCampaign({
    ...options,
    tasks,
    mounts: options.mount,
    onNote: say,
    modelFor,
    budget: { steps: options.campaignSteps, seconds: options.campaignSeconds, cost: options.campaignCost },
    outOfReach: [options.store, ...(options.scripted ? [options.scripted] : [])],
    onConfinement: ({ kind, guest, note = guest && `Linux ${guest.kernel}, ${guest.accelerator}` }) =>
      say(`Rooms are confined by ${kind}${note ? ` (${note})` : ""}.`),
    onRun(run, isChanged) {
      if (isChanged) say(results.describeRun(run));
      else if (results.rowOf(run).outcome !== null) nEnded++;
      return sink.add(run.records);
    },
  }).finally(() => sink.flush());

  const rows = campaign.runs.map(results.rowOf);
  // Free text would crowd a table, and has been shown run by run.
  const columns = Object.keys(rows[0]!).filter((name) => options.format !== "table" || !["said", "why"].includes(name));
  await printRecords(rows, options.format, columns);
  for (const line of results.describeCampaign(campaign)) say(line);
  if (nEnded > 0) say(`Ended earlier, and not run again: ${nEnded}. To start afresh, give a new --out.`);
  say(`Each run's journal, with its changes and the checker's output, is under ${join(options.out, "runs")}.`);
  say(`Episodes: ${sink.added} added, ${sink.present} already present in ${options.store}.`);
  for (const name of sink.superseded) {
    say(`note: ${name} was stored before its journal was replayed; that episode stands.`);
  }
  if (rows.some(({ outcome }) => outcome !== "success")) Deno.exitCode = 1;
}

function refuseMismatches({ agent, network, env, confinement, kernel }: Options): void {
  if (agent === undefined && (network || env)) throw new InputError("--network and --env are only for --agent");
  if (kernel !== undefined && confinement !== "vm") throw new InputError("--kernel is only for --confinement vm");
  if (network && confinement === "vm") {
    throw new InputError(
      "--network cannot be given with --confinement vm, because the machine has no network device",
      "Run an agent that calls its model itself with --confinement bubblewrap.",
    );
  }
}

/** Who does the tasks: a command-line agent, a script, or a model in our own loop. */
async function chooseWorker(
  options: Options,
): Promise<Pick<CampaignOptions, "modelFor"> & { assign(task: Task): Task }> {
  const { model, scripted } = options;
  const prices = pricesFrom(options);
  if (options.agent !== undefined) {
    if (model === undefined) throw new InputError("--agent needs --model NAME", "It names the model in the results.");
    const { declareAgent, modelOf, withAgent } = await import("../harness/agent/declare.ts");
    const agent = declareAgent(options.agent, options.network, options.env);
    return { modelFor: () => modelOf(agent, model, prices), assign: (task) => withAgent(task, agent) };
  }
  const assign = (task: Task): Task => task;
  const connected = await connectFrom(options);
  if (connected) return { modelFor: () => connected, assign };
  if (scripted === undefined) {
    const advice = "Give --endpoint URL and --model NAME, or --scripted FILE, or --agent COMMAND and --model NAME.";
    throw new InputError("no model was given", advice);
  }
  return { modelFor: await (await import("../model/scripted.ts")).readScript(scripted, { model, prices }), assign };
}

function withLimits(task: Task, { maxSteps, maxSeconds, maxCost, deadEnds }: Options): Task {
  const { steps, seconds, cost, dead_end } = task.limits;
  const given = { steps: maxSteps ?? steps, seconds: maxSeconds ?? seconds, cost: maxCost ?? cost };
  return { ...task, limits: { ...task.limits, ...given, dead_end: deadEnds ? dead_end : null } };
}

function notesOn({ room: { folder, leftOut } }: Task): string[] {
  const names = firstFew(leftOut, 5);
  return leftOut.length ? [`note: only regular files outside .git are copied from ${folder}; left out: ${names}`] : [];
}
