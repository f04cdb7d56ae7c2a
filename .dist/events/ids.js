import { createHash } from "node:crypto";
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
export function stableId(...parts) {
    return sha256(JSON.stringify(parts)).slice(0, 32);
}
/** A hash of settings that ignores the order of keys, for `config_hash`. */
export function configHash(settings) {
    return sha256(canonicalJson(settings)).slice(0, 16);
}
/** JSON with sorted keys: equal values give equal text. */
export function canonicalJson(value) {
    return JSON.stringify(value, (_key, inner) => inner !== null && typeof inner === "object" && !Array.isArray(inner)
        ? Object.fromEntries(Object.entries(inner).sort(([a], [b]) => (a < b ? -1 : 1)))
        : inner);
}
/** SHA-256 in hexadecimal. */
export function sha256(data) {
    return createHash("sha256").update(data).digest("hex");
}
