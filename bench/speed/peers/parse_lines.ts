/** The floor for `ingest`: JSON.parse over every line of a file, read in the same way, with no checks. */
import { textPieces } from "../../../src/text/files.ts";

let rest = "";
for await (const text of textPieces(Deno.args[0]!)) {
  const lines = text.split("\n");
  lines[0] = rest + lines[0];
  rest = lines.pop()!;
  for (const line of lines) JSON.parse(line);
}
