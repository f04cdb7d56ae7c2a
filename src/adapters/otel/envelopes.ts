/**
 * Takes spans and log records out of the envelopes in which they are saved: OTLP JSON, which Tempo also exports,
 * Jaeger's JSON, and the Python SDK's own.
 *
 * @module
 */
import { Buffer } from "node:buffer";
import { z } from "zod";
import { InputError, shown } from "../../errors.ts";
import { anything, text } from "../fields.ts";
import { isObject, valueAt } from "../json.ts";
import { checker } from "../records.ts";
import { timeOf } from "../transcripts/transcript.ts";

export type Attributes = Record<string, unknown>;

/** A span, or an event: a log record or something that happened in a span. Times are in milliseconds. */
export interface Entry {
  traceId?: string;
  /** Absent in an event. */
  spanId?: string;
  parentId?: string;
  start: number;
  end: number;
  hasError?: boolean;
  attributes: Attributes;
  resource: Attributes;
}

/** The Python SDK's ids are numbers of up to 128 bits, which `JSON.parse` would round. */
export function withExactIds(json: string): string {
  if (/^\{\s*"resource/.test(json)) return json;
  return json.replace(/"(trace|span)_id":\s*(\d{1,39})\b/g, (_, of, id) => `"${of}_id":"${BigInt(id).toString(16)}"`);
}

export function* entriesOf(value: unknown, where: string): Generator<Entry> {
  const has = (key: string): boolean => valueAt(value, [key]) != null;
  if (Array.isArray(value)) { for (const inner of value) yield* entriesOf(inner, where); }
  else if (has("resourceSpans") || has("resourceLogs") || has("batches")) yield* otlpEntries(value, where);
  else if (has("processes")) yield* jaegerEntries(value, where);
  else if (has("context") || has("trace_id")) yield* sdkEntries(value, where);
  else if (isObject(value) && Object.keys(value).length && !has("resourceMetrics") && !has("resource_metrics")) {
    const inner = value.data ?? value.spans ?? value.trace ?? value.result;
    if (inner === undefined) throw new InputError(`${where} holds neither OpenTelemetry spans nor log records`);
    yield* entriesOf(inner, where);
  }
}

/** Lower-case hexadecimal. OTLP/JSON prescribes it, but protobuf's own JSON writes base64. */
function idOf(id: string | null | undefined, digits: number, where: string): string | undefined {
  if (!id) return undefined;
  const hex = id.endsWith("=") ? Buffer.from(id, "base64").toString("hex") : id.replace(/^0x/, "");
  if (!/^[\da-f]+$/i.test(hex) || hex.length > digits) {
    throw new InputError(`${where}: ${shown(id)} is no trace or span id`);
  }
  return /^0+$/.test(hex) ? undefined : hex.toLowerCase().padStart(digits, "0");
}

const list = <Item extends z.ZodType>(item: Item) => z.array(item).nullish();
const time = z.union([z.string(), z.number()]).nullish();
const pairs = list(z.object({ key: z.string(), value: anything }));

function attributesOf(entries: z.infer<typeof pairs>): Attributes {
  const attributes: Attributes = Object.create(null);
  for (const { key, value } of entries ?? []) {
    // OTLP wraps each value in its type, and writes a 64-bit integer as text.
    attributes[key] = isObject(value) ? Object.values(value)[0] : value;
  }
  return attributes;
}

const otlpScopes = list(z.object({
  spans: list(z.object({
    traceId: z.string(),
    spanId: z.string(),
    parentSpanId: text,
    startTimeUnixNano: time,
    endTimeUnixNano: time,
    status: z.object({ code: time }).nullish(),
    attributes: pairs,
    events: list(z.object({ timeUnixNano: time, attributes: pairs })),
  })),
  logRecords: list(z.object({ traceId: text, timeUnixNano: time, observedTimeUnixNano: time, attributes: pairs })),
}));
const otlpResources = list(z.object({
  resource: z.object({ attributes: pairs }).nullish(),
  scopeSpans: otlpScopes,
  instrumentationLibrarySpans: otlpScopes,
  scopeLogs: otlpScopes,
}));
const checkOtlp = checker(
  z.object({ resourceSpans: otlpResources, resourceLogs: otlpResources, batches: otlpResources }),
);

function* otlpEntries(value: unknown, where: string): Generator<Entry> {
  const millis = (nanos: unknown): number => Number(nanos ?? NaN) / 1e6;
  for (
    const { resource: origin, ...scopes } of Object.values(checkOtlp(value, where)).flatMap((group) => group ?? [])
  ) {
    const resource = attributesOf(origin?.attributes);
    const event = (traceId: string | undefined, nanos: unknown, attributes: z.infer<typeof pairs>): Entry => (
      { traceId, start: millis(nanos), end: millis(nanos), attributes: attributesOf(attributes), resource }
    );
    for (const { spans, logRecords } of Object.values(scopes).flatMap((group) => group ?? [])) {
      for (const span of spans ?? []) {
        const traceId = idOf(span.traceId, 32, where);
        yield Object.assign(event(traceId, span.startTimeUnixNano, span.attributes), {
          spanId: idOf(span.spanId, 16, where),
          parentId: idOf(span.parentSpanId, 16, where),
          end: millis(span.endTimeUnixNano),
          hasError: span.status?.code === 2 || span.status?.code === "STATUS_CODE_ERROR",
        });
        for (const { timeUnixNano, attributes } of span.events ?? []) yield event(traceId, timeUnixNano, attributes);
      }
      for (const log of logRecords ?? []) {
        yield event(idOf(log.traceId, 32, where), Number(log.timeUnixNano) || log.observedTimeUnixNano, log.attributes);
      }
    }
  }
}

const checkJaeger = checker(z.object({
  processes: z.record(z.string(), z.object({ serviceName: text, tags: pairs })),
  spans: z.array(z.object({
    traceID: z.string(),
    spanID: z.string(),
    processID: text,
    references: list(z.object({ refType: text, spanID: z.string() })),
    startTime: z.number(),
    duration: z.number(),
    tags: pairs,
    logs: list(z.object({ timestamp: z.number(), fields: pairs })),
  })),
}));

function* jaegerEntries(value: unknown, where: string): Generator<Entry> {
  const { processes, spans } = checkJaeger(value, where);
  for (const span of spans) {
    const process = processes[span.processID ?? ""];
    const resource = { ...attributesOf(process?.tags), "service.name": process?.serviceName };
    const [traceId, attributes] = [idOf(span.traceID, 32, where), attributesOf(span.tags)];
    const parent = span.references?.find(({ refType }) => refType === "CHILD_OF") ?? span.references?.[0];
    yield {
      traceId,
      spanId: idOf(span.spanID, 16, where),
      parentId: idOf(parent?.spanID, 16, where),
      start: span.startTime / 1000,
      end: (span.startTime + span.duration) / 1000,
      hasError: `${attributes.error}` === "true" || attributes["otel.status_code"] === "ERROR",
      attributes,
      resource,
    };
    for (const { timestamp, fields } of span.logs ?? []) {
      yield { traceId, start: timestamp / 1000, end: timestamp / 1000, attributes: attributesOf(fields), resource };
    }
  }
}

const plain = z.record(z.string(), z.unknown()).nullish();
const sdkContext = z.object({ trace_id: text, span_id: text }).nullish();
const checkSdk = checker(z.object({
  context: sdkContext,
  trace_id: text,
  parent: sdkContext,
  parent_id: text,
  start_time: time,
  end_time: time,
  timestamp: time,
  observed_timestamp: time,
  status: z.object({ status_code: text }).nullish(),
  attributes: plain,
  events: list(z.object({ timestamp: time, attributes: plain })),
  resource: z.object({ attributes: plain }).nullish(),
}));

function* sdkEntries(value: unknown, where: string): Generator<Entry> {
  const record = checkSdk(value, where);
  const millis = (at: z.infer<typeof time>): number => (typeof at === "number" ? at / 1e6 : timeOf(at));
  const traceId = idOf(record.context?.trace_id ?? record.trace_id, 32, where);
  const resource = record.resource?.attributes ?? {};
  const start = millis(record.start_time ?? record.timestamp ?? record.observed_timestamp);
  yield {
    traceId,
    spanId: idOf(record.context?.span_id, 16, where),
    parentId: idOf(record.parent?.span_id ?? record.parent_id, 16, where),
    start,
    end: record.end_time ? millis(record.end_time) : start,
    hasError: record.status?.status_code?.toLowerCase() === "error",
    attributes: record.attributes ?? {},
    resource,
  };
  for (const { timestamp, attributes } of record.events ?? []) {
    yield { traceId, start: millis(timestamp), end: millis(timestamp), attributes: attributes ?? {}, resource };
  }
}
