/**
 * The parts of state/extensions.json that hold dated decisions. Each list keeps only its newest entries.
 *
 * @module
 */
import { z } from "zod";
import { readJson } from "../../text/files.ts";
import { parseWith } from "../../text/issues.ts";
import type { Note } from "../../text/notes.ts";
import { count, FOREIGN_ADVICE, share } from "./checkout.ts";

const verdictSchema = z.object({
  cycle: count,
  hypothesis: z.string().regex(/^C-\d{1,9}$/, "must be a claim's id, such as C-12"),
  coherent: z.boolean(),
});

const commissionSchema = z.object({
  kind: z.string(),
  cycle: count,
  title: z.string().nullish(),
  component_key: z.string().nullish(),
  evidence: z.object({ grounded_in: z.string().nullish() }).nullish(),
});

const verificationSchema = z.object({
  cycle: count,
  target_module: z.string(),
  source: z.string().nullish(),
  mode: z.enum(["shadow", "enforce"]).default("shadow"),
  plain_action: z.literal("file").nullish(),
  action: z.enum(["file", "read_full_text", "run_additional_pass", "human_review", "abstain"]).nullish(),
  veto: z.string().nullish(),
  dimensions: z.record(z.string(), z.object({ score: share, variance: share.nullish() })).default({}),
  aggregate_score: share.nullish(),
  confidence: share.nullish(),
  reps: count.nullish(),
  cost_eur: z.number().min(0).nullish(),
  prompt_version: z.string().nullish(),
  red_flags: z.array(z.object({ severity: z.unknown().optional() })).nullish(),
  escalation_reasons: z.array(z.string()).default([]),
  grounded_in: z.string().nullish(),
  verifier_evidence: z.string().nullish(),
});

const extensionsSchema = z.object({
  doktores_hyp_log: z.array(verdictSchema).default([]),
  commissions: z.array(commissionSchema).default([]),
  verifier_shadow: z.array(verificationSchema).default([]),
});

export type Verdict = z.output<typeof verdictSchema>;
export type Commission = z.output<typeof commissionSchema>;
export type Verification = z.output<typeof verificationSchema>;
export type Extensions = z.output<typeof extensionsSchema>;

export async function readExtensions(path: string | undefined, note: Note): Promise<Extensions> {
  if (path === undefined) return extensionsSchema.parse({});
  const document = await readJson(path);
  const extensions = parseWith(extensionsSchema, document, path, FOREIGN_ADVICE);
  const keys = Object.keys(extensionsSchema.shape);
  if (!keys.some((key) => Object.hasOwn(document as object, key))) {
    note(`${path} has none of ${keys.join(", ")}, and gave no episodes.`);
  }
  return extensions;
}
