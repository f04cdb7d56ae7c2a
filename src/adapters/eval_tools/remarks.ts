import type { Episode } from "../../events/schema.ts";
import { MODEL_GRADE } from "./grades.ts";
import type { StoredEpisode } from "./stored.ts";
import { DOUBTS, type Sample } from "./tool.ts";

const LABELLING_STEPS = `To check the grader against people, list the samples, add a column "label", and import it:
  metacog sql "select episode_id, run_id, task_id, trial from episodes where outcome = 'unknown'" --format csv
  metacog import outcomes labels.csv --id episode_id --outcome label`;

type Routed = Pick<Episode, "task_family" | "model" | "route">;

const sliceOf = ({ task_family, model }: Routed): string => `${model ?? "the agent"} on ${task_family}`;

/** Gathers what the user should know about an import, to say each thing once. */
export class Remarks {
  nSamples = 0;
  readonly #counts = new Map<string, number>();
  readonly #graders = new Set<string>();
  readonly #routes = new Map<string, Set<unknown>>();
  readonly #changes = new Map<string, number>();
  /** By id, so that an episode which this import revises can be taken out. */
  readonly #storedRoutes = new Map<string, Routed>();
  readonly #imported = new Set<string>();
  readonly #changed = new Set<string>();

  readonly tally = (remark: string): void => count(this.#counts, remark);

  learn(stored: StoredEpisode[]): void {
    for (const { episode_id, task_family, model, route } of stored) {
      this.#storedRoutes.set(episode_id, { task_family, model, route });
    }
  }

  add({ result, doubt }: Sample, episode: Episode): void {
    if (doubt) {
      const advice = doubt === "opinion" ? " Read pass_1_min and pass_1_max, not pass_1." : "";
      this.tally(`${DOUBTS[doubt]}, so the outcome is unknown.${advice}`);
    }
    if (result?.outcome === "mixed") {
      this.tally("partial credit, stored as mixed. pass_1 leaves these out; pass_1_min counts them as failures.");
    }
    for (const { source, name } of episode.signals ?? []) if (name === MODEL_GRADE) this.#graders.add(source);
    if (this.#storedRoutes.has(episode.episode_id)) this.#imported.add(episode.episode_id);
    const slice = sliceOf(episode);
    this.#routes.set(slice, (this.#routes.get(slice) ?? new Set()).add(episode.route ?? null));
  }

  addChange(episodeId: string, fields: string[]): void {
    if (fields.length === 0 || this.#changed.has(episodeId)) return;
    this.#changed.add(episodeId);
    for (const field of fields) count(this.#changes, field);
  }

  notes(): string[] {
    const changes = [...this.#changes].map(([field, n]) => `${field} (${n})`).join(", ");
    return [
      ...[...this.#counts].map(([remark, n]) => `${n} of ${this.nSamples} samples: ${remark}`),
      this.#pooledRoutes(),
      this.#graders.size > 0 &&
      `Model-graded scores (${
        [...this.#graders].join(", ")
      }) are stored as signals, not as outcomes. ${LABELLING_STEPS}`,
      changes &&
      `${this.#changed.size} stored samples now read differently, since the log, the options or metacog changed: ` +
        `${changes}. Each still counts once. \`metacog undo\` takes this import back.`,
    ].filter((note): note is string => Boolean(note));
  }

  #pooledRoutes(): string | undefined {
    for (const [id, episode] of this.#storedRoutes) {
      if (!this.#imported.has(id)) this.#routes.get(sliceOf(episode))?.add(episode.route ?? null);
    }
    const [first, ...others] = [...this.#routes].filter(([, routes]) => routes.size > 1);
    if (!first) return;
    return `The store now has ${first[1].size} routes for ${first[0]}` +
      `${others.length ? `, and several for ${others.length} more` : ""}: runs with other prompts, settings or ` +
      "checkpoints. They are never repeats of each other, but agent_reliability and the metrics pool them. " +
      "agent_reliability_by(['route']) and `metacog metrics --by route` keep them apart.";
  }
}

function count(counts: Map<string, number>, key: string): void {
  counts.set(key, (counts.get(key) ?? 0) + 1);
}
