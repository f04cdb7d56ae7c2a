/**
 * Reads a store's manifests and checks that they form one unbroken chain.
 *
 * @module
 */
import { join, resolve } from "node:path";
import { InputError } from "../errors.ts";
import { sha256 } from "../events/ids.ts";
import {
  batchDir,
  batchesDir,
  FORMAT,
  type Manifest,
  MANIFEST_FILE,
  type Receipt,
  receiptFile,
  receiptsDir,
} from "./layout.ts";
import { type Merge, readMerges } from "./merged_batches.ts";

export interface Batch extends Manifest {
  number: number;
  /** SHA-256 of the manifest, which covers this batch's files and every earlier batch. */
  hash: string;
}

/** The store at one moment. Batches are immutable, so later imports do not disturb it. */
export interface Snapshot {
  dir: string;
  batches: Batch[];
  /** The newest batch's hash; null for an empty store. */
  hash: string | null;
  /** Copies of its small batches, which are quicker to read. */
  merges?: Merge[];
}

export interface Problem {
  batch: number;
  problem: string;
}

/** The store as it is now. A folder that does not exist is an empty store; a broken chain is refused. */
export function readSnapshot(dir: string): Snapshot {
  const { snapshot, problems: [first] } = inspectChain(dir, { trustsMerges: true });
  if (!first) return snapshot;
  throw new InputError(
    `the store ${dir} is damaged: ${first.problem}`,
    "`metacog verify` lists every problem. Restore the store from a copy, or import again into a new one.",
  );
}

/** For each batch that was taken back, the batch that did so. */
export function undoneBatches({ batches }: Snapshot): Map<number, number> {
  return new Map(batches.flatMap(({ number, undoes = [] }) => undoes.map((undone) => [undone, number])));
}

/** The batches whose rows count: all that have any, except those undone. */
export function batchesInForce(snapshot: Snapshot): Batch[] {
  const undone = undoneBatches(snapshot);
  return snapshot.batches.filter(({ number, files }) => Object.keys(files).length > 0 && !undone.has(number));
}

/** How many episodes these batches added. */
export function episodesIn(batches: Batch[]): number {
  return batches.reduce((total, { files }) => total + (files["episodes.parquet"]?.rows ?? 0), 0);
}

/** The names of the tags in force, sorted. */
export function tagNames(snapshot: Snapshot): string[] {
  return [...new Set(batchesInForce(snapshot).flatMap(({ tags = [] }) => tags))].sort();
}

/**
 * The batches that can be read, and what is wrong with the chain. The files' contents are left to `verifyStore`.
 *
 * @param options.trustsMerges Takes merged batches from their copies, and only sees that their folders are there.
 */
export function inspectChain(
  storeDir: string,
  { trustsMerges = false } = {},
): { snapshot: Snapshot; problems: Problem[] } {
  const dir = resolve(storeDir);
  if (unlessMissing(() => Deno.statSync(dir).isFile)) {
    throw new InputError(`${storeDir} is a file, not a store`, "Give --store a folder.");
  }
  // Receipts are read first: a writer adds one last, so it never names a batch that the listing lacks.
  const receipted = Math.max(0, ...numbersIn(receiptsDir(dir)).slice(-1));
  const receipt = readRecord<Receipt>(receiptFile(dir, receipted), storeDir)?.value;
  const listed = numbersIn(batchesDir(dir));
  const problems: Problem[] = [];
  const report = (batch: number, problem: string): number =>
    problems.push({ batch, problem: `batch ${batch} ${problem}` });
  if (receipt === null) report(receipted, "has a receipt that cannot be read");

  const last = Math.max(receipted, ...listed.slice(-1));
  const manifestOf = (number: number): Stored<Manifest> | undefined =>
    readRecord<Manifest>(join(batchDir(dir, number), MANIFEST_FILE), storeDir);
  const merges = trustsMerges && listed.length === last ? readMerges(dir, last, (n) => manifestOf(n)?.hash) : [];
  const batches = merges.flatMap((merge) => merge.batches);
  const nMerged = batches.length;
  for (let number = nMerged + 1; number <= last && problems.length < MOST_PROBLEMS; number++) {
    const record = manifestOf(number);
    if (!record) report(number, listed.includes(number) ? "has lost its manifest" : "is missing");
    else if (!isWellFormed(record.value)) report(number, "has a manifest that cannot be read");
    else if (record.value.batch !== number) {
      report(number, `is out of order: it was written as batch ${record.value.batch}`);
    } else batches.push({ ...record.value, number, hash: record.hash });
  }
  for (const [index, batch] of batches.entries()) {
    const next = batches[index + 1];
    const isChanged = (next?.number === batch.number + 1 && next.previous !== batch.hash) ||
      (receipt?.batch === batch.number && receipt.hash !== batch.hash);
    if (isChanged) report(batch.number, "has a manifest that differs from the one recorded after it");
    if (index < nMerged) continue;
    for (const [name, { bytes }] of Object.entries(batch.files)) {
      const size = unlessMissing(() => Deno.statSync(join(batchDir(dir, batch.number), name)).size);
      if (size !== bytes) report(batch.number, size === undefined ? `has lost ${name}` : `has a changed ${name}`);
    }
  }
  return { snapshot: { dir, batches, hash: batches.at(-1)?.hash ?? null, merges }, problems };
}

const MOST_PROBLEMS = 1000;

function isWellFormed(manifest: Manifest | null): manifest is Manifest {
  const files = Object.values(manifest?.files ?? {});
  const isListOf = (list: unknown, isItem: (item: never) => boolean): boolean =>
    Array.isArray(list) && (list as never[]).every(isItem);
  const { undoes = [], tags = [], batch = 0 } = manifest ?? {};
  return !!manifest?.files && files.every((file) => Number.isInteger(file?.rows)) &&
    isListOf(undoes, (undone: number) => Number.isInteger(undone) && undone > 0 && undone < batch) &&
    isListOf(tags, (name) => typeof name === "string") && files.length + undoes.length > 0;
}

/** The result of a file operation, or undefined if there is no such file. */
export function unlessMissing<T>(operation: () => T): T | undefined {
  try {
    return operation();
  } catch (error) {
    if (!(error instanceof Deno.errors.NotFound)) throw error;
  }
}

function numbersIn(dir: string): number[] {
  const names = unlessMissing(() => [...Deno.readDirSync(dir)].map(({ name }) => name)) ?? [];
  return names.filter((name) => /^\d{8}(\.json)?$/.test(name)).map((name) => parseInt(name)).sort((a, b) => a - b);
}

type Stored<T> = { value: T | null; hash: string };

/** Undefined when the file is missing; a null value when it is not what we wrote. */
function readRecord<T extends Receipt | Manifest>(
  path: string,
  store: string,
): Stored<T> | undefined {
  // git may have converted the line ends of a store that has no .gitattributes yet.
  const text = unlessMissing(() => Deno.readTextFileSync(path).replaceAll("\r\n", "\n"));
  if (text === undefined) return;
  let value: T | null = null;
  try {
    value = JSON.parse(text);
  } catch { /* reported as unreadable by the caller */ }
  if (value && value.format > FORMAT) {
    throw new InputError(
      `the store ${store} has format ${value.format}, and this metacog reads up to format ${FORMAT}`,
      "Install a newer metacog.",
    );
  }
  return { value: value && value.format >= 1 && Number.isInteger(value.batch) ? value : null, hash: sha256(text) };
}
