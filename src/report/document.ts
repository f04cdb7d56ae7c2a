/**
 * What a report says, apart from how it is written down. Every string is plain text: only the renderers escape.
 *
 * @module
 */

export type Tone = "problem" | "open" | "good" | "neutral" | "synthetic";

export type Span =
  | string
  | { kind: "name" | "strong" | "aside" | "code"; text: string }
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
  /** What the colours stand for. */
  legend?: { label: string; colour: string }[];
  /** Side by side. */
  panels: Panel[];
  /** The same chart for a phone, one panel below the other, where `panels` cannot be stacked. */
  stacked?: Panel[];
}

export interface TableBlock {
  kind: "table";
  columns: { heading: string; isNumeric: boolean }[];
  rows: { cells: Text[]; isThin: boolean }[];
}

/** Verdicts by two labels. A null cell has no episodes. */
export interface GridBlock {
  kind: "grid";
  corner: string;
  columns: Text[];
  rows: { label: Text; cells: (GridCell | null)[] }[];
}

export interface GridCell {
  verdict: "trust" | "above" | "distrust" | "unknown";
  label: string;
  detail: string;
  /** The evidence in a sentence. */
  title: string;
  href: string;
}

export interface FindingItem {
  label: Span;
  claim: Text;
  cases: Text[];
  isOpen: boolean;
}

/** Something to do, with the commands that do it. */
export interface Step {
  text: Text;
  commands: string[];
}

export type Block =
  | { kind: "heading"; level: 2 | 3 | 4; text: string; id?: string }
  | { kind: "paragraph" | "note" | "lead"; text: Text }
  | { kind: "list"; items: Text[] }
  | { kind: "findings"; items: FindingItem[] }
  | { kind: "steps"; steps: Step[] }
  | { kind: "download"; path: string; content: string; text: Text }
  | { kind: "command"; text: string }
  | { kind: "charts"; charts: Chart[] }
  | { kind: "fold"; summary: Text; blocks: Block[]; id?: string }
  | GridBlock
  | TableBlock;

export interface Document {
  title: string;
  /** The data set, its period and its size. */
  subtitle: Text;
  blocks: Block[];
}

/** A user's label, such as a model's name. */
export const name = (text: string): Span => ({ kind: "name", text });
export const strong = (text: string): Span => ({ kind: "strong", text });
/** What qualifies a figure, such as its interval. */
export const aside = (text: string): Span => ({ kind: "aside", text });
export const code = (text: string): Span => ({ kind: "code", text });
export const tag = (text: string, tone: Tone): Span => ({ kind: "tag", text, tone });
export const link = (text: string, href: string): Span => ({ kind: "link", text, href });

export const QUESTION = "Does the agent know when it is wrong?";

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

export const heading = (level: 2 | 3 | 4, text: string, id?: string): Block => ({ kind: "heading", level, text, id });
export const paragraph = (text: Text): Block => ({ kind: "paragraph", text });
export const note = (text: Text): Block => ({ kind: "note", text });

/** A heading and its blocks, or nothing where there are none. */
export function titled(level: 2 | 3 | 4, title: string, blocks: Block[], id?: string): Block[] {
  return blocks.length ? [heading(level, title, id), ...blocks] : [];
}

/** Blocks that are shown on demand, or nothing where there are none. */
export function folded(summary: string, blocks: Block[]): Block[] {
  return blocks.length ? [{ kind: "fold", summary: [summary], blocks }] : [];
}

/** The words alone. */
export const plain = (spans: Text): string =>
  spans.map((span) => (typeof span === "string" ? span : span.text)).join("");

/** Every chart of the blocks, folded or not. */
export function chartsOf(blocks: Block[]): Chart[] {
  return blocks.flatMap((block) =>
    block.kind === "fold" ? chartsOf(block.blocks) : block.kind === "charts" ? block.charts : []
  );
}
