import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { InputError } from "../errors.ts";
import { followLinks } from "../text/paths.ts";
import { batchDir, MANIFEST_FILE } from "./layout.ts";

const RECORD_FOLDERS = ["batches", "receipts", "gates", "reviews"];

/** Throws if the path is among the records of any store, where no command may put its output. */
export function refuseIfRecords(path: string): void {
  for (let inner = followLinks(path); inner !== dirname(inner); inner = dirname(inner)) {
    if (RECORD_FOLDERS.includes(basename(inner)) && existsSync(join(batchDir(dirname(inner), 1), MANIFEST_FILE))) {
      throw new InputError(
        `${path} is among the records of the store ${dirname(inner)}`,
        "Write to a place outside it.",
      );
    }
  }
}
