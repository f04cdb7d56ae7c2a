/**
 * What a report says, apart from how it is written down. Every string is plain text: only the renderers escape.
 *
 * @module
 */

export type Tone = "problem" | "open" | "good" | "above" | "neutral" | "synthetic";

export type Span =
  | string
  | { kind: "name" | "strong" | "aside" | "code" | "command"; text: string }
  /** A share with its bounds and its target, as a small picture beside the figures. */
  | { kind: "bar"; text: ""; value: number | null; low: number; high: number; target: number }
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
  isSynthetic: boolean;
  /** What the colours stand for. */
  legend?: { label: string; colour: string }[];
  /** Side by side, as far as they fit. None is wider than a phone. */
  panels: Panel[];
}

export interface TableBlock {
  kind: "table";
  columns: { heading: string; isNumeric: boolean }[];
  rows: Text[][];
}

export interface Fact {
  label: string;
  text: Text;
}

/** Something to do, with the commands that do it. */
export interface Step {
  text: Text;
  commands: string[];
}

export type Block =
  | { kind: "heading"; level: 2 | 3; text: string; id?: string }
  | { kind: "paragraph" | "note" | "lead"; text: Text }
  | { kind: "list"; items: Text[] }
  | { kind: "facts"; facts: Fact[] }
  | { kind: "steps"; steps: Step[] }
  | { kind: "download"; path: string; content: string; text: Text }
  | { kind: "command"; text: string }
  | { kind: "charts"; charts: Chart[] }
  | { kind: "fold"; summary: string; blocks: Block[] }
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
/** A command that can be pasted into a shell. */
export const command = (text: string): Span => ({ kind: "command", text });
export const tag = (text: string, tone: Tone): Span => ({ kind: "tag", text, tone });
export const link = (text: string, href: string): Span => ({ kind: "link", text, href });

export const QUESTION = "Does the agent know when it is wrong?";

export const SYNTHETIC: Span = tag("synthetic", "synthetic");

/** A template of spans. Line breaks in the template itself are spaces; a false value adds nothing. */
export function text(fixed: TemplateStringsArray, ...values: (Span | Text | false)[]): Text {
  return fixed.flatMap((part, index) => [part.replace(/\s*\n\s*/g, " "), values[index] || []].flat())
    .filter((span) => span !== "");
}

/** "a", "a and b", "a, b and c". */
export function listed(items: Text[]): Text {
  return items.flatMap((item, index) => index === 0 ? item : [index === items.length - 1 ? " and " : ", ", ...item]);
}

/** The items that are there, with a separator between them. */
export function joined(items: (Text | string | false)[], separator: string): Text {
  return items.filter((item) => item !== false).flatMap((item, index) => [index ? separator : [], item].flat());
}

export const heading = (level: 2 | 3, text: string, id?: string): Block => ({ kind: "heading", level, text, id });
export const paragraph = (text: Text): Block => ({ kind: "paragraph", text });
export const note = (text: Text): Block => ({ kind: "note", text });

export const charts = (all: Chart[]): Block[] => (all.length ? [{ kind: "charts", charts: all }] : []);

/** A heading and its blocks, or nothing where there are none. */
export function titled(level: 2 | 3, title: string, blocks: Block[], id?: string): Block[] {
  return blocks.length ? [heading(level, title, id), ...blocks] : [];
}

/** Blocks that are shown on demand, or nothing where there are none. */
export function folded(summary: string, blocks: Block[]): Block[] {
  return blocks.length ? [{ kind: "fold", summary, blocks }] : [];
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
