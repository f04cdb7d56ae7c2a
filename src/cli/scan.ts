import { join } from "node:path";
import type { Command } from "@commander-js/extra-typings";
import { InputError } from "../errors.ts";
import { terminal } from "../report/render/terminal.ts";
import { doneToolOption, importPaths } from "./import_logs.ts";
import { setOption, storeOption } from "./options.ts";
import { print, say, withProgress } from "./output.ts";
import { nameOption, outOption, targetOption } from "./report.ts";
import { storeFlagOf } from "./stores.ts";

export function register(program: Command): void {
  program.command("scan")
    .description("import logs, fit a monitor, write the report and say what can be trusted")
    .argument("[paths...]", "files or folders of logs; without any, what the store holds is scanned")
    .option("--mine", "also import the logs of your coding agents, from their usual folders")
    .addOption(outOption())
    .addOption(nameOption())
    .addOption(targetOption())
    .addOption(doneToolOption())
    .addOption(setOption())
    .addOption(storeOption())
    .action(async (paths, { store, out, set, doneTool, mine, ...options }, command) => {
      if (mine) paths = [...paths, ...await myLogs()];
      const imported = paths.length
        ? await importPaths(paths, { command: "scan", store, set, doneTool, leaveOut: [out] })
        : undefined;
      await fit(store, imported?.summary.batch);
      const { writeReport } = await import("../report/mod.ts");
      await writeReport(store, out, options, {
        withProgress,
        onAnswer(answer) {
          say("");
          print(terminal(answer, storeFlagOf(command)));
        },
      });
      print(`Report: ${join(out, "report.html").replace(/\p{Cc}/gu, "?")}\n`);
    });
}

async function myLogs(): Promise<string[]> {
  const folders = (await import("../adapters/agent_folders.ts")).agentFolders();
  if (folders.length) return folders;
  throw new InputError(
    "no coding agent's logs were found in their usual folders",
    "Claude Code, Codex, Gemini CLI, OpenCode, OpenHands and pi were looked for. `scan PATH` reads logs from elsewhere.",
  );
}

async function fit(store: string, partOf?: number): Promise<void> {
  const { fitMonitor, needsFit } = await import("../monitor/mod.ts");
  if (!await needsFit(store)) return;
  const { name, batch, nStored, slices } = await withProgress(
    "Fitting a monitor",
    (onProgress) => fitMonitor(store, { onProgress, partOf }),
  );
  if (batch && nStored) say(`Fitted a monitor, and stored its forecasts as the signal ${name} (batch ${batch}).`);
  else if (batch) say(`Fitted again and learned nothing, so the signal ${name} was withdrawn (batch ${batch}).`);
  else if (slices.some(({ n }) => n > 0) && slices.every(({ verdict }) => verdict === "too_little_data")) {
    say("No monitor was fitted: too few tasks have an answer with an outcome. `metacog fit` gives the details.");
  }
}
