/**
 * The synthetic inputs that are not the peers' own table. All are seeded.
 *
 * @module
 */
import { join } from "node:path";
import { refreshCache } from "../../src/store/cache.ts";
import { asOnlyWriter, commitBatch } from "../../src/store/commit.ts";
import { withDatabase } from "../../src/store/database.ts";
import { batchDir, EPISODES_FILE, OUTCOMES_FILE } from "../../src/store/layout.ts";
import { literal } from "../../src/store/quote.ts";
import { writeParquet } from "../../src/store/staged.ts";
import { drawInteger, seededRandom } from "../random.ts";

/** Writes the result of a query in which `given` is the table at `from`. */
export async function derive(from: string, query: string, to: string): Promise<string> {
  await withDatabase((db) => writeParquet(db, to, `with given as (from read_parquet(${literal(from)})) ${query}`));
  return to;
}

/** Writes episodes, each followed by its outcome. A line has about 420 bytes on average. */
export function writeEvents(path: string, count: number): string {
  const random = seededRandom("speed", count);
  using file = Deno.createSync(path);
  let text = "";
  for (let index = 0; index < count / 2; index++) {
    const [episode_id, p] = [`run-${count}-episode-${index}`, Number(random().toFixed(4))];
    const episode = {
      type: "episode",
      episode_id,
      task_family: `task${drawInteger(random, 0, 9)}`,
      decision_seam: "answer",
      control: "proceed",
      predicted_success: p,
      prediction_source: "verbal",
      signals: [
        { source: "verifier", name: "score", value: random(), kind: "probability" },
        { source: "retriever", name: "hits", value: drawInteger(random, 0, 20), kind: "feature" },
      ],
      knowledge_boundary: "inside",
      run_id: `run-${Math.floor(index / 1000)}`,
      cycle: index % 1000,
      observed_at: new Date(Date.UTC(2026, 0, 1) + index * 1000).toISOString(),
      refs: [{ kind: "claim", id: `claim-${index}` }],
      model: `model${drawInteger(random, 0, 19)}`,
      actual_cost: Number((random() / 10).toFixed(5)),
      currency: "USD",
      input_tokens: drawInteger(random, 100, 9000),
      output_tokens: drawInteger(random, 10, 900),
      is_synthetic: true,
      monitor_version: "speed-1.0.0",
      config_hash: "0123456789abcdef",
    };
    const outcome = random() < p ? "success" : "failure";
    text += `${JSON.stringify(episode)}\n`;
    text += `${JSON.stringify({ type: "outcome", episode_id, outcome, outcome_source: "gold_label" })}\n`;
    if (text.length < 2 ** 20 && index < count / 2 - 1) continue;
    file.writeSync(new TextEncoder().encode(text));
    text = "";
  }
  return path;
}

/** Copies a store of one batch as many batches, as a follower leaves them but without the wait for as many imports. */
export async function splitStore(from: string, to: string, batches: number): Promise<void> {
  await withDatabase(async (db) => {
    const stored = (name: string): string => `read_parquet(${literal(join(batchDir(from, 1), name))})`;
    await db.run(`create table episodes_in as from ${stored(EPISODES_FILE)}`);
    const size = Math.ceil(await db.value("select count(*) from episodes_in") / batches);
    for (let start = 0; start < batches * size; start += size) {
      await asOnlyWriter(to, () => {}, async (snapshot, workDir) => {
        const write = async <Name extends string>(name: Name, query: string) => ({
          name,
          ...await writeParquet(db, join(workDir, name), query),
        });
        await commitBatch(snapshot, workDir, { source: "speed" }, [
          await write(EPISODES_FILE, `from episodes_in where rowid >= ${start} and rowid < ${start + size}`),
          ...(start === 0 ? [await write(OUTCOMES_FILE, `from ${stored(OUTCOMES_FILE)}`)] : []),
        ]);
      });
    }
  });
  await refreshCache(to);
}
