/**
 * The report: an answer, and the findings, tables and charts behind it, from one snapshot of a store.
 *
 * @module
 */
import { InputError, shown } from "../errors.ts";
import { checkGates } from "../gate/check.ts";
import { withStore } from "../store/database.ts";
import { applyWhere } from "../store/where.ts";
import { answerOf } from "./answer/mod.ts";
import type { Document } from "./document.ts";
import { writeFolder } from "./folder.ts";
import { Reading, type ReportOptions } from "./queries.ts";

export type { ReportOptions };

const DEFAULTS: ReportOptions = { target: 0.1, confidence: 0.95, success: 1, withhold: 0.5, failure: 0, full: false };

export interface Observer {
  /** Gets the answer as soon as it is known, before anything is drawn. */
  onAnswer?(answer: Document): void;
  /** Runs each slow step. */
  withProgress?<T>(text: string, work: () => Promise<T>): Promise<T>;
}

/** Writes `report.html`, `report.md`, `charts/` and `tables/` into `out`, and returns their paths within it. */
export async function writeReport(
  store: string,
  out: string,
  given: Partial<ReportOptions> = {},
  { onAnswer, withProgress = (_, work) => work() }: Observer = {},
): Promise<string[]> {
  const options = { ...DEFAULTS, ...given };
  const { success, withhold, failure } = options;
  if (!(failure <= withhold && withhold <= success && failure < success)) {
    throw new InputError(
      `--failure ${failure}, --withhold ${withhold} and --success ${success} must rise in that order`,
    );
  }
  const files = await withStore(store, async (db) => {
    if (await db.value("select count(*) from stored_episodes") === 0) {
      throw new InputError(
        `the store ${store} holds no episodes, so there is nothing to report`,
        "Add some with `metacog scan PATH`, `metacog import` or `metacog ingest`, or name another store with --store.",
      );
    }
    // No filter may pick a gate's evidence.
    const gatesOfAll = options.where === undefined ? undefined : await checkGates(db);
    await applyWhere(db, options.where);
    if (options.where !== undefined && !await db.value<boolean>("select exists(from episodes)")) {
      throw new InputError(`no episode meets --where ${shown(options.where)}`, "Nothing was written.");
    }
    const reading = new Reading(db, options);
    const results = await withProgress("Weighing the evidence", () => reading.forAnswer());
    onAnswer?.(answerOf(db.snapshot, results, options, "terminal"));
    return await withProgress("Writing the report", async () => {
      // Plot and Arquero load while DuckDB works.
      const [{ compose }] = await Promise.all([import("./compose.ts"), reading.rest()]);
      const gates = gatesOfAll ?? await checkGates(db);
      return compose({ snapshot: db.snapshot, results, sources: reading.sources, gates }, options);
    });
  });
  await writeFolder(out, files);
  return [...files.keys()];
}
