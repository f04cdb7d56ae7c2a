import type { Command } from "@commander-js/extra-typings";
import { InputError } from "../errors.ts";
import { CACHE_LIMITS, keepResult, keptResult } from "../store/result_cache.ts";
import type { Snapshot } from "../store/snapshot.ts";
import { readText } from "../text/files.ts";
import type { Cell, Format, TableStream } from "../text/formats.ts";
import { formatOption, storeOption } from "./options.ts";
import { printStream, withProgress } from "./output.ts";
import { snapshotToQuery } from "./store_notice.ts";

/** A faster query is not worth a file. */
const WORTH_KEEPING_MS = 500;

export function register(program: Command): void {
  program.command("sql")
    .description("query the views; without a query, open a prompt")
    .argument("[query]", "DuckDB SQL, such as 'from metrics_by_source'; - is stdin")
    .option("--file <file>", "read the SQL from a file")
    .option("--no-cache", "run the query even if its result is kept")
    .addOption(formatOption())
    .addOption(storeOption())
    .action(async (query, { file, format, store, cache }) => {
      if (query !== undefined && file !== undefined) {
        throw new InputError("both a query and --file are given", "Keep one.");
      }
      const snapshot = snapshotToQuery(store);
      if ((query ?? file) === undefined && Deno.stdin.isTerminal()) {
        return await (await import("./sql_prompt.ts")).prompt(store, format);
      }
      const isPath = query === undefined || query === "-" || /^\S+\.sql$/i.test(query);
      const sql = isPath ? await readText(file ?? query ?? "-") : query;
      if (!sql.trim()) throw new InputError("no query is given", 'Try: metacog sql "from metrics_by_source"');
      const kept = cache ? keptResult(snapshot, sql) : undefined;
      await (kept
        ? printStream({ columns: kept.columns, parts: [kept.rows] }, format)
        : runAndPrint(snapshot, sql, format, cache));
    });
}

async function runAndPrint(snapshot: Snapshot, sql: string, format: Format, mayKeep: boolean): Promise<void> {
  const [{ withSnapshot }, { runStatements }] = await Promise.all([
    import("../store/database.ts"),
    import("../store/statements.ts"),
  ]);
  await withSnapshot(snapshot, {}, async (db) => {
    const results = runStatements(db, sql);
    for (let start = performance.now(), next; !(next = await withProgress("Querying", () => results.next())).done;) {
      const { columns, parts } = next.value;
      const copy = { rows: [] as Cell[][], isWhole: false };
      await printStream({ columns, parts: copiedInto(copy, parts) }, format);
      const isWorthKeeping = mayKeep && copy.isWhole && performance.now() - start > WORTH_KEEPING_MS;
      if (isWorthKeeping) await keepResult(db, sql, { columns, rows: copy.rows });
    }
  });
}

async function* copiedInto(
  copy: { rows: Cell[][]; isWhole: boolean },
  parts: TableStream["parts"],
): AsyncGenerator<Cell[][]> {
  for await (const part of parts) {
    if (copy.rows.length <= CACHE_LIMITS.rows) copy.rows.push(...part);
    yield part;
  }
  copy.isWhole = copy.rows.length <= CACHE_LIMITS.rows;
}
