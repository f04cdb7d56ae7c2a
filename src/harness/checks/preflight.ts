/**
 * What can be known of a task only once there is a sandbox, and still before a model is asked anything.
 *
 * @module
 */
import { InputError } from "../../errors.ts";
import { HostError } from "../host_error.ts";
import type { JournalRecord } from "../journal/records.ts";
import { summarizeRun } from "../journal/summary.ts";
import type { Sandbox } from "../room/confinement.ts";
import { Workspace } from "../room/workspace.ts";
import type { Task } from "../task.ts";
import { judgeClaim } from "./acceptance.ts";
import { isCheckerConfined } from "./checker.ts";

/** Refuses a task whose commands cannot be confined, and a coding task that is passed by doing nothing. */
export async function preflight(
  runs: readonly { task: Task; records: readonly JournalRecord[] }[],
  openSandbox: () => Promise<Sandbox>,
  onNote?: (text: string) => void,
): Promise<void> {
  const open = runs.filter(({ records }) => !summarizeRun(records)?.isCommitted);
  for (const task of new Set(open.map((run) => run.task))) {
    if (!task.isCoding && !task.agent) continue;
    const sandbox = await openSandbox();
    const runsCode = task.agent || task.tools.includes("exec") || isCheckerConfined(task);
    if (runsCode && sandbox.confinement.kind === "deno_permissions") {
      throw new InputError(
        `${task.file}: this run starts commands, which Deno's permissions cannot confine (${sandbox.confinement.note})`,
        "It needs bubblewrap, on Linux: apt-get install bubblewrap. Nothing was run.",
      );
    }
    if (!task.criterion.judgesClaim) continue;
    const workspace = new Workspace(task, sandbox, sandbox.scratch, []);
    const { outcome, reasons, check } = await judgeClaim("", workspace, { isBeforeWork: true }).catch((error) => {
      throw error instanceof HostError ? new InputError(`${task.file}: ${error.message}`, "Nothing was run.") : error;
    });
    if (outcome === "success" && task.isCoding) {
      throw new InputError(
        `${task.file}: the check passes before any work is done, so it proves nothing`,
        "Give accept a condition that fails on the room as it is. Nothing was run.",
      );
    }
    if (outcome !== "unknown") continue;
    onNote?.(
      `note: ${task.file}: before any work, ${reasons[0]}: ${check?.output.split("\n").at(-1)}. Unless the work puts ` +
        "that right, the outcome is unknown. A checker sees the system's programs and each --mount.",
    );
  }
}
