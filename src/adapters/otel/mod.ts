/**
 * Imports OpenTelemetry traces of agents: an episode for each trace, under the trace's id.
 *
 * @module
 */
import { InputError, shown } from "../../errors.ts";
import type { LogRecord } from "../../events/records.ts";
import type { Outcome } from "../../events/schema.ts";
import type { Source } from "../adapter.ts";
import { asLabel } from "../fields.ts";
import { recordsOf } from "../records.ts";
import { Runs, type TranscriptOptions } from "../transcripts/runs.ts";
import { type Span, spanOf } from "./attributes.ts";
import { entriesOf, withExactIds } from "./envelopes.ts";
import { confidenceOf, outcomeOf, Picks } from "./picks.ts";
import { transcriptOf } from "./spans.ts";

/** Each name is that of an evaluation or of an attribute. */
export interface OtelOptions extends TranscriptOptions {
  outcome?: string;
  outcomeSource?: Outcome["outcome_source"];
  confidence?: string;
  /** The confidence that stands for certainty; 1 unless given. */
  scale?: number;
  taskId?: string;
}

type Trace = { spans: Map<string, Span>; files: Set<string> };

export function otelSource(options: OtelOptions = {}): Source {
  return {
    name: "otel",
    noun: "OpenTelemetry trace",
    recognises: (file) =>
      /^[[\s]*\{\s*("(trace|result)":\s*\{\s*)?"resource(Spans|Logs|Metrics)"/.test(file.head) ||
      file.hasKeys("batches", "resource") || file.hasKeys("traceID", "spanID") ||
      file.hasKeys("trace_id", "span_id", "attributes", "resource"),
    adapter: (paths) => (context) => eventsOf(paths, new Runs(context, options), options, context.soughtKey),
  };
}

async function* eventsOf(
  paths: string[],
  runs: Runs,
  options: OtelOptions,
  sought?: string,
): AsyncGenerator<LogRecord> {
  const { outcome, confidence, scale = 1, taskId, outcomeSource = "deterministic_checker" } = options;
  if (options.scale !== undefined && confidence === undefined) throw new InputError("--scale needs --confidence");
  if (outcome && outcome === confidence) throw new InputError("--outcome and --confidence must name different things");
  const picks = new Picks([outcome, confidence, taskId].filter((name) => name !== undefined));
  const traces = await readTraces(paths, picks, runs, sought);
  const outcomes = picks.byTrace("--outcome", outcome, runs.note);
  const confidences = picks.byTrace("--confidence", confidence, runs.note);
  const tasks = picks.byTrace("--task-id", taskId, runs.note);

  let nSpans = 0;
  for (const [id, { spans, files }] of [...traces].sort(([a], [b]) => (a < b ? -1 : 1))) {
    nSpans += spans.size;
    const transcript = transcriptOf(id, spans);
    spans.clear();
    if (!transcript) continue;
    const run = runs.runOf({ ...transcript, task: tasks.get(id)?.value?.toString() }, [...files]);
    const route = transcript.route && asLabel(transcript.route);
    runs.add({ ...run, episode: { ...run.episode, refs: [{ kind: "trace", id }], route } });
    if (confidence && !confidences.has(id)) runs.tally(`no confidence under ${shown(confidence)}.`);
  }
  runs.note(`Spans: ${nSpans}. Traces: ${traces.size}, of which ${runs.all().length} show an agent, model or tool.`);
  if (!outcome) runs.note(`${picks.advice()} \`metacog import outcomes\` attaches results by trace id.`.trim());
  yield* runs.records();

  // An evaluation may be imported with its trace or after it, so it is never part of the episode.
  for (const [episode_id, pick] of confidences) {
    const [source, value] = [asLabel(pick.name), confidenceOf(pick, scale)];
    yield { type: "signal", episode_id, source, name: "confidence", kind: "probability", value };
  }
  for (const [episode_id, pick] of outcomes) {
    const known = outcomeOf(pick);
    if (known) yield { type: "outcome", episode_id, outcome: known, outcome_source: outcomeSource };
  }
}

/** The spans of a trace arrive in any order, and may be spread over lines and files. */
async function readTraces(paths: string[], picks: Picks, runs: Runs, sought?: string): Promise<Map<string, Trace>> {
  const traces = new Map<string, Trace>();
  // Other traces could be left in pieces, so a broken file is never just skipped.
  for (const path of paths) {
    for await (const records of recordsOf(path, runs.note, withExactIds)) {
      for (const { value, where } of records) {
        for (const entry of entriesOf(value, where)) {
          picks.add(entry, where);
          if (!entry.traceId || !entry.spanId || (sought && entry.traceId !== sought)) continue;
          const { spans, files } = traces.getOrInsertComputed(
            entry.traceId,
            () => ({ spans: new Map(), files: new Set() }),
          );
          files.add(path);
          spans.set(entry.spanId, spanOf(entry, sought !== undefined));
        }
      }
    }
  }
  return traces;
}
