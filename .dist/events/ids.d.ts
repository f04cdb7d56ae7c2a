/** What may identify a decision. */
export type IdPart = string | number | boolean | null;
/**
 * An id that depends only on its parts, so that reading a log twice gives the same episodes.
 *
 * ```ts
 * import assert from "node:assert/strict";
 *
 * assert.equal(stableId("run-7", 12), stableId("run-7", 12));
 * assert.notEqual(stableId("a", "bc"), stableId("ab", "c"));
 * ```
 */
export declare function stableId(...parts: IdPart[]): string;
/** A hash of settings that ignores the order of keys, for `config_hash`. */
export declare function configHash(settings: unknown): string;
/** JSON with sorted keys: equal values give equal text. */
export declare function canonicalJson(value: unknown): string;
/** SHA-256 in hexadecimal. */
export declare function sha256(data: string | Uint8Array): string;
