import type { Command } from "@commander-js/extra-typings";
import { eventJsonSchema } from "../events/schema.ts";
import { print } from "./output.ts";

export function register(program: Command): void {
  program.command("schema")
    .description("print the JSON Schema of an event")
    .action(() => print(`${JSON.stringify(eventJsonSchema(), null, 2)}\n`));
}
