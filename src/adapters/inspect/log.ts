/**
 * One shape for Inspect's three layouts: a .json log, an .eval log, and a chunked .eval log.
 *
 * @module
 */
import { z } from "zod";
import { parseWith } from "../../text/issues.ts";
import { foreignFile, LAYOUT_ADVICE, readDocument, requireVersion } from "../eval_tools/documents.ts";
import { valueAt } from "../json.ts";
import { amount, timestamp } from "../fields.ts";
import { openArchive } from "./archive.ts";

const LOG_VERSION = 2;
const anyFields = z.record(z.string(), z.unknown());

const headerSchema = z.object({
  status: z.string().default("started"),
  eval: z.object({
    eval_id: z.string().nullish(),
    run_id: z.string(),
    task_id: z.string().default(""),
    created: timestamp.nullish(),
    task: z.string(),
    task_version: z.unknown().optional(),
    task_args: anyFields.nullish(),
    model: z.string(),
  }),
  plan: z.object({
    steps: z.array(z.object({ solver: z.string(), params: anyFields.nullish() })).default([]),
    config: anyFields.default({}),
  }).nullish(),
  results: z.object({ total_samples: amount }).nullish(),
});

const logprobs = z.object({ content: z.array(z.object({ logprob: z.unknown() })).nullish() });

const sampleSchema = z.object({
  id: z.union([z.string(), z.number()]),
  epoch: z.int().min(0),
  uuid: z.string().nullish(),
  started_at: timestamp.nullish(),
  total_time: amount,
  scores: z.record(z.string(), z.object({ value: z.unknown().optional(), metadata: anyFields.nullish() })).nullish(),
  model_usage: z.record(z.string(), z.object({ input_tokens: amount, output_tokens: amount, total_cost: amount }))
    .nullish(),
  output: z.object({ choices: z.array(z.object({ logprobs: logprobs.nullish() })).nullish() }).nullish(),
  error: z.unknown().optional(),
  invalidation: z.unknown().optional(),
  limit: z.object({ type: z.string() }).nullish(),
});

export type Header = z.infer<typeof headerSchema>;

export type LoggedSample = z.infer<typeof sampleSchema> & {
  where: string;
  /** The sample as logged, without its transcript. */
  record: unknown;
  /** The scorers that called a model. */
  modelCallers: string[];
};

export interface Log {
  header: Header;
  samples: LoggedSample[];
}

export async function readLog(path: string): Promise<Log> {
  if (/\.eval$/i.test(path)) return await readArchive(path);
  const document = await readDocument(path, "inspect");
  const header = parseHeader(document, path);
  const { samples } = parseWith(z.object({ samples: z.array(anyFields).nullish() }), document, path, LAYOUT_ADVICE);
  return { header, samples: (samples ?? []).map((sample, index) => parseSample(sample, `${path}, samples[${index}]`)) };
}

async function readArchive(path: string): Promise<Log> {
  using archive = await openArchive(path);
  // A run that is still going, or was killed, has no header yet.
  const start = await archive.json("header.json") ?? await archive.json("_journal/start.json");
  if (start === undefined) throw foreignFile(path, "inspect");
  const header = parseHeader(start, path);

  const chunkFolders = archive.names.flatMap((name) =>
    /^(samples\/.*_epoch_\d+\/)sample\.json$/s.exec(name)?.[1] ?? []
  );
  const samples: LoggedSample[] = [];
  for (const name of archive.names.filter((name) => /^samples\/.*_epoch_\d+\.json$/s.test(name))) {
    samples.push(parseSample(await archive.json(name), `${path}, ${name}`));
  }
  for (const folder of chunkFolders) {
    const where = `${path}, ${folder}sample.json`;
    const record = parseWith(anyFields, await archive.json(`${folder}sample.json`), where, LAYOUT_ADVICE);
    record.metadata ??= await archive.json(`${folder}metadata.json`);
    const modelCallers = modelCallersInSkeleton(await archive.json(`${folder}skeleton.json`));
    samples.push({ ...parseSample(record, where), modelCallers });
  }
  return { header, samples };
}

function parseHeader(value: unknown, path: string): Header {
  requireVersion(path, valueAt(value, ["version"]), LOG_VERSION);
  return parseWith(headerSchema, value, path, LAYOUT_ADVICE);
}

function parseSample(value: unknown, where: string): LoggedSample {
  const sample = parseWith(sampleSchema, value, where, LAYOUT_ADVICE);
  const { events, messages: _, attachments: __, input: ___, ...record } = value as Record<string, unknown>;
  return { ...sample, where, record, modelCallers: modelCallersInEvents(events) };
}

type Step = { event?: string; type?: string; name?: string; id?: string; action?: string; models?: number } | null;
const asSteps = (value: unknown): Step[] => (Array.isArray(value) ? value : []);

// Scorers run one after another, as spans in newer logs and as steps in older ones.
function modelCallersInEvents(events: unknown): string[] {
  const callers: string[] = [];
  let scorer: Step = null;
  for (const step of asSteps(events)) {
    if (step?.type === "scorer") scorer = step.action === "end" ? null : step;
    else if (step?.event === "span_end" && step.id === scorer?.id) scorer = null;
    else if (step?.event === "model" && scorer?.name) callers.push(scorer.name);
  }
  return callers;
}

function modelCallersInSkeleton(skeleton: unknown): string[] {
  return asSteps(valueAt(skeleton, ["spans"]))
    .flatMap((span) => (span?.type === "scorer" && span.models && span.name ? [span.name] : []));
}
