/**
 * Observable Plot without a browser, and what the charts have in common.
 *
 * @module
 */
import * as Plot from "@observablehq/plot";
import { parseHTML } from "linkedom";
import type { Panel } from "../document.ts";

// Mid tones, which stand out on white and on near-black. Text and rules take the page's colour.
export const SOLID = "#2f7fd1";
export const FAINT = "#8b95a1";
export const TARGET = "#d9622b";

export const PANEL = { width: 280, height: 250, marginLeft: 40, marginRight: 16, marginTop: 24, marginBottom: 34 };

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
  label: string;
  ticks: number[];
}

/** Grid lines, tick labels and titles for two axes of shares. */
export function axes(x: Axis, y?: Axis): Plot.Markish[] {
  const label = { text: asPercent, fillOpacity: 0.75 };
  return [
    Plot.text(x.ticks, { ...label, x: Plot.identity, frameAnchor: "bottom", lineAnchor: "top", dy: 5 }),
    Plot.text([x.label], { frameAnchor: "bottom", lineAnchor: "top", dy: 20 }),
    y && [
      Plot.ruleY(y.ticks, { strokeOpacity: 0.14 }),
      Plot.text(y.ticks, { ...label, y: Plot.identity, frameAnchor: "left", textAnchor: "end", dx: -6 }),
      Plot.text([y.label], { frameAnchor: "top-left", dx: 4 - PANEL.marginLeft, dy: 3 - PANEL.marginTop }),
    ],
  ];
}

export const QUARTERS = [0, 0.25, 0.5, 0.75, 1];
