/**
 * The answer as `scan` prints it.
 *
 * @module
 */
import type { Block, Document, TableBlock, Text } from "../document.ts";

/** A table whose columns before the last are wider than this is written row by row. */
const MOST_WIDTH = 125;

/** @param flags Go after each command, so that it can be pasted as it stands. */
export function terminal({ title, subtitle, blocks }: Document, flags: string = ""): string {
  // A name must not be able to steer the terminal.
  const words = (text: Text): string =>
    text.map((span) => {
      if (typeof span === "string") return span;
      return span.kind === "aside" ? `(${span.text})` : span.text + (span.kind === "command" ? flags : "");
    }).join("").replace(/\p{Cc}/gu, "?").trim();

  const table = ({ columns, rows }: TableBlock): string[] => {
    const cells = [columns.map(({ heading }) => words([heading])), ...rows.map((row) => row.map(words))];
    const widths = columns.slice(0, -1).map((_, at) => Math.max(...cells.map((row) => row[at]!.length)) + 2);
    if (widths.reduce((sum, width) => sum + width, 0) <= MOST_WIDTH) {
      return cells.map((row) => row.map((cell, at) => cell.padEnd(widths[at] ?? 0)).join(""));
    }
    return cells.slice(1).flatMap((row) => row.map((cell, at) => (at ? `  ${cells[0]![at]}: ${cell}` : cell)));
  };

  const lines = (block: Block): string[] => {
    switch (block.kind) {
      case "lead":
        return [`${title} ${words(block.text)}`];
      case "paragraph":
      case "note":
        return [words(block.text)];
      case "facts":
        return ["", ...block.facts.map(({ label, text }) => words([`${label}: `, ...text]))];
      case "table":
        return ["", ...table(block)];
      case "steps":
        return [
          "",
          "Next:",
          ...block.steps.flatMap(({ text, commands }) => [
            `- ${words(text)}`,
            ...commands.map((command) => `    ${words([command + flags])}`),
          ]),
        ];
      default:
        return [];
    }
  };
  return [words(subtitle), ...blocks.flatMap(lines)].map((line) => `${line}\n`).join("");
}
