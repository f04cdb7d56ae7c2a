import { z } from "zod";
import { InputError } from "../../src/errors.ts";
import { displayName, readJson } from "../../src/text/files.ts";
import { parseWith } from "../../src/text/issues.ts";
import type { Counts } from "./counts.ts";
import { isAllowedPadding, METAD_LIMITS, PADDING_RANGE } from "./limits.ts";

/** A table of ratings, with the values that identify it in the output. */
export interface LabelledCounts extends Counts {
  labels: (string | null)[];
  padding?: number;
}

const ADVICE = "Give a JSON array of {name, nR_S1, nR_S2}, with raw counts: answered S1 with the highest rating down " +
  "to 1, then answered S2 with rating 1 up to the highest.";

const row = z.array(z.int().min(0).max(METAD_LIMITS.count)).min(4).max(2 * METAD_LIMITS.levels)
  .refine((counts) => counts.length % 2 === 0, "must have two counts for each level, so an even number");

// Other fields, such as a note, are passed over.
const tableSchema = z.object({
  name: z.string().min(1),
  nR_S1: row,
  nR_S2: row,
  padding: z.number().refine(isAllowedPadding, `must be ${PADDING_RANGE}`).nullish(),
});

/** Reads a JSON array of `{name, nR_S1, nR_S2, padding?}`. */
export async function readCounts(path: string): Promise<LabelledCounts[]> {
  const entries = parseWith(z.array(z.unknown()).min(1), await readJson(path), displayName(path), ADVICE);
  return entries.map((entry, index) => {
    const where = `${displayName(path)}, table ${index + 1}`;
    const { name, nR_S1, nR_S2, padding } = parseWith(tableSchema, entry, where, ADVICE);
    if (nR_S1.length !== nR_S2.length) {
      throw new InputError(`${where}: nR_S1 has ${nR_S1.length} counts but nR_S2 has ${nR_S2.length}`, ADVICE);
    }
    return { labels: [name], nR_S1, nR_S2, padding: padding ?? undefined };
  });
}
