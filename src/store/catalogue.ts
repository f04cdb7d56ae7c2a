/**
 * What the views and macros are, for people and for other DuckDB clients. Names that start with `_` are not listed.
 *
 * @module
 */
import { InputError, shown } from "../errors.ts";
import type { Database } from "./database.ts";
import { CREATE_MACRO, CREATE_VIEW, type Definition, sqlDefinitions } from "./definitions.ts";
import { storeDefinitions } from "./stored_views.ts";

export interface ViewEntry {
  name: string;
  comment: string | null;
  columns: { name: string; type: string; comment: string | null }[];
}

const allDefinitions = (): Definition[] => [
  ...storeDefinitions({ dir: "", batches: [], hash: null }, "snapshot"),
  ...sqlDefinitions(),
];

const listed = (kind: string): Definition[] =>
  allDefinitions().filter(({ name, sql }) => sql.startsWith(kind) && !name!.startsWith("_"));

/** By "VIEW", "MACRO" or "VIEW.COLUMN". They are read from the SQL, as DuckDB would first plan every view. */
function comments(): Map<string, string> {
  return new Map(
    allDefinitions().flatMap(({ sql }) => {
      const [, target, text] = sql.match(/^comment on [\w ]+? ([\w."]+) is\s+'(.*)';$/s) ?? [];
      return target ? [[target.replaceAll('"', ""), text!.replaceAll("''", "'")]] : [];
    }),
  );
}

/** Each view with its comment, in the order of their layers. */
export function listViews(): { view: string; comment: string | null }[] {
  const described = comments();
  return listed(CREATE_VIEW).map(({ name }) => ({ view: name!, comment: described.get(name!) ?? null }))
    .sort((a, b) => Number(a.view.startsWith("stored_")) - Number(b.view.startsWith("stored_")));
}

/** The names of the views and of their columns, tags apart. */
export function viewWords(): string[] {
  return [...comments().keys()].filter((target) => target.includes(".")).flatMap((target) => target.split("."));
}

/** The views with these names, or all of them. A column without a comment takes the first one for its name. */
export async function describeViews(db: Database, names: string[] = []): Promise<ViewEntry[]> {
  const [described, views] = [comments(), listed(CREATE_VIEW).map(({ name }) => name!)];
  const entries: ViewEntry[] = [];
  for (const view of names.length ? names.map(knownView) : listViews().map(({ view }) => view)) {
    await db.declare(view);
    const rows = (await db.connection.runAndReadAll(`describe ${view}`)).getRows() as [string, string][];
    const columns = rows.map(([name, type]) => ({
      name,
      type: type.toLowerCase(),
      comment: [view, ...views].map((owner) => described.get(`${owner}.${name}`)).find(Boolean) ?? null,
    }));
    entries.push({ name: view, comment: described.get(view) ?? null, columns });
  }
  return entries;
}

/** A view's own name, or an error that lists the views. */
export function knownView(name: string): string {
  const views = listed(CREATE_VIEW).map((view) => view.name!);
  if (views.includes(name.toLowerCase())) return name.toLowerCase();
  throw new InputError(`there is no view ${shown(name)}`, `The views are: ${views.sort().join(", ")}.`);
}

/** Each macro as it is called, with its comment. */
export function describeMacros(): { macro: string; comment: string | null }[] {
  const described = comments();
  return listed(CREATE_MACRO).filter((macro) => sqlDefinitions().includes(macro)).map(({ name, sql }) => ({
    macro: sql.slice(CREATE_MACRO.length, sql.indexOf(") as") + 1).split("\n").map((line) => line.trim()).join(" "),
    comment: described.get(name!) ?? null,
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
