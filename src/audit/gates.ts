import { InputError } from "../errors.ts";
import { adoptions } from "./adoptions.ts";
import { autonomy } from "./autonomy.ts";
import type { Baseline } from "./baseline.ts";
import { claims } from "./claims.ts";
import type { Finding, Inspection } from "./gate.ts";
import { links } from "./links.ts";
import { secrets } from "./secrets.ts";
import { isCheckout, listTree } from "./tree.ts";

// Claims come last, because their commands may change the files.
const GATES = { secrets, links, autonomy, adoptions, claims };

export type GateName = keyof typeof GATES;

export interface GateResult {
  gate: GateName;
  status: "pass" | "fail" | "not applicable";
  summary: string;
  findings: Finding[];
}

export interface AuditResult {
  /** No gate failed, and at least one had something to check. */
  isPassed: boolean;
  gates: GateResult[];
}

/** Judges a folder by the rules of a baseline. This executes the commands of the baseline's claims. */
export async function audit(root: string, baseline: Baseline): Promise<AuditResult> {
  const gates: GateResult[] = [];
  for (const name of Object.keys(GATES) as GateName[]) gates.push(await runGate(name, root, baseline));

  // The other gates quote from files, so they say nothing more of one that holds a credential.
  const leaking = new Set(gates[0]!.findings.map(({ file }) => file));
  for (const finding of gates.slice(1).flatMap(({ findings }) => findings)) {
    if (leaking.has(finding.file)) finding.message = "has a defect, withheld until the file passes the secrets gate";
  }
  const statuses = gates.map(({ status }) => status);
  return { isPassed: statuses.includes("pass") && !statuses.includes("fail"), gates };
}

/** One gate's verdict. */
export async function runGate(gate: GateName, root: string, baseline: Baseline): Promise<GateResult> {
  const tree = await listTree(root, baseline.usesGit && isCheckout(root));
  const { checked, summary, findings } = await GATES[gate](tree, baseline).catch((error): Inspection => {
    // Work that broke or deleted a registry has failed; it must not end the audit with no verdict.
    if (!(error instanceof InputError) || (gate !== "claims" && gate !== "adoptions")) throw error;
    const finding = { file: baseline.config[gate]!, message: error.message.replaceAll(`${root}/`, "") };
    return { checked: 0, summary: "its input cannot be read", findings: [finding] };
  });
  return { gate, status: findings.length ? "fail" : checked ? "pass" : "not applicable", summary, findings };
}
