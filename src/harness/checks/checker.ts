/**
 * The command under `accept`. It gets a fresh copy of the room, so nothing that it leaves can reach the agent.
 *
 * @module
 */
import { runDeclared, wordsOf } from "../commands.ts";
import { type Files, withCopy } from "../room/files.ts";
import { endOf } from "../room/job.ts";
import type { CommandEnd, CommandLimits } from "../room/records.ts";
import type { Workspace } from "../room/workspace.ts";
import type { Task } from "../task.ts";

const KEPT_CHARACTERS = 200_000;

/** A checker that may run the agent's code is confined like that code. */
export function isCheckerConfined({ isCoding, agent, criterion }: Task): boolean {
  return criterion.command !== undefined && (isCoding || agent !== undefined);
}

export function checkerLimits({ commandLimits, criterion }: Task): CommandLimits {
  return { ...commandLimits, seconds: criterion.command_seconds, output_characters: KEPT_CHARACTERS };
}

export async function runChecker(workspace: Workspace, files: Files, answer: string): Promise<CommandEnd> {
  const { task } = workspace;
  const [command, limits, env] = [task.criterion.command!, checkerLimits(task), { METACOG_ANSWER: answer }];
  if (isCheckerConfined(task)) {
    const mounts = command.paths.map((path) => ({ source: path, target: path }));
    const confined = { words: wordsOf(command), env, mounts, limits };
    return await workspace.onCopy(files, confined, (result) => endOf(result, limits));
  }
  const result = await withCopy(files, (cwd) => runDeclared(command, { cwd, seconds: limits.seconds, env }));
  return endOf({ ...result, exit_code: result.code, exceeded: result.isTimedOut ? "time" : null }, limits);
}
