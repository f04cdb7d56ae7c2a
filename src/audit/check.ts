import type { Baseline } from "./baseline.ts";
import type { Tree } from "./tree.ts";

/** One defect. */
export interface Finding {
  file: string;
  line?: number;
  message: string;
}

/** What a check looked at, and what it found. */
export interface Inspection {
  /** How many things were checked. With none and no finding, the check is not applicable. */
  checked: number;
  summary: string;
  findings: Finding[];
}

export type Check = (tree: Tree, baseline: Baseline) => Promise<Inspection>;

/** The line, counted from 1, that holds a position of the text. */
export function lineAt(text: string, index: number): number {
  return text.slice(0, index).split("\n").length;
}
