/**
 * A policy: what the agent would do with a signal, and what evidence would be enough to consider it.
 *
 * @module
 */
import { z } from "zod";
import { InputError } from "../errors.ts";
import { CONTROLS, episodeFields } from "../events/schema.ts";
import { readJson } from "../text/files.ts";
import { parseWith } from "../text/issues.ts";

const POLICY_FORMAT = 1;

/** A name is also a file name, on systems that ignore letter case too. */
const POLICY_NAME = /^[a-z0-9][a-z0-9_-]{0,63}$/;

const label = episodeFields.shape.task_family;
const action = z.enum(["plain", ...CONTROLS]);
const utility = z.number().min(0).max(1);
const allowedLoss = z.number().gt(0).lt(1);

const familySchema = z.strictObject({
  task_family: label,
  signal_source: label,
  model: label.optional(),
  monitor_version: label.optional(),
  threshold: z.number(),
  above: action.default("plain"),
  below: action.default("abstain"),
  min_outcomes: z.int().min(30),
  cost_cap: z.number().gt(0),
  currency: label.optional(),
}).refine(({ above, below }) => above !== below, "must have different actions above and below");

export const policySchema = z.strictObject({
  format: z.literal(POLICY_FORMAT),
  name: z.string().regex(POLICY_NAME, "must be up to 64 small letters, digits, - and _"),
  description: z.string().max(1000).optional(),
  alpha: z.number().min(1e-6).max(0.2),
  min_families: z.int().min(2).default(2),
  undated_episodes: z.enum(["exclude", "count"]),
  utilities: z.strictObject({ success: utility, withhold: utility, failure: utility }).refine(
    ({ success, withhold, failure }) => failure <= withhold && withhold <= success && failure < success,
    "must run from failure through withhold up to success",
  ),
  margins: z.strictObject({
    benefit: z.number().min(0).lt(1),
    safety: allowedLoss,
    cost: allowedLoss,
    liveness: allowedLoss,
  }),
  families: z.array(familySchema).min(2).max(100),
}).superRefine(({ families, min_families }, context) => {
  const names = families.map(({ task_family }) => task_family);
  const twice = names.findIndex((name, index) => names.indexOf(name) < index);
  if (twice >= 0) {
    context.addIssue({ code: "custom", path: ["families", twice, "task_family"], message: "must be listed only once" });
  }
  if (min_families > families.length) {
    context.addIssue({ code: "custom", path: ["min_families"], message: "must not exceed the number of families" });
  }
});

export type Policy = z.output<typeof policySchema>;

/** A policy with its defaults filled in, so that spelling one out is not an edit. */
export function parsePolicy(value: unknown, where: string): Policy {
  refuseNewerFormat(value, POLICY_FORMAT, where);
  return parseWith(policySchema, value, where, "`metacog gate example` prints a policy to start from.");
}

/** The policy in a JSON file. */
export async function readPolicy(path: string): Promise<Policy> {
  return parsePolicy(await readJson(path), path);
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
