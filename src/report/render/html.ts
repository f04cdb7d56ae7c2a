/**
 * The report as one HTML file that needs no network. Its script only adds sorting, filtering and short cuts.
 *
 * @module
 */
import { Buffer } from "node:buffer";
import { createHash } from "node:crypto";
import { basename } from "node:path";
import { gzipSync } from "node:zlib";
import { type Block, type Chart, type Document, plain, type Span, SYNTHETIC } from "../document.ts";
import type { TableBlock, Text } from "../document.ts";
import script from "./page.js" with { type: "text" };
import style from "./style.css" with { type: "text" };
import { escapeXml, inlineSvg } from "./svg.ts";

/** A larger table is carried in the page as gzip. */
const MOST_PLAIN_BYTES = 1_000_000;

export function html({ title, subtitle, blocks }: Document): string {
  const scriptHash = createHash("sha256").update(script).digest("base64");
  const contents = blocks.flatMap((item) =>
    item.kind === "heading" && item.level === 2 ? `<a href="#${item.id}">${escapeXml(item.text)}</a>` : []
  );
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-${scriptHash}'">
<title>${escapeXml(`${title} ${plain(subtitle).split(" · ")[0]}`)}</title>
<style>
${style}</style>
</head>
<body>
<nav>${contents.join(" ")}</nav>
<main>
<h1>${escapeXml(title)}</h1>
<p class="subtitle">${spans(subtitle)}</p>
${blocks.map(block).join("\n")}
</main>
<script type="module">${script}</script>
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
    case "lead":
    case "note":
      return `<p class="${item.kind}">${spans(item.text)}</p>`;
    case "list":
      return `<ul>\n${item.items.map((text) => `<li>${spans(text)}</li>\n`).join("")}</ul>`;
    case "facts":
      return `<dl>\n${
        item.facts.map(({ label, text }) => `<dt>${escapeXml(label)}</dt><dd>${spans(text)}</dd>\n`).join("")
      }</dl>`;
    case "steps":
      return `<ol class="steps">\n${
        item.steps.map(({ text, commands }) =>
          `<li><p>${spans(text)}</p>${commands.length ? pre(commands.join("\n")) : ""}</li>\n`
        ).join("")
      }</ol>`;
    case "command":
      return pre(item.text);
    case "download":
      return `<p>${download(item.path, item.content)}${spans(item.text)}</p>`;
    case "charts":
      return `<div class="charts">\n${item.charts.map(figure).join("")}</div>`;
    case "fold":
      return `<details><summary>${escapeXml(item.summary)}</summary>\n${item.blocks.map(block).join("\n")}\n</details>`;
    case "table":
      return table(item);
  }
}

const pre = (text: string): string => `<pre>${escapeXml(text)}</pre>`;

const fileAnchor = (path: string): string => `file-${basename(path, ".csv")}`;

/** The page carries each file, so that it can be sent alone. */
function download(path: string, content: string): string {
  const bytes = Buffer.from(content);
  const [name, type, data] = bytes.length > MOST_PLAIN_BYTES
    ? [`${basename(path)}.gz`, "application/gzip", gzipSync(bytes)]
    : [basename(path), "text/csv", bytes];
  return `<a id="${fileAnchor(path)}" download="${name}" href="data:${type};base64,${
    data.toString("base64")
  }">${name}</a>`;
}

/** Whether a cell holds a name, and no sentence. */
const isName = ([first, second = " "]: Text): boolean =>
  typeof first === "object" && first.kind === "name" && second === " ";

function table({ columns, rows }: TableBlock): string {
  const align = (index: number): string => (columns[index]!.isNumeric ? ' class="n"' : "");
  const head = columns.map(({ heading }, index) => `<th${align(index)}>${escapeXml(heading)}</th>`).join("");
  const body = rows.map((cells) =>
    `<tr>${
      cells.map((cell, index) =>
        `<td${isName(cell) ? ' class="name"' : align(index)} data-label="${escapeXml(columns[index]!.heading)}">${
          spans(cell)
        }</td>`
      ).join("")
    }</tr>\n`
  );
  return `<div class="table" tabindex="0"><table>\n<thead><tr>${head}</tr></thead>\n<tbody>\n${
    body.join("")
  }</tbody></table></div>`;
}

function figure(chart: Chart): string {
  const legend = (chart.legend ?? []).map(({ label, colour }) =>
    ` <span class="key" style="--colour:${colour}">${escapeXml(label)}</span>`
  ).join("");
  return `<figure><figcaption><strong>${escapeXml(chart.title)}</strong>${
    chart.isSynthetic ? ` ${span(SYNTHETIC)}` : ""
  } <small>${escapeXml(chart.subtitle)}${legend}</small></figcaption>\n` +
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
    case "code":
    case "command":
      return `<code>${text}</code>`;
    case "bar":
      return `<span class="bar" style="${
        (["value", "low", "high", "target"] as const).map((end) => `--${end}:${(100 * (item[end] ?? -1)).toFixed(1)}%`)
          .join(";")
      }"></span>`;
    case "aside":
      return `<small>${text}</small>`;
    case "tag":
      return `<span class="tag" style="--tone:var(--${item.tone === "neutral" ? "quiet" : item.tone})">${text}</span>`;
    case "link":
      return `<a href="${escapeXml(item.href.startsWith("#") ? item.href : `#${fileAnchor(item.href)}`)}">${text}</a>`;
  }
}
