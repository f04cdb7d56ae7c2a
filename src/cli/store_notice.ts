import { readSnapshot, type Snapshot } from "../store/snapshot.ts";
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
