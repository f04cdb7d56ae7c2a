import type { Episode, Outcome } from "../../events/schema.ts";
import { RESULT } from "../columns.ts";
import type { Database } from "../database.ts";
import type { EventSpool } from "../event_spool.ts";
import { linksOf, type Standing, standingsOf } from "./doubles.ts";
import { among, bareRuns, currentRuns, type StoredRun } from "./stored.ts";
import { taskNames } from "./task_names.ts";
import { idOf, labelled, type Version } from "./versions.ts";

/** The runs of an import, and all stored runs that have a bearing on them. */
export class Pool {
  readonly before = new Map<string, StoredRun>();
  readonly versions = new Map<string, Version>();
  readonly #atHand: Map<string, Version>;
  readonly #asked = new Set<string>();
  #heirs = new Map<string, string>();

  constructor(private readonly db: Database, atHand: Version[]) {
    this.#atHand = new Map(atHand.map((version) => [version.digest, version]));
  }

  async load(ids: string[], links: string[]): Promise<void> {
    if (this.db.snapshot.batches.length === 0) return;
    const unasked = links.filter((link) => this.#asked.size < this.#asked.add(link).size);
    if (ids.length + unasked.length === 0) return;
    const found = await currentRuns(this.db, { ids, links: unasked, except: [...this.before.keys()] }, this.#atHand);
    for (const run of found) this.#add(run);
    const missing = ids.filter((id) => !this.before.has(id));
    if (missing.length) await this.#loadBare(among("episode_id", "$1"), missing);
  }

  async #loadBare(condition: string, list: string[]): Promise<void> {
    const rows =
      `from stored_episodes anti join (from _run_versions where is_current) using (episode_id) where ${condition}`;
    for (const run of await bareRuns(this.db, rows, [JSON.stringify(list)])) {
      if (!this.before.has(idOf(run))) this.#add(run);
    }
  }

  #add(run: StoredRun): void {
    this.before.set(idOf(run), run);
    if (!this.versions.has(idOf(run))) this.versions.set(idOf(run), run);
  }

  async settle(): Promise<Standing[]> {
    const episodes = (): Episode[] => [...this.versions.values()].map(({ facts }) => labelled(facts));
    const samples = [...this.versions.values()].filter(({ facts }) => facts.isReplay !== undefined).map(({ facts }) =>
      labelled(facts)
    );
    if (samples.length && this.db.snapshot.batches.some(({ format }) => format < 3)) {
      await this.#loadBare(among("concat(task_family, model)", "$1"), [
        ...new Set(samples.map((one) => one.task_family + (one.model ?? ""))),
      ]);
    }
    const { nameTask, contestedIds } = await taskNames(this.db, episodes());
    await this.load(contestedIds, []);
    for (let size = 0; size < this.versions.size && this.before.size > 0;) {
      size = this.versions.size;
      await this.load([], [...this.versions.values()].flatMap(linksOf));
    }
    const standings = standingsOf([...this.versions.values()], nameTask);
    this.#heirs = new Map(
      standings.flatMap(({ episode, double, heir }) => (double && heir ? [[episode.episode_id, heir]] : [])),
    );
    return standings;
  }

  /** An outcome that the user gave to a copy, or to a run before it grew, goes to the run that counts. */
  async passOnLabels(spool: EventSpool): Promise<void> {
    if (this.#heirs.size === 0) return;
    const labels = await this.db.rows<Outcome>(
      `select episode_id, ${RESULT}, outcome_path from stored_outcomes where ${
        among("episode_id", "$1")
      } order by batch, position`,
      [JSON.stringify([...this.#heirs.keys()])],
    );
    for (const [index, label] of labels.entries()) {
      const episode_id = this.#heirs.get(label.episode_id)!;
      spool.addRow("outcome", { ...label, episode_id, position: 2 ** 40 + index });
      spool.mark(episode_id, "graded");
    }
  }
}
