/**
 * What can be known of a task only once there is a sandbox, and still before a model is asked anything.
 *
 * @module
 */
import { Buffer } from "node:buffer";
import { InputError, shown } from "../../errors.ts";
import { HostError } from "../host_error.ts";
import type { JournalRecord } from "../journal/records.ts";
import { summarizeRun } from "../journal/summary.ts";
import type { Sandbox } from "../room/confinement.ts";
import { Workspace } from "../room/workspace.ts";
import type { Task } from "../task.ts";
import { faultsOfClaim } from "./acceptance.ts";
import { checkBeforeWork, needsEndMark, runChecker, shortfallOfCheck, showsItsEnd, whyNotStarted } from "./checker.ts";

const HOW_TO_SHOW_THE_END =
  `Nothing was run. Print PASS as the whole last line, from the process that loads the agent's code.
  Or add one of these to accept:
  "last_line": "TEXT"       the script prints this last
  "tests": N                a test runner's summary must show at least N passed
  "trust_exit_code": true   the checker runs none of the agent's code`;

/** How a source file ends its process at once with 0. */
const EARLY_EXITS: [RegExp, string][] = [
  [/\.py$/, "import os; os._exit(0)"],
  [/\.[cm]?[jt]s$/, "(globalThis.Deno ?? process).exit(0);"],
  [/\.(ba)?sh$/, "exit 0"],
  [/\.rb$/, "exit!(0)"],
];
const MUST_COME_FIRST = /^([^]*from __future__ .*\n|#!.*\n)?/;

/** Refuses a task whose commands cannot be confined, or whose check could be passed without doing the work. */
export async function preflight(
  runs: readonly { task: Task; records: readonly JournalRecord[] }[],
  openSandbox: () => Promise<Sandbox>,
  onNote?: (text: string) => void,
): Promise<void> {
  const open = runs.filter(({ records }) => !summarizeRun(records)?.isCommitted);
  for (const task of new Set(open.map((run) => run.task))) {
    const { command, files, baseline } = task.criterion;
    const writes = task.agent || task.tools.some((tool) => ["write", "edit", "exec"].includes(tool));
    if (Object.keys(files ?? {}).length && !writes) {
      throw new InputError(
        `${task.file}: accept.files expects files, but write is not granted`,
        'Add "write" to tools.',
      );
    }
    const runsCode = task.agent || task.tools.includes("exec") || (task.isCoding && command);
    if (!runsCode && !command && !files && !baseline) continue;
    const sandbox = await openSandbox();
    if (runsCode && sandbox.confinement.kind === "deno_permissions") {
      throw new InputError(
        `${task.file}: this run starts commands, which Deno's permissions cannot confine (${sandbox.confinement.note})`,
        "It needs bubblewrap, on Linux: apt-get install bubblewrap. Nothing was run.",
      );
    }
    await tryCheck(new Workspace(task, sandbox, sandbox.scratch, []), onNote).catch((error) => {
      throw error instanceof HostError ? new InputError(`${task.file}: ${error.message}`, "Nothing was run.") : error;
    });
  }
}

async function tryCheck(workspace: Workspace, onNote?: (text: string) => void): Promise<void> {
  const { file, criterion } = workspace.task;
  const check = criterion.command && await checkBeforeWork(workspace);
  const showsEnd = !check || showsItsEnd(workspace, check);
  const passes = !check || (check.exit_code === 0 && !(showsEnd && await shortfallOfCheck(workspace, check, "")));
  if (criterion.judgesClaim && passes && (await faultsOfClaim("", workspace)).length === 0) {
    throw new InputError(
      `${file}: the check passes before any work is done, so it proves nothing`,
      "Give accept a condition that fails on the room as it is. Nothing was run.",
    );
  }
  if (!check) return;
  const obstacle = whyNotStarted(workspace, check);
  if (obstacle) {
    const problem = `${file}: before any work, the checker could not be started: ${obstacle}`;
    const sees = "A checker sees the room, the system's programs and each --mount.";
    if (!showsEnd) {
      throw new InputError(
        problem,
        `${sees} Nothing was run. If the work is to put that right, give accept "last_line" or "tests".`,
      );
    }
    onNote?.(`note: ${problem}. Unless the work puts that right, the outcome is unknown. ${sees}`);
  }
  if (showsEnd && !passes && needsEndMark(workspace, check) && await passesEarlyExit(workspace)) {
    throw new InputError(
      `${file}: the checker passes work that does nothing but exit with 0`,
      "Print the last line from the process that loads the agent's code, and not from a script around it, or check " +
        "what that code prints. Nothing was run.",
    );
  }
  if (showsEnd) return;
  const said = check.output ? ` (it ended with: ${shown(check.output.split("\n").at(-1))})` : "";
  throw new InputError(
    `${file}: accept.command prints neither a test summary nor a last line PASS${said}, so an early exit with 0 would look like a pass`,
    HOW_TO_SHOW_THE_END,
  );
}

/** Tries the checker on a room whose writable source files all exit at once. */
async function passesEarlyExit(workspace: Workspace): Promise<boolean> {
  const spoilt = [...workspace.original].flatMap(([path, file]) => {
    const exit = workspace.task.rules.isWritable(path) && EARLY_EXITS.find(([name]) => name.test(path))?.[1];
    if (!exit) return [];
    const bytes = Buffer.from(new TextDecoder().decode(file.bytes).replace(MUST_COME_FIRST, `$&${exit}\n`));
    return [[path, { ...file, bytes }] as const];
  });
  if (spoilt.length === 0) return false;
  const check = await runChecker(workspace, new Map([...workspace.original, ...spoilt]), "");
  return check.exit_code === 0 && !await shortfallOfCheck(workspace, check, "");
}
