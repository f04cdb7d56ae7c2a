/**
 * The report as Markdown, with its charts as images beside it.
 *
 * @module
 */
import { basename } from "node:path";
import { escapeMarkdown, markdownTable } from "../../text/formats.ts";
import type { Block, Chart, Document, Span, TableBlock, Text } from "../document.ts";

export function markdown({ title, subtitle, blocks }: Document): string {
  return `${[`# ${escaped(title)}`, spans(subtitle), ...blocks.map(block)].join("\n\n")}\n`;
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
    case "lead":
    case "note":
      return spans(item.text);
    case "list":
      return item.items.map((text) => `- ${spans(text)}`).join("\n");
    case "facts":
      return item.facts.map(({ label, text }) => `- **${escaped(label)}:** ${spans(text)}`).join("\n");
    case "steps":
      return item.steps.map(({ text, commands }, index) =>
        `${index + 1}. ${spans(text)}${
          commands.length ? `\n\n${fenced(commands.join("\n")).replace(/^/gm, "   ")}\n` : ""
        }`
      ).join("\n");
    case "command":
      return fenced(item.text);
    case "download":
      return `[${escaped(basename(item.path))}](${item.path})${spans(item.text)}`;
    case "charts":
      return item.charts.map(image).join("\n");
    case "fold":
      return [`${escaped(item.summary)}:`, ...item.blocks.map(block)].join("\n\n");
    case "table":
      return table(item);
  }
}

function fenced(text: string): string {
  // More backticks than the text holds in a row, so that it cannot close its own block.
  const fence = "`".repeat(Math.max(3, ...(text.match(/`+/g) ?? []).map((run) => run.length + 1)));
  return `${fence}sh\n${text}\n${fence}`;
}

function table({ columns, rows }: TableBlock): string {
  const cells = [columns.map(({ heading }) => escaped(heading)), ...rows.map((row) => row.map(spans))];
  return markdownTable(cells, columns.map(({ isNumeric }) => isNumeric)).trimEnd();
}

function image({ title, subtitle, isSynthetic, path }: Chart): string {
  return `![${escaped(`${title} · ${subtitle}${isSynthetic ? " · synthetic" : ""}`)}](${path})`;
}

function spans(text: Text): string {
  return text.map(span).join("");
}

function span(item: Span): string {
  if (typeof item === "string") return escaped(item);
  const text = escaped(item.text);
  switch (item.kind) {
    case "name":
    case "bar":
      return text;
    case "code":
    case "command":
      // Code spans have no escapes, so anything but plain words is written as text.
      return /^[\w -]+$/.test(item.text) ? `\`${item.text}\`` : text;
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
