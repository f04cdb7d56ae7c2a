/**
 * Runs an analyst's own SQL, and turns DuckDB's errors into ones that say what to do.
 *
 * @module
 */
import { Buffer } from "node:buffer";
import { type DuckDBResult, ResultReturnType, StatementType } from "@duckdb/node-api";
import { InputError, messageOf } from "../errors.ts";
import type { Cell, TableStream } from "../text/formats.ts";
import { toCell } from "./cells.ts";
import { csvStream } from "./csv_copy.ts";
import type { Database } from "./database.ts";
import { refuseWritesToStore } from "./write_guard.ts";

const FETCHES_EXTENSIONS = [StatementType.LOAD, StatementType.UPDATE_EXTENSIONS];

/** The statements that a semicolon ends, and the one that is still open, if any. */
export async function splitStatements(db: Database, sql: string): Promise<{ ended: string[]; open?: string }> {
  const tokens = await db.rows<{ start: number; isEnd: boolean }>(
    `select start, token_type = 'TERMINATOR' as "isEnd" from sql_tokenize($1) where token_type <> 'COMMENT'`,
    [sql],
  );
  const bytes = Buffer.from(sql);
  const ended: string[] = [];
  let first: number | undefined;
  for (const { start, isEnd } of tokens) {
    if (isEnd && first !== undefined) ended.push(bytes.toString("utf8", first, start));
    first = isEnd ? undefined : first ?? start;
  }
  return { ended, open: first === undefined ? undefined : bytes.toString("utf8", first) };
}

/**
 * The result of each statement that has one. Asking for the next one drops what is left of the last.
 *
 * @param isForCsv Lets DuckDB write the rows of a query itself.
 */
export async function* runStatements(db: Database, sql: string, isForCsv = false): AsyncGenerator<TableStream> {
  try {
    const { ended, open } = await splitStatements(db, sql);
    const statements = [...ended, open ?? []].flat();
    // No statement runs unless all can be parsed.
    if (statements.length > 1) await db.connection.extractStatements(sql);
    await db.define(sql);
    for (const statement of statements) {
      await refuseWritesToStore(db, statement);
      const isQuery = await db.value<boolean>("select json_serialize_sql($1::varchar) ->> 'error' = 'false'", [
        statement,
      ]);
      // A setting or a macro of the analyst's may change what a stage computes.
      if (!isQuery) db.keepNoStages();
      await using csv = isQuery && isForCsv ? await csvStream(db, statement) : undefined;
      yield* csv ? [csv] : resultOf(db, statement, isQuery);
    }
  } catch (error) {
    throw explained(error);
  }
}

async function* resultOf(db: Database, statement: string, isQuery: boolean): AsyncGenerator<TableStream> {
  const start = (): Promise<DuckDBResult> => (isQuery ? db.connection.stream(statement) : perform(db, statement));
  // DuckDB suggests a near name only among those that exist, and they are created on demand. The views are quick to make.
  const retry = (pattern: RegExp, create: () => Promise<unknown>) => async (error: unknown): Promise<DuckDBResult> => {
    if (!pattern.test(messageOf(error))) throw error;
    await create();
    return await start();
  };
  const result = await start()
    .catch(retry(/Catalog Error: Table with name/, () => db.nameViews()))
    .catch(retry(/Catalog Error: (?!Table with name)/, () => db.declare()));
  if (result.returnType !== ResultReturnType.QUERY_RESULT) return;
  yield { columns: result.deduplicatedColumnNames(), parts: partsOf(result) };
  // A connection takes no new query while a result is open.
  db.connection.interrupt();
  while (await result.fetchChunk().then((chunk) => chunk?.rowCount, () => 0));
}

/** Runs a statement that is not a plain query. DuckDB makes several out of some, such as `pivot`. */
async function perform(db: Database, statement: string): Promise<DuckDBResult> {
  const steps = await db.connection.extractStatements(statement);
  const results: DuckDBResult[] = [];
  for (let index = 0; index < steps.count; index++) {
    const step = await steps.prepare(index);
    if (FETCHES_EXTENSIONS.includes(step.statementType)) {
      throw new InputError(
        "metacog neither downloads nor loads DuckDB extensions",
        "Use `metacog views --sql` in your own DuckDB.",
      );
    }
    results.push(await step.run());
  }
  return results.findLast(({ returnType }) => returnType === ResultReturnType.QUERY_RESULT) ?? results[0]!;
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
  return new InputError(
    message,
    message.includes("Catalog Error") ? "`metacog views --brief` lists the views." : undefined,
  );
}
