/**
 * How a run ended: in herness's terms, for its criteria, and in ours, which keep the agent apart from its harness.
 *
 * @module
 */
import { detailsOf, type Run } from "./runs.ts";

export const STATUSES = [
  "unrecorded",
  "budget-money",
  "budget-time",
  "blocked",
  "no-work",
  "нет run/end",
  "done",
  "unverified",
  "done-без-опоры",
] as const;

export interface Ending {
  ending: "done" | "blocked" | "stopped" | "crashed";
  stopReason: string | null;
  /** What the model claimed. The harness's own closing words are never here. */
  answer?: string;
}

const UNREADABLE = "не понял шаг";
const ERROR_MARKERS = {
  host_error: "хост не подтвердил",
  cost_budget: "бюджет денег",
  time_budget: "бюджет времени",
  cost_unknown: "не сообщил расход",
} as const;

/** Whether the harness reported this error. A complaint about a reply may quote the model, and so does not count. */
export function hasError(run: Run, error: keyof typeof ERROR_MARKERS): boolean {
  return detailsOf(run, "step/error").some((text) => !text.includes(UNREADABLE) && text.includes(ERROR_MARKERS[error]));
}

/** The status that herness's acceptance check derives. */
export function hernessStatus(run: Run): (typeof STATUSES)[number] {
  const has = (kind: string): boolean => detailsOf(run, kind).length > 0;
  if (hasError(run, "host_error")) return "unrecorded";
  if (hasError(run, "cost_budget")) return "budget-money";
  if (hasError(run, "time_budget")) return "budget-time";
  if (has("run/blocked")) return "blocked";
  if (has("run/no-work")) return "no-work";
  if (!has("run/end")) return "нет run/end";
  return has("claim/anchored") ? "done" : has("claim/unverified") ? "unverified" : "done-без-опоры";
}

export function endingOf(run: Run): Ending {
  const events = run.events.slice(Math.max(0, run.events.findLastIndex(({ kind }) => kind === "run/start")));
  const at = (pattern: RegExp): number => events.findIndex(({ kind }) => pattern.test(kind));
  const [claim, refusal, end] = [
    at(/^claim\/(anchored|unverified)$/),
    at(/^run\/(blocked|no-work)$/),
    at(/^run\/end$/),
  ];
  if (claim >= 0) return { ending: "done", stopReason: null, answer: end > claim ? events[end]!.detail : undefined };

  if (refusal >= 0) {
    const { kind, detail } = events[refusal]!;
    const isModelsOwn = events[refusal - 1]?.kind === "model/reply" &&
      /начало: BLOCKED/.test(events[refusal - 1]!.detail);
    if (/^(застой|петля):/.test(detail) && !isModelsOwn) return { ending: "stopped", stopReason: "dead_end" };
    return { ending: "blocked", stopReason: kind === "run/no-work" ? "no_work" : null };
  }
  if (end < 0) return { ending: "crashed", stopReason: run.isDamaged ? "damaged_journal" : "interrupted" };
  return { ending: "stopped", stopReason: stopReasonOf({ ...run, events }, end) };
}

function stopReasonOf(run: Run, end: number): string {
  const marked = (["cost_budget", "time_budget", "cost_unknown"] as const).find((error) => hasError(run, error));
  if (marked) return marked;
  const [before, words] = [run.events[end - 1], run.events[end]!.detail];
  if (words.startsWith("провайдер не дал")) return "unreadable_replies";
  if (!words.startsWith("шаги кончились")) return hasError(run, "host_error") ? "host_error" : "other";
  // herness says "out of steps" after a provider's error too. The other errors correct a reply: one that is
  // unreadable, or a DONE before any call.
  const isCorrection = before?.detail.includes(UNREADABLE) ||
    (run.events[end - 2]?.kind === "model/reply" && detailsOf(run, "tool/call").length === 0);
  return before?.kind === "step/error" && !isCorrection ? "endpoint_error" : "step_budget";
}
