import { refOf, REFS, type Stored, type StoredEpisode } from "./stored.ts";
import type { Sample } from "./tool.ts";

const keyOf = (...parts: unknown[]): string => JSON.stringify(parts);

/**
 * Keeps each `task_id` to one question. Tools number their samples by position, so after a shuffle or an edit of the
 * data set, one number stands for another question.
 */
export class TaskNames {
  readonly #questions = new Map<string, string>();
  /** Null for a question that several tasks ask. */
  readonly #tasks = new Map<string, string | null>();
  /** The logged id that was given a name within a run, so that no two get the same. */
  readonly #holders = new Map<string, string>();

  /** Call it between runs. */
  learn(questions: Stored["questions"]): void {
    this.#holders.clear();
    for (const { task_family, task_id, question } of questions) this.#add(task_family, task_id, question);
  }

  /** The tool's own id, unless that is taken; then the id of the task that asks this question, or a new one. */
  nameOf({ question, episode: { task_family, task_id, run_id } }: Sample, stored?: StoredEpisode): string {
    if (question === undefined) return task_id;
    const asked = this.#questions.get(keyOf(task_family, task_id)) ?? question;
    const storedName = refOf(stored?.refs, REFS.question) === question ? stored?.task_id : undefined;
    const preferred = storedName ?? (asked === question ? task_id : this.#tasks.get(keyOf(task_family, question)));
    const isFree = preferred && (this.#holders.get(keyOf(run_id, task_family, preferred)) ?? task_id) === task_id;
    const name = isFree ? preferred : `${task_id.slice(0, 247)}#${question.slice(0, 8)}`;
    this.#holders.set(keyOf(run_id, task_family, name), task_id);
    this.#add(task_family, name, question);
    return name;
  }

  #add(family: string, task: string, question: string): void {
    if (this.#questions.has(keyOf(family, task))) return;
    this.#questions.set(keyOf(family, task), question);
    this.#tasks.set(keyOf(family, question), this.#tasks.has(keyOf(family, question)) ? null : task);
  }
}
