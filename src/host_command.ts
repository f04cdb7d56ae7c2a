/**
 * Runs a command on the host, outside any room: with a time limit, bounded output and no credentials in its
 * environment. It needs a POSIX `sh`.
 *
 * ```ts
 * import assert from "node:assert/strict";
 *
 * const result = await runHostCommand("echo ok", { cwd: ".", seconds: 30 });
 * assert.deepEqual([result.code, result.stdout], [0, "ok\n"]);
 * ```
 *
 * @module
 */
import { spawn } from "node:child_process";
import { once } from "node:events";
import type { Readable } from "node:stream";
import { InputError, messageOf } from "./errors.ts";

export interface HostCommandOptions {
  cwd: string;
  seconds: number;
  /** Added to the environment, after credentials have been taken out of it. */
  env?: Record<string, string>;
  /** How much of each of stdout and stderr is kept. The default is 1 MiB. */
  maxBytes?: number;
}

export interface HostCommandResult {
  /** Null when the time limit or a signal ended the command. 127 means that the program was not found. */
  code: number | null;
  isTimedOut: boolean;
  stdout: string;
  stderr: string;
  /** Whether stdout went past `maxBytes`, so that only its start is here. */
  isTruncated: boolean;
}

const CREDENTIAL_NAME = /(^|_)(API_?KEY|KEY|TOKEN|SECRET|PASSWORD|CREDENTIALS?)$/i;
const LONGEST_TIMER_MS = 2 ** 31 - 1;
const DRAIN_MS = 1000;

// The command leads its own process group. A watcher in that group kills all of it when our pipe closes,
// which also happens if this process is itself killed.
const WITH_WATCHER = 'exec 3<&0 </dev/null; (read _ <&3; kill -s KILL 0) >/dev/null 2>&1 & exec "$@" 3<&-';

/** Text is run by `sh`; a list is a program and its arguments, with no shell expansion. */
export async function runHostCommand(
  command: string | readonly string[],
  { cwd, seconds, env = {}, maxBytes = 2 ** 20 }: HostCommandOptions,
): Promise<HostCommandResult> {
  const words = typeof command === "string" ? ["/bin/sh", "-c", command] : command;
  const child = spawn("/bin/sh", ["-c", WITH_WATCHER, "sh", ...words], {
    cwd,
    env: { ...withoutCredentials(), ...env },
    detached: true,
  });
  await once(child, "spawn").catch((error) => {
    throw new InputError(`a command could not be started in ${cwd}: ${messageOf(error)}`);
  });
  const output = Promise.all([keepStart(child.stdout, maxBytes), keepStart(child.stderr, maxBytes)]);

  let isTimedOut = false;
  const limit = setTimeout(() => {
    isTimedOut = true;
    child.stdin.destroy();
    child.kill("SIGKILL");
  }, Math.min(seconds * 1000, LONGEST_TIMER_MS));
  const [code] = await once(child, "exit");
  clearTimeout(limit);
  child.stdin.destroy();

  // A daemon that left the group could hold the pipes open for ever.
  const drain = setTimeout(() => [child.stdout, child.stderr].forEach((pipe) => pipe.destroy()), DRAIN_MS);
  const [stdout, stderr] = await output;
  clearTimeout(drain);
  return {
    code: isTimedOut ? null : code,
    isTimedOut,
    stdout: stdout.text,
    stderr: stderr.text,
    isTruncated: stdout.isTruncated,
  };
}

/** Whether a variable is named like a key, a token or a password. */
export function isCredential(name: string): boolean {
  return CREDENTIAL_NAME.test(name);
}

function withoutCredentials(): Record<string, string> {
  return Object.fromEntries(Object.entries(Deno.env.toObject()).filter(([name]) => !isCredential(name)));
}

// The rest is read and dropped, so that a talkative command never blocks on a full pipe.
async function keepStart(pipe: Readable, maxBytes: number): Promise<{ text: string; isTruncated: boolean }> {
  const decoder = new TextDecoder();
  let text = "";
  let size = 0;
  pipe.on("data", (chunk: Uint8Array) => {
    if (size < maxBytes) text += decoder.decode(chunk.subarray(0, maxBytes - size), { stream: true });
    size += chunk.length;
  });
  await once(pipe, "close");
  return { text, isTruncated: size > maxBytes };
}
