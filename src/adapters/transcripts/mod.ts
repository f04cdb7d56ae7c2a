/**
 * Imports the transcripts of agents, whose outcomes come later, by id.
 *
 * @module
 */
import type { Episode } from "../../events/schema.ts";
import type { Source } from "../adapter.ts";
import { formatOf } from "./formats/mod.ts";
import { groupsOf, Runs, type TranscriptOptions } from "./runs.ts";
import { episodeOf, QUIET } from "./transcript.ts";

/** The source for the formats of one `import` command. */
export function transcriptSource(name: string, options: TranscriptOptions = {}): Source {
  return {
    name,
    noun: NOUNS[name]!,
    advice: LATER_OUTCOMES,
    recognises: (file) => formatOf(file)?.command === name,
    adapter: (paths) =>
      async function* (context) {
        const runs = new Runs(context, options);
        await runs.read(paths);
        yield* runs.records();
      },
  };
}

const NOUNS: Record<string, string> = {
  "transcripts": "ATIF trajectory or list of messages",
  "claude-code": "Claude Code transcript",
  "codex": "Codex rollout",
  "gemini-cli": "Gemini CLI chat",
  "opencode": "OpenCode database",
  "openhands": "OpenHands run",
  "pi": "pi session",
};

const LATER_OUTCOMES = "A transcript does not say whether the work was right. Attach your own results by transcript " +
  "or task id: metacog import outcomes results.csv --id COLUMN --outcome COLUMN";

/** The episode of the first run in a file; undefined if the file is in no known format. */
export async function countTranscript(path: string): Promise<Episode | undefined> {
  const [format, files] = groupsOf([path], QUIET)[0] ?? [];
  const [transcript] = format && files ? await Array.fromAsync(format.read(files, QUIET)) : [];
  return transcript && episodeOf(transcript);
}
