import { type Command, Option } from "@commander-js/extra-typings";
import { criterionOption, formatOption } from "./options.ts";
import { printRecords, say } from "./output.ts";

// What fits a terminal. The other formats have every column.
const TERMINAL_COLUMNS = {
  class: ["task_family", "model", "silence_class", "stop_reason", "n_runs", "useful_step_share"],
  family: undefined,
  run: ["journal", "ending", "silence_class", "outcome", "steps", "useful_steps"],
};

export function register(program: Command): void {
  program.command("silence")
    .description("say why runs ended with no claim, and what share of their steps was useful")
    .argument("<path>", "a journal of metacog run or of herness, or a folder of them")
    .addOption(
      new Option("--by <rows>", "a row for each class of silence, each task family and model, or each run")
        .choices(["class", "family", "run"] as const).default("class" as const),
    )
    .addOption(criterionOption())
    .addOption(formatOption())
    .action(async (path, { by, criterion, format }) => {
      const { readSilence } = await import("../harness/silence.ts");
      const { silenceTables } = await import("../harness/silence_tables.ts");
      const { recordsOf, toTable } = await import("../text/formats.ts");
      const notes = new Set<string>();
      const readings = await readSilence(path, criterion, (message) => notes.add(message))
        .finally(() => notes.forEach((note) => say(`note: ${note}`)));
      const tables = { ...await silenceTables(readings), run: toTable(readings) };
      const columns = format === "table" ? TERMINAL_COLUMNS[by] : undefined;
      await printRecords(recordsOf(tables[by]), format, columns ?? tables[by].columns);
      if (by === "family") return;

      for (const row of recordsOf(tables.family)) {
        const name = [row.task_family, row.model, row.is_synthetic && "synthetic"].filter(Boolean).join(", ");
        const useful = row.n_steps === null ? "" : `; ${row.n_useful_steps} of ${row.n_steps} steps useful`;
        say(`${name}: no claim in ${row.n_no_claim} of ${row.n_runs} runs${useful}.`);
      }
      say("--by family gives these shares with their intervals.");
    });
}
