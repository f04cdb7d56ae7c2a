import { messageOf } from "../../errors.ts";
import { HostError } from "../host_error.ts";
import type { Request } from "./child/main.ts";

/** How to start the process of a room. */
export interface Launch {
  program: string;
  args: string[];
  cwd: string;
  /** The whole environment. Nothing is inherited. */
  env: Record<string, string>;
}

interface Running {
  requests: WritableStreamDefaultWriter<Uint8Array>;
  responses: ReadableStreamDefaultReader<string>;
  /** Its stderr, once it has ended. */
  complaint: Promise<string>;
}

/** The parent's end of a room's process. It starts with the first request. */
export class RoomProcess implements AsyncDisposable {
  #running?: Running;

  constructor(private readonly launch: Launch) {}

  async ask<Answer>(request: Request): Promise<Answer> {
    const { requests, responses, complaint } = this.#running ??= start(this.launch);
    // A write to a process that has died shows up as the end of its output.
    await requests.write(new TextEncoder().encode(`${JSON.stringify(request)}\n`)).catch(() => {});
    let line = "";
    while (!line.endsWith("\n")) {
      const { done, value } = await responses.read();
      if (done) throw new HostError(`the room's process ended: ${(await complaint).split("\n")[0] || "it was killed"}`);
      line += value;
    }
    return JSON.parse(line);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.#running?.requests.close().catch(() => {});
    await this.#running?.complaint;
    await this.#running?.responses.cancel();
  }
}

// Not node:child_process, which rewrites a command line that names the Deno binary.
function start({ program, ...options }: Launch): Running {
  const pipes = { stdin: "piped", stdout: "piped", stderr: "piped" } as const;
  try {
    const child = new Deno.Command(program, { ...options, ...pipes, clearEnv: true }).spawn();
    return {
      requests: child.stdin.getWriter(),
      responses: child.stdout.pipeThrough(new TextDecoderStream()).getReader(),
      complaint: Promise.all([new Response(child.stderr).text(), child.status]).then(([text]) => text.trim()),
    };
  } catch (error) {
    throw new HostError(`the room's process could not be started: ${messageOf(error)}`);
  }
}
