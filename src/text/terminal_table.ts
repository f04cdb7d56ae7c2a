import CliTable from "cli-table3";

/** Text columns are wrapped down to this width before a table is given up for records. */
const NARROWEST_TEXT = 24;
const BORDER_AND_PADDING = 3;

/** A table no wider than `width`. Nothing is cut: what cannot fit side by side is printed one record at a time. */
export function terminalTable(columns: string[], rows: string[][], isNumeric: boolean[], width: number): string {
  const [head = [], ...body] = [columns, ...rows].map((row) => row.map(withoutControlCharacters));
  const natural = head.map((name, index) =>
    body.reduce((most, row) => Math.max(most, row[index]!.length), name.length)
  );
  const widths = fitted(natural, width);
  if (!widths) return records(head, body, width);

  const isWrapped = widths.some((fit, index) => fit < natural[index]!);
  const table = new CliTable({
    head: head.map((name, index) => wrapped(name, widths[index]!).join("\n")),
    colAligns: isNumeric.map((numeric) => (numeric ? "right" : "left")),
    style: { head: [], border: [], compact: !isWrapped },
  });
  for (const row of body) table.push(row.map((cell, index) => wrapped(cell, widths[index]!).join("\n")));
  return `${table.toString()}\n`;
}

/** Text that cannot move the cursor or recolour a terminal. */
export function withoutControlCharacters(text: string): string {
  return text.replace(/\p{Cc}/gu, (character) => `\\x${character.charCodeAt(0).toString(16).padStart(2, "0")}`);
}

function fitted(natural: number[], width: number): number[] | undefined {
  for (let cap = Math.min(width, Math.max(NARROWEST_TEXT, ...natural)); cap >= NARROWEST_TEXT; cap--) {
    const widths = natural.map((columnWidth) => Math.min(columnWidth, cap));
    if (widths.reduce((total, columnWidth) => total + columnWidth + BORDER_AND_PADDING, 1) <= width) return widths;
  }
}

function records(head: string[], body: string[][], width: number): string {
  if (body.length === 0) return `${wrapped(`No rows. Columns: ${head.join(", ")}`, width).join("\n")}\n`;
  const indent = Math.min(Math.max(...head.map((name) => name.length)) + 2, Math.floor(width / 2));
  return body.map((row, rowIndex) => {
    const fields = row.map((cell, index) =>
      `${head[index]} `.padEnd(indent) + wrapped(cell, width - indent).join(`\n${" ".repeat(indent)}`)
    );
    return `── row ${rowIndex + 1} of ${body.length} ──\n${fields.join("\n")}\n`;
  }).join("\n");
}

function wrapped(text: string, width: number): string[] {
  if (text.length <= width) return [text];
  return text.match(new RegExp(`\\S.{0,${width - 1}}(?=\\s|$)|\\S{${width}}`, "gu")) ?? [""];
}
