/**
 * Keeps each `task_id` to one question. Tools number their samples by position, so after a shuffle or an edit of the
 * data set, one number stands for another question. The oldest run keeps its numbers.
 *
 * @module
 */
import { REFS } from "../../events/records.ts";
import type { Episode } from "../../events/schema.ts";
import type { Database } from "../database.ts";
import { refOf } from "./doubles.ts";
import { among } from "./stored.ts";
import { compareLists } from "./versions.ts";

interface Asked {
  family: string;
  task: string;
  question: string;
  /** Orders the runs: the day, then the run's id. */
  since: string;
}

export interface TaskNames {
  nameTask(episode: Episode): Episode;
  /** The stored episodes whose id stands for several questions, and whose name may therefore change. */
  contestedIds: string[];
}

const refSql = (kind: string): string => `list_filter(refs, lambda ref: ref.kind = '${kind}')[1].id`;

/** Names the tasks of these episodes in the light of all others that the store holds. */
export async function taskNames(db: Database, episodes: Episode[]): Promise<TaskNames> {
  const families = new Set(
    episodes.filter((episode) => refOf(episode, REFS.question)).map(({ task_family }) => task_family),
  );
  if (families.size === 0) return { nameTask: (episode) => episode, contestedIds: [] };
  const stored = `(
    select episode_id, task_family as family, coalesce(${refSql(REFS.loggedTask)}, task_id) as task,
      ${refSql(REFS.question)} as question, concat(observed_at::date, run_id) as since
    from stored_episodes where ${among("task_family", "$1")} and question is not null and not ${
    among("episode_id", "$2")
  })`;
  const scope = [[...families], episodes.map(({ episode_id }) => episode_id)]
    .map((list) => JSON.stringify(list));
  const others = await db.rows<Asked>(
    `select family, task, question, min(since) as since from ${stored} group by all`,
    scope,
  );
  const { nameTask, contested } = nameTasks(episodes, others);
  const contestedIds = contested.size === 0 ? [] : await db.value<string[] | null>(
    `select list(episode_id) from ${stored} where ${among("family || chr(10) || task", "$3")}`,
    [...scope, JSON.stringify([...contested])],
  );
  return { nameTask, contestedIds: contestedIds ?? [] };
}

export function nameTasks(
  episodes: Episode[],
  others: Asked[],
): Pick<TaskNames, "nameTask"> & { contested: Set<string> } {
  const all = episodes.flatMap((episode) => askedBy(episode) ?? []).concat(others);
  const [questions, tasks, names] = [
    new Map<string, string>(),
    new Map<string, string | null>(),
    new Map<string, string>(),
  ];
  const contested = new Set<string>();
  for (
    const { family, task, question } of all.sort((a, b) =>
      compareLists([a.since, a.task, a.question], [b.since, b.task, b.question])
    )
  ) {
    const [taskKey, questionKey] = [`${family}\n${task}`, `${family}\n${question}`];
    if (names.has(`${taskKey}\n${question}`)) continue;
    const isTaken = (questions.get(taskKey) ?? question) !== question;
    const name = isTaken ? tasks.get(questionKey) ?? `${task.slice(0, 247)}#${question.slice(0, 8)}` : task;
    names.set(`${taskKey}\n${question}`, name);
    if (isTaken) contested.add(taskKey);
    if (questions.has(`${family}\n${name}`)) continue;
    questions.set(`${family}\n${name}`, question);
    // A question that several tasks ask names none of them.
    tasks.set(questionKey, tasks.has(questionKey) ? null : name);
  }
  return {
    contested,
    nameTask(episode) {
      const asked = askedBy(episode);
      const task_id = asked && names.get(`${asked.family}\n${asked.task}\n${asked.question}`);
      if (!task_id || task_id === asked!.task) return episode;
      return { ...episode, task_id, refs: [...episode.refs!, { kind: REFS.loggedTask, id: asked!.task }] };
    },
  };
}

function askedBy(episode: Episode): Asked | undefined {
  const { task_family: family, task_id: task, observed_at, run_id } = episode;
  const question = refOf(episode, REFS.question);
  if (!question || !task) return;
  return {
    family,
    task,
    question,
    since: (observed_at ? new Date(observed_at).toISOString().slice(0, 10) : "") + (run_id ?? ""),
  };
}
