/**
 * Runs a job inside bubblewrap. An ordinary user has no cgroup to give it, so its use is watched from outside.
 *
 * @module
 */
import { findProgram } from "../commands.ts";
import { HostError } from "../host_error.ts";
import { asFirstProcess, type Job, type JobResult, OUTPUT_BYTES, STARTED, WATCH_MILLISECONDS } from "./job.ts";
import { askShell, spawn } from "./process.ts";
import type { CommandLimits } from "./records.ts";
import { bubblewrapArgs } from "./view.ts";

// A process may end between any two looks at it, so errors are no news.
const USE = `cat "$1"/proc/[0-9]*/status; stat -f -c 'Blocks: %b %f %S' "$1/tmp" "$1/dev"`;

export function bubblewrap(): string {
  const program = findProgram("bwrap");
  if (!program) throw new HostError("bwrap is not on the PATH");
  return program;
}

export async function runInBubblewrap({ view, words, env, input = "", limits, signal }: Job): Promise<JobResult> {
  // Bubblewrap names the job's first process on stdout, before the job prints anything.
  const confined = [bubblewrap(), "--info-fd", "3", ...bubblewrapArgs(view, asFirstProcess(words))];
  const child = spawn({ program: "/bin/sh", args: ["-c", 'exec "$@" 3>&1', "sh", ...confined], cwd: "/", env });
  const fed = new Blob([input]).stream().pipeTo(child.stdin).catch(() => {});
  const printed = { stdout: "", stderr: "" };
  let firstProcess: number | undefined;
  let exceeded: JobResult["exceeded"] = null;
  const stop = (limit: JobResult["exceeded"]): void => {
    if (!limit || exceeded) return;
    exceeded = limit;
    try {
      Deno.kill(firstProcess ?? child.pid, "SIGKILL");
    } catch (error) {
      if (!(error instanceof Deno.errors.NotFound)) throw error;
    }
  };
  const collect = async (name: keyof typeof printed): Promise<void> => {
    for await (const text of child[name].pipeThrough(new TextDecoderStream())) {
      if (printed.stdout.length + printed.stderr.length > OUTPUT_BYTES) stop("output");
      else printed[name] += text;
      if (firstProcess || !printed.stdout.includes(STARTED)) continue;
      const [info] = printed.stdout.split(STARTED, 1);
      firstProcess = JSON.parse(info!)["child-pid"];
      printed.stdout = printed.stdout.slice(info!.length + STARTED.length);
    }
  };
  const deadline = performance.now() + limits.seconds * 1000;
  const watch = setInterval(() => {
    if (performance.now() > deadline || signal?.aborted) stop("time");
    else if (firstProcess && !exceeded) stop(limitPassed(firstProcess, limits));
  }, WATCH_MILLISECONDS);
  const ended = child.status.finally(() => clearInterval(watch));
  const [{ code }] = await Promise.all([ended, collect("stdout"), collect("stderr"), fed]);
  if (!firstProcess && !exceeded) throw new HostError(`the room could not be set up: ${printed.stderr.trim()}`);
  return { ...printed, ...!firstProcess && { stdout: "" }, exit_code: exceeded ? null : code, exceeded };
}

/** Adds up what the processes of a job use. Files in its `/tmp` and `/dev` are memory too. */
function limitPassed(firstProcess: number, limits: CommandLimits): JobResult["exceeded"] {
  const { stdout } = askShell(USE, `/proc/${firstProcess}/root`);
  const total = (field: string): number =>
    [...stdout.matchAll(new RegExp(`^${field}:\\s*(\\d+)`, "gm"))].reduce((sum, [, value]) => sum + Number(value), 0);
  if (total("Threads") > limits.processes) return "processes";
  let bytes = 1024 * (total("RssAnon") + total("RssShmem") + total("VmSwap"));
  for (const [, all, free, size] of stdout.matchAll(/^Blocks: (\d+) (\d+) (\d+)$/gm)) {
    bytes += (Number(all) - Number(free)) * Number(size);
  }
  return bytes > limits.memory_mb * 2 ** 20 ? "memory" : null;
}
