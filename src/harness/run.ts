/**
 * One run: opens its journal, lays out its room, and starts or resumes the loop.
 *
 * @module
 */
import manifest from "../../deno.json" with { type: "json" };
import { InputError } from "../errors.ts";
import { canonicalJson, configHash } from "../events/ids.ts";
import { takeTurn } from "./agent/turn.ts";
import { verdictOn } from "./checks/acceptance.ts";
import { formProblem } from "./checks/form.ts";
import { JOURNAL_FORMAT, type JournalRecord, ofKind, type PauseReason } from "./journal/records.ts";
import { type Spending, spendingOf, summarizeRun } from "./journal/summary.ts";
import { Journal } from "./journal/writer.ts";
import { loop } from "./loop.ts";
import type { Model } from "../model/model.ts";
import type { Sandbox } from "./room/confinement.ts";
import { Workspace } from "./room/workspace.ts";
import type { Task } from "./task.ts";
import { callTool } from "./tool_call.ts";

export interface RunPlan {
  task: Task;
  trial: number;
  model: Model;
  /** Absolute. It holds the journal and the room. */
  folder: string;
}

export interface RunContext {
  sandbox(): Promise<Sandbox>;
  campaignLimitReached(spending: Spending): PauseReason | undefined;
  /** For a run that ended with a question. */
  answer?: string;
}

/** What must stay the same from a run's start to its verdict. */
function termsOf({ task, trial, model }: RunPlan) {
  return {
    task_id: task.id,
    task_family: task.family,
    trial,
    prompt: model.redact(task.prompt),
    tools: task.tools,
    writable: task.rules.writable,
    protected: task.rules.protected,
    command_limits: task.isCoding || task.agent ? task.commandLimits : undefined,
    agent: task.agent?.hash,
    model: model.name,
    settings: model.settings,
    is_synthetic: model.isSynthetic,
    prices: model.prices ?? null,
    limits: task.limits,
    room_hash: task.room.hash,
    criterion_hash: task.criterion.hash,
    hooks_hash: configHash(task.hooks.map(({ hash }) => hash)),
  };
}

/** Refuses a journal that is not this very run's, so that no leftover is resumed or graded. */
export function refuseOtherJournal(plan: RunPlan, records: readonly JournalRecord[]): void {
  const advice = "Restore what was changed to go on with this run, or give another --out.";
  const malformed = formProblem(records);
  if (malformed) {
    throw new InputError(`the journal in ${plan.folder} is malformed: ${malformed}`, "Give another --out.");
  }
  const [start] = ofKind(records, "start");
  const changed = start && Object.entries(termsOf(plan))
    .filter(([name, value]) => canonicalJson(value) !== canonicalJson(Reflect.get(start, name)))
    .filter(([name]) => name !== "criterion_hash" || start.criterion_hash !== plan.task.criterion.bareHash)
    .map(([name]) => name.replace(/_hash$/, "").replace("criterion", "accept"));
  if (changed?.length) throw new InputError(`the run in ${plan.folder} began with other ${changed.join(", ")}`, advice);
}

/** Whether a run ended with a question that `answer` is new to. Repeating a command must not answer twice. */
export function takesAnswer(records: readonly JournalRecord[], answer: string | undefined): answer is string {
  const summary = summarizeRun(records);
  return answer !== undefined && summary?.isCommitted === true && summary.ending === "needs_input" &&
    ofKind(records, "answer").at(-1)?.text !== answer;
}

/** Takes a run as far as it can go, and returns its records. */
export async function advanceRun(plan: RunPlan, context: RunContext): Promise<readonly JournalRecord[]> {
  const { task, model, folder } = plan;
  using journal = new Journal(folder, model.redact);
  const { records } = journal;
  refuseOtherJournal(plan, records);
  if (records.length) journal.noteTails();
  if (takesAnswer(records, context.answer)) journal.append({ kind: "answer", text: context.answer });
  if (summarizeRun(records)?.isCommitted) return records;

  const sandbox = await context.sandbox();
  const workspace = new Workspace(task, sandbox, folder, records);
  const { confinement } = sandbox;
  if (records.length) journal.append({ kind: "resume", confinement });
  else {
    const identity = {
      format: JOURNAL_FORMAT,
      metacog_version: manifest.version,
      run_id: crypto.randomUUID(),
    } as const;
    journal.append({ kind: "start", ...identity, ...termsOf(plan), confinement });
    journal.noteTails();
  }
  workspace.layOut();
  await using fileTools = sandbox.open(workspace.room, task.rules.writable !== undefined);
  const campaignLimitReached = (): PauseReason | undefined => context.campaignLimitReached(spendingOf(records));
  await loop({
    journal,
    model,
    limits: task.limits,
    campaignLimitReached,
    callTool: (call) => callTool(call, records, { workspace, fileTools }),
    runAgent: task.agent && (() => takeTurn({ records, workspace, model, campaignLimitReached })),
    judge: () => verdictOn(records, workspace, model.redact),
  });
  return records;
}
