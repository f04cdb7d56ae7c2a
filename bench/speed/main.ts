/**
 * `deno task speed`: metacog beside its peers on the same synthetic table, as whole processes.
 *
 * @module
 */
import { existsSync } from "node:fs";
import { Command, InvalidArgumentError } from "@commander-js/extra-typings";
import { InputError, messageOf } from "../../src/errors.ts";
import { formatTable, toTable } from "../../src/text/formats.ts";
import { Runner } from "./runner.ts";
import { type Comparison, MAIN_SCENARIOS, SCENARIOS } from "./scenarios.ts";
import { Workspace } from "./workspace.ts";

type Scenario = keyof typeof SCENARIOS;

const SET_UP = "micromamba create -y -p ./.peers -c conda-forge python=3.12 pandas pyarrow polars scikit-learn";

function positiveInteger(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError("It must be a whole number above 0.");
  return Number(text);
}

const command = new Command("deno task speed");
const program = command
  .addArgument(
    command.createArgument("[scenario...]", "what to time")
      .choices(Object.keys(SCENARIOS) as Scenario[]).default(Object.keys(MAIN_SCENARIOS) as Scenario[]),
  )
  .option("--rows <n>", "episodes in the table", positiveInteger, 10_000_000)
  .option("--runs <n>", "runs of each command; the median counts", positiveInteger, 3)
  .option("--python <file>", "a Python with pandas, pyarrow, polars and scikit-learn", ".peers/bin/python")
  .option("--keep <dir>", "keep the inputs in this folder, and use those that are there")
  .addOption(
    command.createOption("--format <format>", "how to print rows").choices(
      ["table", "csv", "json", "markdown"] as const,
    ).default("table" as const),
  )
  .action(async (scenarios, { rows, runs, python, format, keep }) => {
    if (!existsSync(python)) {
      throw new InputError(`there is no Python at ${python}`, `Give --python, or run: ${SET_UP}`);
    }
    const dir = keep ?? await Deno.makeTempDir({ prefix: "metacog-speed-" });
    await Deno.mkdir(dir, { recursive: true });
    try {
      const space = new Workspace(dir, new Runner(python, runs), rows);
      const comparisons: Comparison[] = [];
      for (const scenario of scenarios) {
        console.error(`Timing ${scenario} on ${rows.toLocaleString("en")} synthetic episodes`);
        comparisons.push(...await SCENARIOS[scenario](space));
      }
      console.log(formatTable(toTable(comparisons.map(toRow)), format, Infinity).trimEnd());
    } finally {
      if (!keep) await Deno.remove(dir, { recursive: true });
    }
  });

function toRow([work, ours, against, theirs, atMost]: Comparison): object {
  const rounded = (value: number): number => Number(value.toFixed(2));
  return {
    work,
    against,
    time_ratio: rounded(ours.seconds / theirs.seconds),
    at_most: atMost ?? null,
    cpu_ratio: rounded(ours.cpuSeconds / theirs.cpuSeconds),
    seconds: rounded(ours.seconds),
    gb: rounded(ours.bytes / 1e9),
  };
}

await program.parseAsync(Deno.args, { from: "user" }).catch((error) => {
  console.error(`error: ${messageOf(error)}`, error instanceof InputError ? `\n  ${error.advice ?? ""}` : "");
  Deno.exitCode = error instanceof InputError ? 2 : 1;
});
