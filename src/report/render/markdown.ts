/**
 * The report as Markdown, with its charts as images beside it.
 *
 * @module
 */
import { escapeMarkdown, markdownTable } from "../../text/formats.ts";
import type { Block, Chart, Document, Span, TableBlock, Text } from "../document.ts";

export function markdown({ title, blocks }: Document): string {
  return `${[`# ${escaped(title)}`, ...blocks.map(block)].join("\n\n")}\n`;
}

// Beyond a table cell, a name could also close a heading or turn into a link by itself.
function escaped(text: string): string {
  return escapeMarkdown(text).replace(/[#@]|:(?=\/\/)|(?<=www)\./gi, "\\$&");
}

function block(item: Block): string {
  switch (item.kind) {
    case "heading":
      return `${"#".repeat(item.level)} ${escaped(item.text)}`;
    case "paragraph":
    case "note":
      return spans(item.text);
    case "list":
      return item.items.map((text) => `- ${spans(text)}`).join("\n");
    case "findings":
      return item.items.map(({ label, claim, evidence }) => `- ${span(label)} ${spans(claim)} ${spans(evidence)}`).join(
        "\n",
      );
    case "command":
      return `\`\`\`sh\n${item.text}\n\`\`\``;
    case "charts":
      return item.charts.map(image).join("\n");
    case "fold":
      return [`${escaped(item.summary)}:`, ...item.blocks.map(block)].join("\n\n");
    case "table":
      return table(item);
  }
}

function table({ columns, rows }: TableBlock): string {
  const cells = [columns.map(({ heading }) => escaped(heading)), ...rows.map((row) => row.cells.map(spans))];
  return markdownTable(cells, columns.map(({ isNumeric }) => isNumeric)).trimEnd();
}

function image({ title, subtitle, isThin, isSynthetic, path }: Chart): string {
  return `![${
    escaped(`${title} · ${subtitle}${isThin ? " · thin" : ""}${isSynthetic ? " · synthetic" : ""}`)
  }](${path})`;
}

function spans(text: Text): string {
  return text.map(span).join("");
}

function span(item: Span): string {
  if (typeof item === "string") return escaped(item);
  const text = escaped(item.text);
  switch (item.kind) {
    case "name":
      return text;
    case "strong":
      return `**${text}**`;
    case "aside":
      return `(${text})`;
    case "tag":
      return `\\[${text}\\]`;
    case "link":
      // Markdown viewers do not agree on the anchors of headings.
      return item.href.startsWith("#") ? text : `[${text}](${item.href})`;
  }
}
