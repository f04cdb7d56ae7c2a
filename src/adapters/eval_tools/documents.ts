/**
 * Opens the files of eval tools.
 *
 * @module
 */
import { InputError } from "../../errors.ts";
import { documentOf, LAYOUT_ADVICE } from "../transcripts/records.ts";

export { documentOf, LAYOUT_ADVICE };

/** Refuses a file whose format version is not the one that is known. */
export function requireVersion(path: string, found: unknown, known: number): void {
  if (found === known) return;
  if (typeof found !== "number") throw new InputError(`${path}: the format version is not a number`, LAYOUT_ADVICE);
  throw new InputError(
    `${path} has format version ${found}, which is ${found > known ? "newer" : "older"} than version ${known}, ` +
      "the one that metacog reads",
    found > known ? "Update metacog." : "Export it again with a current version of the tool.",
  );
}
