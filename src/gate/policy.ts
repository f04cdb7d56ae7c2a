/**
 * A policy: what the agent would do with a signal, and what evidence would be enough to consider it.
 *
 * @module
 */
import { dirname, resolve } from "node:path";
import { z } from "zod";
import { InputError, shown } from "../errors.ts";
import { CONTROLS, episodeFields } from "../events/schema.ts";
import { sliceNames } from "../monitor/describe_fit.ts";
import { parametersSchema, readMonitor, refuseNewerFormat } from "../monitor/monitor_file.ts";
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
  /** A saved monitor's parameters, from which the gate computes the signal. */
  monitor: z.array(parametersSchema).min(1).refine(
    (slices) => new Set(slices.map(({ model }) => model)).size === slices.length,
    "must have each model once",
  ).optional(),
  model: label.optional(),
  monitor_version: label.optional(),
  threshold: z.number(),
  above: action.default("plain"),
  below: action.default("abstain"),
  min_outcomes: z.int().min(30),
  cost_cap: z.number().gt(0).optional(),
  currency: label.optional(),
}).refine(({ above, below }) => above !== below, "must have different actions above and below");

export const policySchema = z.strictObject({
  format: z.literal(POLICY_FORMAT),
  name: z.string().regex(POLICY_NAME, "must be up to 64 small letters, digits, - and _"),
  description: z.string().max(1000).optional(),
  alpha: z.number().min(1e-6).max(0.2),
  min_families: z.int().min(1).default(2),
  undated_episodes: z.enum(["exclude", "count"]),
  // A new field has no default: it would change the hash of an existing registration.
  costs: z.literal("not_applicable").optional(),
  /** The one task family of a policy that claims nothing beyond it. */
  scope: label.optional(),
  utilities: z.strictObject({ success: utility, withhold: utility, failure: utility }).refine(
    ({ success, withhold, failure }) => failure <= withhold && withhold <= success && failure < success,
    "must run from failure through withhold up to success",
  ),
  margins: z.strictObject({
    benefit: z.number().min(0).lt(1),
    safety: allowedLoss,
    cost: allowedLoss.optional(),
    liveness: allowedLoss,
  }),
  families: z.array(familySchema).min(1).max(100),
}).superRefine(({ families, min_families, scope, costs, margins }, context) => {
  const costSettings = [
    { path: ["margins", "cost"], value: margins.cost },
    ...families.map(({ cost_cap }, index) => ({ path: ["families", index, "cost_cap"], value: cost_cap })),
  ];
  for (const { path, value } of costSettings) {
    if ((value === undefined) === (costs !== undefined)) continue;
    context.addIssue({ code: "custom", path, message: "must be left out when costs do not apply" });
  }
  const names = families.map(({ task_family }) => task_family);
  const twice = names.findIndex((name, index) => names.indexOf(name) < index);
  if (twice >= 0) {
    context.addIssue({ code: "custom", path: ["families", twice, "task_family"], message: "must be listed only once" });
  }
  if (scope !== undefined && (names.length > 1 || names[0] !== scope)) {
    context.addIssue({ code: "custom", path: ["scope"], message: "must be the only task family in families" });
  } else if (scope === undefined && families.length === 1) {
    const message = `must list two or more, unless the policy says "scope": ${shown(names[0])}`;
    context.addIssue({ code: "custom", path: ["families"], message });
  } else if (scope === undefined && min_families < 2) {
    context.addIssue({
      code: "custom",
      path: ["min_families"],
      message: "must be at least 2, unless there is a scope",
    });
  } else if (min_families > families.length) {
    context.addIssue({ code: "custom", path: ["min_families"], message: "must not exceed the number of families" });
  }
});

export type Policy = z.output<typeof policySchema>;

/** A policy with its defaults filled in, so that spelling one out is not an edit. */
export function parsePolicy(value: unknown, where: string): Policy {
  refuseNewerFormat(value, POLICY_FORMAT, where);
  const filled = value instanceof Object && "scope" in value ? { min_families: 1, ...value } : value;
  return parseWith(policySchema, filled, where, "`metacog gate example` prints a policy to start from.");
}

/** The policy in a JSON file, with the parameters of each monitor that it names in place of the file's name. */
export async function readPolicy(path: string): Promise<Policy> {
  const value = await readJson(path);
  const families = (value as { families?: unknown } | null)?.families;
  for (const [index, family] of Array.isArray(families) ? families.entries() : []) {
    if (typeof family?.monitor !== "string") continue;
    const { name, slices } = await readMonitor(resolve(dirname(path), family.monitor));
    const covered = slices.filter(({ task_family, model }) =>
      task_family === family.task_family && model === (family.model ?? model)
    );
    if (covered.length === 0) {
      throw new InputError(
        `${path}: families[${index}].monitor ${shown(family.monitor)} was not fitted on this task family and model`,
        `It has ${sliceNames(slices)}.`,
      );
    }
    family.signal_source ??= name;
    family.monitor = covered.map(({ model, inputs, intercept, terms }) => ({ model, inputs, intercept, terms }));
  }
  return parsePolicy(value, path);
}
