import type { Command } from "@commander-js/extra-typings";
import { InputError, shown } from "../errors.ts";
import type { Database } from "../store/database.ts";
import { literal } from "../store/quote.ts";
import { cellsOf } from "../text/formats.ts";
import { storeHas } from "../text/words.ts";
import { answer, byOption, fieldsNamed, sqlList } from "./figures.ts";
import { formatOption, storeOption, whereOption } from "./options.ts";
import { say } from "./output.ts";

const BRIEF = ["signal_source", "n_episodes", "n_labels"].concat(
  ["success_rate", "success_rate_low", "success_rate_high", "labels_only_low", "labels_only_high"],
);

export function register(program: Command): void {
  program.command("estimate")
    .description("estimate the success rate of all episodes from a few random labels and a signal")
    .option("--signal <source>", "the signal to use; by default, each in turn")
    .option("--assume-random", "take the episodes that have an outcome to be a random sample")
    .addOption(byOption().default(["model"]))
    .addOption(whereOption())
    .addOption(formatOption())
    .addOption(storeOption())
    .action(async ({ signal, assumeRandom = false, by: names, ...options }) => {
      const by = await fieldsNamed(options.store, names);
      const table = await answer(options, by, {
        async ask(db) {
          if (signal !== undefined) await refuseUnknownSignal(db, signal);
          if (!assumeRandom) await refuseWithoutDraw(db);
          return await db.table(`from success_estimates_by(${sqlList(by)}, ${literal(signal)}, ${assumeRandom})`);
        },
        brief: BRIEF,
        ifEmpty: "there is no episode",
        footnote: `Each 95% interval holds ${
          assumeRandom ? "only if the labelled episodes are a random sample" : "however poor the signal is"
        }. It is about these stored episodes alone; for future tasks, read the verdict of \`metacog scan\`.`,
      });
      if (table.rows.length) notesOn((name) => cellsOf(table, name)).forEach((note) => say(note));
    });
}

function notesOn(column: (name: string) => unknown[]): string[] {
  if (!column("n_labels").some(Boolean)) {
    return ["No sampled episode has an outcome yet. Add the labels with `metacog import outcomes`."];
  }
  // Each signal has a row of its own about the same episodes.
  const most = (name: string): string | false =>
    column(name).some(Boolean) &&
    `${column(name).length > 1 ? "up to " : ""}${column(name).map(Number).reduce((a, b) => Math.max(a, b))}`;
  const [skipped, known, uncovered] = ["n_skipped", "n_known", "n_uncovered"].map(most);
  return [
    column("evidence").includes("insufficient_evidence") && "With fewer than 30 labels, the signal is not used.",
    new Set(column("signal_source")).size > 1 &&
    "Choose the signal beforehand: the narrowest of several is partly luck.",
    skipped && `Skipped rows of the sample (${skipped}) widen the interval. Label them.`,
    known && `Outcomes from outside a draw (${known}) speak only for their own episodes. If they are a random ` +
      "sample, add --assume-random.",
    uncovered && `No label speaks for some unresolved episodes (${uncovered}), which widens the interval. ` +
      "Draw again with `metacog sample`.",
  ].filter((note) => typeof note === "string");
}

async function refuseUnknownSignal(db: Database, signal: string): Promise<void> {
  const known = (await db.table("select distinct signal_source from forecasts order by all")).rows.flat();
  if (known.includes(signal)) return;
  throw new InputError(
    `no episode has the signal ${shown(signal)}`,
    storeHas(known),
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
