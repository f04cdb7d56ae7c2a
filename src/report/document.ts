/**
 * What a report says, apart from how it is written down. Every string is plain text: only the renderers escape.
 *
 * @module
 */

export type Tone = "problem" | "open" | "good" | "neutral" | "synthetic";

export type Span =
  | string
  | { kind: "name" | "strong" | "aside"; text: string }
  | { kind: "tag"; text: string; tone: Tone }
  | { kind: "link"; text: string; href: string };

export type Text = Span[];

/** One drawing of a chart. `svg` is the markup inside its `<svg>` element. */
export interface Panel {
  width: number;
  height: number;
  description: string;
  svg: string;
}

export interface Chart {
  path: string;
  title: string;
  subtitle: string;
  isThin: boolean;
  isSynthetic: boolean;
  panels: Panel[];
}

export interface TableBlock {
  kind: "table";
  columns: { heading: string; isNumeric: boolean }[];
  rows: { cells: Text[]; isThin: boolean }[];
}

export type Block =
  | { kind: "heading"; level: 2 | 3; text: string; id?: string }
  | { kind: "paragraph" | "note"; text: Text }
  | { kind: "list"; items: Text[] }
  | { kind: "findings"; items: { label: Span; claim: Text; evidence: Text }[] }
  | { kind: "command"; text: string }
  | { kind: "charts"; charts: Chart[] }
  | { kind: "fold"; summary: string; blocks: Block[] }
  | TableBlock;

export interface Document {
  title: string;
  blocks: Block[];
}

/** A user's label, such as a model's name. */
export const name = (text: string): Span => ({ kind: "name", text });
export const strong = (text: string): Span => ({ kind: "strong", text });
/** What qualifies a figure, such as its interval. */
export const aside = (text: string): Span => ({ kind: "aside", text });
export const tag = (text: string, tone: Tone): Span => ({ kind: "tag", text, tone });
export const link = (text: string, href: string): Span => ({ kind: "link", text, href });

export const SYNTHETIC: Span = tag("synthetic", "synthetic");
export const THIN: Span = tag("thin", "open");

/** A template of spans. Line breaks in the template itself are spaces; a false value adds nothing. */
export function text(fixed: TemplateStringsArray, ...values: (Span | Text | false)[]): Text {
  return fixed.flatMap((part, index) => [part.replace(/\s*\n\s*/g, " "), values[index] || []].flat())
    .filter((span) => span !== "");
}

/** "a", "a and b", "a, b and c". */
export function listed(items: Text[]): Text {
  return items.flatMap((item, index) => index === 0 ? item : [index === items.length - 1 ? " and " : ", ", ...item]);
}

export const heading = (level: 2 | 3, text: string, id?: string): Block => ({ kind: "heading", level, text, id });
export const paragraph = (text: Text): Block => ({ kind: "paragraph", text });
export const note = (text: Text): Block => ({ kind: "note", text });

/** Every chart of the blocks, folded or not. */
export function chartsOf(blocks: Block[]): Chart[] {
  return blocks.flatMap((block) =>
    block.kind === "fold" ? chartsOf(block.blocks) : block.kind === "charts" ? block.charts : []
  );
}
