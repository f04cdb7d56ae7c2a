import type { Command } from "@commander-js/extra-typings";
import { printTable } from "./output.ts";
import { formatOption, storeOption } from "./options.ts";

export function register(program: Command): void {
  program.command("sql")
    .description("query the views")
    .argument("<query>", "SQL, such as 'from metrics_by_source'")
    .addOption(formatOption())
    .addOption(storeOption())
    .action(async (query, { format, store }) => {
      const { withStore } = await import("../store/database.ts");
      await printTable(await withStore(store, (db) => db.table(query)), format);
    });
}
