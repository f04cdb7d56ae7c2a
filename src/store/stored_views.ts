/**
 * The views over a store's files, on which `sql/` stands. They depend on nothing but the list of batches.
 *
 * @module
 */
import { join } from "node:path";
import { VIEW_COLUMNS } from "../events/limits.ts";
import { addedColumns, DATA_FILES, type DataFile, EPISODE_COLUMNS, noRows, TABLES } from "./columns.ts";
import type { Definition } from "./definitions.ts";
import * as layout from "./layout.ts";
import { intactFile, isSmall } from "./merged_batches.ts";
import { exactPattern, identifier, literal, parquetScan } from "./quote.ts";
import { type Batch, batchesInForce, type Snapshot, tagNames, undoneBatches } from "./snapshot.ts";

const WITH_REVISIONS = `from _first_episodes anti join _stored_revisions using (episode_id)
  union all by name
  select * exclude (batch, first_batch, is_withdrawn), first_batch as batch
  from _latest_revisions where is_withdrawn is not true`;

/**
 * The views `stored_episodes` and `stored_outcomes`, and their helpers.
 *
 * @param scope `snapshot` reads the listed batches only; `live` also reads those that are added later.
 */
export function storeDefinitions(snapshot: Snapshot, scope: "snapshot" | "live"): Definition[] {
  const isLive = scope === "live" && snapshot.batches.length > 0;
  const inForce = batchesInForce(snapshot);
  const everStored = (file: DataFile): string =>
    isLive ? liveRows(snapshot.dir, file) : listedRows(snapshot, snapshot.batches, file);
  const current = (file: DataFile): string =>
    isLive ? `from (${everStored(file)}) anti join _undone_batches using (batch)` : listedRows(snapshot, inForce, file);
  const holds = (file: DataFile): boolean => scope === "live" || inForce.some(({ files }) => files[file]?.rows);
  const undone = isLive
    ? `select unnest(undoes) as batch, manifest.batch as undone_by
      from read_json(${literal(everyBatch(snapshot.dir, layout.MANIFEST_FILE))},
        columns = {batch: 'integer', undoes: 'integer[]'}, hive_partitioning = false) as manifest`
    : `select unnest([${[...undoneBatches(snapshot).keys()]}]::integer[]) as batch,
        unnest([${[...undoneBatches(snapshot).values()]}]::integer[]) as undone_by`;

  return [
    view("_undos", undone),
    view("_undone_batches", "select batch from _undos"),
    ...DATA_FILES.flatMap((
      file,
    ) => [view(TABLES[file].all, () => everStored(file)), view(TABLES[file].inForce, () => current(file))]),
    // A revision goes with the row that it revises.
    view("_stored_revisions", "from _revisions where first_batch not in (select batch from _undone_batches)"),
    view("_latest_revisions", "from _stored_revisions qualify batch = max(batch) over (partition by episode_id)"),
    view("stored_episodes", holds("revisions.parquet") ? WITH_REVISIONS : "from _first_episodes"),
    macro("has_late_outcomes", "", `${holds("outcomes.parquet")}`),
    macro("_has_late_signals", "", `${holds("signals.parquet")}`),
    macro(
      "_with_tags",
      "_rows",
      `table select ${["* exclude (tags), tags", ...tagColumns(snapshot)]} from query_table(_rows)`,
    ),
    ...[
      "macro has_late_outcomes is 'False if stored_outcomes is sure to be empty.'",
      "view stored_episodes is 'One row per episode as stored or last revised, before late outcomes. Prefer episodes.'",
      "view stored_outcomes is 'One row per outcome stored apart from its episode. Prefer outcome_events.'",
    ].map((comment) => ({ sql: `comment on ${comment};` })),
  ];
}

/** Listing the files of a table takes a while, so it waits until a query needs that table. */
function view(name: string, query: string | (() => string)): Definition {
  return {
    name,
    get sql(): string {
      if (typeof query !== "string") query = query();
      return `create or replace view ${name} as ${query};`;
    },
  };
}

function macro(name: string, parameters: string, body: string): Definition {
  return { name, sql: `create or replace macro ${name}(${parameters}) as ${body};` };
}

/** SQL ignores letter case, so names that differ only in that share a column. */
function tagColumns(snapshot: Snapshot): string[] {
  // A name that a later release has taken for a column of its own stays in the map.
  const taken = [...Object.keys(EPISODE_COLUMNS), ...VIEW_COLUMNS];
  const names = tagNames(snapshot).filter((name) => !taken.includes(name.toLowerCase()));
  return [...Map.groupBy(names, (name) => name.toLowerCase()).values()].map((spellings) =>
    `coalesce(${spellings.map((name) => `tags[${literal(name)}]`)}) as ${identifier(spellings[0]!)}`
  );
}

/** One kind of file in these batches. The manifests say which columns each has, so no file is opened to find out. */
export function listedRows({ dir, merges = [] }: Snapshot, batches: Batch[], file: DataFile): string {
  const holders = new Map(batches.filter(({ files }) => files[file]?.rows).map((batch) => [batch.number, batch]));
  const [merged, unwanted]: [string[], number[]] = [[], []];
  for (const merge of merges) {
    const inside = merge.batches.filter((batch) => isSmall(batch, file) && batch.files[file]!.rows > 0);
    const path = inside.some(({ number }) => holders.has(number)) && intactFile(merge, file);
    if (!path) continue;
    merged.push(exactPattern(path));
    for (const { number } of inside) if (!holders.delete(number)) unwanted.push(number);
  }
  const byColumns = Map.groupBy(holders.values(), ({ files }) => String(files[file]!.added_columns ?? []));
  const scans = [...byColumns.values()].map((alike) => {
    const scan = parquetScan(alike.map(({ number }) => exactPattern(join(layout.batchDir(dir, number), file))));
    const lacking = addedColumns(file).filter((name) => !alike[0]!.files[file]!.added_columns?.includes(name));
    return `select ${selectList(file, batchOf(file), lacking)} from ${scan}`;
  });
  if (merged.length) scans.unshift(`from ${parquetScan(merged)} where batch not in (${[0, ...unwanted]})`);
  return scans.join(" union all ") ||
    `select ${selectList(file, "null::integer", Object.keys(TABLES[file].columns))} where false`;
}

/** The same for a merged copy. That leaves out the steps of a run's earlier versions, which would grow with their square. */
export function rowsToMerge(snapshot: Snapshot, batches: Batch[], file: DataFile): string {
  const rows = listedRows(snapshot, batches, file);
  if (file !== "logged_runs.parquet") return rows;
  const lists = ["responses", "tool_calls", "turns"].map((name) => `if(batch = newest, ${name}, null) as ${name}`);
  return `select * exclude (newest) replace (${lists}) from (${rows})
    left join (select episode_id, max(batch) as newest from (${rows}) where is_current group by episode_id) using (episode_id)`;
}

function liveRows(store: string, file: DataFile): string {
  // A pattern must match some file, so it also takes in one of the two that the first batch always has.
  const anchor = "task_family" in TABLES[file].columns ? "episodes" : "outcomes";
  const pattern = everyBatch(store, `[${anchor[0]}${file[0]}]*.parquet`);
  return `select ${selectList(file, "batch", [])} from (
    select *, ${batchOf(file)} as batch
    from read_parquet(${literal(pattern)}, hive_partitioning = false, union_by_name = true)
    where ends_with(filename, ${literal(file)})
    union all by name ${noRows(TABLES[file].columns)})`;
}

/** Added columns come last, so that the released ones keep their places. */
function selectList(file: DataFile, batch: string, lacking: string[]): string {
  const [types, added]: [Record<string, string>, string[]] = [TABLES[file].columns, addedColumns(file)];
  const column = (name: string): string =>
    `${lacking.includes(name) ? `null::${types[name]} as ` : ""}${identifier(name)}`;
  const original = Object.keys(types).filter((name) => !added.includes(name));
  return [...original.map(column), `${batch} as batch`, ...added.map(column)].join(", ");
}

const batchOf = (file: string): string => `filename[${-file.length - 9}:${-file.length - 2}]::integer`;
const everyBatch = (store: string, name: string): string => join(exactPattern(layout.batchesDir(store)), "*", name);
