/**
 * Lands a batch whole or not at all: written aside, synced, then renamed into place under a lock.
 *
 * @module
 */
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { InputError, messageOf } from "../errors.ts";
import { sha256 } from "../events/ids.ts";
import { hashFile } from "../text/paths.ts";
import { addedColumns, type DataFile } from "./columns.ts";
import { withSnapshot } from "./database.ts";
import * as layout from "./layout.ts";
import { unmergedRuns } from "./merged_batches.ts";
import { readSnapshot, type Snapshot, unlessMissing } from "./snapshot.ts";

/** Runs `work` as the store's only writer, with an empty folder on the same disk that is removed afterwards. */
export function asOnlyWriter<T>(
  store: string,
  onWait: () => void,
  work: (snapshot: Snapshot, workDir: string) => Promise<T>,
): Promise<T> {
  return underLock(store, onWait, work).catch((error) => {
    if (!/No space left|quota exceeded/i.test(messageOf(error))) throw error;
    throw new InputError(`the disk that holds ${store} is full`, "Free some space and run the same command again.");
  });
}

async function underLock<T>(
  store: string,
  onWait: () => void,
  work: (snapshot: Snapshot, workDir: string) => Promise<T>,
): Promise<T> {
  // Refuses a damaged or newer store before anything is created in it.
  readSnapshot(store);
  const isNew = !existsSync(store);
  using lock = await acquireLock(store, onWait);
  const workDir = layout.stagingDir(store);
  const clear = (): void => unlessMissing(() => Deno.removeSync(workDir, { recursive: true }));
  try {
    clear(); // whatever a killed import left
    Deno.mkdirSync(workDir);
    const snapshot = readSnapshot(store);
    // Opening a snapshot merges its batches, and not every writer opens one.
    if (unmergedRuns(snapshot).length) await withSnapshot(snapshot, {}, () => Promise.resolve());
    return await work(snapshot, workDir);
  } finally {
    clear();
    removeIfUnused(store, isNew);
    // Closing is not enough: a process that is just being started shares the open file.
    lock.unlockSync();
  }
}

/** Moves finished Parquet files into the store as its next batch, and returns the batch's number. */
export async function commitBatch(
  snapshot: Snapshot,
  workDir: string,
  origin: Omit<layout.Manifest, "format" | "batch" | "previous" | "files">,
  files: { name: DataFile; path: string; rows: number }[],
): Promise<number> {
  const batch = snapshot.batches.length + 1;
  const manifest: layout.Manifest = { format: layout.FORMAT, batch, previous: snapshot.hash, ...origin, files: {} };
  const pending = layout.pendingBatchDir(snapshot.dir);
  await Deno.mkdir(pending);
  for (const { name, path, rows } of files) {
    const [hash, { size }] = await Promise.all([hashFile(path), Deno.stat(path), sync(path)]);
    const added = addedColumns(name);
    manifest.files[name] = { sha256: hash, bytes: size, rows, added_columns: added.length ? added : undefined };
    await Deno.rename(path, join(pending, name));
  }
  const hash = sha256(await writeSynced(join(pending, layout.MANIFEST_FILE), manifest));
  // Written before the commit, which a full disk then either prevents or leaves complete.
  const receipt = join(workDir, "receipt.json");
  await writeSynced(receipt, { format: layout.FORMAT, batch, hash });
  await Deno.mkdir(layout.receiptsDir(snapshot.dir), { recursive: true });
  await Deno.mkdir(layout.batchesDir(snapshot.dir), { recursive: true });
  await prepareForGit(snapshot.dir, workDir);
  await syncFolder(pending);
  if (batch === 1) await Promise.all([syncFolder(snapshot.dir), syncFolder(dirname(snapshot.dir))]);

  await Deno.rename(pending, layout.batchDir(snapshot.dir, batch));
  await syncFolder(layout.batchesDir(snapshot.dir));
  try {
    await Deno.rename(receipt, layout.receiptFile(snapshot.dir, batch));
    await syncFolder(layout.receiptsDir(snapshot.dir));
  } catch { /* the batch has landed, and is whole without its receipt */ }
  return batch;
}

/** Keeps git from converting stored bytes or taking disposable files. A file that the user has there is left alone. */
async function prepareForGit(store: string, workDir: string): Promise<void> {
  const files: [string, string][] = [
    [join(store, ".gitignore"), "/.metacog-*\n"],
    [join(layout.batchesDir(store), ".gitattributes"), "* -text\n"],
  ];
  for (const [path, text] of files.filter(([path]) => !existsSync(path))) {
    await Deno.writeTextFile(join(workDir, "for-git"), text);
    await Deno.rename(join(workDir, "for-git"), path);
  }
}

// The system frees the lock when its holder dies, so none is ever stale.
async function acquireLock(store: string, onWait: () => void): Promise<Deno.FsFile> {
  const path = layout.lockFile(store);
  while (true) {
    await Deno.mkdir(store, { recursive: true });
    const file = unlessMissing(() => Deno.openSync(path, { create: true, write: true }));
    if (!file) continue;
    if (!await file.tryLock(true)) {
      onWait();
      await file.lock(true);
    }
    // A failed first import removes the lock file; a lock on the removed file guards nothing.
    if (unlessMissing(() => Deno.statSync(path).ino) === file.statSync().ino) return file;
    file.close();
  }
}

function removeIfUnused(store: string, isNew: boolean): void {
  if ([...Deno.readDirSync(store)].length > 1) return;
  Deno.removeSync(layout.lockFile(store));
  try {
    if (isNew) Deno.removeSync(store);
  } catch { /* another import has just begun in it */ }
}

async function writeSynced(path: string, value: layout.Manifest | layout.Receipt): Promise<string> {
  const text = `${JSON.stringify(value, null, 2)}\n`;
  await Deno.writeTextFile(path, text);
  await sync(path);
  return text;
}

async function sync(path: string, options: Deno.OpenOptions = { write: true }): Promise<void> {
  using file = await Deno.open(path, options);
  await file.sync();
}

export async function syncFolder(path: string): Promise<void> {
  // Windows cannot open a folder, and its renames need no such step.
  if (Deno.build.os !== "windows") await sync(path, { read: true });
}
