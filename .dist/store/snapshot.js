/**
 * Reads a store's manifests and checks that they form one unbroken chain.
 *
 * @module
 */
import { join, resolve } from "node:path";
import { InputError } from "../errors.js";
import { sha256 } from "../events/ids.js";
import { batchDir, batchesDir, FORMAT, MANIFEST_FILE, receiptFile, receiptsDir, } from "./layout.js";
/** The store as it is now. A folder that does not exist is an empty store; a broken chain is refused. */
export function readSnapshot(dir) {
    const { snapshot, problems: [first] } = inspectChain(dir);
    if (!first)
        return snapshot;
    throw new InputError(`the store ${dir} is damaged: ${first.problem}`, "`metacog verify` lists every problem. Restore the store from a copy, or import again into a new one.");
}
/** For each batch that was taken back, the batch that did so. */
export function undoneBatches({ batches }) {
    return new Map(batches.flatMap(({ number, undoes = [] }) => undoes.map((undone) => [undone, number])));
}
/** The batches whose rows count: all but undos and those undone. */
export function batchesInForce(snapshot) {
    const undone = undoneBatches(snapshot);
    return snapshot.batches.filter(({ number, undoes }) => !undoes && !undone.has(number));
}
/** The names of the tags in force, sorted. */
export function tagNames(snapshot) {
    return [...new Set(batchesInForce(snapshot).flatMap(({ tags = [] }) => tags))].sort();
}
/** The batches that can be read, and what is wrong with the chain. The files' contents are left to `verifyStore`. */
export function inspectChain(storeDir) {
    const dir = resolve(storeDir);
    if (unlessMissing(() => Deno.statSync(dir).isFile)) {
        throw new InputError(`${storeDir} is a file, not a store`, "Give --store a folder.");
    }
    // Receipts are read first: a writer adds one last, so it never names a batch that the listing lacks.
    const receipted = Math.max(0, ...numbersIn(receiptsDir(dir)).slice(-1));
    const receipt = readRecord(receiptFile(dir, receipted), storeDir)?.value;
    const listed = numbersIn(batchesDir(dir));
    const problems = [];
    const batches = [];
    const report = (batch, problem) => problems.push({ batch, problem: `batch ${batch} ${problem}` });
    if (receipt === null)
        report(receipted, "has a receipt that cannot be read");
    const last = Math.max(receipted, ...listed.slice(-1));
    for (let number = 1; number <= last && problems.length < MOST_PROBLEMS; number++) {
        const record = readRecord(join(batchDir(dir, number), MANIFEST_FILE), storeDir);
        if (!record)
            report(number, listed.includes(number) ? "has lost its manifest" : "is missing");
        else if (!isWellFormed(record.value))
            report(number, "has a manifest that cannot be read");
        else if (record.value.batch !== number) {
            report(number, `is out of order: it was written as batch ${record.value.batch}`);
        }
        else
            batches.push({ ...record.value, number, hash: record.hash, dir: batchDir(dir, number) });
    }
    for (const [index, batch] of batches.entries()) {
        const next = batches[index + 1];
        const isChanged = (next?.number === batch.number + 1 && next.previous !== batch.hash) ||
            (receipt?.batch === batch.number && receipt.hash !== batch.hash);
        if (isChanged)
            report(batch.number, "has a manifest that differs from the one recorded after it");
        for (const [name, { bytes }] of Object.entries(batch.files)) {
            const size = unlessMissing(() => Deno.statSync(join(batch.dir, name)).size);
            if (size !== bytes)
                report(batch.number, size === undefined ? `has lost ${name}` : `has a changed ${name}`);
        }
    }
    return { snapshot: { dir, batches, hash: batches.at(-1)?.hash ?? null }, problems };
}
const MOST_PROBLEMS = 1000;
function isWellFormed(manifest) {
    const files = Object.values(manifest?.files ?? {});
    const isListOf = (list, isItem) => Array.isArray(list) && list.every(isItem);
    const { undoes = [], tags = [], batch = 0 } = manifest ?? {};
    return !!manifest?.files && files.every((file) => Number.isInteger(file?.rows)) &&
        isListOf(undoes, (undone) => Number.isInteger(undone) && undone > 0 && undone < batch) &&
        isListOf(tags, (name) => typeof name === "string") && files.length + undoes.length > 0;
}
/** The result of a file operation, or undefined if there is no such file. */
export function unlessMissing(operation) {
    try {
        return operation();
    }
    catch (error) {
        if (!(error instanceof Deno.errors.NotFound))
            throw error;
    }
}
function numbersIn(dir) {
    const entries = unlessMissing(() => [...Deno.readDirSync(dir)]) ?? [];
    return entries.filter(({ name }) => /^\d{8}(\.json)?$/.test(name)).map(({ name }) => parseInt(name)).sort((a, b) => a - b);
}
/** Undefined when the file is missing; a null value when it is not what we wrote. */
function readRecord(path, store) {
    // git may have converted the line ends of a store that has no .gitattributes yet.
    const text = unlessMissing(() => Deno.readTextFileSync(path).replaceAll("\r\n", "\n"));
    if (text === undefined)
        return;
    let value = null;
    try {
        value = JSON.parse(text);
    }
    catch { /* reported as unreadable by the caller */ }
    if (value && value.format > FORMAT) {
        throw new InputError(`the store ${store} has format ${value.format}, and this metacog reads up to format ${FORMAT}`, "Install a newer metacog.");
    }
    return { value: value && value.format >= 1 && Number.isInteger(value.batch) ? value : null, hash: sha256(text) };
}
