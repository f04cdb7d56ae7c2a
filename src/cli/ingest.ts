import type { Command } from "@commander-js/extra-typings";
import { runImport } from "./import_summary.ts";
import { storeOption } from "./options.ts";

export function register(program: Command): void {
  program.command("ingest")
    .description("store native events from JSON Lines files")
    .argument("<file...>", "files of events; - is stdin")
    .addOption(storeOption())
    .action(async (files, { store }) => {
      const { ingestFiles } = await import("../store/append_events.ts");
      await runImport(store, (_note, onProgress) => ingestFiles(store, files, { onProgress }));
    });
}
