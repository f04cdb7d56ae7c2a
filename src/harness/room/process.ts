import { messageOf } from "../../errors.ts";
import { HostError } from "../host_error.ts";
import type { Request } from "./child/main.ts";

/** How to start a process. */
export interface Launch {
  program: string;
  args: string[];
  cwd: string;
  /** The whole environment. Nothing is inherited. */
  env: Record<string, string>;
  /** Called once it has ended. It may return why, if stderr does not say. */
  onEnd?(): string;
}

interface Running {
  child: Deno.ChildProcess;
  requests: WritableStreamDefaultWriter<Uint8Array>;
  responses: ReadableStreamDefaultReader<string>;
  /** Its stderr, once it has ended. */
  complaint: Promise<string>;
}

// No file tool takes nearly so long, but a virtual machine can hang.
const ANSWER_MILLISECONDS = 300_000;

/** The parent's end of the process that runs a room's file tools. It starts with the first request. */
export class RoomProcess implements AsyncDisposable {
  #running?: Running;

  constructor(private readonly launch: () => Launch) {}

  async ask<Answer>(request: Request): Promise<Answer> {
    const { child, requests, responses, complaint } = this.#running ??= start(this.launch());
    const limit = setTimeout(() => child.kill("SIGKILL"), ANSWER_MILLISECONDS);
    // A write to a process that has died shows up as the end of its output.
    await requests.write(new TextEncoder().encode(`${JSON.stringify(request)}\n`)).catch(() => {});
    let line = "";
    while (!line.endsWith("\n")) {
      const { done, value } = await responses.read();
      if (done) break;
      line += value;
    }
    clearTimeout(limit);
    if (line.endsWith("\n")) return JSON.parse(line);
    throw new HostError(`the room's process ended: ${(await complaint).split("\n")[0] || "it was killed"}`);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.#running?.requests.close().catch(() => {});
    await this.#running?.complaint;
    await this.#running?.responses.cancel();
  }
}

/** Starts a process with three pipes. Not node:child_process, which rewrites a command line that names Deno. */
export function spawn({ program, args, cwd, env }: Launch): Deno.ChildProcess {
  try {
    const pipes = { stdin: "piped", stdout: "piped", stderr: "piped" } as const;
    return new Deno.Command(program, { args, cwd, env, ...pipes, clearEnv: true }).spawn();
  } catch (error) {
    throw new HostError(`the room's process could not be started: ${messageOf(error)}`);
  }
}

/** For a look at `/proc` or `/dev`. Deno refuses those to a process that lacks any permission, as the command line does. */
export function askShell(script: string, ...args: string[]): { success: boolean; stdout: string } {
  const options = { args: ["-c", script, "sh", ...args], env: { PATH: "/usr/bin:/bin" }, clearEnv: true };
  const { success, stdout } = new Deno.Command("/bin/sh", options).outputSync();
  return { success, stdout: new TextDecoder().decode(stdout) };
}

function start(launch: Launch): Running {
  const child = spawn(launch);
  return {
    child,
    requests: child.stdin.getWriter(),
    responses: child.stdout.pipeThrough(new TextDecoderStream()).getReader(),
    complaint: Promise.all([new Response(child.stderr).text(), child.status])
      .then(([text]) => `${launch.onEnd?.() ?? ""}\n${text}`.trim()),
  };
}
