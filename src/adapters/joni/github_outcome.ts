/**
 * Follows a commission to its issue and pull requests.
 *
 * @module
 */
import type { Result } from "./decision.ts";
import type { Commission } from "./extensions.ts";
import type { Check, GitHub, Issue, PullRequest } from "./github_export.ts";

const CLOSING_KEYWORD = /\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):? +#(\d+)\b/gi;
const TITLE_KEYWORD = /\b(?:Auftrag|Implement) +#(\d+)\b/gi;
const RED = ["FAILURE", "ERROR", "CANCELLED", "TIMED_OUT", "ACTION_REQUIRED", "STARTUP_FAILURE"];
const NOT_IN_THE_WAY = ["SUCCESS", "NEUTRAL", "SKIPPED"];
/** `gh pr list` prints no more checks than this, so a red one may lie beyond. */
const MOST_CHECKS_LISTED = 100;

export interface Trace {
  result: Result;
  /** When it was settled. */
  at?: string | null;
}

/** The outcome, or the reason why there is none. */
export function traceCommission(commission: Commission | undefined, github: GitHub): Trace | string {
  if (!commission) return "only the verifier's record is there, and it names no issue";
  // Titles repeat, so the cycle must match too.
  const raised = new RegExp(`\\braised cycle ${commission.cycle}\\b`);
  const wanted = plain(`[joni-auftrag] ${commission.title}`);
  const [issue, another] = github.issues.filter(({ title, body }) =>
    plain(title) === wanted && raised.test(body ?? "")
  );
  if (!issue) return "no issue matches";
  if (another) return "several issues match";
  const linked = github.pullRequests.filter((pull) => isLinked(pull, issue)).sort((a, b) => a.number - b.number);
  const merged = linked.filter(({ state }) => state === "MERGED");
  return merged.length > 0 ? traceMerged(issue, merged) : traceUnmerged(issue, linked);
}

function plain(title: string): string {
  return title.normalize().replace(/\s+/g, " ").trim();
}

function traceMerged(issue: Issue, merged: PullRequest[]): Trace | string {
  const colours = merged.map(({ statusCheckRollup }) => colourOf(statusCheckRollup ?? []));
  const isMixed = colours.includes("red") || merged.some(({ title }) => /^Revert\b/i.test(title));
  if (!isMixed && colours.includes("undecided")) return "the merged pull request has no checks, or unfinished ones";
  return {
    result: { outcome: isMixed ? "mixed" : "success", outcome_source: "deterministic_checker", ...refs(issue, merged) },
    at: merged.map(({ mergedAt }) => mergedAt ?? "").sort().at(-1),
  };
}

function traceUnmerged(issue: Issue, linked: PullRequest[]): Trace | string {
  if (issue.state === "OPEN") return "the issue is open";
  if (issue.stateReason === "DUPLICATE") return "the issue was closed as a duplicate";
  if (issue.stateReason !== "NOT_PLANNED") {
    if (linked.length === 0) return "the issue was closed without a linked pull request";
    if (linked.some(({ state }) => state === "OPEN")) return "a pull request is still open";
  }
  return {
    result: { outcome: "failure", outcome_source: "human_decision", ...refs(issue, linked) },
    at: issue.closedAt,
  };
}

function isLinked({ title, body, closingIssuesReferences }: PullRequest, issue: Issue): boolean {
  const mentions = [...(body ?? "").matchAll(CLOSING_KEYWORD), ...title.matchAll(TITLE_KEYWORD)];
  // A reference may point into another repository, which only the addresses show.
  return mentions.some(([, number]) => Number(number) === issue.number) ||
    (closingIssuesReferences ?? []).some(({ number, url }) =>
      url && issue.url ? url === issue.url : number === issue.number
    );
}

function colourOf(checks: Check[]): "green" | "red" | "undecided" {
  const states = checks.filter((check) => !checks.some((other) => isRerunOf(other, check))).map(stateOf);
  if (states.some((state) => RED.includes(state))) return "red";
  const isGreen = states.includes("SUCCESS") && states.every((state) => NOT_IN_THE_WAY.includes(state));
  return isGreen && checks.length < MOST_CHECKS_LISTED ? "green" : "undecided";
}

function isRerunOf(later: Check, earlier: Check): boolean {
  return later.name === earlier.name && later.workflowName === earlier.workflowName &&
    later.context === earlier.context && startOf(later) > startOf(earlier);
}

// gh prints the year 1 for a check that has not started, which no other run replaces.
function startOf({ startedAt }: Check): number {
  const start = Date.parse(startedAt ?? "");
  return start > 0 ? start : NaN;
}

function stateOf({ state, status, conclusion }: Check): string {
  return state || (status === "COMPLETED" ? conclusion : status) || "PENDING";
}

function refs(issue: Issue, pulls: PullRequest[]): Pick<Result, "outcome_refs"> {
  const pullRefs = pulls.slice(-16).map(({ number }) => ({ kind: "pull_request", id: String(number) }));
  return { outcome_refs: [{ kind: "issue", id: String(issue.number) }, ...pullRefs] };
}
