import { existsSync } from "node:fs";
import { basename, dirname, isAbsolute, join, relative, sep } from "node:path";
import { InputError } from "../errors.ts";
import { batchDir, MANIFEST_FILE } from "./layout.ts";

const RECORD_FOLDERS = ["batches", "receipts", "gates", "reviews"];

/** Throws if the path is among the records of any store, where no command may put its output. */
export function refuseIfRecords(path: string): void {
  for (let inner = realPath(path); inner !== dirname(inner); inner = dirname(inner)) {
    if (RECORD_FOLDERS.includes(basename(inner)) && existsSync(join(batchDir(dirname(inner), 1), MANIFEST_FILE))) {
      throw new InputError(
        `${path} is among the records of the store ${dirname(inner)}`,
        "Write to a place outside it.",
      );
    }
  }
}

/** Where a path leads once its links are followed, even if its end does not exist yet. */
export function realPath(path: string, hops: number = 40): string {
  try {
    return Deno.realPathSync(path);
  } catch {
    if (dirname(path) === path) return path;
    const folder = realPath(dirname(path), hops);
    const real = join(folder, basename(path));
    try {
      // Writing to a link whose target is missing creates the target.
      const target = Deno.readLinkSync(real);
      return hops > 0 ? realPath(isAbsolute(target) ? target : `${folder}${sep}${target}`, hops - 1) : real;
    } catch {
      return real;
    }
  }
}

/** Whether `path` is `folder` or lies in it. Both are real paths. */
export function isWithin(path: string, folder: string): boolean {
  const way = relative(folder, path);
  return way.split(sep)[0] !== ".." && !isAbsolute(way);
}
