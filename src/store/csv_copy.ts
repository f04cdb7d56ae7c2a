/**
 * CSV that DuckDB writes itself, several times faster than rows can pass through JavaScript.
 *
 * @module
 */
import { Buffer } from "node:buffer";
import { join, resolve } from "node:path";
import { setTimeout } from "node:timers/promises";
import { messageOf } from "../errors.ts";
import { FORMULA_STARTS, type TableStream } from "../text/formats.ts";
import { scratchDir } from "../text/paths.ts";
import type { Database } from "./database.ts";
import { literal } from "./quote.ts";

const PIECE_BYTES = 2 ** 20;

// A cell as `csvLines` writes it. DuckDB keeps only the branch for each column's type, so the query is planned once.
const CELL = `create temp macro if not exists _csv_cell(cell) as case
  when regexp_full_match(typeof(cell), 'U?[A-Z]*INT(EGER)?|BOOLEAN') then cell::varchar
  when regexp_full_match(typeof(cell), 'DOUBLE|FLOAT|DECIMAL.*\\)') then _csv_number(try_cast(cell as double))
  when regexp_matches(typeof(cell), '^(STRUCT|MAP)|]$') then to_json(cell)::varchar
  else _csv_text(cell::varchar) end`;
const NUMBER = `create temp macro if not exists _csv_number(x) as case
  when x = trunc(x) and abs(x) < 1e18 then x::bigint::varchar
  when not isfinite(x) then if(isnan(x), 'NaN', if(x > 0, 'Infinity', '-Infinity'))
  else x::varchar end`;
const TEXT = `create temp macro if not exists _csv_text(text) as
  if(text >= 'A', text, if(text[1] in (${[...FORMULA_STARTS].map(literal)}), '''' || text, nullif(text, '')))`;

/** Writes the rows of a query, under its columns' names as they are. */
export async function copyCsv(db: Database, query: string, path: string): Promise<void> {
  await db.define(query);
  await db.connection.run(`${NUMBER}; ${TEXT}; ${CELL};
    copy (select _csv_cell(columns(*)) from (${query}\n)) to ${
    literal(resolve(path))
  } (header, use_tmp_file false, format csv)`);
}

/**
 * The rows of a query, read from a temporary file while DuckDB writes it. It is undefined if the query must be run as
 * it was written: for an error that quotes it, or because two columns share a name, which a copy would change.
 */
export async function csvStream(db: Database, query: string): Promise<TableStream & AsyncDisposable | undefined> {
  await using cleanUp = new AsyncDisposableStack();
  const path = join(cleanUp.use(scratchDir()).path, "rows.csv");
  const file = cleanUp.use(Deno.openSync(path, { create: true, read: true, write: true }));
  let isDone = false;
  const copying = copyCsv(db, query, path).finally(() => (isDone = true));
  const ended = copying.catch(() => {});
  const pause = (): Promise<unknown> => Promise.race([ended, setTimeout(10)]);
  cleanUp.defer(async () => {
    for (; !isDone; await pause()) db.connection.interrupt();
  });
  const nextPiece = async (): Promise<Buffer> => {
    while (!isDone && file.statSync().size < file.seekSync(0, Deno.SeekMode.Current) + PIECE_BYTES) await pause();
    if (isDone) await copying;
    const piece = Buffer.allocUnsafe(PIECE_BYTES);
    return piece.subarray(0, file.readSync(piece) ?? 0);
  };

  const first = await nextPiece().catch((error) => {
    if (/interrupt|Out of Memory/i.test(messageOf(error))) throw error;
  });
  if (!first) return;
  const { parse } = await import("csv-parse/sync");
  const [{ record: columns, info }] = parse(first, { to: 1, info: true }) as unknown as [Header];
  const names = columns.map((name) => name.toLowerCase());
  if (names.some((name, index) => names.slice(0, index).includes(name.replace(/_\d+$/, "")))) return;

  async function* csv(): AsyncGenerator<Uint8Array> {
    yield first!.subarray(info.bytes);
    for (let piece; (piece = await nextPiece()).length;) yield piece;
  }
  const kept = cleanUp.move();
  return { columns, parts: [], csv: csv(), [Symbol.asyncDispose]: () => kept.disposeAsync() };
}

type Header = { record: string[]; info: { bytes: number } };
