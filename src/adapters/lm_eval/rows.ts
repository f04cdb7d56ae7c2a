import { z } from "zod";
import { readLineGroups, readText } from "../../text/files.ts";
import { parseWith } from "../../text/issues.ts";
import { foreignFile, LAYOUT_ADVICE, refuseByName, type ToolName, writerOf } from "../eval_tools/documents.ts";
import { parsePythonJson } from "../json.ts";

const rowSchema = z.looseObject({
  doc_id: z.int().min(0),
  filter: z.string().nullish(),
  filtered_resps: z.array(z.unknown()),
});

/** A line of a samples file. Its metrics are further fields. */
export type Row = z.infer<typeof rowSchema>;

/** The rows of a samples file, each with its `file:line`. */
export async function* readRows(path: string): AsyncGenerator<{ row: Row; where: string }> {
  refuseByName(path, "lm-eval");
  let isFirst = true;
  for await (const lines of readLineGroups(path)) {
    for (const { text, number } of lines) {
      const where = `${path}:${number}`;
      // Indented JSON opens with a lone bracket, which would otherwise pass for a line that is cut off.
      if (isFirst && !/^\s*(\{\s*"|\[\s*\{)/.test(text)) throw foreignFile(path, "lm-eval", await otherWriter(path));
      const value = parsePythonJson(text, where);
      if (isFirst && writerOf(value) !== "lm-eval") throw foreignFile(path, "lm-eval", writerOf(value));
      isFirst = false;
      yield { row: parseWith(rowSchema, value, where, LAYOUT_ADVICE), where };
    }
  }
}

async function otherWriter(path: string): Promise<ToolName | undefined> {
  const writer = await readText(path).then((text) => writerOf(parsePythonJson(text, path))).catch(() => undefined);
  return writer === "lm-eval" ? undefined : writer;
}
