/** The least that any importer must do: read every file under a folder, and parse its JSON. */
import { readdirSync } from "node:fs";
import { join } from "node:path";

for (const name of readdirSync(Deno.args[0]!, { recursive: true, encoding: "utf8" })) {
  if (!/\.jsonl?$/.test(name)) continue;
  const text = Deno.readTextFileSync(join(Deno.args[0]!, name));
  for (const value of name.endsWith(".jsonl") ? text.split("\n") : [text]) if (value) JSON.parse(value);
}
