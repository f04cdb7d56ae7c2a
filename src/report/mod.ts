/**
 * The final report: findings, tables and charts from one snapshot of a store.
 *
 * @module
 */
import { InputError } from "../errors.ts";
import { checkGates } from "../gate/mod.ts";
import { withStore } from "../store/database.ts";
import { writeFolder } from "./folder.ts";
import { readResults, type ReportOptions } from "./queries.ts";

export type { ReportOptions };

const DEFAULTS: ReportOptions = { target: 0.1, confidence: 0.95, success: 1, withhold: 0.5, failure: 0, full: false };

/** Writes `report.html`, `report.md`, `charts/` and `tables/` into `out`, and returns their paths within it. */
export async function writeReport(store: string, out: string, given: Partial<ReportOptions> = {}): Promise<string[]> {
  const options = { ...DEFAULTS, ...given };
  const { success, withhold, failure } = options;
  if (!(failure <= withhold && withhold <= success && failure < success)) {
    throw new InputError(
      `--failure ${failure}, --withhold ${withhold} and --success ${success} must rise in that order`,
    );
  }
  const reading = withStore(store, async (db) => {
    if (await db.value("select count(*) from stored_episodes") === 0) {
      throw new InputError(
        `the store ${store} holds no episodes, so there is nothing to report`,
        "Add some with `metacog import` or `metacog ingest`, or name another store with --store.",
      );
    }
    return { snapshot: db.snapshot, gates: await checkGates(db), ...await readResults(db, options) };
  });
  // Plot and Arquero load while DuckDB works.
  const [evidence, { reportFiles }] = await Promise.all([reading, import("./compose.ts")]);
  const files = reportFiles(evidence, options);
  await writeFolder(out, files);
  return [...files.keys()];
}
