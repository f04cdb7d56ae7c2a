/**
 * Counts and lists, as messages give them.
 *
 * @module
 */
import { shown } from "../errors.ts";

/** Such as `1 run` or `1,200 runs`. */
export function counted(n: number, one: string, many: string = `${one}s`): string {
  return `${n.toLocaleString("en")} ${n === 1 ? one : many}`;
}

/** Such as `a, b and 7 more`. */
export function firstFew(names: string[], most: number): string {
  return names.slice(0, most).join(", ") + (names.length > most ? ` and ${names.length - most} more` : "");
}

/** Advice for someone who has named a value that is not among these. */
export function storeHas(known: unknown[]): string {
  return `The store has ${known.slice(0, 20).map(shown).join(", ") || "none"}${known.length > 20 ? " and more" : ""}.`;
}
