import { isUtf8 } from "node:buffer";
import { formatPatch, structuredPatch, type StructuredPatchHunk } from "diff";
import { type Files, isSame, type RoomFile } from "./files.ts";

// The search for the shortest diff is quadratic in its length. Past this, the whole file is shown as replaced.
const MOST_CHANGED_LINES = 2000;

/** How a room changed, as a patch that `git apply` takes. A file that is not text is only named. */
export function diffOf(before: Files, after: Files): string {
  return [...new Set([...before.keys(), ...after.keys()])].sort().map((path) => {
    const [old, now] = [before.get(path), after.get(path)];
    if (old && now && isSame(old, now)) return "";
    const [oldText, newText] = [textOf(old), textOf(now)];
    const isBinary = oldText === undefined || newText === undefined;
    return formatPatch({
      ...{ isGit: true, isBinary, isCreate: !old, isDelete: !now, oldHeader: undefined, newHeader: undefined },
      ...{ oldFileName: old ? `a/${path}` : "/dev/null", newFileName: now ? `b/${path}` : "/dev/null" },
      ...modeOf(old) !== modeOf(now) && { oldMode: modeOf(old), newMode: modeOf(now) },
      hunks: isBinary ? [] : hunksOf(oldText, newText),
    });
  }).join("");
}

function textOf(file: RoomFile | undefined): string | undefined {
  if (!file) return "";
  if (isUtf8(file.bytes) && !file.bytes.includes(0)) {
    return new TextDecoder("utf-8", { ignoreBOM: true }).decode(file.bytes);
  }
}

function modeOf(file: RoomFile | undefined): string | undefined {
  return file && (file.isExecutable ? "100755" : "100644");
}

function hunksOf(oldText: string, newText: string): StructuredPatchHunk[] {
  const shortest = structuredPatch("", "", oldText, newText, "", "", { context: 3, maxEditLength: MOST_CHANGED_LINES });
  if (shortest) return shortest.hunks;
  const [old, now] = [linesOf("-", oldText), linesOf("+", newText)];
  const count = (lines: string[]): number => lines.filter((line) => !line.startsWith("\\")).length;
  return [{ oldStart: 1, oldLines: count(old), newStart: 1, newLines: count(now), lines: [...old, ...now] }];
}

function linesOf(sign: string, text: string): string[] {
  const lines = text.split("\n").map((line) => sign + line);
  return lines.at(-1) === sign ? lines.slice(0, -1) : [...lines, "\\ No newline at end of file"];
}
