/**
 * A campaign: every task, some number of times, in one folder. Running it again resumes it.
 *
 * @module
 */
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { InputError } from "../errors.ts";
import { realPath } from "../text/paths.ts";
import { type Budget, campaignLimitReached } from "./budgets.ts";
import { preflight } from "./checks/preflight.ts";
import { findJournals, readJournal } from "./journal/read.ts";
import type { Confinement, JournalRecord, PauseReason } from "./journal/records.ts";
import { type Spending, spendingOf, summarizeRun } from "./journal/summary.ts";
import { openLocked } from "./journal/writer.ts";
import type { Model } from "../model/model.ts";
import { sideBySide } from "../model/side_by_side.ts";
import { type ConfinementChoice, prepareSandbox, type Sandbox, type SandboxOptions } from "./room/confinement.ts";
import { advanceRun, refuseOtherJournal, type RunPlan } from "./run.ts";
import { refuseAnswersInReach, secretsOf, type Task } from "./task.ts";

export interface CampaignOptions extends Omit<SandboxOptions, "secrets"> {
  tasks: Task[];
  modelFor(taskId: string, trial: number): Model;
  out: string;
  repeat?: number;
  /** How many runs go side by side. */
  jobs?: number;
  /** For all the runs in `out` together, earlier ones included. */
  budget?: Budget;
  /** The user's answer to the one task that is waiting for one. */
  answer?: string;
  confinement?: ConfinementChoice;
  onNote?(text: string): void;
  /** Further paths that no room may hold. */
  outOfReach?: string[];
  onConfinement?(confinement: Confinement): void;
  /** Called for each planned run once its turn is over. `isChanged` is false if there was nothing to do. */
  onRun?(run: CampaignRun, isChanged: boolean): void | Promise<void>;
}

export interface CampaignRun extends RunPlan {
  /** Empty for a run that has not started. */
  records: readonly JournalRecord[];
}

export interface Campaign {
  runs: CampaignRun[];
  /** Why the remaining runs were left alone. */
  halt?: PauseReason;
}

export async function runCampaign(options: CampaignOptions): Promise<Campaign> {
  const { tasks, budget = {}, answer } = options;
  const out = realPath(options.out);
  refuseAnswersInReach(tasks, [options.out, ...options.outOfReach ?? []], options.mounts);
  const runs = planRuns(options, out);
  if (existsSync(out) && !Deno.statSync(out).isDirectory) throw new InputError(`--out ${options.out} is not a folder`);
  Deno.mkdirSync(join(out, "runs"), { recursive: true });
  using _lock = openLocked(join(out, ".lock"));

  const spent = new Map<string, Spending>();
  const byFolder = new Map(runs.map((run) => [run.folder, run]));
  for (const path of findJournals(join(out, "runs"))) {
    const { records } = await readJournal(path);
    // Currencies are never added together.
    const isOtherCurrency = summarizeRun(records)?.start.prices?.currency !== runs[0]!.model.prices?.currency;
    spent.set(dirname(path), { ...spendingOf(records), ...(records.length && isOtherCurrency && { cost: null }) });
    const run = byFolder.get(dirname(path));
    if (run) refuseOtherJournal(run, run.records = records);
  }
  if (answer !== undefined) refuseStrayAnswer(runs, answer);
  // Waiting is no run's working time, so it is held against the budget by the clock.
  const secondsSpent = spent.values().reduce((sum, { seconds }) => sum + seconds, 0);
  const deadline = budget.seconds && performance.now() + (budget.seconds - secondsSpent) * 1000;

  let sandbox: Promise<Sandbox> | undefined;
  const sandboxOnce = (): Promise<Sandbox> => sandbox ??= openSandbox(options, out);
  await preflight(runs, sandboxOnce, options.onNote);
  let halt: PauseReason | undefined;
  let reporting: void | Promise<void>;
  async function takeTurn(run: CampaignRun): Promise<void> {
    const limitReached = (spending: Spending): PauseReason | undefined =>
      campaignLimitReached(budget, [...spent.set(run.folder, spending).values()]);
    const before = run.records.length;
    if (before === 0) halt ??= limitReached(spendingOf([]));
    if (!halt) {
      run.records = await advanceRun({ ...run, model: waitingUntil(run.model, deadline) }, {
        sandbox: sandboxOnce,
        campaignLimitReached: limitReached,
        answer,
      });
      spent.set(run.folder, spendingOf(run.records));
      const last = run.records.at(-1)!;
      // These two may be peculiar to one task. Any other pause would meet the next run as well.
      if (last.kind === "pause" && !["request_rejected", "host_error"].includes(last.reason)) halt ??= last.reason;
    }
    // One report at a time, since it may write to the store.
    await (reporting = Promise.resolve(reporting).then(() => options.onRun?.(run, run.records.length > before)));
  }
  await sideBySide(runs, options.jobs ?? 1, takeTurn);
  return { runs, halt };
}

/** The model, waiting out outages up to the campaign's deadline, if it has one. */
function waitingUntil(model: Model, deadline: number | undefined): Model {
  if (deadline === undefined) return model;
  const waitSeconds = (): number => (deadline - performance.now()) / 1000;
  return { ...model, reply: (messages, options) => model.reply(messages, { ...options, waitSeconds: waitSeconds() }) };
}

async function openSandbox(options: CampaignOptions, out: string): Promise<Sandbox> {
  const { tasks, confinement = "auto", kernel, mounts, outOfReach = [], onConfinement } = options;
  const checkers = tasks.flatMap(({ criterion }) => criterion.command?.paths ?? []);
  const secrets = secretsOf(tasks, [out, homedir(), ...checkers, ...outOfReach]);
  const sandbox = await prepareSandbox(join(out, ".tools"), confinement, { kernel, mounts, secrets });
  onConfinement?.(sandbox.confinement);
  return sandbox;
}

// Trial by trial, so that a campaign that is cut short has covered the tasks evenly.
function planRuns({ tasks, repeat = 1, modelFor, budget }: CampaignOptions, out: string): CampaignRun[] {
  return Array.from({ length: repeat }, (_, index) => index + 1).flatMap((trial) =>
    tasks.map((task) => {
      const model = modelFor(task.id, trial);
      if (!model.prices && (task.limits.cost ?? budget?.cost) !== undefined) {
        throw new InputError("a cost budget needs prices", "Give --input-price and --output-price.");
      }
      return { task, trial, model, folder: join(out, "runs", task.id, String(trial)), records: [] };
    })
  );
}

function refuseStrayAnswer(runs: CampaignRun[], answer: string): void {
  const concerned = runs.filter(({ records }) =>
    summarizeRun(records)?.ending === "needs_input" ||
    records.some((record) => record.kind === "answer" && record.text === answer)
  );
  const files = new Set(concerned.map(({ task }) => task.file));
  if (files.size === 0) throw new InputError("--answer was given, but no run is waiting for one");
  if (files.size > 1) {
    throw new InputError(
      `--answer was given, but ${files.size} tasks have asked a question`,
      `Name one task file in place of the folder, with the same --out: ${[...files].join(", ")}.`,
    );
  }
}
