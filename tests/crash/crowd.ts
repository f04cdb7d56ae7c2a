import assert from "node:assert/strict";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Ledger } from "./ledger.ts";
import { independentImports } from "./steps.ts";

const WRITERS = 8;

/** Eight writers and a reader on one new store. In every round, two pairs of writers race with the same input. */
export async function crowdStore(dir: string, rounds: number, rows: number): Promise<Record<string, number>> {
  const ledger = new Ledger(join(dir, "crowded"), dir, rows, independentImports);
  const inputsPerRound = WRITERS - 2;
  let isWriting = true;
  const writers = Promise.all(Array.from({ length: WRITERS }, async (_, writer) => {
    const endings = [];
    for (let round = 0; round < rounds; round++) {
      endings.push(await ledger.start(round * inputsPerRound + writer % inputsPerRound).ending);
    }
    return endings;
  })).finally(() => (isWriting = false));

  let reads = 0;
  try {
    for (; isWriting; reads++) await ledger.check().then(() => sleep(200));
  } finally {
    await writers;
  }
  for (const { isReported, stderr } of (await writers).flat()) assert(isReported, stderr);
  const batches = await ledger.check();
  assert.equal(batches, rounds * inputsPerRound);
  return { imports: rounds * WRITERS, batches, reads };
}
