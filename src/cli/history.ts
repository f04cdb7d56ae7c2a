import { type Command, InvalidArgumentError } from "@commander-js/extra-typings";
import { formatOption, isForPrograms, storeOption } from "./options.ts";
import { printRecords, say, withProgress } from "./output.ts";
import { queryStore } from "./stores.ts";

export function register(program: Command): void {
  program.command("log")
    .description("list the store's batches: what each import added, and which are undone")
    .addOption(formatOption())
    .addOption(storeOption())
    .action(async ({ format, store }) => {
      const entries = await queryStore(store, (await import("../store/history.ts")).describeBatches);
      // For a person, a column that says nothing is left out, so that the table fits.
      const saysSomething = (name: string): boolean => entries.some((entry) => Reflect.get(entry, name));
      const columns = Object.keys(entries[0] ?? {}).filter((name) => format !== "table" || saysSomething(name));
      if (entries.length || isForPrograms(format)) await printRecords(entries, format, columns);
    });

  program.command("undo")
    .description("take an import back; nothing is deleted, and its ids can be imported again")
    .argument(
      "[batch...]",
      "numbers from `metacog log`, or a range such as 4-9; by default the newest import or scan",
      batchNumbers,
    )
    .addOption(storeOption())
    .action((numbers, { store }) => undoBatches(store, numbers ?? []));
}

function batchNumbers(text: string, earlier: number[] = []): number[] {
  const [, first, last = first] = /^(\d{1,8})(?:-(\d{1,8}))?$/.exec(text) ?? [];
  const length = Number(last) - Number(first) + 1;
  if (!(length > 0 && length <= 1e6)) {
    throw new InvalidArgumentError("It must be a batch's number, or a range such as 4-9.");
  }
  return earlier.concat(Array.from({ length }, (_, index) => Number(first) + index));
}

const MOST_LINES = 10;

async function undoBatches(store: string, numbers: number[]): Promise<void> {
  const [{ undo, withStore }, { describeBatches, batchesReferringTo }, { registeredNames }] = await Promise.all([
    import("../store/mod.ts"),
    import("../store/history.ts"),
    import("../gate/registrations.ts"),
  ]);
  const { batch, episodesKept } = await withProgress(
    "Undoing",
    (update) => undo(store, numbers, () => update("Waiting for an import")),
  );
  if (batch === undefined) return say(`Already undone: ${store} is unchanged.`);
  await withStore(store, async (db) => {
    const undone = (await describeBatches(db)).filter(({ undone_by }) => undone_by === batch);
    for (const entry of undone.slice(0, MOST_LINES)) {
      const counts = (["episodes", "revisions", "outcomes", "late_signals"] as const).filter((kind) => entry[kind] > 0)
        .map((kind) => `${entry[kind]} ${kind.replace("_", " ").slice(0, entry[kind] === 1 ? -1 : undefined)}`);
      say(`Took back batch ${entry.batch} (${entry.command}): ${counts.join(", ")}.`);
    }
    if (undone.length > MOST_LINES) say(`Took back ${undone.length - MOST_LINES} more batches.`);
    if (episodesKept) say(`Episodes that stay, because another import holds them too: ${episodesKept}.`);
    const waiting = await batchesReferringTo(db, undone.map((entry) => entry.batch));
    if (waiting.length) {
      say(
        `note: other batches (${
          waiting.join(", ")
        }) hold outcomes or signals for those episodes. They count again if the ids return.`,
      );
    }
    const gates = registeredNames(db.snapshot);
    if (gates.length) {
      say(
        `note: the registered gates (${gates.join(", ")}) still know what was taken back, and assume the worst of it.`,
      );
    }
  });
  say(`Recorded as batch ${batch} in ${store}.`);
}
