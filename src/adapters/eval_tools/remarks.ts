import type { Episode, Signal } from "../../events/schema.ts";
import type { Result } from "./tool.ts";

const LABELLING_STEPS = `To check the grader against people, list the samples, add a column "label", and import it:
  metacog sql "select episode_id, run_id, task_id, trial from episodes where outcome = 'unknown'" --format csv
  metacog import outcomes labels.csv --id episode_id --outcome label`;

/** Gathers what the user should know about an import, to say each thing once. */
export class Remarks {
  #nSamples = 0;
  readonly #counts = new Map<string, number>();
  readonly #graders = new Set<string>();
  readonly #routes = new Map<string, Set<unknown>>();

  readonly tally = (remark: string): void => {
    this.#counts.set(remark, (this.#counts.get(remark) ?? 0) + 1);
  };

  add(episode: Episode, result: Result | undefined, modelGrades: Signal[]): void {
    this.#nSamples++;
    if (!result && episode.ending === "crashed") this.tally("ended in an error; the outcome is unknown.");
    if (result?.outcome === "mixed") {
      this.tally("partial credit, stored as mixed. pass_1 leaves these out; pass_1_min counts them as failures.");
    }
    for (const { source } of modelGrades) this.#graders.add(source);
    const slice = JSON.stringify([episode.task_family, episode.model]);
    this.#routes.set(slice, (this.#routes.get(slice) ?? new Set()).add(episode.route));
  }

  notes(): string[] {
    const notes = [...this.#counts].map(([remark, count]) => `${count} of ${this.#nSamples} samples: ${remark}`);
    if (this.#routes.values().some((routes) => routes.size > 1)) {
      notes.push(
        "One model was run with several prompts or settings. agent_reliability pools them; " +
          "agent_reliability_by(['route']) keeps them apart.",
      );
    }
    if (this.#graders.size > 0) {
      notes.push(
        `Model-graded scores (${[...this.#graders].join(", ")}) are stored as signals, not as outcomes. ` +
          LABELLING_STEPS,
      );
    }
    return notes;
  }
}
