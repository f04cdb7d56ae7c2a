/**
 * Where each episode's log lies on this machine. Paths are private, so they are kept beside the batches, in a file that
 * git ignores and no view reads. Importing the logs again rebuilds it.
 *
 * @module
 */
import { existsSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { DatabaseSync } from "node:sqlite";
import type { Origin } from "../events/records.ts";
import { batchesDir, originsFile } from "./layout.ts";

export interface Location extends Required<Origin> {
  /** `changed` if any of its files differs in size or time from when it was imported; `gone` if the main one is. */
  state: "present" | "changed" | "gone";
}

const BUSY = "pragma busy_timeout = 30000";

export function noteOrigins(store: string, origins: Map<string, Origin>): void {
  if (origins.size === 0 || !existsSync(batchesDir(store))) return;
  using db = new DatabaseSync(originsFile(store));
  db.exec(`${BUSY}; begin immediate;
    create table if not exists files (id integer primary key, source text, paths text, unique (source, paths));
    create table if not exists origins (episode_id text primary key, file integer, key text, stamp text) without rowid`);
  const addFiles = db.prepare(
    "insert into files (source, paths) values (?, ?) on conflict do update set source = source returning id",
  );
  const addOrigin = db.prepare("insert or replace into origins values (?, ?, ?, ?)");
  for (const [, alike] of Map.groupBy(origins, ([, { source, paths }]) => `${source}\n${paths}`)) {
    const { source = "", paths } = alike[0]![1];
    const [file, stamp] = [
      addFiles.get(source, JSON.stringify(paths.map((path) => resolve(path))))!.id!,
      stampOf(paths),
    ];
    for (const [id, { key }] of alike) addOrigin.run(id, file, key, stamp);
  }
  db.exec("commit");
}

/** The locations of those episodes that have one. */
export function locateSources(store: string, episodeIds: string[]): Map<string, Location> {
  if (!statSync(originsFile(store), { throwIfNoEntry: false })?.size) return new Map();
  using db = new DatabaseSync(originsFile(store));
  db.exec(BUSY);
  const rows = db.prepare(`select episode_id, source, paths, key, stamp
    from origins join files on file = files.id where episode_id in (select value from json_each(?))`)
    .all(JSON.stringify(episodeIds)) as Record<"episode_id" | "source" | "paths" | "key" | "stamp", string>[];
  return new Map([...Map.groupBy(rows, ({ paths }) => paths)].flatMap(([text, alike]) => {
    const paths: string[] = JSON.parse(text);
    const now = existsSync(paths[0]!) ? stampOf(paths) : undefined;
    return alike.map(({ episode_id, source, key, stamp }): [string, Location] => [
      episode_id,
      { source, paths, key, state: now === undefined ? "gone" : now === stamp ? "present" : "changed" },
    ]);
  }));
}

function stampOf(paths: string[]): string {
  return paths.map((path) => (existsSync(path) ? statSync(path) : undefined)).map((file) =>
    `${file?.size}@${file?.mtimeMs}`
  ).join();
}
