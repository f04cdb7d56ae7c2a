import { EVENT_LIMITS } from "../events/limits.ts";
import { parseEventLine } from "../events/lines.ts";
import { readLineGroups } from "../text/files.ts";
import type { Source } from "./adapter.ts";
import { type EvalOptions, evalSource } from "./eval_tools/mod.ts";
import { type HarborOptions, harborSource } from "./harbor/mod.ts";
import { hernessSource } from "./herness/mod.ts";
import { inspect } from "./inspect/mod.ts";
import type { ExportPaths } from "./joni/github_export.ts";
import { joniSource } from "./joni/mod.ts";
import { lmEval } from "./lm_eval/mod.ts";
import { type OtelOptions, otelSource } from "./otel/mod.ts";
import { promptfoo } from "./promptfoo/mod.ts";
import { type SweAgentOptions, sweAgentSource } from "./swe_bench/mod.ts";
import { tauBench } from "./tau_bench/mod.ts";
import { transcriptSource } from "./transcripts/mod.ts";

/** The options of all `import` commands. Each source reads its own. */
export type SourceOptions =
  & HarborOptions
  & SweAgentOptions
  & ExportPaths
  & { criterion?: string[]; otel?: OtelOptions; evalTools?: EvalOptions };

/** metacog's own events, as `ingest` reads them. */
const eventSource: Source = {
  name: "events",
  noun: "event",
  recognises: ({ head }) => /^\{(?=.*"type":\s*"(episode|outcome|signal)").*"episode_id":/.test(head),
  adapter: (paths) =>
    async function* () {
      for (const path of paths) {
        for await (const lines of readLineGroups(path, EVENT_LIMITS.lineBytes)) {
          for (const { text, number } of lines) {
            const where = `${path}:${number}`;
            yield { type: "reading", event: parseEventLine(text, where), where };
          }
        }
      }
    },
};

/** All that is recognised. The first to know a file gets it, so bare lists of messages come last. */
export function sourcesWith(options: SourceOptions = {}): Source[] {
  const { doneTools } = options;
  return [
    eventSource,
    hernessSource(options.criterion),
    ...["claude-code", "codex", "gemini-cli", "opencode", "openhands", "pi"].map((name) =>
      transcriptSource(name, options)
    ),
    harborSource(options),
    ...[inspect, lmEval, tauBench, promptfoo].map((tool) => evalSource(tool, { doneTools, ...options.evalTools })),
    joniSource(options),
    otelSource({ doneTools, ...options.otel }),
    sweAgentSource(options),
    transcriptSource("transcripts", options),
  ];
}
