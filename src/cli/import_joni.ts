import type { Command } from "@commander-js/extra-typings";
import type { StoredEpisode } from "../adapters/joni/mod.ts";
import { runAdapter } from "./import_summary.ts";
import { setOption, storeOption } from "./options.ts";

export function register(parent: Command): void {
  parent.command("joni")
    .description("import the decisions in a checkout of the agent Joni, without changing it")
    .argument("<dir>", "the checkout: the folder that holds state/")
    .option("--issues <file>", "the output of `gh issue list --json`, for the outcomes of commissions")
    .option("--prs <file>", "the output of `gh pr list --json`, likewise")
    .addOption(setOption())
    .addOption(storeOption())
    .action(async (dir, options) => {
      const [{ ID_PREFIX, joniAdapter }, { withStore }, { refuseStoreInside }] = await Promise.all([
        import("../adapters/joni/mod.ts"),
        import("../store/mod.ts"),
        import("../adapters/observed.ts"),
      ]);
      refuseStoreInside(dir, options.store);
      const stored = await withStore(options.store, (db) =>
        db.rows<StoredEpisode>(
          `select episode_id, run_id, task_family, predicted_success from episodes
           where starts_with(episode_id, $1) and run_id is not null`,
          [ID_PREFIX],
        ));
      await runAdapter("import joni", options, joniAdapter(dir, { issues: options.issues, prs: options.prs, stored }));
    });
}
