import { InputError } from "../errors.ts";
import { adoptions } from "./adoptions.ts";
import { autonomy } from "./autonomy.ts";
import type { Baseline } from "./baseline.ts";
import { claims } from "./claims.ts";
import type { Finding, Inspection } from "./check.ts";
import { links } from "./links.ts";
import { secrets } from "./secrets.ts";
import { isCheckout, listTree } from "./tree.ts";

// Claims come last, because their commands may change the files.
const CHECKS = { secrets, links, autonomy, adoptions, claims };

export type CheckName = keyof typeof CHECKS;

export interface CheckResult {
  check: CheckName;
  status: "pass" | "fail" | "not applicable";
  summary: string;
  findings: Finding[];
}

export interface AuditResult {
  /** No check failed, and at least one had something to check. */
  isPassed: boolean;
  checks: CheckResult[];
}

/** Judges a folder by the rules of a baseline. This executes the commands of the baseline's claims. */
export async function audit(root: string, baseline: Baseline): Promise<AuditResult> {
  const checks: CheckResult[] = [];
  for (const name of Object.keys(CHECKS) as CheckName[]) checks.push(await runCheck(name, root, baseline));

  // The other checks quote from files, so they say nothing more of one that holds a credential.
  const leaking = new Set(checks[0]!.findings.map(({ file }) => file));
  for (const finding of checks.slice(1).flatMap(({ findings }) => findings)) {
    if (leaking.has(finding.file)) finding.message = "has a defect, withheld until the file passes the secrets check";
  }
  const statuses = checks.map(({ status }) => status);
  return { isPassed: statuses.includes("pass") && !statuses.includes("fail"), checks };
}

/** One check's verdict. */
export async function runCheck(check: CheckName, root: string, baseline: Baseline): Promise<CheckResult> {
  const tree = await listTree(root, baseline.usesGit && isCheckout(root));
  const { checked, summary, findings } = await CHECKS[check](tree, baseline).catch((error): Inspection => {
    // Work that broke or deleted a registry has failed; it must not end the audit with no verdict.
    if (!(error instanceof InputError) || (check !== "claims" && check !== "adoptions")) throw error;
    const finding = { file: baseline.config[check]!, message: error.message.replaceAll(`${root}/`, "") };
    return { checked: 0, summary: "its input cannot be read", findings: [finding] };
  });
  return { check, status: findings.length ? "fail" : checked ? "pass" : "not applicable", summary, findings };
}
