/**
 * What the views and macros are, for people and for other DuckDB clients.
 *
 * @module
 */
import { InputError, shown } from "../errors.ts";
import { inheritedComments } from "./comments.ts";
import type { Database } from "./database.ts";
import { sqlDefinitions, storeDefinitions } from "./definitions.ts";

export interface ViewEntry {
  name: string;
  comment: string | null;
  columns: { name: string; type: string; comment: string | null }[];
}

/** The views with these names, or all of them, in the order of their layers. */
export async function describeViews(db: Database, names: string[] = []): Promise<ViewEntry[]> {
  const views = await db.rows<ViewEntry>(`
    select view_name as name, views.comment,
      list({name: column_name, type: lower(data_type), comment: columns.comment} order by column_index) as columns
    from duckdb_views() as views join duckdb_columns() as columns on table_oid = view_oid
    where not views.internal
    group by view_oid, view_name, views.comment order by starts_with(view_name, 'stored_'), view_oid`);
  return names.length ? names.map((name) => views.find((view) => view.name === knownView(name))!) : views;
}

/** A view's own name, or an error that lists the views. */
export function knownView(name: string): string {
  const views = [...storeDefinitions({ dir: "", batches: [], hash: null }, "snapshot"), ...sqlDefinitions()]
    .filter(({ sql }) => sql.startsWith("create or replace view")).map((view) => view.name!);
  if (views.includes(name.toLowerCase())) return name.toLowerCase();
  throw new InputError(`there is no view ${shown(name)}`, `The views are: ${views.sort().join(", ")}.`);
}

/** Each macro as it is called, with its comment. */
export function describeMacros(): { macro: string; comment: string | null }[] {
  const statements = sqlDefinitions().map(({ sql }) => sql);
  return statements.flatMap((sql) => {
    const [, call, name] = /^create or replace macro ((\w+)\(.*?\))\s+as\b/s.exec(sql) ?? [];
    if (!call) return [];
    const comment = new RegExp(`^comment on macro (?:table )?${name} is\\s+'(.*)';$`, "s");
    const text = statements.map((other) => comment.exec(other)?.[1]).find(Boolean);
    return { macro: call.replace(/\s+/g, " "), comment: text?.replaceAll("''", "'") ?? null };
  });
}

/** A script that creates every view over this store, batches added later included. */
export async function viewsScript(db: Database): Promise<string> {
  await db.defineAll();
  const definitions = [...storeDefinitions(db.snapshot, "live"), ...sqlDefinitions()];
  return `${[...definitions.map(({ sql }) => sql), ...await inheritedComments(db)].join("\n")}\n`;
}
