import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { pendingBatchDir } from "../../src/store/layout.ts";
import { seededRandom } from "../../bench/random.ts";
import { Ledger } from "./ledger.ts";

/** First imports are killed too. */
const KILLS_PER_STORE = 20;
const COMMIT_MS = 20;

/** Kills imports, checks the store after each, and counts how far they had come. */
export async function killImports(
  dir: string,
  kills: number,
  rows: number,
  seed: number,
): Promise<Record<string, number>> {
  const random = seededRandom("kills", seed);
  const moments = { before_commit: 0, during_commit: 0, after_commit: 0 };
  const started = performance.now();
  await new Ledger(join(dir, "timing"), dir, rows).start(0).ending;
  const importMs = performance.now() - started;

  for (let killed = 0; killed < kills;) {
    const ledger = new Ledger(join(dir, `killed-${killed}`), dir, rows);
    const pending = pendingBatchDir(ledger.store);
    let held = 0;
    for (const last = Math.min(kills, killed + KILLS_PER_STORE); killed < last;) {
      const { child, ending } = ledger.start(held);
      let isOver = false;
      ending.then(() => (isOver = true));
      // A commit is a small part of an import, so every second kill waits for one to begin.
      const aimsAtCommit = killed % 2 === 1;
      let sawNone = !existsSync(pending);
      while (aimsAtCommit && !isOver && !(sawNone && existsSync(pending))) {
        sawNone ||= !existsSync(pending);
        await sleep(1);
      }
      await sleep(random() * (aimsAtCommit ? COMMIT_MS : importMs));
      try {
        child.kill("SIGKILL");
      } catch { /* it finished first */ }
      const { isKilled, isReported, stderr } = await ending;
      assert(isKilled || isReported, stderr);

      const before = held;
      held = await ledger.check();
      if (!isKilled) continue;
      killed++;
      moments[held > before ? "after_commit" : aimsAtCommit ? "during_commit" : "before_commit"]++;
    }
    const { isReported, stderr } = await ledger.start(held).ending;
    assert(isReported, stderr);
    assert.equal(await ledger.check(), held + 1);
  }
  return moments;
}
