import type { Command } from "@commander-js/extra-typings";
import { InputError, shown } from "../errors.ts";
import type { Database } from "../store/database.ts";
import { literal } from "../store/quote.ts";
import { printBrief } from "./brief_table.ts";
import { formatOption, storeOption, whereOption } from "./options.ts";
import { say } from "./output.ts";
import { snapshotToQuery } from "./store_notice.ts";

const BRIEF = ["task_family", "signal_source", "n_episodes", "n_labels"].concat(
  ["success_rate", "success_rate_low", "success_rate_high", "labels_only_low", "labels_only_high"],
);

export function register(program: Command): void {
  program.command("estimate")
    .description("estimate the success rate of all episodes from a few random labels and a signal")
    .option("--signal <source>", "the signal to use; by default, each in turn")
    .option("--assume-random", "take the episodes that have an outcome to be a random sample")
    .option("--by <column...>", "what to slice by, beside the task family", ["model"])
    .addOption(whereOption())
    .addOption(formatOption())
    .addOption(storeOption())
    .action(async ({ signal, assumeRandom = false, by, where, format, store }) => {
      const { withFiltered } = await import("../store/where.ts");
      const slicing = [...new Set(by)].filter((name) => name !== "task_family");
      const table = await withFiltered(snapshotToQuery(store), where, async (db) => {
        if (signal !== undefined) await refuseUnknownSignal(db, signal);
        if (!assumeRandom) await refuseWithoutDraw(db);
        return await db.table(
          `from success_estimates_by([${slicing.map(literal)}], ${literal(signal)}, ${assumeRandom})`,
        );
      });
      const column = (name: string): unknown[] => table.rows.map((row) => row[table.columns.indexOf(name)]);
      const total = (name: string): number => Math.max(0, ...column(name).map(Number));
      const isShown = (name: string): boolean => column(name).some(Boolean);
      const flags = ["n_skipped", "n_known", "n_uncovered", "is_synthetic"].filter(isShown);
      const isShort = column("evidence").includes("insufficient_evidence");
      await printBrief(table, format, [...BRIEF, ...slicing, ...flags, ...(isShort ? ["evidence"] : [])]);
      [
        table.rows.length === 0
          ? `Nothing to show in ${store}: there is no episode.`
          : assumeRandom
          ? "Each 95% interval holds only if the labelled episodes are a random sample."
          : "Each 95% interval holds however poor the signal is.",
        new Set(column("signal_source")).size > 1 &&
        "Choose the signal beforehand: the narrowest of several is partly luck.",
        table.rows.length > 0 && total("n_labels") === 0 &&
        "No episode of a sample has an outcome yet. Add the labels with `metacog import outcomes`.",
        isShown("n_skipped") &&
        "n_skipped: rows of the sample without success or failure widen the interval. Label them.",
        isShown("n_known") &&
        "n_known: outcomes from outside a draw count only for their own episodes. If they are random, add --assume-random.",
        isShown("n_uncovered") && "n_uncovered: no label speaks for these episodes. Draw again with `metacog sample`.",
      ].forEach((sentence) => sentence && say(sentence));
    });
}

async function refuseUnknownSignal(db: Database, signal: string): Promise<void> {
  const known = (await db.table("select distinct signal_source from forecasts order by all")).rows.flat();
  if (known.includes(signal)) return;
  throw new InputError(
    `no episode has the signal ${shown(signal)}`,
    `The store has ${known.slice(0, 20).map(shown).join(", ") || "none"}${known.length > 20 ? " and more" : ""}.`,
  );
}

async function refuseWithoutDraw(db: Database): Promise<void> {
  if (await db.value<boolean>("select exists (from _draw_positions semi join episodes using (episode_id))")) return;
  throw new InputError(
    "these episodes are in no recorded draw, so their labels may not be a random sample",
    "Draw one with `metacog sample --n 100 --out labels.csv`. If the labelled episodes were chosen at random, " +
      "add --assume-random.",
  );
}
