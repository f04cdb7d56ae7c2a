import { join } from "node:path";

/** A file that ships with metacog. This module and the bundles both lie two folders below the package's root. */
export function packageFile(path: string): string {
  return join(import.meta.dirname!, "../..", path);
}
