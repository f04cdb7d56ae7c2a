/**
 * The final report: findings, tables and charts from one snapshot of a store.
 *
 * @module
 */
import { InputError, shown } from "../errors.ts";
import { checkGates } from "../gate/mod.ts";
import { withStore } from "../store/database.ts";
import { applyWhere } from "../store/where.ts";
import type { Answer } from "./answer/mod.ts";
import { writeFolder } from "./folder.ts";
import { readResults, type ReportOptions } from "./queries.ts";

export type { Answer, ReportOptions };

const DEFAULTS: ReportOptions = { target: 0.1, confidence: 0.95, success: 1, withhold: 0.5, failure: 0, full: false };

/** Writes `report.html`, `report.md`, `charts/` and `tables/` into `out`, and returns their paths within it. */
export async function writeReport(store: string, out: string, given: Partial<ReportOptions> = {}): Promise<string[]> {
  return (await writeAnswer(store, out, given)).paths;
}

/** As `writeReport`, and also returns what the report opens with. */
export async function writeAnswer(
  store: string,
  out: string,
  given: Partial<ReportOptions> = {},
): Promise<{ paths: string[]; answer: Answer }> {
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
        "Add some with `metacog scan PATH`, `metacog import` or `metacog ingest`, or name another store with --store.",
      );
    }
    // No filter may pick a gate's evidence.
    const gates = await checkGates(db);
    await applyWhere(db, options.where);
    if (options.where !== undefined && !await db.value<boolean>("select exists(from episodes)")) {
      throw new InputError(`no episode meets --where ${shown(options.where)}`, "Nothing was written.");
    }
    return { snapshot: db.snapshot, gates, ...await readResults(db, options) };
  });
  // Plot and Arquero load while DuckDB works.
  const [evidence, { compose }] = await Promise.all([reading, import("./compose.ts")]);
  const { files, answer } = compose(evidence, options);
  await writeFolder(out, files);
  return { paths: [...files.keys()], answer };
}
