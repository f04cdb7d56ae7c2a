import writeWorkbook from "write-excel-file/node";
import { InputError } from "../errors.ts";
import { type Cell, readable, type TableStream } from "./formats.ts";

/** The rows and the length of a cell are Excel's limits. A workbook is built in memory, which limits its cells. */
export const XLSX_LIMITS = { rows: 2 ** 20, cells: 2_000_000, cellLength: 32_767 } as const;
const SHEET_NAME_LENGTH = 31;

/** An `.xlsx` workbook with a sheet for each result. Text is stored as text, so none of it is ever a formula. */
export async function workbook(results: AsyncIterable<TableStream> | TableStream[], name: string): Promise<Uint8Array> {
  const sheets = [];
  let cells = 0;
  for await (const { columns, parts } of results) {
    const rows: ReturnType<typeof sheetValue>[][] = [];
    for await (const part of parts) {
      cells += part.length * columns.length;
      if (rows.push(...part.map((row) => row.map(sheetValue))) < XLSX_LIMITS.rows && cells <= XLSX_LIMITS.cells) {
        continue;
      }
      throw tooLarge(`${XLSX_LIMITS.rows} rows and ${XLSX_LIMITS.cells} cells`);
    }
    sheets.push({
      sheet: `${name}${sheets.length ? ` ${sheets.length + 1}` : ""}`.slice(0, SHEET_NAME_LENGTH),
      data: [columns.map((column) => ({ value: sheetValue(column) as string, fontWeight: "bold" as const })), ...rows],
      columns: columns.map((column) => ({ width: Math.min(40, Math.max(10, column.length + 2)) })),
      stickyRowsCount: 1,
    });
  }
  if (sheets.length === 0) throw new InputError("no statement gives rows, so there is no workbook");
  return await writeWorkbook(sheets).toBuffer();
}

function sheetValue(cell: Cell): string | number | boolean | null {
  // A spreadsheet keeps 15 digits, so a longer whole number, such as an id, stays text.
  const isNumber = typeof cell === "number" && Number.isFinite(cell) &&
    !(Number.isSafeInteger(cell) && Math.abs(cell) >= 1e15);
  if (isNumber || cell === null || typeof cell === "boolean") return cell;
  const text = readable(cell);
  if (text.length > XLSX_LIMITS.cellLength) throw tooLarge(`${XLSX_LIMITS.cellLength} characters in a cell`);
  // A spreadsheet reads _x0041_ as the letter A.
  return text.replace(/_(?=x[\da-f]{4}_)/gi, "_x005F_");
}

function tooLarge(limit: string): InputError {
  return new InputError(`a workbook holds at most ${limit}`, "Select less, or use --format csv.");
}
