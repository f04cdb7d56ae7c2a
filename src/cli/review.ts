import { type Command, InvalidArgumentError, Option } from "@commander-js/extra-typings";
import { InputError } from "../errors.ts";
import type { ReplayOptions } from "../review/replay.ts";
import type { Review } from "../review/review.ts";
import { FEW_LABELS, percent } from "../review/words.ts";
import type { Format } from "../text/formats.ts";
import {
  formatOption,
  fraction,
  isForPrograms,
  numberWhere,
  positiveInteger,
  storeOption,
  whereOption,
  wholeNumber,
} from "./options.ts";
import { print, printRecords, printTable, say, withProgress } from "./output.ts";
import { acceptCommand, HOW_TO_LABEL, sayStatus } from "./review_status.ts";
import { queryStore, snapshotToQuery, storeFlagOf } from "./stores.ts";

// The columns for people. Programs get all.
const STATUS = ["n_claims", "n_reviewed", "n_false_found", "max_false_left", "is_certified"];
const REPLAY = ["task_family", "n_claims", "n_false", "n_replays", "n_reviewed", "share_reviewed", "error_rate"];
const LONG_FIRST_SHEET = 50;

/** A count or a percentage, as the number of labels for a batch of a given size. */
function budget(text: string): (nClaims: number) => number {
  const [isShare, value] = [text.trim().endsWith("%"), Number(text.replace(/%\s*$/, ""))];
  if (!(value > 0 && (isShare ? value <= 100 : Number.isInteger(value)))) {
    throw new InvalidArgumentError("It must be a number of claims, such as 50, or a share, such as 20%.");
  }
  return (nClaims) => (isShare ? Math.max(1, Math.round(nClaims * value / 100)) : value);
}

export function register(program: Command): void {
  program.command("review")
    .description("check the doubtful claims of a batch on a page, until the rest may go out unchecked")
    .addOption(
      new Option("--next <n>", "print up to this many claims to check, as a sheet for `import outcomes`")
        .argParser(positiveInteger).conflicts(["status", "accepted", "budget", "replay"]),
    )
    .addOption(
      new Option("--status", "print how far the review is").conflicts(["accepted", "budget", "replay", "restart"]),
    )
    .addOption(new Option("--accepted", "list what may go out").conflicts(["budget", "replay", "restart"]))
    .option("--budget <n>", "print only the likeliest false claims: a number, or a share such as 20%", budget)
    .addOption(
      new Option("--replay", "show what a review would have saved on stored outcomes").conflicts(["id", "restart"]),
    )
    .option("--replays <n>", "how many seeds to replay (default: up to 30; one with --seed)", positiveInteger)
    .option(
      "--target <rate>",
      "the highest acceptable share of false claims among those accepted (default: 0.1)",
      fraction,
    )
    .option("--seed <n>", "seeds the draws of a new review (default: 1)", wholeNumber)
    .addOption(whereOption())
    .addOption(
      new Option("--id <n>", "an earlier review, by its number").argParser(positiveInteger).conflicts([
        "where",
        "restart",
      ]),
    )
    .option("--restart", "replace an unfinished review, to take other claims; the labels stay")
    .addOption(
      new Option("--port <n>", "the page's port on 127.0.0.1 (default: a free one)")
        .argParser(numberWhere("a port, from 1 to 65535", (port) => Number.isInteger(port) && port > 0 && port < 65536))
        .conflicts(["next", "status", "accepted", "budget", "replay", "format"]),
    )
    .addOption(formatOption())
    .addOption(storeOption())
    .action(async ({ next, status, accepted, budget, replay, replays, store, ...options }, command) => {
      if (replay) {
        return await printReplays(store, {
          ...options,
          budget,
          nReplays: replays ?? (options.seed === undefined ? undefined : 1),
        }, options.format);
      }
      if (replays) throw new InputError("--replays is for a replay", "Add --replay.");
      snapshotToQuery(store);
      const { Review } = await import("../review/review.ts");
      const review = await Review.open(store, { ...options, isReadOnly: status || accepted });
      const isFormatGiven = command.getOptionValueSource("format") === "cli";
      const storeFlag = storeFlagOf(command);
      const printSheet = async (ids: string[]): Promise<void> => {
        const { sheetOf } = await import("../review/sheet.ts");
        await printTable(await queryStore(store, (db) => sheetOf(db, ids)), isFormatGiven ? options.format : "csv");
      };
      const sayHowToLabel = (): void =>
        say(
          `Save this as sheet.csv. ${HOW_TO_LABEL}: you may import a partly filled sheet, to see how far you are.\n` +
            `  metacog import outcomes sheet.csv${storeFlag}`,
        );

      if (next) {
        const ids = await review.next(next);
        await printSheet(ids);
        sayStatus(review, storeFlag);
        if (ids.length === 0) return;
        if (ids.length < next) say(`note: the sheet ends after ${ids.length} rows, since those may well be enough.`);
        if (ids.length > LONG_FIRST_SHEET && review.status().n_reviewed < FEW_LABELS) {
          say("note: if few claims are false, far fewer labels will do. Import the first 30 to find out.");
        }
        sayHowToLabel();
      } else if (budget) {
        const doubtful = review.byDoubt();
        const chosen = doubtful.slice(0, budget(review.status().n_claims));
        await printSheet(chosen.map(({ episode_id }) => episode_id));
        if (chosen.length === 0) return sayStatus(review, storeFlag);
        const expected = (claims: typeof doubtful): number => claims.reduce((sum, { forecast }) => sum + forecast, 0);
        say(
          `These ${chosen.length} of the ${doubtful.length} unchecked claims are the likeliest to be false. ` +
            `Expect about ${Math.round(expected(chosen))} false ones, against ` +
            `${Math.round(expected(doubtful) * chosen.length / doubtful.length)} in a random pick. ` +
            "That is a forecast, which is rough until there are labels, and it certifies nothing about the rest.",
        );
        sayHowToLabel();
      } else if (accepted) {
        await printSheet(review.accepted());
        sayStatus(review, storeFlag, true);
        if (!review.status().is_certified) {
          say("This review has no certificate yet, so only the claims that were found right are listed.");
          Deno.exitCode = 1;
        }
      } else if (!status && !isFormatGiven) {
        await serve(review, storeFlag, options.port);
      } else {
        await printRecords([review.status()], options.format, isForPrograms(options.format) ? undefined : STATUS);
        sayStatus(review, storeFlag);
      }
      if ((status || accepted) && options.id === undefined) await pointToCertified(review, storeFlag);
    });
}

/** Later claims start a new review, behind which the last certificate would be lost from sight. */
async function pointToCertified({ journal }: Review, storeFlag: string): Promise<void> {
  if (journal.number === 1) return;
  const { standingsOf } = await import("../review/choose.ts");
  await queryStore(journal.store, async (db) => {
    for await (const { review, is_certified, n_claims } of standingsOf(db, [journal.header.task_family])) {
      if (!is_certified || review === journal.number) continue;
      return say(`Review ${review}, of ${n_claims} other claims, is certified: ${acceptCommand(review, storeFlag)}`);
    }
  });
}

async function serve(review: Review, storeFlag: string, port?: number): Promise<void> {
  const { servePage } = await import("../review/page/server.ts");
  await using page = await servePage(review, acceptCommand(review.journal.number, storeFlag), port);
  const stopped = new Promise<void>((stop) => Deno.addSignalListener("SIGINT", stop));
  sayStatus(review, storeFlag);
  say("Open this address in your browser. Each label is saved at once, and Ctrl-C stops the page.");
  print(`${page.url}\n`);
  await stopped;
  sayStatus(review, storeFlag);
}

async function printReplays(store: string, options: ReplayOptions, format: Format): Promise<void> {
  const { replayReviews } = await import("../review/replay.ts");
  const note = (message: string): void => say(`note: ${message}`);
  const rows = await queryStore(
    store,
    (db) => withProgress("Replaying", () => replayReviews(db, { ...options, note })),
  );
  await printRecords(rows, format, isForPrograms(format) ? undefined : REPLAY);
  for (const row of rows) {
    say(
      `${row.task_family}: a review would have stopped after about ${Math.round(row.n_reviewed)} of ${row.n_claims} ` +
        `claims, saving ${
          percent(Math.floor(100 * (1 - row.share_reviewed)) / 100)
        } of the checks. The ${row.n_budget} ` +
        `likeliest hold ${row.n_false_in_budget} of the ${row.n_false} false claims, and a random pick ` +
        `${Math.round(row.n_false_at_random)}.`,
    );
  }
}
