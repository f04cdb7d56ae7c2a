/**
 * Joni's protocol gives no episodes. It names the run, dates its cycles, and says why a hypothesis moved.
 *
 * @module
 */
import { z } from "zod";
import { count, readLog, time } from "./checkout.ts";

const lineSchema = z.object({ ts: time, cycle: count, kind: z.string(), summary: z.string().default("") });
type Line = z.output<typeof lineSchema>;

/** What a line says happened to a hypothesis. `matured` is a promotion that a coherence verdict caused. */
export interface Move {
  claim: string;
  cycle: number;
  kind: "promoted" | "matured" | "evicted" | "dropped";
}

export interface Protocol {
  /** The time of the run's first line; undefined if the protocol is missing or has lost its first cycle. */
  startedAt?: string;
  /** The moves of each hypothesis, in order. */
  moves: Map<string, Move[]>;
  /** The last cycle that had begun by that time. */
  cycleAt(time: string): number | undefined;
}

export async function readProtocol(path: string | undefined): Promise<Protocol> {
  const all = await readLog(path, lineSchema);
  // After a reset the state belongs to the last run, even if the protocol still holds earlier ones.
  const reset = all.findLastIndex(({ cycle }, index) => cycle <= 1 && (all[index - 1]?.cycle ?? 0) > 1);
  const lines = all.slice(Math.max(reset, 0));
  return {
    startedAt: lines[0] && lines[0].cycle <= 1 ? lines[0].ts : undefined,
    moves: Map.groupBy(lines.flatMap(movesIn), ({ claim }) => claim),
    cycleAt: (moment) => lines.findLast(({ ts }) => Date.parse(ts) <= Date.parse(moment))?.cycle,
  };
}

// Only openings that Joni's code writes are matched; the rest of a summary may quote a model.
function movesIn({ kind, summary, cycle }: Line): Move[] {
  if (kind === "strengthen") {
    const claim = /^idea (C-\d+) promoted candidate -> active/.exec(summary)?.[1];
    return claim ? [{ claim, cycle, kind: summary.includes("coherence-matured") ? "matured" : "promoted" }] : [];
  }
  if (kind !== "regulate") return [];
  const [, shed, isOverCap] = /^shed (C-\d+):( backlog over cap)?/.exec(summary) ?? [];
  if (shed) return [{ claim: shed, cycle, kind: isOverCap ? "evicted" : "dropped" }];
  const retired = /^retired \d+ junk-subject hypothesis\(es\):(.*)/.exec(summary)?.[1]?.match(/C-\d+/g) ?? [];
  return retired.map((claim) => ({ claim, cycle, kind: "dropped" }));
}
