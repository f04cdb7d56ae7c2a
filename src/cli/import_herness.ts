import { type Command, Option } from "@commander-js/extra-typings";
import { importPaths } from "./import_auto.ts";
import { collect, setOption, storeOption } from "./options.ts";

export function register(parent: Command): void {
  parent.command("herness")
    .description("import the runs in herness journals (HSJ1 or HSJ2)")
    .argument("<path>", "a journal, or a folder of them")
    .addOption(criterionOption())
    .addOption(setOption())
    .addOption(storeOption())
    .action(async (path, options) => void await importPaths([path], { ...options, only: "herness" }));
}

/** `--criterion FILE`, once for each task. */
export function criterionOption(): Option<"--criterion <file>", undefined, string[], string[]> {
  return new Option(
    "--criterion <file>",
    "a herness acceptance criterion, which gives its task's outcomes (repeatable)",
  )
    .argParser(collect).default([] as string[], "none");
}
