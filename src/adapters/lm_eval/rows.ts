import { z } from "zod";
import { readLineGroups } from "../../text/files.ts";
import { parseWith } from "../../text/issues.ts";
import { parsePythonJson } from "../json.ts";
import { LAYOUT_ADVICE } from "../records.ts";

const rowSchema = z.looseObject({
  doc_id: z.int().min(0),
  filter: z.string().nullish(),
  filtered_resps: z.array(z.unknown()),
});

/** A line of a samples file. Its metrics are further fields. */
export type Row = z.infer<typeof rowSchema>;

/** The rows of a samples file, each with its `file:line`. */
export async function* readRows(path: string): AsyncGenerator<{ row: Row; where: string }> {
  for await (const lines of readLineGroups(path)) {
    for (const { text, number } of lines) {
      const where = `${path}:${number}`;
      yield { row: parseWith(rowSchema, parsePythonJson(text, where), where, LAYOUT_ADVICE), where };
    }
  }
}
