import { setTimeout } from "node:timers";
import { existsSync } from "node:fs";
import type { Command } from "@commander-js/extra-typings";
import { InputError } from "../errors.ts";
import { counted } from "../text/words.ts";
import type { Ended } from "../watch/mod.ts";
import { collect, positiveNumber, storeOption } from "./options.ts";
import { print, say } from "./output.ts";

export function register(program: Command): void {
  program.command("watch")
    .description("follow coding agents as they work, and check what they hand back")
    .argument("[paths...]", "files or folders of logs (default: this project's, in the agents' usual folders)")
    .option("--check <command>", "run this on a snapshot of the project after each turn that changed it")
    .option("--timeout <seconds>", "how long one check may take", positiveNumber, 600)
    .option("--mount <path>", "let the confined check read this too, such as a toolchain (repeatable)", collect)
    .option("--unconfined", "where the check cannot be confined, run the agent's code with your own rights")
    .addOption(storeOption())
    .action(async (paths, { store, check: command, timeout, mount, unconfined }) => {
      const missing = paths.find((path) => !existsSync(path));
      if (missing !== undefined) throw new InputError(`${missing}: no such file or folder`, "Check the path.");
      if (command === undefined && (mount || unconfined)) throw new InputError("--mount and --unconfined need --check");
      const stop = new AbortController();
      for (const name of ["SIGINT", Deno.build.os === "windows" ? "SIGBREAK" : "SIGTERM"] as const) {
        Deno.addSignalListener(name, () => {
          stop.abort();
          // A check that is still running is not waited for. The next watch runs it again.
          setTimeout(Deno.exit, 3000).unref();
        });
      }
      const notes = new Set<string>();
      const { watch } = await import("../watch/mod.ts");
      await watch({
        store,
        paths,
        project: Deno.cwd(),
        check: command === undefined
          ? undefined
          : { command, seconds: timeout, mounts: mount, mayRunUnconfined: unconfined },
        signal: stop.signal,
        onReady: (n) =>
          say(
            `Watching ${paths.join(", ") || "this project's agents"}: ${
              counted(n, "conversation")
            } so far. Stop with Ctrl-C.`,
          ),
        onTurn: (turn) => print(`${lineOf(turn).replace(/\p{Cc}/gu, "?")}\n`),
        note(message) {
          if (notes.size > 1000) notes.clear();
          if (notes.size < notes.add(message).size) say(`note: ${message}`);
        },
      });
    });
}

const EVIDENCE = {
  passed: "its last tests passed",
  failed: "its last tests failed",
  stale: "it edited after its last tests",
  none: "no test run was recognised",
};
const BEFORE = { success: "It passed before.", failure: "It failed before.", unknown: "" };

function lineOf({ seen, row, result, before = "unknown" }: Ended): string {
  const time = new Date(seen.endedAt ?? Date.now()).toTimeString().slice(0, 8);
  const work = [
    row.is_interrupted && "interrupted",
    row.n_edits ? counted(row.n_edits, "edit") : "no edits of code",
    (row.n_edits || row.n_checks) && (row.evidence ? EVIDENCE[row.evidence] : "its tests' result cannot be read"),
  ].filter(Boolean).join(", ");
  const outcome = result ? ` ${result.outcome.toUpperCase()}: ${result.reason}. ${BEFORE[before]}` : "";
  const who = [row.project, row.model, `${row.episode_id} turn ${row.turn}`].filter(Boolean).join("  ");
  return `${time}  ${who}: ${work}.${outcome}`.trimEnd();
}
