/**
 * Any log may be compressed or copied, and is still the file that its producer named.
 *
 * @module
 */
import { existsSync } from "node:fs";
import { basename } from "node:path";
import { COMPRESSED } from "../text/compressed.ts";
import { statOf } from "../text/paths.ts";

/** What a browser or a file manager adds to the name of a copy. */
const COPY = /( ?\(\d+\)| (- )?copy( \d+)?| \(copy\))+(?=(\.[a-z]+)*$)/i;

/** The path without `.gz` or `.zst`. */
export const plainPath = (path: string): string => path.replace(COMPRESSED, "");

export const plainName = (path: string): string => basename(plainPath(path));

/** The same without the mark of a copy. */
export const originalName = (path: string): string => plainName(path).replace(COPY, "");

// Most of these files do not exist, and a failed stat costs an exception.
const isFile = (path: string): boolean => existsSync(path) && !!statOf(path)?.isFile;

/** The file that has this path when it is unpacked, if there is one. */
export const fileAt = (path: string): string | undefined =>
  ["", ".gz", ".zst"].map((suffix) => path + suffix).find(isFile);

/** Whether it is a second form of a file beside it, as `gzip --keep` leaves. */
export const isSpare = (path: string): boolean => (fileAt(plainPath(path)) ?? path) !== path;
