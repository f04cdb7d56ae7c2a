/**
 * Reads what `gh issue list --json` and `gh pr list --json` print.
 *
 * @module
 */
import { z } from "zod";
import { InputError } from "../../errors.ts";
import { readJson } from "../../text/files.ts";
import { parseWith } from "../../text/issues.ts";
import type { Note } from "../../text/notes.ts";
import { time } from "./checkout.ts";

const ISSUES_COMMAND =
  "gh issue list --state all --label joni-auftrag --limit 1000 --json number,title,body,state,stateReason,closedAt";
const PRS_COMMAND =
  "gh pr list --state all --limit 1000 --json number,title,body,state,mergedAt,closedAt,statusCheckRollup";
const GH_DEFAULT_LIMIT = 30;

const upperCase = z.string().toUpperCase();
const common = { number: z.int().min(1), title: z.string(), body: z.string().nullable(), url: z.string().nullish() };

const issueSchema = z.object({
  ...common,
  state: upperCase.pipe(z.enum(["OPEN", "CLOSED"])),
  // Older releases of gh do not have this field.
  stateReason: upperCase.nullish(),
  closedAt: time.nullish(),
});

// A CheckRun has name, status and conclusion; a StatusContext has context and state.
const checkSchema = z.object({
  name: z.string().nullish(),
  workflowName: z.string().nullish(),
  detailsUrl: z.string().nullish(),
  status: upperCase.nullish(),
  conclusion: upperCase.nullish(),
  context: z.string().nullish(),
  state: upperCase.nullish(),
  startedAt: time.nullish(),
});

const pullRequestSchema = z.object({
  ...common,
  state: upperCase.pipe(z.enum(["OPEN", "CLOSED", "MERGED"])),
  mergedAt: time.nullish(),
  statusCheckRollup: z.array(checkSchema).nullable(),
  closingIssuesReferences: z.array(z.object({ number: z.int(), url: z.string().nullish() })).nullish(),
});

export type Issue = z.output<typeof issueSchema>;
export type Check = z.output<typeof checkSchema>;
export type PullRequest = z.output<typeof pullRequestSchema>;

export interface GitHub {
  issues: Issue[];
  pullRequests: PullRequest[];
}

export interface ExportPaths {
  issues?: string;
  prs?: string;
}

export async function readGitHub({ issues, prs }: ExportPaths, note: Note): Promise<GitHub | undefined> {
  if (issues === undefined && prs === undefined) return;
  if (issues === undefined) {
    throw new InputError(
      "--prs needs --issues, because a commission leads to its pull request through its issue",
      `Export the issues with: ${ISSUES_COMMAND}`,
    );
  }
  if (prs === undefined) note("without --prs only discarded commissions get an outcome, so none can be a success.");
  const github = {
    issues: await readExport(issues, issueSchema, ISSUES_COMMAND, note),
    pullRequests: prs === undefined ? [] : await readExport(prs, pullRequestSchema, PRS_COMMAND, note),
  };
  if (github.issues.some(({ stateReason }) => stateReason === undefined)) {
    note(`${issues} lacks stateReason, so a discarded commission cannot be seen. Export it with: ${ISSUES_COMMAND}`);
  }
  return github;
}

async function readExport<Item extends { number: number }>(
  path: string,
  schema: z.ZodType<Item>,
  command: string,
  note: Note,
): Promise<Item[]> {
  const items = parseWith(z.array(schema), await readJson(path), path, `Export it with: ${command}`);
  if (items.length === GH_DEFAULT_LIMIT) {
    note(`${path} has ${GH_DEFAULT_LIMIT} entries, where gh stops by default. If it has more, raise gh's --limit.`);
  }
  return items;
}
