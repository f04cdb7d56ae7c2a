/** The floor for `ingest`: JSON.parse over every line of a file, with no checks. */
using file = Deno.openSync(Deno.args[0]!);
let rest = "";
for await (const text of file.readable.pipeThrough(new TextDecoderStream(), { preventCancel: true })) {
  const lines = (rest + text).split("\n");
  rest = lines.pop()!;
  for (const line of lines) JSON.parse(line);
}
