/**
 * What the imports of all eval tools share: the user's options, the form of a run, and the closing notes.
 *
 * @module
 */
import { InputError } from "../../errors.ts";
import { REFS, REPLAYED, type Run } from "../../events/records.ts";
import type { Source } from "../adapter.ts";
import { MODEL_GRADE } from "./grades.ts";
import { Stated } from "./stated.ts";
import { Summaries } from "./summaries.ts";
import { DOUBTS, type EvalOptions, type EvalTool, type Sample } from "./tool.ts";

export type { EvalOptions, EvalTool } from "./tool.ts";

const LABELLING_STEPS = `To check the grader against people, list the samples, add a column "label", and import it:
  metacog sql "select episode_id, run_id, task_id, trial from episodes where outcome = 'unknown'" --format csv
  metacog import outcomes labels.csv --id episode_id --outcome label`;

export function evalSource(tool: EvalTool, options: EvalOptions = {}): Source {
  return {
    name: tool.name,
    noun: tool.noun,
    recognises: tool.recognises,
    adapter: (paths) =>
      async function* ({ settings, note, namedPaths, onTranscript }) {
        const [stated, summaries] = [new Stated(options), new Summaries()];
        const [remarks, graders] = [new Map<string, number>(), new Set<string>()];
        const tally = (remark: string): void => void remarks.set(remark, (remarks.get(remark) ?? 0) + 1);
        const context = { options, settings, note, tally, onTranscript };
        let nSamples = 0;
        for (const path of tool.mainFiles?.(paths) ?? paths) {
          const nBefore = nSamples;
          for await (const logged of tool.read(path, context)) {
            const sample = stated.applyTo(logged, context);
            nSamples++;
            summaries.add(sample);
            for (const remark of remarksOn(sample)) tally(remark);
            for (const { source, name } of sample.episode.signals ?? []) if (name === MODEL_GRADE) graders.add(source);
            yield runOf(sample, path);
          }
          if (nSamples > nBefore) continue;
          if (namedPaths?.includes(path)) {
            throw new InputError(
              `${path} holds no samples`,
              "Run the tool with sample logs on.",
            );
          }
          note(`Skipped: ${path} holds no samples.`);
        }
        if (nSamples > 0) stated.finish(note);
        for (const message of summaries.notes()) note(message);
        for (const [remark, n] of remarks) note(`${n} of ${nSamples} samples: ${remark}`);
        if (graders.size) {
          note(
            `Model-graded scores (${
              [...graders].join(", ")
            }) are stored as signals, not as outcomes. ${LABELLING_STEPS}`,
          );
        }
      },
  };
}

function remarksOn({ doubt, result, episode }: Sample): string[] {
  if (episode.stop_reason === REPLAYED && !doubt) {
    return ["replayed from the tool's cache, and so no repeats in pass_k."];
  }
  if (result?.outcome === "mixed") {
    return ["partial credit, stored as mixed. pass_1 leaves these out; pass_1_min counts them as failures."];
  }
  const advice = doubt === "opinion" ? " Read pass_1_min and pass_1_max, not pass_1." : "";
  return doubt ? [`${DOUBTS[doubt]}, so the outcome is unknown.${advice}`] : [];
}

function runOf(
  { episode, question, attempt, doubt, isReplay = false, benchmark: _, summary: __, ...rest }: Sample,
  path: string,
): Run {
  const refs = [
    ...episode.refs ?? [],
    ...question ? [{ kind: REFS.question, id: question }] : [],
    ...attempt ? [{ kind: REFS.attempt, id: attempt }] : [],
  ];
  return {
    type: "run",
    ...rest,
    episode: {
      type: "episode",
      ...episode,
      signals: episode.signals?.length ? episode.signals : undefined,
      refs: refs.length ? refs : undefined,
    },
    isInDoubt: doubt && true,
    isReplay,
    origin: { paths: [path], key: episode.episode_id },
  };
}
