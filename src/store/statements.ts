/**
 * Runs an analyst's own SQL, and turns DuckDB's errors into ones that say what to do.
 *
 * @module
 */
import { type DuckDBResult, ResultReturnType, StatementType } from "@duckdb/node-api";
import { InputError, messageOf } from "../errors.ts";
import type { Cell, TableStream } from "../text/formats.ts";
import { toCell } from "./cells.ts";
import type { Database } from "./database.ts";

const FETCHES_EXTENSIONS = [StatementType.LOAD, StatementType.UPDATE_EXTENSIONS];

/** The result of each statement that has one. Asking for the next one drops what is left of the last. */
export async function* runStatements(db: Database, sql: string): AsyncGenerator<TableStream> {
  if (!/[^\s;]/.test(sql.replace(/--.*|\/\*[^]*?\*\//g, ""))) return;
  try {
    await db.define(sql);
    const statements = await db.connection.extractStatements(sql);
    for (let index = 0; index < statements.count; index++) {
      const statement = await statements.prepare(index).catch(async (error) => {
        // DuckDB suggests a near name only among the views that exist, and they are created on demand.
        if (!messageOf(error).includes("Catalog Error")) throw error;
        await db.defineAll();
        return await (await db.connection.extractStatements(sql)).prepare(index);
      });
      if (FETCHES_EXTENSIONS.includes(statement.statementType)) {
        throw new InputError(
          "metacog neither downloads nor loads DuckDB extensions",
          "Use `metacog views --sql` in your own DuckDB.",
        );
      }
      const result = await (statement.statementType === StatementType.SELECT ? statement.stream() : statement.run());
      if (result.returnType === ResultReturnType.QUERY_RESULT) {
        yield { columns: result.deduplicatedColumnNames(), parts: partsOf(result) };
        // A connection takes no new query while a result is open.
        db.connection.interrupt();
        while (await result.fetchChunk().then((chunk) => chunk?.rowCount, () => 0));
      }
    }
  } catch (error) {
    throw explained(error);
  }
}

async function* partsOf(result: DuckDBResult): AsyncGenerator<Cell[][]> {
  try {
    for await (const chunk of result) yield chunk.getRows().map((row) => row.map(toCell));
  } catch (error) {
    throw explained(error);
  }
}

function explained(error: unknown): InputError {
  if (error instanceof InputError) return error;
  const message = messageOf(error).replace(/^Failed to [\w ]+: /, "").trim();
  if (/Referenced column|does not have a column|Column .* not found/.test(message)) {
    return new InputError(message, "`metacog views NAME` describes a view's columns. Text goes in 'single quotes'.");
  }
  if (message.includes("Out of Memory")) {
    return new InputError(message.split("\n")[0]!, "Set METACOG_MEMORY, such as 8GB.");
  }
  return new InputError(
    message,
    message.includes("Catalog Error") ? "`metacog views --brief` lists the views." : undefined,
  );
}
