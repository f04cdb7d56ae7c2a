/**
 * The room's process: one JSON request a line on stdin, one JSON response a line on stdout. It ends when stdin does.
 * This folder is copied out and run alone, so it imports nothing from elsewhere.
 *
 * @module
 */
import { Refusal } from "./paths.ts";
import { type Output, tools } from "./tools.ts";

export type Request = { tool: string; path: string; text: string; replacement?: string } | {
  probe: { outside: string; link: string };
};
export type ToolResponse = Output & { status: "ok" | "error" };

async function respond(request: Request): Promise<ToolResponse | Record<string, boolean>> {
  if ("probe" in request) return probe(request.probe);
  try {
    return { status: "ok", ...await tools[request.tool]!(request.path, request.text, request.replacement) };
  } catch (error) {
    // Anything else, such as a full disk, is the host's fault. It ends this process, and the run is paused.
    if (!(error instanceof Refusal)) throw error;
    return { status: "error", findings: [], note: error.message };
  }
}

// Goes around the tools' own rule for paths, to see what the confinement alone refuses.
function probe({ outside, link }: { outside: string; link: string }): Record<string, boolean> {
  const fails = (attempt: () => unknown): boolean => {
    try {
      attempt();
      return false;
    } catch {
      return true;
    }
  };
  const isDenied = (name: "net" | "run"): boolean => Deno.permissions.querySync({ name }).state === "denied";
  return {
    read_outside: fails(() => Deno.readFileSync(outside)),
    read_through_symlink: fails(() => Deno.readFileSync(link)),
    write_outside_work: fails(() => Deno.writeTextFileSync("probe.txt", "")),
    environment: fails(() => Deno.env.toObject()),
    network_permission: isDenied("net"),
    subprocess_permission: isDenied("run"),
  };
}

let pending = "";
for await (const text of Deno.stdin.readable.pipeThrough(new TextDecoderStream())) {
  const lines = (pending + text).split("\n");
  pending = lines.pop()!;
  for (const line of lines) console.log(JSON.stringify(await respond(JSON.parse(line))));
}
