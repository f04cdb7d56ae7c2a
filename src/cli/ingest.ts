import { existsSync } from "node:fs";
import type { Command } from "@commander-js/extra-typings";
import { InputError } from "../errors.ts";
import type { AppendSummary } from "../store/append.ts";
import { runImport } from "./import_summary.ts";
import { positiveNumber, storeOption } from "./options.ts";
import { say, sayError } from "./output.ts";

const MOST_SKIPS_SHOWN = 10;

export function register(program: Command): void {
  program.command("ingest")
    .description("store native events from JSON Lines files")
    .argument("<file...>", "files of events; - is stdin")
    .option("--skip-invalid", "report and leave out each line that cannot be stored, such as a torn one")
    .option("--follow", "keep storing new lines until stopped, also across rotation; implies --skip-invalid")
    .option("--every <seconds>", "with --follow, the least time between two batches", positiveNumber, 2)
    .addOption(storeOption())
    .action(async (files, { store, skipInvalid, follow, every }) => {
      if (follow) return await followOne(store, files, every);
      const { ingestFiles } = await import("../store/ingest.ts");
      await runImport(store, async (note, onProgress) => {
        let skipped = 0;
        const onSkip = (message: string): void => void (++skipped <= MOST_SKIPS_SHOWN && note(`skipped ${message}`));
        const summary = await ingestFiles(store, files, { onProgress, onSkip: skipInvalid && onSkip });
        if (skipped > MOST_SKIPS_SHOWN) note(`skipped ${skipped} lines in all.`);
        return summary;
      });
    });
}

async function followOne(store: string, [path, ...others]: string[], seconds: number): Promise<void> {
  if (others.length) {
    throw new InputError("--follow takes one file", "Run one command for each; they can share a store.");
  }
  const stop = new AbortController();
  for (const name of ["SIGINT", Deno.build.os === "windows" ? "SIGBREAK" : "SIGTERM"] as const) {
    // The launcher passes on a signal that the terminal has sent here too, so a second one means no more than the first.
    Deno.addSignalListener(name, () => stop.abort());
  }
  const { followLog } = await import("../store/follow.ts");
  const isThere = path === "-" || existsSync(path!);
  say(`${isThere ? "Following" : "Waiting for"} ${path === "-" ? "stdin" : path}. Stop with Ctrl-C.`);
  await followLog(store, path!, {
    signal: stop.signal,
    everyMs: seconds * 1000,
    onAppend: (summary) => say(describeBriefly(summary)),
    onSkip: (message) => say(`note: skipped ${message}`),
  }).catch((error) => {
    sayError(error);
    Deno.exitCode = 2;
  });
  // A read of stdin may still be waiting.
  Deno.exit();
}

function describeBriefly(summary: AppendSummary): string {
  const counts = {
    episodes: summary.episodesAdded,
    outcomes: summary.outcomesAdded,
    "late signals": summary.signalsAdded,
    "already present": summary.episodesPresent + summary.outcomesPresent + summary.signalsPresent,
    "waiting for their episode": summary.outcomesWaiting + summary.signalsWaiting,
    "outcomes without effect": summary.outcomesOutranked,
  };
  const parts = Object.entries(counts).filter(([, count]) => count > 0).map(([what, count]) => `${what} ${count}`);
  const head = summary.batch === undefined ? "Nothing new" : `Stored as batch ${summary.batch}`;
  return `${head}${parts.length ? ": " : ""}${parts.join(", ")}.`;
}
