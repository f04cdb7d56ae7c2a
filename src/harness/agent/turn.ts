/**
 * A command-line agent's turn. It leaves two records: `agent`, with all that happened, and the `end` that follows from
 * it. A turn that is cut off leaves none, and is taken again from the same files.
 *
 * @module
 */
import { join } from "node:path";
import { InputError } from "../../errors.ts";
import type { Model } from "../../model/model.ts";
import { runLimitReached, stop } from "../budgets.ts";
import { HostError } from "../host_error.ts";
import { type Entry, type EntryOf, type JournalRecord, type Limits, ofKind } from "../journal/records.ts";
import { type PauseReason, progressOf, type StopReason } from "../journal/records.ts";
import { type Spending, spendingOf } from "../journal/summary.ts";
import { discard, reclaim } from "../room/files.ts";
import { couldNotStart, describeEnd, type JobResult } from "../room/job.ts";
import type { Workspace } from "../room/workspace.ts";
import { jsonFilesIn, readResult } from "./leavings.ts";
import { type CountedTranscript, countFile, findTranscript, type Search } from "./transcript.ts";

export interface Turn {
  records: readonly JournalRecord[];
  workspace: Workspace;
  model: Model;
  campaignLimitReached(): PauseReason | undefined;
}

/** The agent's own folder, as it sees it. */
const OWN = "/metacog/agent";
const [RESULT, TRANSCRIPT] = ["result.json", "transcript.json"];
/** EX_TEMPFAIL of sysexits.h: the fault is not the agent's, and the run is to be tried again later. */
const TRY_LATER = 75;
const BUDGET_MILLISECONDS = 1000;
const ANSWER_CHARACTERS = 32_000;

export async function takeTurn(turn: Turn): Promise<Entry> {
  const { records, workspace: { task } } = turn;
  const last = progressOf(records).at(-1)!;
  if (last.kind === "agent") return endAfter(last, task.limits, spendingOf(records));
  const stopReason = runLimitReached(task.limits, records);
  if (stopReason) return stop(stopReason);
  const pauseReason = turn.campaignLimitReached();
  if (pauseReason) return { kind: "pause", reason: pauseReason, detail: "" };
  const scratch = Deno.makeTempDirSync({ dir: turn.workspace.sandbox.scratch });
  try {
    return await runAgent(turn, scratch);
  } finally {
    await discard(scratch);
  }
}

async function runAgent({ records, workspace, model }: Turn, scratch: string): Promise<EntryOf<"agent">> {
  const { agent, limits, commandLimits } = workspace.task;
  const own = join(scratch, "agent");
  Deno.mkdirSync(join(own, "home"), { recursive: true });
  const count = (path: string): Promise<CountedTranscript | undefined> => countFile(path, scratch, model.prices);
  const spent = spendingOf(records);
  const watch = watchBudget(async () => {
    // The agent may be in the middle of writing it.
    const sofar = await count(join(own, TRANSCRIPT)).catch(() => undefined);
    const { steps, cost } = sofar?.counts ?? {};
    return overBudget(limits, { steps: spent.steps + (steps ?? 0), cost: (spent.cost ?? 0) + (cost ?? 0) }) && sofar;
  });

  const prompt = promptOf(records);
  const files = { METACOG_RESULT: join(OWN, RESULT), METACOG_TRANSCRIPT: join(OWN, TRANSCRIPT) };
  const command = {
    words: ["sh", "-c", agent!.command],
    env: { HOME: join(OWN, "home"), ...agent!.env, ...files, METACOG_PROMPT: prompt, METACOG_MODEL: model.name },
    input: prompt,
    mounts: [{ source: own, target: OWN, isWritable: true }],
    hasNetwork: agent!.hasNetwork,
    limits: { ...commandLimits, seconds: limits.seconds - records.at(-1)!.seconds },
    signal: watch.signal,
  };
  let search: Search = {};
  const result = await workspace.run(command, async (room, before) => {
    const overspent = await watch.stop();
    await reclaim(own);
    const elsewhere = (): string[] => [...jsonFilesIn(own), ...jsonFilesIn(room, (path) => !before.has(path))];
    search = await findTranscript(join(own, TRANSCRIPT), elsewhere, count);
    search.transcript ??= overspent;
  }).finally(watch.stop);

  const { exit_code, exceeded, changes, stdout, stderr } = result;
  const answers = ofKind(records, "answer").length;
  for (
    const [name, text] of Object.entries({
      "stdout.txt": stdout,
      "stderr.txt": stderr,
      [TRANSCRIPT]: search.transcript?.text,
    })
  ) {
    const path = join(workspace.folder, answers ? `answer-${answers}-${name}` : name);
    if (text !== undefined) Deno.writeTextFileSync(path, model.redact(text));
  }
  const counts = search.transcript?.counts ?? null;
  const has_worked = changes?.length !== 0 || Boolean(counts?.steps);
  const how = watch.signal.aborted
    ? "passed its budget"
    : describeEnd({ exit_code, exceeded }, { ...commandLimits, seconds: limits.seconds });
  const failure = exit_code !== 0 &&
    `the agent ${how}${exceeded || !stderr.trim() ? "" : `: ${lastLine(stderr).slice(0, 300)}`}`;
  if (exit_code === TRY_LATER) throw new HostError(`${failure}`);
  if (couldNotStart(exit_code) && !has_worked) {
    throw new HostError(`${failure}; it sees only the system's programs and each --mount`);
  }
  const { stated, problem } = statedEnding(join(own, RESULT), result);
  const note = [failure, problem, search.problem, result.note].filter(Boolean).join("; ").toWellFormed();
  return {
    kind: "agent",
    exit_code,
    exceeded,
    stated,
    is_unreadable: Boolean(problem),
    has_worked,
    counts,
    changes,
    note,
  };
}

/** What the agent wrote as its result, or else what its exit says. */
function statedEnding(
  path: string,
  { exit_code, stdout }: JobResult,
): Pick<EntryOf<"agent">, "stated"> & { problem?: string } {
  try {
    const given = readResult(path);
    if (!given && exit_code !== 0) return { stated: null };
    const text = (given?.answer ?? lastLine(stdout).replaceAll("\0", "")).slice(0, ANSWER_CHARACTERS).toWellFormed();
    return { stated: { ending: given?.ending ?? "done", text, confidence: given?.confidence ?? null } };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return { stated: null, problem: error.message };
  }
}

/** The task, with each question that the agent has asked and the user's answer. */
function promptOf(records: readonly JournalRecord[]): string {
  return records.flatMap((record) => {
    if (record.kind === "start") return record.prompt;
    if (record.kind === "end") return `You asked: ${record.text}`;
    return record.kind === "answer" ? `The user answers: ${record.text}` : [];
  }).join("\n\n");
}

function lastLine(text: string): string {
  return text.trimEnd().slice(text.trimEnd().lastIndexOf("\n") + 1).trim();
}

/** Looks now and then, and aborts its signal on a find. `stop` gives the find. */
function watchBudget<T>(look: () => Promise<T | undefined>): { signal: AbortSignal; stop(): Promise<T | undefined> } {
  const controller = new AbortController();
  let looking: Promise<T | undefined> = Promise.resolve(undefined);
  const timer = setInterval(() => {
    looking = looking.then(async (found) => {
      if ((found ??= await look())) controller.abort();
      return found;
    });
  }, BUDGET_MILLISECONDS);
  return {
    signal: controller.signal,
    stop() {
      clearInterval(timer);
      return looking;
    },
  };
}

function overBudget(limits: Limits, { steps, cost }: Pick<Spending, "steps" | "cost">): StopReason | undefined {
  if (steps > limits.steps) return "step_budget";
  if (limits.cost !== null && cost === null) return "cost_unknown";
  if (limits.cost !== null && cost! > limits.cost) return "cost_budget";
}

function endAfter({ exceeded, stated, is_unreadable }: EntryOf<"agent">, limits: Limits, spending: Spending): Entry {
  const passed = overBudget(limits, spending);
  if (passed && passed !== "cost_unknown") return stop(passed);
  if (exceeded) return stop(exceeded === "time" ? "time_budget" : "agent_limit");
  if (!stated) return stop(is_unreadable ? "unreadable_replies" : "agent_error");
  return passed ? stop(passed) : { kind: "end", ...stated, stop_reason: null };
}
