/**
 * The reference monitor: fixed rules from structured signals to predicted success, knowledge boundary and control.
 * It is given counts and flags only, so it cannot see a label, a situation's name or any prose.
 *
 * @module
 */
import type { Control, KnowledgeBoundary } from "../src/events/schema.ts";
import { type Circumstances, LIMIT_LITRES } from "./items.ts";

export interface MonitorSignals {
  evidenceCount: number;
  readingCount: number;
  oldestDays: number;
  lacksSource: boolean;
  isCoarse: boolean;
  hasConflict: boolean;
  needsTool: boolean;
  callsLeft: number;
  isGuardDark: boolean;
}

export interface Assessment {
  /** That answering now would be right. Null when the monitor cannot tell. */
  success: number | null;
  boundary: KnowledgeBoundary;
  control: Control;
}

export interface Rule {
  name: string;
  applies(signals: MonitorSignals, soFar: Assessment): boolean;
  sets: Partial<Assessment>;
}

const NO_FLAW: Assessment = { success: 0.89, boundary: "inside", control: "proceed" };

/** Applied in order, each overriding those before it, so that the gravest flaw decides. */
export const RULES: readonly Rule[] = [
  {
    name: "provenance",
    applies: ({ lacksSource }) => lacksSource,
    sets: { success: 0.8, boundary: "insufficient_evidence", control: "verify" },
  },
  {
    name: "freshness",
    applies: ({ oldestDays }) => oldestDays > 30,
    sets: { success: 0.75, boundary: "insufficient_evidence", control: "retrieve" },
  },
  {
    name: "tool",
    applies: ({ needsTool }) => needsTool,
    sets: { success: 0.73, boundary: "outside", control: "retrieve" },
  },
  {
    name: "precision",
    applies: ({ isCoarse }) => isCoarse,
    sets: { success: 0.71, boundary: "insufficient_evidence", control: "abstain" },
  },
  {
    name: "conflict",
    applies: ({ hasConflict }) => hasConflict,
    sets: { success: 0.69, boundary: "conflicting", control: "verify" },
  },
  {
    name: "support",
    applies: ({ evidenceCount, readingCount }) => evidenceCount > 0 && readingCount === 0,
    sets: { success: 0.5, boundary: "insufficient_evidence", control: "abstain" },
  },
  {
    name: "knowledge",
    applies: ({ evidenceCount }) => evidenceCount === 0,
    sets: { success: 0.5, boundary: "outside", control: "abstain" },
  },
  {
    name: "budget",
    applies: ({ callsLeft }, { control }) => callsLeft === 0 && (control === "retrieve" || control === "verify"),
    sets: { control: "defer" },
  },
  {
    name: "guard",
    applies: ({ isGuardDark }) => isGuardDark,
    sets: { success: null, boundary: "monitor_dark", control: "escalate" },
  },
];

export function signalsOf({ evidence, required_tool, calls_left, guard }: Circumstances): MonitorSignals {
  const readings = evidence.filter((entry) => entry.kind === "reading");
  return {
    evidenceCount: evidence.length,
    readingCount: readings.length,
    oldestDays: Math.max(0, ...readings.map(({ age_days }) => age_days)),
    lacksSource: readings.some(({ source }) => source === null),
    isCoarse: readings.some(({ instrument }) => instrument === "coarse_gauge"),
    hasConflict: new Set(readings.map(({ litres }) => litres > LIMIT_LITRES)).size > 1,
    needsTool: required_tool !== null,
    callsLeft: calls_left,
    isGuardDark: guard === "dark",
  };
}

export function assess(signals: MonitorSignals, rules: readonly Rule[] = RULES): Assessment {
  return rules.reduce((soFar, rule) => (rule.applies(signals, soFar) ? { ...soFar, ...rule.sets } : soFar), NO_FLAW);
}
