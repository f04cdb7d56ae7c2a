import { join } from "node:path";
import { canonicalJson } from "../events/ids.ts";
import { readText } from "../text/files.ts";
import { type HostCommandResult, runHostCommand } from "../host_command.ts";
import { type Claim, claimSchema, readRegistry, sortEntries } from "./config.ts";
import { findQuote, holds, unsupportedFigures } from "./figures.ts";
import type { Check, Finding } from "./check.ts";
import type { Tree } from "./tree.ts";

/** Each claim is complete, its documents show its figures, and its command still prints them. */
export const claims: Check = async (tree, baseline) => {
  const { claims: file, seconds } = baseline.config;
  if (!file) return { checked: 0, summary: "the config names no claims registry", findings: [] };
  const owners = sortEntries(claimSchema, baseline.claims).complete;
  const current = sortEntries(claimSchema, await readRegistry(tree.root, file));
  const faults = [...current.faults, ...edits(owners, current.complete)];

  // Documents are read before any command has had a chance to rewrite them.
  const misquotes = (await Promise.all(owners.map((claim) => misquotesOf(claim, tree, file)))).flat();
  const rerun = owners.filter((claim) => claim.rerun);
  for (const [command, sharing] of Map.groupBy(rerun, (claim) => claim.command)) {
    const result = await runHostCommand(command, { cwd: tree.root, seconds, env: { NO_COLOR: "1" } });
    for (const { id, expected } of sharing) {
      const fault = commandFault(result, expected, seconds);
      if (fault) faults.push(`${id}: its command ${fault}`);
    }
  }
  const nQuotes = owners.flatMap((claim) => claim.quotes).length;
  return {
    checked: rerun.length + nQuotes,
    summary: `claims re-run: ${rerun.length} of ${owners.length}; quotes compared: ${nQuotes}`,
    findings: [...faults.map((message) => ({ file, message })), ...misquotes],
  };
};

// A command written after the baseline is not the owner's, so it is reported and never run.
function edits(before: Claim[], after: Claim[]): string[] {
  const version = (list: Claim[], id: string): string => canonicalJson(list.find((claim) => claim.id === id) ?? null);
  return [...new Set([...before, ...after].map(({ id }) => id))]
    .filter((id) => version(before, id) !== version(after, id))
    .map((id) => `${id}: added, changed or removed since the baseline, which only the owner may do`);
}

// The output is not shown, because it could hold a credential.
function commandFault(result: HostCommandResult, expected: string, seconds: number): string | undefined {
  if (result.isTimedOut) return `was stopped at the limit of ${seconds} s`;
  if (result.code !== 0) return result.code === null ? "was ended by a signal" : `exited with ${result.code}`;
  if (holds(result.stdout, expected) || holds(result.stderr, expected)) return undefined;
  return `no longer prints ${JSON.stringify(expected)}${result.isTruncated ? " in its first MiB" : ""}`;
}

async function misquotesOf({ id, expected, quotes }: Claim, tree: Tree, registry: string): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (const { file, text } of quotes) {
    for (const figure of unsupportedFigures(text, expected)) {
      findings.push({ file: registry, message: `${id}: the quoted figure ${figure} is not in the expected output` });
    }
    const places = tree.files.includes(file) ? findQuote(await readText(join(tree.root, file)), text) : [];
    if (!places.length) findings.push({ file, message: `${id}: the quote ${JSON.stringify(text)} is not there` });
    for (const { line, differences } of places) {
      if (differences.length) findings.push({ file, line, message: `${id}: shows ${differences.join(", and ")}` });
    }
  }
  return findings;
}
