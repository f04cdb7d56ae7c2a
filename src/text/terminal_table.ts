import stringWidth from "string-width";

/** Text columns are wrapped down to this width before a table is given up for records. */
const NARROWEST_TEXT = 24;
const BORDER_AND_PADDING = 3;

/** A table no wider than `width`. Nothing is cut: what cannot fit side by side is printed one record at a time. */
export function terminalTable(columns: string[], rows: string[][], isNumeric: boolean[], width: number): string {
  const [head = [], ...body] = [columns, ...rows].map((row) => row.map(withoutControlCharacters));
  const natural = head.map((name, index) =>
    body.reduce((most, row) => Math.max(most, stringWidth(row[index]!)), stringWidth(name))
  );
  const widths = fitted(natural, width);
  if (columns.length === 0) return "No rows.\n";
  if (!widths) return records(head, body, width);

  const isWrapped = widths.some((fit, index) => fit < natural[index]!);
  const rule = (left: string, middle: string, right: string): string =>
    `${left}${widths.map((fit) => "─".repeat(fit + 2)).join(middle)}${right}\n`;
  const draw = (row: string[]): string => {
    const cells = row.map((cell, index) => wrapped(cell, widths[index]!));
    return Array.from({ length: Math.max(...cells.map(({ length }) => length)) }, (_, line) => {
      const texts = cells.map((lines, index) => padded(lines[line] ?? "", widths[index]!, isNumeric[index]));
      return `│ ${texts.join(" │ ")} │\n`;
    }).join("");
  };
  const sections = isWrapped ? body.map(draw) : [body.map(draw).join("")].filter(Boolean);
  return rule("┌", "┬", "┐") + [draw(head), ...sections].join(rule("├", "┼", "┤")) + rule("└", "┴", "┘");
}

function padded(text: string, width: number, isRightAligned = false): string {
  const space = " ".repeat(Math.max(0, width - stringWidth(text)));
  return isRightAligned ? space + text : text + space;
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
  const indent = Math.min(Math.max(...head.map((name) => stringWidth(name))) + 2, Math.floor(width / 2));
  const margin = " ".repeat(indent);
  const label = (name: string): string =>
    stringWidth(name) < indent ? padded(name, indent) : [...wrapped(name, width), margin].join("\n");
  return body.map((row, rowIndex) => {
    const fields = row.map((cell, index) => label(head[index]!) + wrapped(cell, width - indent).join(`\n${margin}`));
    return `── row ${rowIndex + 1} of ${body.length} ──\n${fields.join("\n")}\n`;
  }).join("\n");
}

function wrapped(text: string, width: number): string[] {
  if (stringWidth(text) <= width) return [text];
  // No character is wider than two cells.
  const length = [...text].some((character) => stringWidth(character) > 1) ? Math.floor(width / 2) : width;
  return text.match(new RegExp(`\\S.{0,${length - 1}}(?=\\s|$)|\\S{${length}}`, "gu")) ?? [""];
}
