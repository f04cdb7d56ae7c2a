/** Tells the user something that is no error, such as a skipped file. */
export type Note = (message: string) => void;

const MOST_OF_A_KIND = 3;

/**
 * Gathers messages, and sums up those that differ only in their files, quotations and numbers.
 *
 * ```ts
 * import assert from "node:assert/strict";
 *
 * const notes = new Notes();
 * for (const day of [1, 2, 3, 4, 4]) notes.add(`Skipped: logs/day ${day}.json:12: the JSON is cut off.`);
 * notes.add("No model is recorded.");
 * assert.deepEqual(notes.lines(), [
 *   "Skipped: logs/day 1.json:12: the JSON is cut off. (And 3 more like this.)",
 *   "No model is recorded.",
 * ]);
 * ```
 */
export class Notes {
  readonly #byKind = new Map<string, Set<string>>();

  readonly add = (message: string): void => {
    // A path may hold spaces, so all words up to the first file's extension count as its name.
    const kind = message.replace(/^.*?\.(jsonl?|eval|traj|db|hsj|txt)\b\S*/is, "").replace(/"[^"]*"/g, "")
      .split(" ").filter((word) => !/[\\/\d]/.test(word)).join(" ");
    this.#byKind.set(kind, (this.#byKind.get(kind) ?? new Set<string>()).add(message));
  };

  lines(): string[] {
    return [...this.#byKind.values()].flatMap(([first, ...others]) =>
      others.length < MOST_OF_A_KIND ? [first!, ...others] : `${first} (And ${others.length} more like this.)`
    );
  }
}
