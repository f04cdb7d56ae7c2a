/**
 * What is timed, and against what.
 *
 * @module
 */
import { cpSync } from "node:fs";
import { cacheDir } from "../../src/store/layout.ts";
import { assertAgreement } from "./agreement.ts";
import { csv } from "./csv.ts";
import { fit } from "./fit.ts";
import { growth } from "./growth.ts";
import { transcripts } from "./transcripts.ts";
import { derive, splitStore } from "./inputs.ts";
import { type Job, type Measure, metacog } from "./runner.ts";
import { remove, type Workspace } from "./workspace.ts";

export type Comparison = [work: string, ours: Measure, against: string, theirs: Measure];

const BATCHES = 2000;
const FEW_EVENTS = 1000;
const CAP_BYTES = 4e9;

async function queries(space: Workspace): Promise<Comparison[]> {
  const table = await space.table("parquet");
  const store = await space.store(table);
  const { first, again, moreEpisodes, moreOutcomes, everyColumn, late, polars, sklearn } = await space.runner.inTurns({
    first: space.firstQuery(store),
    again: { command: space.firstQuery(store).command },
    moreEpisodes: await afterMoreEvents(space, store, "episodes"),
    moreOutcomes: await afterMoreEvents(space, store, "outcomes"),
    everyColumn: space.firstQuery(store, "from metrics_by_model"),
    late: space.firstQuery(await storeWithLateOutcomes(space, table)),
    polars: space.peer("with_polars.py", table),
    sklearn: space.peer("with_sklearn.py", table),
  });
  for (const ours of [first, again, everyColumn, late]) {
    for (const peer of [polars, sklearn]) assertAgreement(ours.stdout, peer.stdout);
  }
  return [
    ["First query", first, "Polars", polars],
    ["First query", first, "scikit-learn", sklearn],
    ["The same query again", again, "Polars", polars],
    ["After 1,000 events of new episodes", moreEpisodes, "Polars", polars],
    ["After 1,000 late outcomes", moreOutcomes, "Polars", polars],
    ["Every column", everyColumn, "scikit-learn", sklearn],
    ["10% of outcomes late", late, "first query", first],
  ];
}

/** The query on a store whose kept tallies lack its last batch. The events fall in every slice. */
async function afterMoreEvents(space: Workspace, store: string, kind: "episodes" | "outcomes"): Promise<Job> {
  const [grown, stale, file] = ["store", "tallies", "jsonl"].map((name) => space.path(`more-${kind}.${name}`)) as [
    string,
    string,
    string,
  ];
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
  cpSync(store, grown, { recursive: true });
  const { command } = space.firstQuery(grown);
  await space.runner.once({ command });
  cpSync(cacheDir(grown), stale, { recursive: true });
  await space.runner.once({ command: metacog("ingest", file, "--store", grown) });
  return {
    command,
    reset: () => {
      remove(cacheDir(grown));
      cpSync(stale, cacheDir(grown), { recursive: true });
    },
  };
}

async function storeWithLateOutcomes(space: Workspace, table: string): Promise<string> {
  const isLate = "ends_with(id, '0')";
  const early = `select * replace (if(${isLate}, null, correct) as correct) from given`;
  const store = await space.store(await derive(table, early, space.path("early.parquet")));
  const late = await derive(table, `select id, correct from given where ${isLate}`, space.path("late.parquet"));
  await space.runner.once({
    command: metacog("import", "outcomes", late, "--id", "id", "--outcome", "correct", "--store", store),
  });
  return store;
}

async function imports(space: Workspace): Promise<Comparison[]> {
  const [text, events] = [await space.table("csv"), space.rows / 10];
  const { table, copy, ingest, parse, larger, toFull, toEmpty } = await space.runner.inTurns({
    table: space.importTable(text, space.path("imported")),
    copy: space.peer("copy_csv.ts", text, space.path("copy.parquet")),
    ingest: space.ingest(events),
    parse: space.peer("parse_lines.ts", space.events(events)),
    larger: space.ingest(4 * events),
    toFull: space.ingest(FEW_EVENTS, space.path("imported")),
    toEmpty: space.ingest(FEW_EVENTS),
  });
  return [
    ["import table from CSV", table, "DuckDB's bare copy", copy],
    [`ingest of ${events.toLocaleString("en")} events`, ingest, "JSON.parse", parse],
    ["ingest of four times as many", larger, "the row above", ingest],
    ["Adding 1,000 events", toFull, "to an empty store", toEmpty],
  ];
}

async function noTies(space: Workspace): Promise<Comparison[]> {
  const unrounded =
    "select * replace (round(abs(confidence - hash(id) / pow(2, 64) / 1e4), 12) as confidence) from given";
  const table = await derive(await space.table("parquet"), unrounded, space.path("unrounded.parquet"));
  const store = await space.store(table);
  const { first, everyColumn, polars, sklearn } = await space.runner.inTurns({
    first: space.firstQuery(store),
    everyColumn: space.firstQuery(store, "from metrics_by_model"),
    polars: space.peer("with_polars.py", table),
    sklearn: space.peer("with_sklearn.py", table),
  });
  for (const ours of [first, everyColumn]) assertAgreement(ours.stdout, sklearn.stdout);
  return [
    ["No ties: first query", first, "Polars", polars],
    ["No ties: first query", first, "scikit-learn", sklearn],
    ["No ties: every column", everyColumn, "scikit-learn", sklearn],
  ];
}

async function batches(space: Workspace): Promise<Comparison[]> {
  const [whole, split] = [await space.store(await space.table("parquet", space.rows / 10)), space.path("split")];
  await splitStore(whole, split, BATCHES);
  const { many, manyAgain, one, oneAgain, toMany, toOne } = await space.runner.inTurns({
    many: space.firstQuery(split),
    manyAgain: { command: space.firstQuery(split).command },
    one: space.firstQuery(whole),
    oneAgain: { command: space.firstQuery(whole).command },
    toMany: space.ingest(FEW_EVENTS, split),
    toOne: space.ingest(FEW_EVENTS, whole),
  });
  for (const other of [many, manyAgain, oneAgain]) assertAgreement(other.stdout, one.stdout);
  return [
    ["2,000 batches: first query", many, "one batch", one],
    ["2,000 batches: the same query again", manyAgain, "one batch", oneAgain],
    ["2,000 batches: adding 1,000 events", toMany, "one batch", toOne],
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

export const SCENARIOS = { queries, imports, "no-ties": noTies, batches, tenfold, growth, csv, fit, transcripts };
