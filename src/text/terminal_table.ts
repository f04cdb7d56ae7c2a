import { Table } from "console-table-printer";
import defer * as unicode from "string-width";

/** Columns are wrapped down to this width before a table is given up for records. */
const NARROWEST = 24;
const BORDER_AND_PADDING = 3;

// Loading the library takes longer than most queries.
const stringWidth = (text: string): number => (/^[ -~]*$/.test(text) ? text.length : unicode.default(text));

/** A table no wider than `width`. Nothing is cut: what cannot fit side by side is printed one record at a time. */
export function terminalTable(columns: string[], rows: string[][], isNumeric: boolean[], width: number): string {
  if (columns.length === 0) return "No rows.\n";
  const [head = [], ...body] = [columns, ...rows].map((row) => row.map(withoutControlCharacters));
  const table = drawn([head, ...body], isNumeric, width, NARROWEST);
  if (table) return table;
  if (body.length === 0) return `${wrapped(`No rows. Columns: ${head.join(", ")}`, width).join("\n")}\n`;
  const fields = (row: string[]): string[][] => head.map((name, at) => [name, row[at]!]);
  return body.map((row, index) => `\n${drawn([["row", `${index + 1}`], ...fields(row)], [], width, 2)}`).join("");
}

function drawn([head = [], ...body]: string[][], isNumeric: boolean[], width: number, narrowest: number): string {
  const natural = head.map((_, at) => Math.max(1, ...body.map((row) => stringWidth(row[at]!))));
  for (let cap = Math.min(width, Math.max(narrowest, ...natural)); cap >= narrowest; cap--) {
    const widths = head.map((name, at) => Math.max(stringWidth(name), Math.min(natural[at]!, cap)));
    if (widths.reduce((total, fit) => total + fit + BORDER_AND_PADDING, 1) > width) continue;
    const table = new Table({
      columns: head.map((title, at) => ({
        name: `${at}`,
        title,
        minLen: widths[at],
        alignment: isNumeric[at] ? "right" : "left",
      })),
      shouldDisableColors: true,
    });
    const isRuled = narrowest === NARROWEST && natural.some((needed, at) => needed > widths[at]!);
    for (const row of body) {
      const cells = row.map((cell, at) => wrapped(cell, widths[at]!));
      for (let line = 0; cells.some(({ length }) => line < length); line++) {
        const separator = isRuled && cells.every(({ length }) => length <= line + 1);
        table.addRow({ ...cells.map((lines) => lines[line]) }, { separator });
      }
    }
    return `${table.render()}\n`;
  }
  return "";
}

/** Text that cannot move the cursor or recolour a terminal. */
function withoutControlCharacters(text: string): string {
  return text.replace(/\p{Cc}/gu, (character) => `\\x${character.charCodeAt(0).toString(16).padStart(2, "0")}`);
}

// The library's own wrapping never breaks a word that is wider than its column.
function wrapped(text: string, width: number): string[] {
  if (stringWidth(text) <= width) return [text];
  // No character is wider than two cells.
  const length = [...text].some((character) => stringWidth(character) > 1) ? Math.floor(width / 2) : width;
  return text.match(new RegExp(`\\S.{0,${length - 1}}(?=\\s|$)|\\S{${length}}`, "gu")) ?? [""];
}
