import { matcher } from "./config.ts";
import type { Check } from "./check.ts";
import { hashTree } from "./tree.ts";

/** No protected file was added, changed or deleted without a decision. A decision is spent once its file changes. */
export const autonomy: Check = async (tree, { config, decisions, hashes, ruleFiles }) => {
  const before = new Map(Object.entries(hashes));
  const after = new Map(Object.entries(await hashTree(tree)));
  const all = [...new Set([...before.keys(), ...after.keys()])].sort();
  const changed = all.filter((file) => before.get(file) !== after.get(file));
  const isProtected = matcher(config.protected);

  const touched = changed.filter((file) => isProtected(file) || ruleFiles.includes(file));
  const findings = touched.flatMap((file) => {
    const from = before.get(file) ?? "absent";
    if (decisions.some((decision) => decision.path === file && from.startsWith(decision.from))) return [];
    const change = !before.has(file) ? "added" : after.has(file) ? "changed" : "deleted";
    return { file, message: `protected, and ${change} with no human decision for "from": "${from.slice(0, 12)}"` };
  });

  const idle = config.protected.filter((pattern) => !all.some(matcher([pattern])));
  const nProtected = all.filter(isProtected).length;
  return {
    checked: nProtected && changed.length,
    summary: `protected files: ${nProtected}; files changed since the baseline: ${changed.length}` +
      (idle.length ? `; no file matches ${idle.join(", ")}` : ""),
    findings,
  };
};
