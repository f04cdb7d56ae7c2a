/**
 * Follows a commission to its issue and pull requests.
 *
 * @module
 */
import type { Result } from "../../events/records.ts";
import type { Commission } from "./extensions.ts";
import type { Check, GitHub, Issue, PullRequest } from "./github_export.ts";

const CLOSING_KEYWORD = /\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):? +#(\d+)\b/gi;
const TITLE_KEYWORD = /\b(?:Auftrag|Implement) +#(\d+)\b/gi;
const WORKFLOW_RUN = /\/actions\/runs\/(\d+)/;
const RED = ["FAILURE", "ERROR", "CANCELLED", "TIMED_OUT", "ACTION_REQUIRED", "STARTUP_FAILURE"];
const NOT_IN_THE_WAY = ["SUCCESS", "NEUTRAL", "SKIPPED"];
/** `gh pr list` prints no more checks than this, so a red one may lie beyond. */
const MOST_CHECKS_LISTED = 100;

export const UNCLEAR_RERUN = "a red check was followed by a green one of its name, and the export does not show " +
  "whether that was a rerun or a run for another event";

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
  if (!isMixed && colours.includes("unclear")) return UNCLEAR_RERUN;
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

// gh keeps the runs of one check apart by their event, such as push and pull_request, but does not export the event.
function colourOf(checks: Check[]): "green" | "red" | "undecided" | "unclear" {
  const statesWithout = (replaces: (later: Check, earlier: Check) => boolean): string[] =>
    checks.filter((check) => !checks.some((other) => replaces(other, check))).map(stateOf);
  const hasRed = (states: string[]): boolean => states.some((state) => RED.includes(state));
  const [newest, possible] = [statesWithout(isLaterRunOf), statesWithout(isRerunOf)];
  if (hasRed(newest)) return "red";
  if (hasRed(possible)) return "unclear";
  const isGreen = newest.includes("SUCCESS") && possible.every((state) => NOT_IN_THE_WAY.includes(state));
  return isGreen && checks.length < MOST_CHECKS_LISTED ? "green" : "undecided";
}

function isLaterRunOf(later: Check, earlier: Check): boolean {
  return later.name === earlier.name && later.workflowName === earlier.workflowName &&
    later.context === earlier.context && startOf(later) > startOf(earlier);
}

// A status, or a check outside any workflow, has no event. A rerun within a workflow keeps the number of its run.
function isRerunOf(later: Check, earlier: Check): boolean {
  const [run, earlierRun] = [later, earlier].map(({ detailsUrl }) => WORKFLOW_RUN.exec(detailsUrl ?? "")?.[1]);
  const hasNoEvent = Boolean(later.context) || later.workflowName === "";
  return isLaterRunOf(later, earlier) && (run === undefined ? hasNoEvent : run === earlierRun);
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
