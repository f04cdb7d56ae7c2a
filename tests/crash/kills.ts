import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { pendingBatchDir } from "../../src/store/layout.ts";
import { unlessMissing } from "../../src/store/snapshot.ts";
import { seededRandom } from "../../bench/random.ts";
import { Ledger, stop } from "./ledger.ts";
import { everyWrite } from "./steps.ts";

/** First imports are killed too. */
const KILLS_PER_STORE = 40;

type Moments = Record<"before_commit" | "during_commit" | "after_commit", number>;

/** Kills writers, checks the store after each, and counts by kind of write how far they had come. */
export async function killWriters(
  dir: string,
  kills: number,
  rows: number,
  seed: number,
  onProgress: (moments: Record<string, Moments>) => void = () => {},
): Promise<Record<string, Moments>> {
  const random = seededRandom("kills", seed);
  const moments: Record<string, Moments> = {};
  const started = performance.now();
  await new Ledger(join(dir, "timing"), dir, rows, everyWrite).start(0).ending;
  // How long a kill may wait. Both follow the machine's load, so that about a third of the kills fall after the commit.
  const reachMs = { start: performance.now() - started, commit: 20 };

  for (let killed = 0; killed < kills;) {
    const ledger = new Ledger(join(dir, `killed-${killed}`), dir, rows, everyWrite);
    const pending = pendingBatchDir(ledger.store);
    let held = 0;
    for (const last = Math.min(kills, killed + KILLS_PER_STORE); killed < last;) {
      const startedAt = Date.now();
      const { child, ending } = ledger.start(held);
      let isOver = false;
      ending.then(() => (isOver = true));
      // A commit is a small part of an import, so every second kill waits for one to begin.
      const aimsAtCommit = killed % 2 === 1;
      let sawNone = !existsSync(pending);
      while (aimsAtCommit && !isOver && !(sawNone && existsSync(pending))) {
        sawNone ||= !existsSync(pending);
        await sleep(2);
      }
      const since = aimsAtCommit ? "commit" : "start";
      const timer = setTimeout(() => stop(child, "SIGKILL"), random() * reachMs[since]);
      const { isKilled, isReported, stderr } = await ending.finally(() => clearTimeout(timer));
      assert(isKilled || isReported, stderr);

      // An earlier kill may have left the folder, which only a commit of this writer makes anew.
      const isPending = unlessMissing(() => Deno.statSync(pending).mtime!.getTime())! >= startedAt;
      const before = held;
      held = await ledger.check();
      reachMs[since] *= held > before ? 0.75 : 1.15;
      if (!isKilled) continue;
      killed++;
      const counts = moments[everyWrite(before).kind] ??= { before_commit: 0, during_commit: 0, after_commit: 0 };
      counts[held > before ? "after_commit" : isPending ? "during_commit" : "before_commit"]++;
    }
    const { isReported, stderr } = await ledger.start(held).ending;
    assert(isReported, stderr);
    assert.equal(await ledger.check(), held + 1);
    onProgress(moments);
  }
  return moments;
}
