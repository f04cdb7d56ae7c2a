/**
 * Observable Plot without a browser, and what the charts have in common.
 *
 * @module
 */
import * as Plot from "@observablehq/plot";
import { parseHTML } from "linkedom";
import { stableId } from "../../events/ids.ts";
import type { Panel } from "../document.ts";
import type { Subject } from "../rows.ts";

// Mid tones, which stand out on white and on near-black. Text and rules take the page's colour.
export const SOLID = "#2f7fd1";
export const FAINT = "#8b95a1";
export const TARGET = "#d9622b";

/** Told apart with the common kinds of colour blindness. */
export const SERIES = [SOLID, "#e08a00", "#17a074", "#c45aa8", "#56b4e9", "#a0722c", "#8a6fe0", "#d04f4f"];

// Two of the first fit a sheet of paper and one a phone, with no text under 7 points; of the second, four and two.
export const PANEL = { width: 340, height: 230, marginLeft: 40, marginRight: 16, marginTop: 24, marginBottom: 34 };
export const SMALL = { width: 172, height: 196, marginLeft: 34, marginRight: 16, marginTop: 46, marginBottom: 20 };
/** The letters that fit across each. */
export const LETTERS = { panel: 48, small: 27 };

// linkedom's types assume the DOM library, which Deno's default does not load.
const { document } = parseHTML("<html></html>") as unknown as { document: Plot.PlotOptions["document"] };

export const asPercent = (share: number): string => `${Number((share * 100).toFixed(1))}%`;

/** Draws one panel. */
export function draw(description: string, options: Plot.PlotOptions & { width: number; height: number }): Panel {
  const { innerHTML } = Plot.plot({ ...options, document }) as unknown as { innerHTML: string };
  // Only tags are touched: a user's label is in the text between them.
  const svg = innerHTML.replace(/<style>.*?<\/style>/s, "").replace(
    /<[^>]*>/g,
    (tag) => tag.replace(/ aria-(label|hidden)="[^"]*"/g, "").replace(/(\d\.\d\d)\d+/g, "$1"),
  );
  return { width: options.width, height: options.height, description, svg };
}

/** The shape of one axis, drawn with plain marks: Plot's own axes take several times as long. */
export interface Axis {
  label?: string;
  ticks: number[];
  /** Shares as percentages, unless this is given. */
  format?: (tick: number) => string;
}

/** Grid lines, tick labels and titles for one or two axes. */
export function axes(x: Axis, y?: Axis): Plot.Markish[] {
  const label = { fillOpacity: 0.75 };
  return [
    Plot.text(x.ticks, {
      ...label,
      text: x.format ?? asPercent,
      x: Plot.identity,
      frameAnchor: "bottom",
      lineAnchor: "top",
      dy: 5,
    }),
    x.label ? Plot.text([x.label], { frameAnchor: "bottom", lineAnchor: "top", dy: 20 }) : null,
    y && [
      Plot.ruleY(y.ticks, { strokeOpacity: 0.14 }),
      Plot.text(y.ticks, {
        ...label,
        text: y.format ?? asPercent,
        y: Plot.identity,
        frameAnchor: "left",
        textAnchor: "end",
        dx: -6,
      }),
      y.label
        ? Plot.text([y.label], { frameAnchor: "top-left", dx: 4 - PANEL.marginLeft, dy: 3 - PANEL.marginTop })
        : null,
    ],
  ];
}

/** Up to three lines above a small panel. The first names it. */
export function caption(lines: string[]): Plot.Markish[] {
  return lines.map((line, index) =>
    Plot.text([line], {
      frameAnchor: "top-left",
      dx: 2 - SMALL.marginLeft,
      dy: 2 + 12 * index - SMALL.marginTop,
      fontSize: 10,
      ...(index ? { fillOpacity: 0.75 } : { fontWeight: 500 }),
    })
  );
}

export const HALVES = [0, 0.5, 1];
export const QUARTERS = [0, 0.25, 0.5, 0.75, 1];

const CEILINGS = [0.02, 0.04, 0.08, 0.2, 0.4, 0.6, 0.8];

/** The lowest round end of an axis from 0 that holds the shares. */
export function ceilingOf(shares: number[]): number {
  return CEILINGS.find((ceiling) => shares.every((share) => share <= ceiling)) ?? 1;
}

// The words help a person; the hash keeps apart names that differ only in case or in what was dropped.
export function chartPath(labels: string[], key: string): string {
  const words = labels.flatMap((label) => label.toLowerCase().slice(0, 32).match(/[a-z0-9]+/g) ?? []);
  return `charts/${[...words, stableId(labels.length, key).slice(0, 10)].join("-")}.svg`;
}

export const isSynthetic = (rows: Subject[]): boolean => rows.some((row) => row.is_synthetic);
