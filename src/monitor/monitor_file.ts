/**
 * A saved monitor, as a JSON file.
 *
 * @module
 */
import { z } from "zod";
import { InputError } from "../errors.ts";
import { configHash } from "../events/ids.ts";
import { ENDINGS, episodeFields } from "../events/schema.ts";
import { readJson } from "../text/files.ts";
import { parseWith } from "../text/issues.ts";
import { EARLIER_RUNS, MOST_INPUTS, OTHER_MODELS } from "./inputs.ts";
import { EVIDENCE, INPUT_FIELDS, MONITOR_FORMAT } from "./score.ts";

const REFIT = "`metacog fit --out FILE` writes a monitor.";

const labelSchema = episodeFields.shape.task_family;
const count = z.int().min(0);
const share = z.number().min(0).max(1);
const logOdds = z.number().min(-1e6).max(1e6);
const NAMED_INPUTS = [
  ...[...INPUT_FIELDS, OTHER_MODELS, EARLIER_RUNS],
  ...ENDINGS.map((ending) => `ending:${ending}`),
  ...EVIDENCE.map((evidence) => `evidence:${evidence}`),
];
const input = z.string().max(300).regex(
  new RegExp(`^(${NAMED_INPUTS.join("|")}|(signal|feature):\\P{Cc}+)$`, "u"),
  "must be a count or cost, or start with ending:, evidence:, record:, signal: or feature:",
);

const termSchema = z.strictObject({
  input,
  scale: z.enum(["linear", "log", "logit"]),
  x: z.array(z.number()).min(1).max(1000)
    .refine((x) => x.every((value, at) => at === 0 || x[at - 1]! < value), "must rise"),
  y: z.array(logOdds),
  missing: logOdds,
  is_required: z.boolean().optional(),
  range: z.tuple([z.number(), z.number()]),
}).refine(({ x, y }) => x.length === y.length, "must have as many y as x");

/** What scoring needs for one model. */
export const parametersSchema = z.strictObject({
  model: labelSchema.nullable(),
  inputs: z.array(input).max(MOST_INPUTS),
  intercept: logOdds,
  terms: z.array(termSchema).max(MOST_INPUTS),
});

const fitSchema = parametersSchema.omit({ model: true }).extend({
  /** The episodes from which the parameters come. */
  fitted_on: z.strictObject({ n: count, n_success: count, n_tasks: count }),
  threshold: z.strictObject({
    verdict: z.enum(["none_needed", "threshold_found", "none_exists", "insufficient_evidence"]),
    value: share.nullable(),
    target: share,
    confidence: share,
    coverage: share.nullable(),
    risk_bound: share.nullable(),
    n_held_out: count,
  }),
});

const sliceSchema = fitSchema.extend({
  task_family: labelSchema,
  model: labelSchema.nullable(),
  makes_claims: z.boolean().optional(),
  /** Takes the place of the slice's own parameters and threshold, for a task that has a record. */
  with_record: fitSchema.optional(),
}).refine(
  (slice) =>
    [slice, slice.with_record ?? slice].every(({ inputs, terms }) =>
      terms.every(({ input }) => inputs.includes(input))
    ),
  "must list every term's input",
);

const monitorSchema = z.strictObject({
  format: z.int().min(1).max(MONITOR_FORMAT),
  name: labelSchema,
  /** The store as it was read, the batch that holds the out-of-fold forecasts at the latest, and the filter. */
  fitted_on: z.strictObject({ batch: count, hash: z.string(), forecasts_batch: count, where: z.string().nullable() }),
  slices: z.array(sliceSchema).min(1).refine(
    (slices) => new Set(slices.map((slice) => JSON.stringify([slice.task_family, slice.model]))).size === slices.length,
    "must have each task family and model once",
  ),
});

export type SavedMonitor = z.output<typeof monitorSchema>;
export type SavedFit = z.output<typeof fitSchema>;
export type SavedSlice = z.output<typeof sliceSchema>;

/** Tells monitors apart by what they would forecast. */
export function monitorId({ slices }: SavedMonitor): string {
  return configHash(
    slices.map((
      { task_family, model, intercept, terms, with_record },
    ) => [task_family, model, intercept, terms, ...with_record ? [with_record.intercept, with_record.terms] : []]),
  );
}

export async function readMonitor(path: string): Promise<SavedMonitor> {
  const value = await readJson(path);
  refuseNewerFormat(value, MONITOR_FORMAT, path);
  return parseWith(monitorSchema, value, path, REFIT);
}

/** Indented JSON, with each list of numbers on one line. */
export function monitorText(monitor: SavedMonitor): string {
  return `${JSON.stringify(monitor, null, 2).replace(/\[\n[-+.,\de\s]+\]/g, (list) => list.replace(/\s/g, ""))}\n`;
}

/** Says so when a later metacog wrote the value, instead of calling it malformed. */
export function refuseNewerFormat(value: unknown, known: number, where: string): void {
  const format = (value as { format?: unknown } | null)?.format;
  if (typeof format !== "number" || format <= known) return;
  throw new InputError(
    `${where} has format ${format}, and this metacog reads up to format ${known}`,
    "Install a newer metacog.",
  );
}
