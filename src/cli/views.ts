import type { Command } from "@commander-js/extra-typings";
import type { ViewEntry } from "../store/catalogue.ts";
import type { Format } from "../text/formats.ts";
import { formatOption, storeOption } from "./options.ts";
import { print, printRecords } from "./output.ts";
import { queryStore } from "./stores.ts";

export function register(program: Command): void {
  program.command("views")
    .description("describe the views and their columns")
    .argument("[view...]", "only these")
    .option("--brief", "one line per view")
    .option("--macros", "describe the macros instead")
    .option("--sql", "print a script that creates the views in your own DuckDB")
    .addOption(formatOption())
    .addOption(storeOption())
    .action(async (names, { brief = false, macros, sql, format, store }) => {
      const catalogue = await import("../store/catalogue.ts");
      const { withDatabase } = await import("../store/database.ts");
      if (sql) print(await queryStore(store, catalogue.viewsScript));
      else if (macros) await printRecords(catalogue.describeMacros(), format);
      else if (brief) {
        const wanted = names.map(catalogue.knownView);
        await printRecords(catalogue.listViews().filter(({ view }) => !names.length || wanted.includes(view)), format);
      } else await printViews(await withDatabase((db) => catalogue.describeViews(db, names)), format);
    });
}

export async function printViews(views: ViewEntry[], format: Format): Promise<void> {
  const columnsOf = ({ columns }: ViewEntry): object[] =>
    columns.map(({ name, type, comment }) => ({ column: name, type, comment }));
  if (format !== "table") {
    const rows = views.flatMap((view) =>
      columnsOf(view).map((column) => ({ view: view.name, ...column, view_comment: view.comment }))
    );
    return await printRecords(rows, format);
  }
  for (const view of views) {
    print(`${view.name}: ${view.comment}\n`);
    await printRecords(columnsOf(view), format);
    print("\n");
  }
}
