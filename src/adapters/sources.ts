import { validateEvent } from "../events/validate.ts";
import { readJsonLines } from "../text/files.ts";
import type { Source } from "./adapter.ts";
import { harborSource } from "./harbor/mod.ts";
import { hernessSource } from "./herness/mod.ts";
import { inspectSource } from "./inspect/mod.ts";
import { joniSource } from "./joni/mod.ts";
import { lmEvalSource } from "./lm_eval/mod.ts";
import { otelSource } from "./otel/mod.ts";
import { promptfooSource } from "./promptfoo/mod.ts";
import { sweAgentSource } from "./swe_bench/mod.ts";
import { tauBenchSource } from "./tau_bench/mod.ts";
import { transcriptSource } from "./transcripts/mod.ts";

/** metacog's own events, as `ingest` reads them. */
const eventSource: Source = {
  name: "events",
  recognises: ({ head }) => /^\{(?=.*"type":\s*"(episode|outcome|signal)").*"episode_id":/.test(head),
  adapter: (paths) =>
    async function* () {
      for (const path of paths) {
        for await (const { value, where } of readJsonLines(path)) {
          yield validateEvent(value, where);
        }
      }
    },
};

/** All that `import auto` recognises. The first to know a file gets it, so bare lists of messages come last. */
export const SOURCES: Source[] = [
  eventSource,
  hernessSource,
  transcriptSource("claude-code"),
  transcriptSource("codex"),
  ...["gemini-cli", "opencode", "openhands", "pi"].map((name) => transcriptSource(name)),
  harborSource(),
  inspectSource,
  lmEvalSource,
  tauBenchSource,
  promptfooSource,
  joniSource,
  otelSource(),
  sweAgentSource(),
  transcriptSource("transcripts"),
];
