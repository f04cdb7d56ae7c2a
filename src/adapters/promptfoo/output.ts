import { z } from "zod";
import { parseWith } from "../../text/issues.ts";
import { LAYOUT_ADVICE, readDocument, requireVersion } from "../eval_tools/documents.ts";
import { valueAt } from "../json.ts";
import { amount, timestamp } from "../fields.ts";

const RESULTS_VERSION = 3;

const outputSchema = z.object({
  evalId: z.string().nullish(),
  config: z.object({ description: z.string().nullish() }).nullish(),
  results: z.object({ timestamp, results: z.array(z.unknown()) }),
});

const assertion = z.looseObject({ type: z.string(), metric: z.string().nullish(), weight: z.number().nullish() });

const componentSchema = z.object({
  pass: z.boolean(),
  score: z.number().nullish(),
  assertion: assertion.nullish(),
  tokensUsed: z.object({ total: amount }).nullish(),
  metadata: z.object({ graderError: z.unknown().optional() }).nullish(),
});

const rowSchema = z.object({
  id: z.string().nullish(),
  testIdx: z.int(),
  promptIdx: z.int(),
  promptId: z.string(),
  provider: z.object({ id: z.string(), label: z.string().nullish() }),
  testCase: z.object({
    vars: z.record(z.string(), z.unknown()).nullish(),
    assert: z.array(assertion).nullish(),
    threshold: z.number().nullish(),
    assertScoringFunction: z.unknown().optional(),
  }),
  success: z.boolean(),
  failureReason: z.literal([0, 1, 2]).nullish(),
  gradingResult: z.object({ componentResults: z.array(componentSchema).nullish() }).nullish(),
  cost: amount,
  latencyMs: amount,
  response: z.object({
    cached: z.boolean().nullish(),
    cost: amount,
    latencyMs: amount,
    tokenUsage: z.object({ prompt: amount, completion: amount }).nullish(),
  }).nullish(),
});

/** The result of one assertion. */
export type Component = z.infer<typeof componentSchema>;

/** One test under one prompt and provider, run once. */
export type Row = z.infer<typeof rowSchema> & { where: string; record: unknown };

export interface Output {
  evalId: string;
  description?: string | null;
  timestamp: string;
  rows: Row[];
}

/** Reads what `promptfoo eval -o FILE.json` wrote. The rows come in the order in which they were planned. */
export async function readOutput(path: string): Promise<Output> {
  const document = await readDocument(path, "promptfoo");
  requireVersion(path, valueAt(document, ["results", "version"]), RESULTS_VERSION);
  const { evalId, config, results } = parseWith(outputSchema, document, path, LAYOUT_ADVICE);
  const rows = results.results.map((record, index) => {
    const where = `${path}, results[${index}]`;
    return { ...parseWith(rowSchema, record, where, LAYOUT_ADVICE), where, record };
  });
  return {
    evalId: evalId ?? results.timestamp,
    description: config?.description,
    timestamp: results.timestamp,
    rows: rows.sort((a, b) => a.testIdx - b.testIdx || a.promptIdx - b.promptIdx),
  };
}
