import { withDatabase } from "../store/database.ts";
import { scratchDir } from "../text/paths.ts";
import { type CellReader, CellReaders } from "./cells.ts";
import { findColumn, openTable } from "./source.ts";
import { matchesName } from "./table_source.ts";

export interface RecordColumn {
  name: string;
  reader(cells: CellReaders): CellReader;
  /** An optional column is all null if the table lacks it. */
  isOptional?: boolean;
}

export interface Records extends AsyncDisposable {
  /** Each cell as written, without outer spaces. */
  texts: (string | null)[][];
  /** Each cell's value as text: null if it stands for none, and as written if it cannot be read. */
  rows: (string | null)[][];
  /** The file and line of `rows[index]`, for a message. */
  where(index: number): Promise<string>;
}

/**
 * Reads a table that is small enough to hold in memory, by the rules of `import table`.
 * Hold the result with `await using`: `where` may need a temporary copy of the file.
 */
export async function readRecords(path: string, columns: RecordColumn[]): Promise<Records> {
  await using cleanUp = new AsyncDisposableStack();
  const workDir = cleanUp.use(scratchDir());
  return await withDatabase(async (db) => {
    const required = columns.filter(({ isOptional }) => !isOptional).map(({ name }) => name);
    const source = await openTable(db, [path], workDir.path, required);
    const readers = new CellReaders({});
    const cells = columns.map(({ name, reader, isOptional }) => {
      if (isOptional && !source.columns.some((column) => matchesName(name, column))) return "[null, null]";
      const cell = `c${findColumn(source, name, () => {})}`;
      const [{ read, isMissing }, text] = [reader(readers), readers.text(0, false).read(cell)];
      return `[${text}, coalesce((${read(cell)})::varchar, if(${isMissing(cell)}, null, ${text}))]`;
    });
    const rows = await db.rows<{ row: number; cells: (string | null)[][] }>(
      `select row, [${cells}] as cells from (select row_number() over () as row, * from (${source.scan}))
       where not ${source.isHeader ?? false}`,
    );
    await source.checkShape();
    const kept = cleanUp.move();
    return {
      texts: rows.map(({ cells }) => cells.map(([text = null]) => text)),
      rows: rows.map(({ cells }) => cells.map(([, value = null]) => value)),
      where: (index) => source.locate(rows[index]!.row),
      [Symbol.asyncDispose]: () => kept.disposeAsync(),
    };
  });
}
