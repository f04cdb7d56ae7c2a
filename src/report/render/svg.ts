/**
 * Charts as SVG: a panel inside a page, or a whole chart as a file.
 *
 * @module
 */
import type { Chart, Panel } from "../document.ts";

const FONT = 'font-family="system-ui, sans-serif" font-size="10.5" fill="currentColor" text-anchor="middle"';
const PADDING = 12;
const LINE = 18;
const MOST_WIDTH = 940;
// A generous width of one letter, as a share of the font size.
const LETTER = 0.62;

/** Text that HTML and XML show as written, between tags or in a quoted attribute. */
export function escapeXml(text: string): string {
  return text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`).replace(/[\ufffe\uffff]/g, "\ufffd");
}

/** At most `length` characters. The middle goes, since names often differ only at their ends. */
export function shortened(text: string, length: number): string {
  const letters = [...text.replace(/[\ufffe\uffff]/g, "\ufffd")];
  if (letters.length <= length) return letters.join("");
  const half = Math.floor((length - 1) / 2);
  return `${letters.slice(0, half).join("")}…${letters.slice(-half).join("")}`;
}

/** The names in at most `length` characters each. Where two would read the same, the place where they differ stays. */
export function distinctLabels(names: string[], length: number): string[] {
  const alike = Map.groupBy(new Set(names), (name) => shortened(name, length));
  return names.map((name) => {
    const others = alike.get(shortened(name, length))!.filter((other) => other !== name).map((other) => [...other]);
    if (!others.length) return shortened(name, length);
    const letters = [...name];
    const last = Math.max(...others.map((other) => letters.findIndex((letter, at) => letter !== other[at])));
    const from = Math.max(0, last - Math.floor(length / 2));
    return `…${shortened(letters.slice(from, from + length - 2).join(""), length)}…`;
  });
}

/** A panel that takes its text colour from the page around it. */
export function inlineSvg({ width, height, description, svg }: Panel): string {
  return `<svg viewBox="0 0 ${width} ${height}" width="${width}" height="${height}" style="--width:${width}px" role="img" ` +
    `aria-label="${escapeXml(description)}" ${FONT}>${svg}</svg>`;
}

/** A chart with its title and its own background, readable on any page. Its panels are of one size. */
export function svgFile(chart: Chart): string {
  const [{ width: panelWidth, height: panelHeight }] = chart.panels as [Panel];
  const perRow = Math.min(chart.panels.length, Math.floor(MOST_WIDTH / (panelWidth + PADDING)));
  const width = Math.max(560, PADDING + perRow * (panelWidth + PADDING));
  const warnings = chart.isSynthetic ? ["Synthetic data"] : [];
  const lines: [text: string, size: number, style: string][] = [
    [chart.title, 13, 'font-weight="600"'],
    [chart.subtitle, 11, 'fill="#56616e"'],
  ];
  if (warnings.length) lines.push([warnings.join(" · "), 11, 'font-weight="600" fill="#9a4a00"']);
  const legend = legendOf(chart, width, PADDING + 13 + lines.length * LINE);
  const top = PADDING + (lines.length + legend.lines) * LINE + 4;
  const height = top + Math.ceil(chart.panels.length / perRow) * (panelHeight + PADDING);
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${width} ${height}" width="${width}" height="${height}" ` +
    `role="img" color="#1d2530" ${FONT}>`,
    `<title>${escapeXml([chart.title, chart.subtitle, ...warnings].join(" · "))}</title>`,
    `<rect x="0.5" y="0.5" width="${width - 1}" height="${height - 1}" rx="8" fill="#fff" stroke="#c5ccd4"/>`,
    ...lines.map(([text, size, style], index) =>
      `<text x="${PADDING + 4}" y="${PADDING + 13 + index * LINE}" text-anchor="start" font-size="${size}" ${style}>` +
      `${escapeXml(shortened(text, Math.floor((width - 2 * PADDING) / (size * LETTER))))}</text>`
    ),
    ...legend.markup,
    ...chart.panels.map((panel, index) =>
      `<g transform="translate(${PADDING + (index % perRow) * (panelWidth + PADDING)},${
        top + Math.floor(index / perRow) * (panelHeight + PADDING)
      })">` +
      `<desc>${escapeXml(panel.description)}</desc>${panel.svg}</g>`
    ),
    "</svg>\n",
  ].join("\n");
}

function legendOf({ legend = [] }: Chart, width: number, top: number): { markup: string[]; lines: number } {
  let [x, lines] = [Infinity, 0];
  const labels = distinctLabels(legend.map(({ label }) => label), 60);
  const markup = legend.map(({ colour }, index) => {
    const words = labels[index]!;
    const room = Math.ceil(24 + [...words].length * 11 * LETTER);
    if (x + room > width) [x, lines] = [PADDING + 4, lines + 1];
    const [left, y] = [x, top + (lines - 1) * LINE];
    x += room;
    return `<circle cx="${left + 4}" cy="${y - 4}" r="4" fill="${colour}"/>` +
      `<text x="${left + 12}" y="${y}" text-anchor="start" font-size="11">${escapeXml(words)}</text>`;
  });
  return { markup, lines };
}
