import { type Command, InvalidArgumentError, Option } from "@commander-js/extra-typings";
import { InputError } from "../errors.ts";
import type { ReplayOptions } from "../review/replay.ts";
import type { Review } from "../review/review.ts";
import { describeStatus, percent } from "../review/words.ts";
import type { Format } from "../text/formats.ts";
import {
  formatOption,
  fraction,
  numberWhere,
  positiveInteger,
  storeOption,
  whereOption,
  wholeNumber,
} from "./options.ts";
import { print, printRecords, printTable, say, withProgress } from "./output.ts";
import { queryStore, snapshotToQuery, storeFlagOf } from "./stores.ts";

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
      new Option("--next <n>", "print the next claims to check, as a sheet for `import outcomes`")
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
          `Save this as sheet.csv, and write right, wrong or cannot tell in the column outcome. Then:\n` +
            `  metacog import outcomes sheet.csv --id episode_id --outcome outcome --outcome-source human_decision${storeFlag}`,
        );

      if (next) {
        const ids = await review.next(next);
        await printSheet(ids);
        sayStatus(review, storeFlag);
        if (ids.length) sayHowToLabel();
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
        sayStatus(review, storeFlag);
        if (review.status().is_certified) return;
        say("There is no certificate yet, so only the claims that were found right are listed.");
        Deno.exitCode = 1;
      } else if (!status && !isFormatGiven) {
        await serve(review, storeFlag, options.port);
      } else {
        await printRecords([review.status()], options.format);
        sayStatus(review, storeFlag);
      }
    });
}

const acceptCommand = (review: Review, storeFlag: string): string =>
  `metacog review --accepted --id ${review.journal.number}${storeFlag}`;

async function serve(review: Review, storeFlag: string, port?: number): Promise<void> {
  const { servePage } = await import("../review/page/server.ts");
  await using page = await servePage(review, acceptCommand(review, storeFlag), port);
  const stopped = new Promise<void>((stop) => Deno.addSignalListener("SIGINT", stop));
  sayStatus(review, storeFlag);
  say("Open this address in your browser. Each label is saved at once, and Ctrl-C stops the page.");
  print(`${page.url}\n`);
  await stopped;
  sayStatus(review, storeFlag);
}

function sayStatus(review: Review, storeFlag: string): void {
  const [status, { where }] = [review.status(), review.journal.header];
  const scope = [status.task_family, where && `where ${where}`, status.is_synthetic && "synthetic"].filter(Boolean);
  say(`Review ${status.review} (${scope.join(", ")}). ${describeStatus(status).join(" ")}`);
  if (review.nSkipped() && !status.is_certified) {
    say(
      `note: a skipped draw (${review.nSkipped()} so far) counts as false until it has a label. --next lists it first.`,
    );
  }
  const nWithdrawn = review.journal.header.claims.length - status.n_claims;
  if (nWithdrawn) say(`note: claims that were undone or have changed (${nWithdrawn}) have left this review.`);
  if (review.nWaiting) say(`note: other claims (${review.nWaiting}) are not covered, and wait for the next review.`);
  if (status.is_certified) say(`To list what may go out: ${acceptCommand(review, storeFlag)}`);
}

async function printReplays(store: string, options: ReplayOptions, format: Format): Promise<void> {
  const { replayReviews } = await import("../review/replay.ts");
  const rows = await queryStore(store, (db) => withProgress("Replaying", () => replayReviews(db, options)));
  if (rows.length === 0) {
    throw new InputError(
      `no answer with an outcome ${options.where === undefined ? "is in the store" : "meets --where"}`,
    );
  }
  await printRecords(rows, format);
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
