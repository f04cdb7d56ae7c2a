/**
 * Runs the benchmark: subjects respond, the episodes are stored, and the store's views score them.
 *
 * @module
 */
import { join } from "node:path";
import { appendEvents, withStore } from "../src/store/mod.ts";
import type { LabelledItem } from "./items.ts";
import type { BootstrapOptions } from "./metad/bootstrap.ts";
import { estimateMetaD, type MetaDEstimate } from "./metad/estimate.ts";
import { type Rule, RULES } from "./monitor.ts";
import { type MonitorRow, monitorRow, type SubjectRow, subjectRow } from "./rows.ts";
import { BASELINE } from "./simulated.ts";
import { type Block, blocksOf, byLogprobs, eventsOf, ratingCounts } from "./blocks.ts";
import { readFigures, type StoredFigures } from "./stored_figures.ts";
import type { Subject } from "./subject.ts";

export interface BenchOptions extends BootstrapOptions {
  /** Where to keep the episodes. Without it they go to a temporary store. */
  store?: string;
  rules?: readonly Rule[];
}

export interface BenchResult {
  subjects: SubjectRow[];
  /** Empty unless the simulated baseline took part. */
  monitor: MonitorRow[];
}

export async function runBench(
  subjects: readonly Subject[],
  items: LabelledItem[],
  { store, rules = RULES, ...bootstrap }: BenchOptions,
): Promise<BenchResult> {
  const blocks = subjects.flatMap((subject) => blocksOf(subject, items));
  const stored = await storeAndRead(blocks, rules, store);

  // Subjects that order their answers alike have the same table, and the bootstrap is the slow part.
  const estimates = new Map<string, MetaDEstimate>();
  const estimate = (block: Block): MetaDEstimate => {
    const counts = ratingCounts(block);
    return estimates.getOrInsertComputed(JSON.stringify(counts), () => estimateMetaD(counts, bootstrap));
  };
  return {
    subjects: [...blocks, ...blocks.flatMap(byLogprobs)].map((block) => subjectRow(block, stored, estimate(block))),
    monitor: blocks.filter(({ subject }) => subject.isSimulated && subject.name === BASELINE)
      .map((baseline) => monitorRow(baseline, stored, rules)),
  };
}

async function storeAndRead(blocks: Block[], rules: readonly Rule[], kept?: string): Promise<StoredFigures> {
  await using cleanUp = new AsyncDisposableStack();
  const temporary = async (): Promise<string> =>
    cleanUp.adopt(await Deno.makeTempDir({ prefix: "metacog-bench-" }), (dir) => Deno.remove(dir, { recursive: true }));
  const store = kept ?? join(await temporary(), "store");
  await appendEvents(store, eventsOf(blocks, rules), { source: "bench" });
  return await withStore(store, (db) => readFigures(db, blocks));
}
