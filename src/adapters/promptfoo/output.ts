import { z } from "zod";
import { configHash } from "../../events/ids.ts";
import { readJsonLines } from "../../text/files.ts";
import { parseWith } from "../../text/issues.ts";
import { valueAt } from "../json.ts";
import { amount, anyFields, timestamp } from "../fields.ts";
import { plainPath } from "../names.ts";
import { documentOf, LAYOUT_ADVICE, requireVersion } from "../records.ts";

const RESULTS_VERSION = 3;

const columnSchema = z.object({
  raw: z.unknown().optional(),
  metrics: z.object({ testPassCount: amount, testFailCount: amount, testErrorCount: amount }).nullish(),
});

const outputSchema = z.object({
  evalId: z.string().nullish(),
  config: z.object({ description: z.string().nullish(), providers: z.unknown().optional() }).nullish(),
  metadata: z.object({ exportedAt: z.string().nullish() }).nullish(),
  runtimeOptions: z.object({ repeat: amount }).nullish(),
  results: z.object({ timestamp, prompts: z.array(columnSchema).nullish(), results: z.array(z.unknown()) }),
});

const assertion = z.looseObject({ type: z.string(), metric: z.string().nullish(), weight: z.number().nullish() });

const componentSchema = z.object({
  pass: z.boolean(),
  score: z.number().nullish(),
  reason: z.unknown().optional(),
  assertion: assertion.nullish(),
  tokensUsed: z.object({ total: amount }).nullish(),
  metadata: z.object({ graderError: z.unknown().optional() }).nullish(),
});

const rowSchema = z.object({
  id: z.string().nullish(),
  testIdx: z.int(),
  promptIdx: z.int(),
  promptId: z.string(),
  prompt: z.object({ raw: z.unknown().optional(), config: anyFields.nullish() }).nullish(),
  repeatGroupId: z.string().nullish(),
  provider: z.object({ id: z.string(), label: z.string().nullish(), config: anyFields.nullish() }),
  testCase: z.looseObject({
    vars: anyFields.nullish(),
    options: anyFields.nullish(),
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
    finishReason: z.string().nullish(),
    tokenUsage: z.object({
      prompt: amount,
      completion: amount,
      total: amount,
      completionDetails: z.object({ reasoning: amount, cacheReadInputTokens: amount, cacheCreationInputTokens: amount })
        .nullish(),
    }).nullish(),
  }).nullish(),
});

/** The result of one assertion. */
export type Component = z.infer<typeof componentSchema>;

/** One test under one prompt and provider, run once. */
export type Row = z.infer<typeof rowSchema> & { where: string; record: unknown };

export interface Output {
  evalId: string;
  description?: string | null;
  timestamp?: string;
  /** In the order in which they were planned. */
  rows: Row[];
  /** By `promptIdx`. */
  prompts: z.infer<typeof columnSchema>[];
  /** The entries of the configuration's `providers`. */
  providers: unknown[];
  /** How often each test was run, if the file says. */
  repeat?: number | null;
  /** One run may be exported again, after people have rated its answers. */
  exportedAt?: string;
  /** JSON Lines hold the rows and nothing else. */
  isLines?: boolean;
}

/** Reads what `promptfoo eval -o FILE` wrote, as JSON or JSON Lines. */
export async function readOutput(path: string): Promise<Output> {
  if (/\.jsonl$/i.test(plainPath(path))) return await readLines(path);
  const document = await documentOf(path);
  requireVersion(path, valueAt(document, ["results", "version"]), RESULTS_VERSION);
  const { evalId, config, results, runtimeOptions, metadata } = parseWith(outputSchema, document, path, LAYOUT_ADVICE);
  return {
    evalId: evalId ?? results.timestamp,
    description: config?.description,
    timestamp: results.timestamp,
    rows: results.results.map((record, index) => parseRow(record, `${path}, results[${index}]`)).sort(asPlanned),
    prompts: results.prompts ?? [],
    providers: [config?.providers ?? []].flat(),
    exportedAt: metadata?.exportedAt ?? undefined,
    repeat: runtimeOptions?.repeat,
  };
}

async function readLines(path: string): Promise<Output> {
  const rows: Row[] = [];
  for await (const { value, where } of readJsonLines(path)) rows.push(parseRow(value, where));
  const [first] = rows.sort(asPlanned);
  return { evalId: configHash(first?.record), rows, prompts: [], providers: [], isLines: true };
}

function parseRow(record: unknown, where: string): Row {
  return { ...parseWith(rowSchema, record, where, LAYOUT_ADVICE), where, record };
}

const asPlanned = (a: Row, b: Row): number => a.testIdx - b.testIdx || a.promptIdx - b.promptIdx;
