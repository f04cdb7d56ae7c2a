import { type Command, Option } from "@commander-js/extra-typings";
import { criterionOption } from "./import_herness.ts";
import { formatOption } from "./options.ts";
import { printTable, say } from "./output.ts";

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
      const [{ readSilence }, { silenceTables }, { readable, toTable }] = await Promise.all([
        import("../harness/silence.ts"),
        import("../harness/silence_tables.ts"),
        import("../text/formats.ts"),
      ]);
      const notes = new Set<string>();
      const readings = await readSilence(path, criterion, (message) => notes.add(message))
        .finally(() => notes.forEach((note) => say(`note: ${note}`)));
      if (by === "run") return await printTable(toTable(readings), format);

      const tables = await silenceTables(readings);
      await printTable(tables[by], format);
      if (by === "family") return;
      for (const row of tables.family.rows) {
        const cell = (name: string): string => readable(row[tables.family.columns.indexOf(name)] ?? null);
        say(
          `${cell("task_family")}${row[1] === null ? "" : `, ${cell("model")}`}: ` +
            `no claim in ${cell("n_no_claim")} of ${cell("n_runs")} runs; ` +
            `useful steps: ${cell("n_useful_steps")} of ${cell("n_steps")}.`,
        );
      }
      say("--by family gives these shares with their intervals.");
    });
}
