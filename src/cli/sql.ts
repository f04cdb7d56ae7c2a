import type { Command } from "@commander-js/extra-typings";
import { InputError } from "../errors.ts";
import { formatOption, storeOption } from "./options.ts";
import { print, printStream, withProgress } from "./output.ts";
import { snapshotToQuery } from "./stores.ts";

export function register(program: Command): void {
  program.command("sql")
    .description("query the views; without a query, open a prompt")
    .argument("[query]", "DuckDB SQL, such as 'from metrics_by_source'; - is stdin")
    .option("--file <file>", "read the SQL from a file")
    .option("--no-cache", "compute every figure afresh from the episodes")
    .addOption(formatOption())
    .addOption(storeOption())
    .action(async (query, { file, format, store, cache }) => {
      if (query !== undefined && file !== undefined) {
        throw new InputError("both a query and --file are given", "Keep one.");
      }
      const snapshot = snapshotToQuery(store);
      if ((query ?? file) === undefined && format !== "xlsx" && Deno.stdin.isTerminal()) {
        return await (await import("./sql_prompt.ts")).prompt(store, format);
      }
      const isPath = query === undefined || query === "-" || /^\S+\.sql$/i.test(query);
      const sql = isPath ? await (await import("../text/files.ts")).readText(file ?? query ?? "-") : query;
      if (!sql.trim()) throw new InputError("no query is given", 'Try: metacog sql "from metrics_by_source"');
      const { withSnapshot } = await import("../store/database.ts");
      // These load while DuckDB opens.
      const loading = Promise.all([
        import("../store/statements.ts"),
        import("../text/formats.ts"),
        format === "table" && import("../text/terminal_table.ts"),
      ]);
      await withSnapshot(snapshot, {}, async (db) => {
        const [{ runStatements }] = await loading;
        if (!cache) await db.forgetStages();
        const results = runStatements(db, sql, format === "csv");
        try {
          if (format === "xlsx") {
            const { workbook } = await import("../text/xlsx.ts");
            return print(await withProgress("Querying", () => workbook(results, "result")));
          }
          for (let next; !(next = await withProgress("Querying", () => results.next())).done;) {
            await printStream(next.value, format);
          }
        } finally {
          await results.return(undefined);
        }
      });
    });
}
