import { join } from "node:path";
import { append } from "../store/append.ts";
import { signalRow } from "../store/columns.ts";
import type { Database } from "../store/database.ts";
import { constantText } from "../store/quote.ts";
import { writeParquet } from "../store/staged.ts";

/**
 * Stores one signal of many episodes as one batch, and returns its number; undefined if nothing is new.
 *
 * @param rows A query on `db` for `episode_id` and `value`, with each episode once.
 */
export async function storeSignal(
  db: Database,
  command: string,
  { source, name, kind }: { source: string; name: string; kind: "probability" | "feature" },
  rows: string,
): Promise<number | undefined> {
  const labels = { source: constantText(source), name: constantText(name), kind: constantText(kind) };
  const query = `select ${signalRow({ episode_id: "episode_id", value: "value", ...labels })} from (${rows})`;
  const { batch } = await append(db.snapshot.dir, { source: command }, async (_, workDir) => ({
    signals: await writeParquet(db, join(workDir, "signal.parquet"), query),
    signalsAreChecked: true,
    locate: () => Promise.resolve([]),
    conflictAdvice: "",
  }));
  return batch;
}
