import { literal } from "../../src/store/quote.ts";
import { metacog } from "./runner.ts";
import type { Comparison } from "./scenarios.ts";
import type { Workspace } from "./workspace.ts";

/** CSV with formulas defused, against DuckDB's plain `copy` of the same view, on a tenth of the rows. */
export async function csv(space: Workspace): Promise<Comparison[]> {
  const store = ["--store", await space.store(await space.table("parquet", space.rows / 10))];
  const { exported, printed, copied } = await space.runner.inTurns({
    exported: { command: metacog("export", "episodes", "--out", space.path("exported"), ...store) },
    printed: { command: metacog("sql", "from episodes", "--format", "csv", ...store) },
    copied: { command: metacog("sql", `copy (from episodes) to ${literal(space.path("copied.csv"))}`, ...store) },
  });
  return [
    ["CSV from export", exported, "DuckDB's copy", copied],
    ["CSV from sql", printed, "DuckDB's copy", copied],
  ];
}
