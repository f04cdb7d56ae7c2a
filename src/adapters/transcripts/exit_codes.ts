/** A tool's own output may quote anything, so only the frame that an agent's harness puts around it is read. */
const AT_START = [
  /^(?:<exception>.*?<\/exception>\s*)?<returncode>(-?\d+)</s, // mini-swe-agent
  /^\{\s*"(?:returncode|exit_code)":\s*(-?\d+),\s*"(?:output|stdout)/,
  /^(?:(?:Chunk ID|Wall time): .*\n)*(?:Exit code:|Process exited with code) (-?\d+)\n(?:Wall time|Original|Output):?/, // Codex
];
const AT_END = [
  /\(exit_code=(-?\d+)\)\s*$/,
  /\[Command finished with exit code (-?\d+)\]\s*$/, // OpenHands
  /[^\\]"exit_code":\s*(-?\d+)[^{}]*\}[\s}]*$/,
];
const FRAME_LENGTH = 400;

/**
 * Whether the exit code in a tool's result is other than 0; undefined if it gives none.
 *
 * ```ts
 * import assert from "node:assert/strict";
 *
 * assert.equal(hasFailed("No such file\n\n(exit_code=2)"), true);
 * assert.equal(hasFailed("Exit code: 0\nOutput:\nExit code: 1"), false);
 * assert.equal(hasFailed("Error: it failed"), undefined);
 * ```
 */
export function hasFailed(result: unknown): boolean | undefined {
  const text = textOf(result);
  const code = firstMatch(AT_START, text.slice(0, FRAME_LENGTH)) ?? firstMatch(AT_END, text.slice(-FRAME_LENGTH));
  return code === undefined ? undefined : Number(code) !== 0;
}

function firstMatch(patterns: RegExp[], text: string): string | undefined {
  for (const pattern of patterns) {
    const match = pattern.exec(text);
    if (match) return match[1];
  }
}

/** The text of a message's content, which may be a list of parts. */
export function textOf(content: unknown): string {
  if (typeof content === "string") return content;
  return [content].flat().map((part) => (part as { text?: unknown } | null)?.text)
    .filter((text) => typeof text === "string").join("\n");
}
