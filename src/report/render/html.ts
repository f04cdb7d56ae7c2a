/**
 * The report as one HTML file that needs no script and no network.
 *
 * @module
 */
import type { Block, Chart, Document, Span, TableBlock, Text } from "../document.ts";
import { SYNTHETIC, THIN } from "../document.ts";
import style from "./style.css" with { type: "text" };
import { escapeXml, inlineSvg } from "./svg.ts";

export function html({ title, blocks }: Document): string {
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>${escapeXml(title)}</title>
<style>
${style}</style>
</head>
<body>
<main>
<h1>${escapeXml(title)}</h1>
${blocks.map(block).join("\n")}
</main>
</body>
</html>
`;
}

function block(item: Block): string {
  switch (item.kind) {
    case "heading":
      return `<h${item.level}${item.id ? ` id="${escapeXml(item.id)}"` : ""}>${escapeXml(item.text)}</h${item.level}>`;
    case "paragraph":
      return `<p>${spans(item.text)}</p>`;
    case "note":
      return `<p class="note">${spans(item.text)}</p>`;
    case "list":
      return `<ul>\n${item.items.map((text) => `<li>${spans(text)}</li>\n`).join("")}</ul>`;
    case "findings":
      return `<ol class="findings">\n${
        item.items.map(({ label, claim, evidence }) =>
          `<li>${span(label)} <p>${spans(claim)} <small>${spans(evidence)}</small></p></li>\n`
        ).join("")
      }</ol>`;
    case "command":
      return `<pre>${escapeXml(item.text)}</pre>`;
    case "charts":
      return `<div class="charts">\n${item.charts.map(figure).join("")}</div>`;
    case "fold":
      return `<details><summary>${escapeXml(item.summary)}</summary>\n${item.blocks.map(block).join("\n")}\n</details>`;
    case "table":
      return table(item);
  }
}

function table({ columns, rows }: TableBlock): string {
  const align = (index: number): string => (columns[index]!.isNumeric ? ' class="n"' : "");
  const head = columns.map(({ heading }, index) => `<th${align(index)}>${escapeXml(heading)}</th>`).join("");
  const body = rows.map(({ cells, isThin }) =>
    `<tr${isThin ? ' class="thin"' : ""}>${
      cells.map((cell, index) => `<td${align(index)}>${spans(cell)}</td>`).join("")
    }</tr>\n`
  );
  return `<div class="table" tabindex="0"><table>\n<thead><tr>${head}</tr></thead>\n<tbody>\n${
    body.join("")
  }</tbody></table></div>`;
}

function figure(chart: Chart): string {
  const tags = [...(chart.isThin ? [" ", THIN] : []), ...(chart.isSynthetic ? [" ", SYNTHETIC] : [])];
  return `<figure${chart.isThin ? ' class="thin"' : ""}><figcaption><strong>${escapeXml(chart.title)}</strong>` +
    `${spans(tags)} <small>${escapeXml(chart.subtitle)}</small></figcaption>\n` +
    `<div>${chart.panels.map(inlineSvg).join("\n")}</div></figure>\n`;
}

function spans(text: Text): string {
  return text.map(span).join("");
}

function span(item: Span): string {
  if (typeof item === "string") return escapeXml(item);
  const text = escapeXml(item.text);
  switch (item.kind) {
    case "name":
      return `<bdi>${text}</bdi>`;
    case "strong":
      return `<strong>${text}</strong>`;
    case "aside":
      return `<small>${text}</small>`;
    case "tag":
      return `<span class="tag ${item.tone}">${text}</span>`;
    case "link":
      return `<a href="${escapeXml(item.href)}">${text}</a>`;
  }
}
