import { join } from "node:path";
import { EPISODE_FILE_COLUMNS, noRows, OUTCOME_FILE_COLUMNS } from "./columns.ts";
import { batchesDir, type DataFile, EPISODES_FILE, OUTCOMES_FILE } from "./layout.ts";
import { exactPattern, parquetScan } from "./quote.ts";
import type { Snapshot } from "./snapshot.ts";
import type { Definition } from "./definitions.ts";

/**
 * The views `stored_episodes` and `stored_outcomes`.
 *
 * @param scope `snapshot` reads the listed batches only; `live` also reads those that are added later.
 */
export function storeDefinitions(snapshot: Snapshot, scope: "snapshot" | "live"): Definition[] {
  const view = (name: string, file: DataFile, columns: Record<string, string>): Definition => {
    // The first batch holds both files, even if empty, so that a pattern always matches.
    const patterns = scope === "live"
      ? snapshot.batches.slice(0, 1).map(() => join(exactPattern(batchesDir(snapshot.dir)), "*", file))
      : snapshot.batches.filter(({ files }) => files[file]?.rows).map(({ dir }) => exactPattern(join(dir, file)));
    const rows = patterns.length
      ? `select *, filename[${-file.length - 9}:${-file.length - 2}]::integer as batch from ${parquetScan(patterns)}`
      : noRows({ ...columns, batch: "integer" });
    return { name, sql: `create or replace view ${name} as ${rows};` };
  };
  const hasLateOutcomes = scope === "live" || snapshot.batches.some(({ files }) => files[OUTCOMES_FILE]?.rows);
  return [
    view("stored_episodes", EPISODES_FILE, EPISODE_FILE_COLUMNS),
    view("stored_outcomes", OUTCOMES_FILE, OUTCOME_FILE_COLUMNS),
    { name: "has_late_outcomes", sql: `create or replace macro has_late_outcomes() as ${hasLateOutcomes};` },
    { sql: "comment on macro has_late_outcomes is 'False if stored_outcomes is sure to be empty.';" },
    {
      sql:
        "comment on view stored_episodes is 'One row per episode as stored, before late outcomes. Prefer episodes.';",
    },
    {
      sql:
        "comment on view stored_outcomes is 'One row per outcome stored apart from its episode. Prefer outcome_events.';",
    },
  ];
}
