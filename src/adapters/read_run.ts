/**
 * Reads a stored run again where its log lies, to show it. Its text is for the screen, and never for the store.
 *
 * @module
 */
import type { Origin, StoredCall } from "../events/records.ts";
import { failedTestsOfTrial } from "./harbor/failed_tests.ts";
import { isObject } from "./json.ts";
import { sourcesWith } from "./sources.ts";
import { failedTestsIn } from "./swe_bench/grades.ts";
import { outputOf, textOf } from "./transcripts/outputs.ts";
import type { ToolCall } from "./transcripts/steps.ts";
import { type RunSteps, storedSteps } from "./transcripts/stored_steps.ts";
import { argumentsOf, commandOf, filesOf, kindOf } from "./transcripts/tools.ts";

const HOLD_MANY = ["inspect", "tau-bench"];
const SHELF_BYTES = 200e6;

export interface RunText {
  /** The request of each turn, of which the first is the task. Empty where the log does not hold it. */
  requests: string[];
  /** The last thing that the agent said. */
  answer: string;
  steps: StepText[];
  /** The checker's tests that failed; undefined where it kept no list. */
  failedTests?: string[];
}

export interface StepText {
  turn: number;
  step: number;
  time: string | null;
  isSubagent: boolean;
  message: string;
  calls: CallText[];
}

/** A row of the view `calls`, with its text. */
export interface CallText extends StoredCall {
  /** A shell's command, or else a line for each argument. */
  input: string;
  args: Record<string, unknown>;
  /** Undefined if the call has no result. */
  output?: string;
  /** What an editing tool was given. */
  files?: string[];
}

/**
 * Undefined if the files no longer hold the run, or their source has no transcripts. Files that cannot be read are
 * an `InputError`.
 */
export async function readRun(origin: Origin, shelf?: Shelf): Promise<RunText | undefined> {
  const { source, paths, key } = origin;
  const run = (await (shelf && HOLD_MANY.includes(source!) ? shelf.runsIn(origin) : runsIn(origin, key))).get(key);
  if (!run) return undefined;

  const stored = storedSteps(run);
  let nCalls = 0;
  const steps = run.steps.map(({ message, isSubagent = false, calls = [] }, index): StepText => {
    const { turn, step, responded_at: time } = stored.responses[index]!;
    const shown = calls.map((call) => ({ ...stored.calls[nCalls++]!, ...textOfCall(call) }));
    return { turn, step, time, isSubagent, message: textOf(message), calls: shown };
  });
  const task = run.task ?? undefined;
  return {
    requests: (run.turns ?? []).map(({ request }) => textOf(request)),
    answer: steps.findLast(({ message, isSubagent }) => message.trim() && !isSubagent)?.message ?? "",
    steps,
    failedTests: source === "harbor"
      ? await failedTestsOfTrial(paths[0]!, task)
      : await failedTestsIn(paths.slice(1), task),
  };
}

/** By their keys: all runs in the files, or just the one that is sought. */
async function runsIn({ source, paths }: Origin, soughtKey?: string): Promise<Map<string, RunSteps>> {
  const runs = new Map<string, RunSteps>();
  // A trial's result leads to its other files.
  const given = source === "harbor" ? paths.slice(0, 1) : paths;
  const records = sourcesWith().find(({ name }) => name === source)?.adapter(given)({
    settings: {},
    namedPaths: paths,
    note: () => {},
    soughtKey,
    onTranscript: (key, transcript) => void (key === (soughtKey ?? key) && runs.set(key, transcript)),
  });
  for await (const _ of records ?? []) if (soughtKey && runs.size) break;
  return runs;
}

/** Keeps the latest files that hold a whole batch, so that they are not read again for each of its runs. */
export class Shelf {
  readonly #files = new Map<string, { bytes: number; runs: Map<string, RunSteps> }>();

  async runsIn(origin: Origin): Promise<Map<string, RunSteps>> {
    const { size, mtime } = Deno.statSync(origin.paths[0]!);
    const stamp = JSON.stringify([origin.paths, size, mtime]);
    if (this.#files.has(stamp)) return this.#files.get(stamp)!.runs;
    let total = size;
    for (const [other, { bytes }] of [...this.#files].reverse()) {
      if ((total += bytes) > SHELF_BYTES) this.#files.delete(other);
    }
    const runs = await runsIn(origin);
    this.#files.set(stamp, { bytes: size, runs });
    return runs;
  }
}

function textOfCall(call: ToolCall): Pick<CallText, "input" | "args" | "output" | "files"> {
  const [kind, args] = [kindOf(call), argumentsOf(call)];
  const asText = (value: unknown): string => typeof value === "string" ? value : JSON.stringify(value, null, 2) ?? "";
  const lines = Object.entries(args).map(([name, value]) => `${name}: ${asText(value)}`);
  // A script of Codex's does more than the commands in it.
  const command = kind === "shell" && call.name !== "exec" ? commandOf(call) : undefined;
  const isData = isObject(call.output) && !Array.isArray(call.output);
  return {
    input: command || lines.join("\n") || asText(call.input),
    args,
    output: call.output === undefined ? undefined : outputOf(call) || (isData ? asText(call.output) : ""),
    files: kind === "edit" || kind === "editor" ? filesOf(call) : undefined,
  };
}
