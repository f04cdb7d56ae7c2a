/**
 * The runs in a journal, and what each one did. The Russian strings are herness's own markers.
 *
 * @module
 */
import type { Journal } from "./journal.ts";

export interface RunEvent {
  kind: string;
  detail: string;
}

export interface Run {
  /** Undefined when the run has no `run/start`. */
  task: string | undefined;
  events: RunEvent[];
  isCommitted: boolean;
  /** The run breaks off at a damaged record, so it may have gone on. */
  isDamaged: boolean;
}

export interface Call {
  tool: string;
  argument: string;
  /** The first word of the argument: a file or folder. */
  target: string;
  result: string | undefined;
  isEmptySearch: boolean;
  /** It succeeded and showed a line that the run had not seen. */
  isUseful: boolean;
}

const RESUMED = /\(продолжение: шагов \d+/;

export function detailsOf({ events }: Run, kind: string): string[] {
  return events.filter((event) => event.kind === kind).map(({ detail }) => detail);
}

/** A run ends at a commit, or where another starts that does not resume it. */
export function splitRuns({ records, isDamaged }: Journal): Run[] {
  const runs: Run[] = [];
  for (const { payload } of records) {
    const [, kind = "", detail = ""] = /^(\S*) ?(.*)$/s.exec(payload)!;
    let run = runs.at(-1);
    const isStart = kind === "run/start";
    if (!run || (isStart && (run.isCommitted || !RESUMED.test(detail)))) {
      run = {
        task: isStart ? detail.replace(/^task: /, "") : undefined,
        events: [],
        isCommitted: false,
        isDamaged: false,
      };
      runs.push(run);
    }
    // The payload decides, because both versions checksum it and only HSJ2 checksums the kind byte.
    if (payload === "commit") run.isCommitted = true;
    else run.events.push({ kind, detail });
  }
  const last = runs.at(-1);
  if (last && !last.isCommitted) last.isDamaged = isDamaged;
  return runs;
}

export function callsOf({ events }: Run): Call[] {
  const seen = new Set<string>();
  return events.flatMap(({ kind, detail }, index) => {
    if (kind !== "tool/call") return [];
    const [, tool = "", argument = "", target = ""] = /^(\S*)\s*((\S*).*)$/s.exec(detail)!;
    const next = events[index + 1];
    const result = next?.kind === "tool/result" ? next.detail : undefined;
    const isEmptySearch = tool === "search" && /^ok найдено 0\b/.test(result ?? "");
    const before = seen.size;
    if (result?.startsWith("ok") && !isEmptySearch) {
      for (const line of linesShown(tool, target, result.slice(3))) seen.add(line);
    }
    return { tool, argument, target, result, isEmptySearch, isUseful: seen.size > before };
  });
}

// A search prints PATH:N: TEXT and a read prints N: TEXT. Both become the same line.
function linesShown(tool: string, target: string, text: string): string[] {
  const lines = text.split("\n").filter((line) => line.trim());
  const numbered = lines.filter((line) => (tool === "search" ? /^.+?:\d+: / : /^\s*\d+: /).test(line));
  if (!numbered.length) return lines.map((line) => `${tool} ${target} ${line}`);
  return numbered.map((line) => (tool === "search" ? line : `${target}:${line.trimStart()}`));
}

/** The largest spend in a `step`. Each is a running total, so adding them up would count most steps many times. */
export function spendOf(run: Run): number {
  const totals = detailsOf(run, "step").map((detail) => Number(/потрачено (\d+(?:\.\d+)?)/.exec(detail)?.[1] ?? 0));
  return totals.reduce((largest, total) => Math.max(largest, total), 0);
}

const KNOWN_KIND =
  /^(run\/(start|end|blocked|no-work)|model\/reply|tool\/(call|result)|step|step\/error|claim\/(anchored|unverified))$/;

/** herness's check of form, which its own forced stops fail, because they omit their last `step`. */
export function isWellFormed({ events, isCommitted }: Run): boolean {
  const order = events.map(({ kind }) => kind).filter((kind) => /^(run\/end|tool\/.*|step)$/.test(kind));
  const cycle = ["tool/call", "tool/result", "step"];
  return isCommitted && events.every(({ kind }) => KNOWN_KIND.test(kind)) &&
    events[0]?.kind === "run/start" && events.at(-1)?.kind === "run/end" &&
    order.length % 3 === 1 && order.slice(0, -1).every((kind, index) => kind === cycle[index % 3]);
}
