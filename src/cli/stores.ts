import type { CommandUnknownOpts } from "@commander-js/extra-typings";
import type { Database } from "../store/database.ts";
import { readSnapshot, type Snapshot } from "../store/snapshot.ts";
import { shellWord } from "../text/shell.ts";
import { say } from "./output.ts";

/** The store as it is now. An empty one can be queried, but the user is told why nothing comes back. */
export function snapshotToQuery(store: string): Snapshot {
  const snapshot = readSnapshot(store);
  if (snapshot.batches.length === 0) {
    say(
      `note: the store ${store} is empty. Fill it with \`metacog import\` or \`metacog ingest\`, or name another with --store.`,
    );
  }
  return snapshot;
}

/** Runs `work` on the episodes that meet `where`. DuckDB is loaded only now, so that `--help` need not wait for it. */
export async function queryStore<T>(store: string, work: (db: Database) => Promise<T>, where?: string): Promise<T> {
  const snapshot = snapshotToQuery(store);
  return await (await import("../store/where.ts")).withFiltered(snapshot, where, work);
}

/** `--store` as the user gave it, for a command that we suggest. */
export function storeFlagOf(command: CommandUnknownOpts): string {
  return command.getOptionValueSource("store") === "cli"
    ? ` --store ${shellWord(`${command.getOptionValue("store")}`)}`
    : "";
}
