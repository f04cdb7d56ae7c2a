import { type Command, Option } from "@commander-js/extra-typings";
import { FORMATS, storeOption, whereOption } from "./options.ts";
import { say, withProgress } from "./output.ts";
import { queryStore } from "./stores.ts";

export function register(program: Command): void {
  program.command("export")
    .description("write views to files, one each")
    .argument("<view...>", "such as metrics_by_model")
    .requiredOption("--out <dir>", "the folder to write to")
    .addOption(
      new Option("--format <format>", "of the files").choices([...FORMATS, "parquet"] as const)
        .default("csv" as const),
    )
    .addOption(whereOption())
    .addOption(storeOption())
    .action(async (views, { out, format, store, where }) => {
      const { exportViews } = await import("../store/export.ts");
      const paths = await queryStore(
        store,
        (db) => withProgress("Exporting", () => exportViews(db, views, out, format)),
        where,
      );
      for (const path of paths) say(`Wrote ${path}`);
    });
}
