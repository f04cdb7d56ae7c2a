import type { Command } from "@commander-js/extra-typings";
import { importPaths } from "./import_auto.ts";
import { setOption, storeOption } from "./options.ts";

export function register(parent: Command): void {
  parent.command("joni")
    .description("import the decisions in a checkout of the agent Joni, without changing it")
    .argument("<dir>", "the checkout: the folder that holds state/")
    .option("--issues <file>", "the output of `gh issue list --json`, for the outcomes of commissions")
    .option("--prs <file>", "the output of `gh pr list --json`, likewise")
    .addOption(setOption())
    .addOption(storeOption())
    .action(async (dir, options) => void await importPaths([dir], { ...options, only: "joni" }));
}
