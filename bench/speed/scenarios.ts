/**
 * What is timed, and against what.
 *
 * @module
 */
import { cpSync, existsSync } from "node:fs";
import { assertAgreement } from "./agreement.ts";
import { csv } from "./csv.ts";
import { fit } from "./fit.ts";
import { growth } from "./growth.ts";
import { scan, transcripts } from "./transcripts.ts";
import { derive, splitStore } from "./inputs.ts";
import { type Job, type Measure, metacog } from "./runner.ts";
import { remove, type Workspace } from "./workspace.ts";

/** `atMost` is the target for the ratio of the times, where there is one. */
export type Comparison = [work: string, ours: Measure, against: string, theirs: Measure, atMost?: number];

const BATCHES = 2000;
const FEW_EVENTS = 1000;
const CAP_BYTES = 4e9;

async function start(space: Workspace): Promise<Comparison[]> {
  const runs =
    "select * replace ('task' as task, 'model' || hash(model) % 2 as model), 'task' || hash(id) % 50 as task_id from given";
  const table = await derive(await space.table("parquet", 100), runs, space.path("hundred.parquet"));
  const store = space.path("hundred.store");
  const jobOf = (sql: string): Job => ({ ...space.firstQuery(store), command: metacog("sql", sql, "--store", store) });
  await space.runner.once(space.importTable(table, store, "--task-id", "task_id"));
  // Short commands vary more, and cost little.
  const { bare, one, metrics, trust } = await space.runner.inTurns({
    bare: space.peer("open_duckdb.ts"),
    one: jobOf("select 1"),
    metrics: jobOf("from metrics_by_model"),
    trust: jobOf("from trust"),
  }, 5 * space.runner.runs);
  return [
    ["select 1, on 100 runs", one, "a bare Deno that opens DuckDB", bare, 1.5],
    ["from metrics_by_model", metrics, "the same", bare, 2.3],
    ["from trust", trust, "the same", bare, 3],
  ];
}

async function importCsv(space: Workspace): Promise<Comparison[]> {
  const text = await space.table("csv");
  const { table, copy } = await space.runner.inTurns({
    // The scenario `queries` goes on with this store.
    table: space.importTable(text, `${text}.store`),
    copy: space.peer("copy_csv.ts", text, space.path("copy.parquet")),
  });
  return [["import table from CSV", table, "DuckDB's bare copy", copy, 4.5]];
}

async function queries(space: Workspace): Promise<Comparison[]> {
  const store = await space.store(await space.table("csv"));
  const [episodes, outcomes] = [await moreEvents(space, store, "episodes"), await moreEvents(space, store, "outcomes")];
  const { first, again, moreEpisodes, moreOutcomes, polars } = await space.runner.inTurns({
    first: space.firstQuery(store),
    again: space.query(store),
    moreEpisodes: space.firstQuery(episodes.store),
    moreOutcomes: space.firstQuery(outcomes.store),
    polars: space.peer("with_polars.py", await space.table("parquet")),
  });
  const uncached = await space.runner.once(space.query(outcomes.store, undefined, "--no-cache"));
  for (const ours of [first, again]) assertAgreement(ours.stdout, polars.stdout);
  assertAgreement(moreOutcomes.stdout, uncached.stdout);
  return [
    ["First query", first, "Polars", polars, 0.35],
    ["The same query again", again, "Polars", polars, 0.25],
    ["After 1,000 events of new episodes", moreEpisodes, "Polars", polars, 0.35],
    ["After 1,000 late outcomes", moreOutcomes, "Polars", polars, 0.35],
    ["Adding those events, which touch every slice", episodes.adding, "Polars", polars],
    ["Adding those outcomes", outcomes.adding, "Polars", polars],
    ["The query after them, with --no-cache", uncached, "Polars", polars],
  ];
}

/** A copy of the store with one more batch, and what adding it took. */
async function moreEvents(
  space: Workspace,
  store: string,
  kind: "episodes" | "outcomes",
): Promise<{ store: string; adding: Measure }> {
  const [grown, file] = [space.path(`more-${kind}.store`), space.path(`more-${kind}.jsonl`)];
  const events = Array.from({ length: kind === "episodes" ? FEW_EVENTS / 2 : FEW_EVENTS }, (_, index) => {
    const episode_id = kind === "episodes" ? `new-${index}` : `ep-${Math.floor(index * space.rows / FEW_EVENTS)}`;
    const outcome = { type: "outcome", episode_id, outcome: "success", outcome_source: "human_decision" };
    const fields = {
      task_family: `task${index % 10}`,
      model: `model${Math.floor(index / 10) % 20}`,
      decision_seam: "answer",
    };
    const forecast = {
      control: "proceed",
      predicted_success: (index * 19 % 1000) / 1000,
      prediction_source: "confidence",
    };
    return kind === "episodes" ? [{ type: "episode", episode_id, ...fields, ...forecast }, outcome] : [outcome];
  });
  await Deno.writeTextFile(file, events.flat().map((event) => `${JSON.stringify(event)}\n`).join(""));
  remove(grown);
  cpSync(store, grown, { recursive: true });
  return { store: grown, adding: await space.runner.once({ command: metacog("ingest", file, "--store", grown) }) };
}

async function ingest(space: Workspace): Promise<Comparison[]> {
  const events = space.rows / 10;
  const { ours, parse, larger } = await space.runner.inTurns({
    ours: space.ingest(events),
    parse: space.peer("parse_lines.ts", space.events(events)),
    larger: space.ingest(4 * events),
  });
  return [
    [`ingest of ${events.toLocaleString("en")} events`, ours, "JSON.parse", parse],
    ["ingest of four times as many", larger, "the row above", ours],
  ];
}

async function unrounded(space: Workspace): Promise<Comparison[]> {
  const query = "select * replace (round(abs(confidence - hash(id) / pow(2, 64) / 1e4), 12) as confidence) from given";
  const table = await derive(await space.table("parquet"), query, space.path("unrounded.parquet"));
  const store = space.path("unrounded.store");
  const imported = await space.runner.once(space.importTable(table, store));
  const { everyColumn, sklearn } = await space.runner.inTurns({
    everyColumn: space.firstQuery(store, "from metrics_by_model"),
    sklearn: space.peer("with_sklearn.py", table),
  });
  assertAgreement(everyColumn.stdout, sklearn.stdout);
  return [
    ["Unrounded, every column", everyColumn, "scikit-learn's three figures", sklearn, 0.7],
    ["The import before it", imported, "the same", sklearn],
  ];
}

async function batches(space: Workspace): Promise<Comparison[]> {
  const whole = await space.store(await space.table("parquet", space.rows / 10));
  const split = `${whole}.split`;
  if (!existsSync(split)) await splitStore(whole, split, BATCHES);
  const { many, one, manyUncached, oneUncached } = await space.runner.inTurns({
    many: space.firstQuery(split),
    one: space.firstQuery(whole),
    manyUncached: space.query(split, undefined, "--no-cache"),
    oneUncached: space.query(whole, undefined, "--no-cache"),
  });
  for (const other of [many, manyUncached, oneUncached]) assertAgreement(other.stdout, one.stdout);
  return [
    ["2,000 batches, first query", many, "one batch", one, 1.3],
    ["2,000 batches, with --no-cache", manyUncached, "one batch", oneUncached],
  ];
}

async function tenfold(space: Workspace): Promise<Comparison[]> {
  const measure = async (rows: number): Promise<{ table: string; imported: Measure; queried: Measure }> => {
    const [table, store] = [await space.table("parquet", rows), space.path("capped")];
    const imported = await space.runner.once({ ...space.importTable(table, store), capBytes: CAP_BYTES });
    return { table, imported, queried: await space.runner.once({ ...space.firstQuery(store), capBytes: CAP_BYTES }) };
  };
  const [usual, large] = [await measure(space.rows), await measure(10 * space.rows)];
  assertAgreement(large.queried.stdout, (await space.runner.once(space.peer("with_polars.py", large.table))).stdout);
  return [
    ["Tenfold under 4 GB: import", large.imported, "a tenth of the rows", usual.imported],
    ["Tenfold under 4 GB: first query", large.queried, "a tenth of the rows", usual.queried],
  ];
}

/** Those with targets, which run by default. */
export const MAIN_SCENARIOS = { start, scan, import: importCsv, queries, unrounded, batches };
export const SCENARIOS = { ...MAIN_SCENARIOS, ingest, transcripts, csv, fit, growth, tenfold };
