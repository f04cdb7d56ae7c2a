/**
 * What a call gave back: its text, its exit code, and whether it failed.
 *
 * @module
 */
import type { ToolCall } from "./steps.ts";

/** A tool's own output may quote anything, so only the frame that an agent's harness puts around it is read. */
const AT_START = [
  /^(?:<exception>.*?<\/exception>\s*)?<returncode>(-?\d+)</s, // mini-swe-agent
  /^\{\s*"(?:returncode|exit_code)":\s*(-?\d+),\s*"(?:output|stdout)/,
  /^(?:(?:Chunk ID|Wall time): .*\n)*(?:Exit code:|Process exited with code) (-?\d+)\n(?:Wall time|Original|Output):?/, // Codex
];
const AT_END = [
  /\(exit_code=(-?\d+)\)\s*$/,
  /\[Command finished with exit code (-?\d+)\]\s*$/, // OpenHands
  /\nExit Code: (-?\d+)(?:\n(?:Signal|Background PIDs|Process Group PGID): .*)+\s*(?:<\/untrusted_context>\s*)?$/, // Gemini CLI
  /[^\\]"exit_code":\s*(-?\d+)[^{}]*\}[\s}]*$/,
];
const CLAUDE_CODE = /^(?:Error: )?Exit code (\d+)(?:\n|$)/;
const FRAME_LENGTH = 400;

/**
 * The exit code of a call, from the producer's field or from the frame around its output.
 *
 * ```ts
 * import assert from "node:assert/strict";
 *
 * assert.equal(exitCodeOf({ output: "No such file\n\n(exit_code=2)" }), 2);
 * assert.equal(exitCodeOf({ output: "Exit code: 0\nOutput:\nExit code: 1" }), 0);
 * assert.equal(exitCodeOf({ output: "Error: it failed" }), undefined);
 * ```
 */
export function exitCodeOf({ exitCode, output, isError }: Partial<ToolCall>): number | undefined {
  if (exitCode !== undefined || output == null) return exitCode;
  const text = textOf(output);
  const code = firstMatch(isError ? [CLAUDE_CODE, ...AT_START] : AT_START, text.slice(0, FRAME_LENGTH)) ??
    firstMatch(AT_END, text.slice(-FRAME_LENGTH));
  return code === undefined ? undefined : Number(code);
}

/** Undefined when the call has no result, or its result does not say. */
export function hasFailed(
  call: Partial<ToolCall>,
  code: number | null = exitCodeOf(call) ?? null,
): boolean | undefined {
  return call.isError || (code === null ? call.isError : code !== 0);
}

/** What a tool printed, out of the JSON in which some agents wrap it. */
export function outputOf({ output }: Partial<ToolCall>): string {
  const text = textOf(output);
  if (!/^\{\s*"(output|returncode|exit_code|stdout)":/.test(text)) return text;
  try {
    const parts = Object.entries(JSON.parse(text)).filter(([key]) => /^(output(_head|_tail)?|std(out|err))$/.test(key));
    return parts.length ? parts.map(([, part]) => part).join("\n") : text;
  } catch {
    return text;
  }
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
