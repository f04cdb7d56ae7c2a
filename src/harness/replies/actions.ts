/**
 * What a reply can come to, in either form.
 *
 * @module
 */

export type Ending = "done" | "blocked" | "needs_input";

export type Action =
  | { kind: "call"; tool: string; path: string; text: string; replacement?: string }
  | { kind: "end"; ending: Ending; text: string; confidence: number | null }
  | { kind: "correction"; problem: string };

export function correction(problem: string): Action {
  return { kind: "correction", problem };
}

/** Each target gets one spelling. ".." and a leading "/" stay, for the room to refuse. */
export function call(tool: string, path: string, text: string, replacement?: string): Action {
  const parts = path.split("/").filter((part) => part !== "" && part !== ".");
  const tidy = (path.startsWith("/") ? "/" : "") + parts.join("/") || ".";
  return { kind: "call", tool, path: tidy, text, ...(replacement !== undefined && { replacement }) };
}

/** A confidence that is no probability, such as 85 or "high", is not guessed at, and does not undo the claim. */
export function end(ending: Ending, text: string, confidence: string = ""): Action {
  const [, number, percent] = /^(\d*\.?\d+)\s*(%?)$/.exec(confidence.trim()) ?? [];
  const stated = Number(number) / (percent ? 100 : 1);
  return { kind: "end", ending, text, confidence: stated <= 1 ? stated : null };
}
