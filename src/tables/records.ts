import { withDatabase } from "../store/database.ts";
import { findColumn, openTable } from "./source.ts";
import { matchesName } from "./table_source.ts";

/** The named columns of a table, as trimmed text; a blank cell is null. */
export interface Records extends AsyncDisposable {
  rows: (string | null)[][];
  /** The file and line of `rows[index]`, for a message. */
  where(index: number): Promise<string>;
}

/**
 * Reads a table that is small enough to hold in memory, in any format and form that `import table` reads.
 * Hold the result with `await using`: `where` may need a temporary copy of the file.
 *
 * @param optional Columns that follow `names` in each row, and are all null if the table lacks them.
 */
export async function readRecords(path: string, names: string[], optional: string[] = []): Promise<Records> {
  await using cleanUp = new AsyncDisposableStack();
  const workDir = cleanUp.adopt(
    await Deno.makeTempDir({ prefix: "metacog-" }),
    (dir) => Deno.remove(dir, { recursive: true }),
  );
  return await withDatabase(async (db) => {
    const source = await openTable(db, path, workDir, names);
    const cells = [...names, ...optional].map((name, index) =>
      index >= names.length && !source.columns.some((column) => matchesName(name, column))
        ? "null"
        : `c${findColumn(source, name, () => {})}`
    );
    const { rows } = await db.table(`select ${cells} from (${source.scan})`);
    await source.checkShape();
    const kept = cleanUp.move();
    return {
      rows: rows.map((row) => row.map((cell) => (cell as string | null)?.trim().normalize() || null)),
      where: (index) => source.locate(index + 1),
      [Symbol.asyncDispose]: () => kept.disposeAsync(),
    };
  });
}
