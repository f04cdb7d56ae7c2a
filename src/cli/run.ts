import { type Command, InvalidArgumentError, Option } from "@commander-js/extra-typings";
import { InputError } from "../errors.ts";
import { EVENT_LIMITS } from "../events/limits.ts";
import type { CampaignOptions } from "../harness/campaign.ts";
import type { Task } from "../harness/task.ts";
import { formatOption, numberWhere, positiveInteger, positiveNumber, storeOption } from "./options.ts";
import { printTable, say } from "./output.ts";

const HELP = `
A task file, whose room is a folder beside it:
  {"id": "open-ticket", "task_family": "lookup", "prompt": "Which ticket is open?",
   "room": "files", "accept": {"answer": "T-0042"}}
accept takes answer, pattern, files, command, audit, refusal and question.
A task may also have tools, hooks, budget and dead_end.

Exit code 0: every run was accepted. 1: not every one. The same command again resumes.`;

const price = numberWhere("a number from 0 to 1000000", (value) => value >= 0 && value <= 1e6);
const repeats = numberWhere("a whole number from 1 to 10000", (n) => Number.isInteger(n) && n >= 1 && n <= 10_000);
const retries = numberWhere("a whole number from 0 to 100", (n) => Number.isInteger(n) && n >= 0 && n <= 100);
const timeout = numberWhere("a number above 0, and at most 86400", (value) => value > 0 && value <= 86_400);

function label(text: string): string {
  if (text.trim() && text.length <= EVENT_LIMITS.labelLength && !/\p{Cc}/u.test(text)) return text;
  throw new InvalidArgumentError(`It must be one line of 1 to ${EVENT_LIMITS.labelLength} characters.`);
}

function define(program: Command) {
  return program.command("run")
    .description("run an agent on tasks, check its work, and store the episodes")
    .argument("<task>", "a task file, or a folder of them")
    .requiredOption("--out <dir>", "the folder for journals and rooms")
    .option("--endpoint <url>", "an OpenAI-style base URL that ends in /v1")
    .option("--model <name>", "the model to ask", label)
    .addOption(new Option("--scripted <file>", "play replies from a file, with no network").conflicts("endpoint"))
    .option("--repeat <n>", "trials of each task", repeats, 1)
    .option("--answer <text>", "answer the question that a run ended with, and go on")
    .option("--api-key-env <name>", "the variable that holds the key (default: OPENAI_API_KEY, if set)")
    .option("--input-price <amount>", "the price of a million input tokens", price)
    .option("--output-price <amount>", "the price of a million output tokens", price)
    .option("--currency <name>", "the unit of the prices", label, "USD")
    .option("--max-steps <n>", "replies for each run, in place of the task's budget", positiveInteger)
    .option("--max-seconds <n>", "working time for each run, likewise", positiveNumber)
    .option("--max-cost <amount>", "cost for each run, likewise", positiveNumber)
    .option("--campaign-steps <n>", "replies for all runs in --out together", positiveInteger)
    .option("--campaign-seconds <n>", "working time for all runs together", positiveNumber)
    .option("--campaign-cost <amount>", "cost for all runs together", positiveNumber)
    .option("--no-dead-ends", "let the agent repeat fruitless calls")
    .option("--timeout <seconds>", "for each try of a request", timeout, 120)
    .option("--retries <n>", "further tries of a request that failed", retries, 2)
    .addOption(
      new Option("--confinement <kind>", "auto takes bubblewrap where it works")
        .choices(["auto", "bubblewrap", "deno_permissions"] as const).default("auto" as const),
    )
    .addOption(storeOption())
    .addOption(formatOption())
    .addHelpText("after", HELP);
}

type Options = ReturnType<ReturnType<typeof define>["opts"]>;

export function register(program: Command): void {
  define(program).action(run);
}

async function run(path: string, options: Options): Promise<void> {
  const modelFor = await chooseModel(options);
  const [{ runCampaign }, { readTasks }, { EpisodeSink }, results, { toTable }] = await Promise.all([
    import("../harness/campaign.ts"),
    import("../harness/task.ts"),
    import("../harness/episode_sink.ts"),
    import("../harness/results.ts"),
    import("../text/formats.ts"),
  ]);
  const tasks = (await readTasks(path)).map((task) => withLimits(task, options));
  for (const note of new Set(tasks.flatMap(notesOn))) say(note);
  for (const { id, file, prompt } of tasks) {
    if (modelFor(id, 1).redact(prompt) !== prompt) say(`note: ${file}: the prompt holds the API key, which is hidden.`);
  }
  const sink = await EpisodeSink.open(options.store);
  const campaign = await runCampaign({
    ...options,
    tasks,
    modelFor,
    budget: { steps: options.campaignSteps, seconds: options.campaignSeconds, cost: options.campaignCost },
    outOfReach: [options.store, ...(options.scripted ? [options.scripted] : [])],
    onConfinement: ({ kind, note }) => say(`Rooms are confined by ${kind}${note ? ` (${note})` : ""}.`),
    onRun(run, isChanged) {
      if (isChanged) say(results.describeRun(run));
      return sink.add(run.records);
    },
  }).finally(() => sink.flush());

  const rows = campaign.runs.map(results.rowOf);
  // Free text would crowd a table, and has been shown run by run.
  const columns = Object.keys(rows[0]!).filter((name) => options.format !== "table" || !["said", "why"].includes(name));
  await printTable(toTable(rows, columns), options.format);
  for (const line of results.describeCampaign(campaign)) say(line);
  say(`Episodes: ${sink.added} added, ${sink.present} already present in ${options.store}.`);
  for (const name of sink.superseded) {
    say(`note: ${name} was stored before its journal was replayed; that episode stands.`);
  }
  if (rows.some(({ outcome }) => outcome !== "success")) Deno.exitCode = 1;
}

async function chooseModel(options: Options): Promise<CampaignOptions["modelFor"]> {
  const { endpoint, model, scripted, inputPrice: input, outputPrice: output, currency, apiKeyEnv } = options;
  if ((input === undefined) !== (output === undefined)) {
    throw new InputError("--input-price and --output-price go together");
  }
  const prices = input === undefined ? undefined : { input, output: output!, currency };
  if (scripted !== undefined) {
    return (await import("../model/scripted.ts")).readScript(scripted, { model, prices });
  }
  if (endpoint === undefined || model === undefined) {
    throw new InputError("no model was given", "Give --endpoint URL and --model NAME, or --scripted FILE.");
  }
  const { connectModel, takeApiKey } = await import("../model/client.ts");
  const apiKey = takeApiKey(apiKeyEnv);
  // The name is not quoted, in case the key itself was given here.
  if (apiKeyEnv !== undefined && !apiKey) throw new InputError("the variable that --api-key-env names is not set");
  const { timeout: timeoutSeconds, retries } = options;
  const connected = connectModel({ endpoint, model, apiKey, prices, timeoutSeconds, retries });
  return () => connected;
}

function withLimits(task: Task, { maxSteps, maxSeconds, maxCost, deadEnds }: Options): Task {
  const { steps, seconds, cost, dead_end } = task.limits;
  const given = { steps: maxSteps ?? steps, seconds: maxSeconds ?? seconds, cost: maxCost ?? cost };
  return { ...task, limits: { ...task.limits, ...given, dead_end: deadEnds ? dead_end : null } };
}

function notesOn({ room: { folder, leftOut } }: Task): string[] {
  const names = leftOut.slice(0, 5).join(", ") + (leftOut.length > 5 ? ` and ${leftOut.length - 5} more` : "");
  return leftOut.length ? [`note: only regular files outside .git are copied from ${folder}; left out: ${names}`] : [];
}
