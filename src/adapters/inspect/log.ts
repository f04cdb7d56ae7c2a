/**
 * One shape for Inspect's three layouts: a .json log, an .eval log, and a chunked .eval log.
 *
 * @module
 */
import { z } from "zod";
import { InputError } from "../../errors.ts";
import type { Steps } from "../../events/records.ts";
import type { Signal } from "../../events/schema.ts";
import { parseWith } from "../../text/issues.ts";
import { valueAt } from "../json.ts";
import { amount, anyFields, timestamp } from "../fields.ts";
import { documentOf, LAYOUT_ADVICE, requireVersion } from "../records.ts";
import { type Archive, openArchive } from "./archive.ts";
import { framingOf, questionOf } from "./system.ts";
import { messageSchema, readTranscript, type Transcript, usageSchema } from "./transcript.ts";

const LOG_VERSION = 2;

const planStep = z.object({ solver: z.string(), params: anyFields.nullish() });

const summarySchema = z.object({
  name: z.string(),
  scorer: z.string().nullish(),
  reducer: z.string().nullish(),
  metrics: z.record(z.string(), z.object({ value: z.unknown() })).nullish(),
});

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
    solver: z.string().nullish(),
    solver_args: anyFields.nullish(),
    sandbox: z.unknown().optional(),
    model: z.string(),
    model_args: anyFields.nullish(),
    model_base_url: z.string().nullish(),
    model_generate_config: anyFields.nullish(),
    model_roles: anyFields.nullish(),
    config: anyFields.nullish(),
  }),
  plan: z.object({
    steps: z.array(planStep).default([]),
    finish: planStep.nullish(),
    config: anyFields.default({}),
  }).nullish(),
  results: z.object({
    total_samples: amount,
    scores: z.array(summarySchema).nullish(),
    headline: z.object({ scorer: z.string().nullish() }).nullish(),
  }).nullish(),
});

const logprobs = z.object({ content: z.array(z.object({ logprob: z.unknown() })).nullish() });

const scoreSchema = z.object({
  value: z.unknown().optional(),
  answer: z.string().nullish(),
  explanation: z.string().nullish(),
  reason: z.string().nullish(),
  metadata: anyFields.nullish(),
  history: z.array(z.object({ provenance: z.object({ timestamp: z.unknown() }).nullish() })).nullish(),
});

const sampleSchema = z.object({
  id: z.union([z.string(), z.number()]),
  epoch: z.int().min(0),
  uuid: z.string().nullish(),
  started_at: timestamp.nullish(),
  total_time: amount,
  scores: z.record(z.string(), scoreSchema).nullish(),
  model_usage: z.record(z.string(), usageSchema).nullish(),
  messages: z.array(messageSchema).nullish(),
  output: z.object({
    completion: z.string().nullish(),
    choices: z.array(z.object({
      message: z.object({ content: z.unknown().optional() }).nullish(),
      stop_reason: z.string().nullish(),
      logprobs: logprobs.nullish(),
    })).nullish(),
  }).nullish(),
  error: z.unknown().optional(),
  invalidation: z.unknown().optional(),
  limit: z.object({ type: z.string() }).nullish(),
});

/** The outline of a chunked sample, with the number of model calls in each span. */
const skeletonSchema = z.object({
  spans: z.array(z.object({ name: z.string().default(""), type: z.string().nullish(), models: amount })).default([]),
});

export type Header = z.infer<typeof headerSchema>;

export type LoggedSample = Omit<z.infer<typeof sampleSchema>, "messages"> & {
  where: string;
  /** The sample as logged, without its transcript. */
  record: unknown;
  transcript: Transcript;
  question?: string;
  framing?: string[];
  /** What is kept of the transcript once its text is dropped. */
  steps?: Steps;
  features?: Signal[];
};

export interface Log {
  header: Header;
  samples: LoggedSample[];
}

type Reducer = (sample: LoggedSample, header: Header) => LoggedSample;

/** @param reduce Is applied to each sample as soon as it is read. */
export async function readLog(path: string, reduce: Reducer): Promise<Log> {
  if (/\.eval$/i.test(path)) return await readArchive(path, reduce);
  const document = await documentOf(path);
  const header = parseHeader(document, path);
  const { samples } = parseWith(z.object({ samples: z.array(anyFields).nullish() }), document, path, LAYOUT_ADVICE);
  return {
    header,
    samples: (samples ?? []).map((sample, index) => reduce(parseSample(sample, `${path}, samples[${index}]`), header)),
  };
}

async function readArchive(path: string, reduce: Reducer): Promise<Log> {
  using archive = await openArchive(path);
  // A run that is still going, or was killed, has no header yet.
  const start = await archive.json("header.json") ?? await archive.json("_journal/start.json");
  if (start === undefined) throw new InputError(`${path} is not an Inspect log: it has no header`);
  const header = parseHeader(start, path);

  const samples: LoggedSample[] = [];
  for (const name of archive.names.filter((name) => /^samples\/.*_epoch_\d+\.json$/s.test(name))) {
    samples.push(reduce(parseSample(await archive.json(name), `${path}, ${name}`), header));
  }
  const folders = Map.groupBy(archive.names, (name) => /^samples\/.*_epoch_\d+\//s.exec(name)?.[0]);
  for (const [folder, names] of folders) {
    if (!names.includes(`${folder}sample.json`)) continue;
    const where = `${path}, ${folder}sample.json`;
    const sample = parseSample(await joinChunks(archive, folder!, names, where), where);
    const { spans } = parseWith(
      skeletonSchema,
      await archive.json(`${folder}skeleton.json`) ?? {},
      where,
      LAYOUT_ADVICE,
    );
    sample.transcript.modelCallers.push(
      ...spans.filter((span) => span.type === "scorer" && span.models).map(({ name }) => name),
    );
    samples.push(reduce(sample, header));
  }
  return { header, samples };
}

// A chunk is a part of a list, and is named after the position of its first item.
async function joinChunks(archive: Archive, folder: string, names: string[], where: string): Promise<unknown> {
  const record = parseWith(anyFields, await archive.json(`${folder}sample.json`), where, LAYOUT_ADVICE);
  record.metadata ??= await archive.json(`${folder}metadata.json`);
  for (const list of ["events", "messages", "attachments"]) {
    const starts = names.flatMap((name) =>
      RegExp(`^${list}/(\\d+)\\.json$`).exec(name.slice(folder.length))?.[1] ?? []
    );
    const chunks: unknown[] = [];
    for (const start of starts.sort((a, b) => Number(a) - Number(b))) {
      chunks.push(await archive.json(`${folder}${list}/${start}.json`));
    }
    record[list] = chunks.flat();
  }
  const ranges = z.object({ message_refs: z.array(z.tuple([z.int(), z.int()])).default([]) });
  const { message_refs } = parseWith(ranges, record, where, LAYOUT_ADVICE);
  return { ...record, messages: message_refs.flatMap((range) => (record.messages as unknown[]).slice(...range)) };
}

function parseHeader(value: unknown, path: string): Header {
  requireVersion(path, valueAt(value, ["version"]), LOG_VERSION);
  return parseWith(headerSchema, value, path, LAYOUT_ADVICE);
}

function parseSample(value: unknown, where: string): LoggedSample {
  const { messages, ...sample } = parseWith(sampleSchema, value, where, LAYOUT_ADVICE);
  const logged = value as Record<string, unknown>;
  const { events: _events, messages: _, attachments: __, input: ___, events_data: ____, ...record } = logged;
  return {
    ...sample,
    where,
    record,
    transcript: readTranscript(logged, messages ?? [], `${where}, a model's event`),
    question: questionOf(logged),
    framing: framingOf(logged, messages ?? []),
  };
}
