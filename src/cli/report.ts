import { join } from "node:path";
import { type Command, Option } from "@commander-js/extra-typings";
import { InputError } from "../errors.ts";
import { confidenceLevel, fraction, numberFrom, storeOption, whereOption } from "./options.ts";
import { print, say, withProgress } from "./output.ts";

export const nameOption = (): Option<"--name <text>"> =>
  new Option("--name <text>", "what the report calls the data (default: the names of the imported files)");

export const targetOption = (): Option<"--target <rate>", undefined, number, number> =>
  new Option("--target <rate>", "the highest acceptable error rate").argParser(fraction).default(0.1 as number);

export const outOption = (): Option<"--out <dir>", undefined, string, string> =>
  new Option("--out <dir>", "the folder for the report; an earlier report in it is replaced")
    .argParser(outFolder).default("metacog-report" as string);

function outFolder(out: string): string {
  if (out === "") throw new InputError("--out is empty", "Give it a folder, such as --out report.");
  return out;
}

export function register(program: Command): void {
  const worth = numberFrom(0, 1);
  program.command("report")
    .description("write the answer, findings, charts and tables as HTML, Markdown, SVG and CSV")
    .addOption(outOption())
    .addOption(nameOption())
    .addOption(whereOption())
    .option("--full", "show every task family, row and chart, however large the page becomes", false)
    .addOption(targetOption())
    .option("--confidence <level>", "the chance that a threshold's bound holds", confidenceLevel, 0.95)
    .option("--success <utility>", "what a success is worth, for an intervention's benefit", worth, 1)
    .option("--withhold <utility>", "what abstaining or deferring is worth", worth, 0.5)
    .option("--failure <utility>", "what a failure is worth", worth, 0)
    .addOption(storeOption())
    .action(async ({ store, out, ...options }) => {
      const { writeReport } = await import("../report/mod.ts");
      const paths = await writeReport(store, out, options, { withProgress });
      const inFolder = (folder: string): number => paths.filter((path) => path.startsWith(folder)).length;
      say(
        `Wrote report.html, report.md, charts (${inFolder("charts/")}) and tables (${inFolder("tables/")}) to ${out}.`,
      );
      print(`${join(out, "report.html")}\n`);
    });
}
