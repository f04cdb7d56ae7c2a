/**
 * What the views and macros are, for people and for other DuckDB clients. Names that start with `_` are not listed.
 *
 * @module
 */
import { InputError, shown } from "../errors.ts";
import type { Database } from "./database.ts";
import { CREATE_MACRO, CREATE_VIEW, sqlDefinitions } from "./definitions.ts";
import { storeDefinitions } from "./stored_views.ts";

export interface ViewEntry {
  name: string;
  comment: string | null;
  columns: { name: string; type: string; comment: string | null }[];
}

/** The views with these names, or all of them, in the order of their layers. */
export async function describeViews(db: Database, names: string[] = []): Promise<ViewEntry[]> {
  const wanted = names.map(knownView);
  const views = await db.rows<ViewEntry>(`
    select view_name as name, views.comment,
      list({name: column_name, type: lower(data_type), comment: columns.comment} order by column_index) as columns
    from duckdb_views() as views join duckdb_columns() as columns on table_oid = view_oid
    where not views.internal and not starts_with(view_name, '_')
    group by view_oid, view_name, views.comment order by starts_with(view_name, 'stored_'), view_oid`);
  return wanted.length ? wanted.map((name) => views.find((view) => view.name === name)!) : views;
}

/** A view's own name, or an error that lists the views. */
export function knownView(name: string): string {
  const views = [...storeDefinitions({ dir: "", batches: [], hash: null }, "snapshot"), ...sqlDefinitions()]
    .filter(({ name, sql }) => sql.startsWith(CREATE_VIEW) && !name!.startsWith("_")).map((view) => view.name!);
  if (views.includes(name.toLowerCase())) return name.toLowerCase();
  throw new InputError(`there is no view ${shown(name)}`, `The views are: ${views.sort().join(", ")}.`);
}

/** Each macro as it is called, with its comment. */
export async function describeMacros(db: Database): Promise<{ macro: string; comment: string | null }[]> {
  const macros = sqlDefinitions().filter(({ name, sql }) => sql.startsWith(CREATE_MACRO) && !name!.startsWith("_"));
  const { rows } = await db.table("select function_name, comment from duckdb_functions() where not internal");
  const comments = new Map(rows as [string, string | null][]);
  // The catalogue does not give the parameters' defaults.
  return macros.map(({ name, sql }) => ({
    macro: sql.slice(CREATE_MACRO.length, sql.indexOf(") as") + 1).split("\n").map((line) => line.trim()).join(" "),
    comment: comments.get(name!) ?? null,
  }));
}

const VERSION_CHECK =
  `set variable metacog_duckdb = if(split_part(version()[2:], '.', 1)::integer >= 2, version(), error(
  'These views need DuckDB 2.0 or newer, and this is ' || version() || '. In Python: pip install --upgrade duckdb'));`;

/** A script that creates every view over this store, batches added later included. */
export async function viewsScript(db: Database): Promise<string> {
  const definitions = [...storeDefinitions(db.snapshot, "live"), ...sqlDefinitions()];
  const statements = definitions.map(({ sql }) => sql);
  // DuckDB plans each view as it creates it, which is several times quicker while flags such as _has_tasks() are false.
  const flags = statements.filter((sql) => /^create or replace macro _\w+\(\) as true;$/.test(sql));
  const unflagged = statements.map((sql) => (flags.includes(sql) ? sql.replace(/true;$/, "false;") : sql));
  return `${[VERSION_CHECK, ...unflagged, ...await db.defineAll(), ...flags].join("\n")}\n`;
}
