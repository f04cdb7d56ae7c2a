/**
 * Merged copies of runs of small batches, in the store's cache. A reader opens a few of these in place of thousands of
 * manifests and files. They are disposable: one that is missing, damaged or from another history is not used.
 *
 * @module
 */
import { join } from "node:path";
import { crc32 } from "node:zlib";
import { DATA_FILES, type DataFile, TABLES } from "./columns.ts";
import { cacheDir } from "./layout.ts";
import type { Batch, Snapshot } from "./snapshot.ts";

export interface Merge {
  dir: string;
  batches: Batch[];
  /** The checksum of each merged file. */
  checksums: Partial<Record<DataFile, number>>;
}

/** How many batches a merge spans. Smaller merges stay when a larger one covers them, since a reader may be on them. */
const SPANS = [4096, 256, 16];
const INDEX_FILE = "index.json";

/** Whether a merge takes in this file of a batch. A large one is read as quickly where it lies. */
export const isSmall = (batch: Batch, file: DataFile): boolean => (batch.files[file]?.bytes ?? Infinity) < 2 ** 19;

const mergeDir = (store: string, after: number, span: number): string =>
  join(cacheDir(store), `batches-${after + 1}-${after + span}`);

// A release with other columns makes its own merges.
const checksumOf = (index: string): string => String(crc32(index, crc32(JSON.stringify(TABLES))));

/**
 * The merges that cover a store's batches from the first on, without a gap.
 *
 * @param hashOf The hash of a batch's own manifest, which covers all the history before it.
 */
export function readMerges(store: string, count: number, hashOf: (batch: number) => string | undefined): Merge[] {
  const read = (after: number, span: number): Merge | undefined => {
    try {
      const dir = mergeDir(store, after, span);
      const [checksum, index] = Deno.readTextFileSync(join(dir, INDEX_FILE)).split("\n");
      const merge: Merge = { ...JSON.parse(index!), dir };
      if (checksum === checksumOf(index!) && merge.batches.at(-1)!.hash === hashOf(after + span)) return merge;
    } catch { /* there is none */ }
  };
  const merges: Merge[] = [];
  for (let after = 0;; after += merges.at(-1)!.batches.length) {
    const merge = spansAt(after, count).values().map((span) => read(after, span)).find(Boolean);
    if (!merge) return merges;
    merges.push(merge);
  }
}

/** The path of a merged file if it is intact. A damaged merge is removed, so that it is made again. */
export function intactFile({ dir, checksums }: Merge, file: DataFile): string | undefined {
  if (checksums[file] === undefined) return;
  try {
    const path = join(dir, file);
    if (crc32(Deno.readFileSync(path)) === checksums[file]) return path;
  } catch { /* it is missing */ }
  try {
    Deno.removeSync(join(dir, INDEX_FILE));
  } catch { /* the store is read-only */ }
}

/** The runs of batches that should be merged and are not. */
export function unmergedRuns({ batches, merges = [] }: Snapshot): Batch[][] {
  const runs: Batch[][] = [];
  for (let after = 0, span; (span = spansAt(after, batches.length)[0]); after += span) {
    const isMerged = merges.some((merge) => merge.batches[0]!.number === after + 1 && merge.batches.length === span);
    if (!isMerged) runs.push(batches.slice(after, after + span));
  }
  return runs;
}

/**
 * Merges what is due, and adds it to the snapshot. A cache that cannot be written is done without.
 *
 * @param copy Writes the rows of one kind of file in these batches to `path`, with their `batch`.
 */
export async function mergeBatches(
  snapshot: Snapshot,
  copy: (batches: Batch[], file: DataFile, path: string) => Promise<unknown>,
): Promise<void> {
  for (const batches of unmergedRuns(snapshot)) {
    const dir = mergeDir(snapshot.dir, batches[0]!.number - 1, batches.length);
    const draft = `${dir}.${crypto.randomUUID()}`;
    try {
      Deno.mkdirSync(draft, { recursive: true });
      Deno.writeTextFileSync(join(cacheDir(snapshot.dir), ".gitignore"), "*\n");
      const checksums: Merge["checksums"] = {};
      for (const file of DATA_FILES) {
        const holders = batches.filter((batch) => isSmall(batch, file));
        if (holders.length === 0) continue;
        await copy(holders, file, join(draft, file));
        checksums[file] = crc32(Deno.readFileSync(join(draft, file)));
      }
      const index = JSON.stringify({ batches, checksums });
      Deno.writeTextFileSync(join(draft, INDEX_FILE), `${checksumOf(index)}\n${index}`);
      // File by file, so that another command which has just made the same merge never misses one.
      Deno.mkdirSync(dir, { recursive: true });
      for (const name of [...Object.keys(checksums), INDEX_FILE]) Deno.renameSync(join(draft, name), join(dir, name));
      const others = snapshot.merges?.filter((merge) =>
        !batches.some(({ number }) => number === merge.batches[0]!.number)
      );
      snapshot.merges = [...others ?? [], { dir, batches, checksums }];
    } catch {
      return;
    } finally {
      await Deno.remove(draft, { recursive: true }).catch(() => {});
    }
  }
}

function spansAt(after: number, count: number): number[] {
  return SPANS.filter((span) => after % span === 0 && after + span <= count);
}
