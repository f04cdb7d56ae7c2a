import { rejectedAmong } from "./baseline.ts";
import { adoptionSchema, claimSchema, readRegistry, sortEntries } from "./config.ts";
import type { Check } from "./check.ts";

/** Each adopted mechanism has a source, a negative control and a claim, and each rejected one stays rejected. */
export const adoptions: Check = async ({ root }, baseline) => {
  const file = baseline.config.adoptions;
  if (!file) return { checked: 0, summary: "the config names no adoptions registry", findings: [] };
  const entries = await readRegistry(root, file);
  const { complete, faults } = sortEntries(adoptionSchema, entries);

  const claimIds = sortEntries(claimSchema, baseline.claims).complete.map(({ id }) => id);
  for (const { id, claim } of complete) {
    if (claim && !claimIds.includes(claim)) faults.push(`${id}: ${claim} is not a complete claim of the registry`);
  }
  const kept = rejectedAmong(entries);
  for (const { id, mechanism } of baseline.rejected) {
    if (kept.some((entry) => entry.id === id && entry.mechanism === mechanism)) continue;
    faults.push(`${id}: the rejected entry ${JSON.stringify(mechanism)} is gone or changed; negative results stay`);
  }
  const nAdopted = complete.filter(({ status }) => status === "adopted").length;
  return {
    checked: nAdopted + kept.length,
    summary: `adopted: ${nAdopted}; rejected: ${kept.length}`,
    findings: [...new Set(faults)].map((message) => ({ file, message })),
  };
};
