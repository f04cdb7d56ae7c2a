import { existsSync } from "node:fs";
import { join } from "node:path";
import { hashFile } from "../text/paths.ts";
import { batchDir, MANIFEST_FILE } from "./layout.ts";
import { inspectChain, type Problem, type Snapshot } from "./snapshot.ts";

/** Checks the chain of manifests and every stored byte. No problems means that the store is whole. */
export async function verifyStore(dir: string): Promise<{ snapshot: Snapshot; problems: Problem[] }> {
  const { snapshot, problems } = inspectChain(dir);
  for (const batch of snapshot.batches) {
    const report = (what: string): void => {
      const problem = `batch ${batch.number} ${what}`;
      if (!problems.some((known) => known.problem === problem)) problems.push({ batch: batch.number, problem });
    };
    for (const [name, { sha256 }] of Object.entries(batch.files)) {
      const path = join(batchDir(snapshot.dir, batch.number), name);
      if (existsSync(path) && await hashFile(path) !== sha256) report(`has a changed ${name}`);
    }
    // Other readers of the folder would take a stray Parquet file for data.
    for (const { name } of Deno.readDirSync(batchDir(snapshot.dir, batch.number))) {
      const isStray = name !== MANIFEST_FILE && !name.startsWith(".") && !Object.hasOwn(batch.files, name);
      if (isStray) report(`holds ${name}, which its manifest does not list`);
    }
  }
  return { snapshot, problems: problems.sort((a, b) => a.batch - b.batch) };
}
