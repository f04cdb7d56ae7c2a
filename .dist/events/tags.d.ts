/** Why a tag cannot have this name, if it cannot. */
export declare function tagNameProblem(name: string): string | undefined;
/**
 * The tag name for a column header or a metadata key. It throws an `InputError` if there can be none.
 *
 * ```ts
 * import assert from "node:assert/strict";
 *
 * assert.equal(tagName("Difficulty level"), "difficulty_level");
 * assert.throws(() => tagName("model"), /is taken/);
 * ```
 */
export declare function tagName(text: string, advice?: string): string;
