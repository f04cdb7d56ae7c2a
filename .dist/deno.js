/**
 * `metacog/store`: the functions with which the command line opens a store, imports and queries. They need Deno.
 *
 * ```ts
 * import assert from "node:assert/strict";
 * import { importTable, withStore } from "./deno.js";
 *
 * const dir = await Deno.makeTempDir();
 * await Deno.writeTextFile(`${dir}/t.csv`, "p,ok\n0.5,true\n");
 * await importTable(`${dir}/store`, `${dir}/t.csv`, { scores: [{ column: "p", kind: "confidence" }], outcome: "ok" });
 * assert.deepEqual(await withStore(`${dir}/store`, (db) => db.rows("select brier from metrics_by_source")), [{ brier: 0.25 }]);
 * await Deno.remove(dir, { recursive: true });
 * ```
 *
 * @module
 */
export { InputError } from "./errors.js";
export { appendEvents, applyWhere, ingestFiles, withStore } from "./store/mod.js";
export { importOutcomes, importTable } from "./tables/mod.js";
