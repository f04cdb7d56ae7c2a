import { createHash } from "node:crypto";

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
export function stableId(...parts: IdPart[]): string {
  return sha256(JSON.stringify(parts)).slice(0, 32);
}

/** A hash of settings that ignores the order of keys, for `config_hash`. */
export function configHash(settings: unknown): string {
  return sha256(canonicalJson(settings)).slice(0, 16);
}

/** JSON with sorted keys: equal values give equal text. */
export function canonicalJson(value: unknown): string {
  return JSON.stringify(
    value,
    (_key: string, inner: unknown) =>
      inner !== null && typeof inner === "object" && !Array.isArray(inner)
        ? Object.fromEntries(Object.entries(inner).sort(([a], [b]) => (a < b ? -1 : 1)))
        : inner,
  );
}

/** SHA-256 in hexadecimal. */
export function sha256(data: string | Uint8Array): string {
  return createHash("sha256").update(data).digest("hex");
}
