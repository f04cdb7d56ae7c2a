/**
 * A job is one confined command: an `exec` call, a checker or a command-line agent.
 *
 * @module
 */
import type { CommandEnd, CommandLimits } from "./records.ts";
import type { View } from "./view.ts";

export interface Job {
  view: View;
  /** The program and its arguments. */
  words: string[];
  /** The whole environment. */
  env: Record<string, string>;
  input?: string;
  limits: CommandLimits;
  /** Ends the job as if its time were up. */
  signal?: AbortSignal;
}

/** When this is returned, no process of the job is left. */
export interface JobResult extends Omit<CommandEnd, "output"> {
  stdout: string;
  stderr: string;
}

/** A job that prints more than this is ended. */
export const OUTPUT_BYTES = 64 * 2 ** 20;
export const WATCH_MILLISECONDS = 50;
/** The first line of a job's stdout. Without it, the confinement failed, and not the command. */
export const STARTED = "metacog: started\n";

// The first process of the job's namespace: when it ends, the kernel ends all the others. No file may pass 1 GiB.
// dash and bash name the limit on processes differently. It is only a backstop, and does not bind root.
const FIRST_PROCESS = `
{ ulimit -c 0; ulimit -f 2097152; ulimit -p 4096 || ulimit -u 4096; echo 1000 >/proc/self/oom_score_adj; } 2>/dev/null
printf '${STARTED}' || exit
(exec "$@")
exit $?`;

/** What follows bubblewrap's arguments for the room. */
export function asFirstProcess(words: string[]): string[] {
  return ["--as-pid-1", "/bin/sh", "-c", FIRST_PROCESS, "sh", ...words];
}

/** Whether a shell's exit code says that the program is missing or cannot be run. */
export function couldNotStart(code: number | null): boolean {
  return code === 126 || code === 127;
}

/** A job's end as the journal keeps it. */
export function endOf({ exit_code, exceeded, stdout, stderr }: JobResult, limits: CommandLimits): CommandEnd {
  const text = (stdout + stderr).trimEnd().replaceAll("\0", "\uFFFD");
  const half = Math.floor(limits.output_characters / 2);
  const output = text.length <= limits.output_characters
    ? text
    : `${text.slice(0, half)}\n[${text.length - 2 * half} characters are left out]\n${text.slice(-half)}`;
  return { exit_code, exceeded, output: output.toWellFormed() };
}

/** How a job ended, as the rest of a sentence about it. */
export function describeEnd({ exit_code, exceeded }: Omit<CommandEnd, "output">, limits: CommandLimits): string {
  if (!exceeded) return exit_code === null ? "was ended by a signal" : `exited with ${exit_code}`;
  return {
    time: `ran for more than ${limits.seconds} s`,
    memory: `used more than ${limits.memory_mb} MiB of memory`,
    processes: `started more than ${limits.processes} processes and threads`,
    output: `printed more than ${OUTPUT_BYTES / 2 ** 20} MiB`,
  }[exceeded];
}
