import { existsSync } from "node:fs";
import type { Command } from "@commander-js/extra-typings";
import { InputError } from "../errors.ts";
import { shellWord } from "../text/shell.ts";
import { seedOption, storeOption, whereOption, wholeFrom } from "./options.ts";
import { say } from "./output.ts";
import { HOW_TO_LABEL } from "./review_status.ts";
import { snapshotToQuery, storeFlagOf } from "./stores.ts";
import { checkUserFile, writeUserFile } from "./user_file.ts";

/** The table is built in memory. */
const MOST_ROWS = 100_000;
const ROWS_PER_SLICE = 50;

export function register(program: Command): void {
  program.command("sample")
    .description("draw a random sample of unresolved episodes as a table to label, and record the draw")
    .requiredOption("--n <n>", "how many episodes", wholeFrom(1, MOST_ROWS))
    .requiredOption("--out <file>", "the CSV file to write")
    .addOption(seedOption("the same seed draws the same episodes"))
    .addOption(whereOption())
    .addOption(storeOption())
    .action(async ({ n, out, seed, where, store }, command) => {
      checkUserFile(out, store);
      if (/\.(xlsx?|ods|parquet|jsonl?|tsv|gz)$/i.test(out)) {
        throw new InputError(`the sample is written as CSV, which ${out} does not suggest`, "End its name in .csv.");
      }
      const { drawSample } = await import("../monitor/sample.ts");
      const { sheetOf } = await import("../review/sheet.ts");
      const { withFiltered } = await import("../store/where.ts");
      const { formatTable } = await import("../text/formats.ts");
      await withFiltered(snapshotToQuery(store), where, async (db) => {
        const { episodeIds, nOpen, nSlices, record } = await drawSample(db, n, seed);
        if (nOpen === 0) throw new InputError("no episode without an outcome is left to draw", "Nothing was written.");
        const text = formatTable(await sheetOf(db, episodeIds), "csv");
        if (existsSync(out) && ![text, ""].includes(Deno.readTextFileSync(out))) {
          throw new InputError(`${out} exists, and may hold labels`, "Nothing was drawn. Choose another --out.");
        }
        const batch = await record();
        writeUserFile(out, text);
        say(
          `Drew ${episodeIds.length.toLocaleString("en")} of ${nOpen.toLocaleString("en")} unresolved episodes into ` +
            `${out} (${batch ? `recorded as batch ${batch}` : "the same draw as before"}).`,
        );
        const flag = storeFlagOf(command);
        say(`${HOW_TO_LABEL}: you may stop early, but skip no row. Then:`);
        say(`  metacog import outcomes ${shellWord(out)}${flag}`);
        say(`  metacog estimate${flag}`);
        if (nSlices > 1 && episodeIds.length < Math.min(nOpen, ROWS_PER_SLICE * nSlices)) {
          say(
            `note: the sample is spread over ${nSlices} pairs of task family and model, and each needs about ` +
              `${ROWS_PER_SLICE} labels. Raise --n, or narrow the draw with --where.`,
          );
        }
      });
    });
}
