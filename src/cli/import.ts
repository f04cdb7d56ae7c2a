import type { Command } from "@commander-js/extra-typings";
import * as agents from "./import_agents.ts";
import * as auto from "./import_auto.ts";
import * as evalTools from "./import_eval_tools.ts";
import * as herness from "./import_herness.ts";
import * as joni from "./import_joni.ts";
import * as table from "./import_table.ts";

export function register(program: Command): void {
  const parent = program.command("import").description("import a table, late outcomes, or another system's logs");
  for (const source of [auto, table, agents, joni, evalTools, herness]) source.register(parent);
}
