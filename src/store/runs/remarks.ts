/**
 * What an import says about its runs, and what it refuses.
 *
 * @module
 */
import { InputError, shown } from "../../errors.ts";
import type { Episode } from "../../events/schema.ts";
import type { Settings } from "../../events/settings.ts";
import type { Database } from "../database.ts";
import { undoAdvice } from "../verdicts.ts";
import { among } from "./stored.ts";
import { compareAges, idOf, labelled, type Version } from "./versions.ts";

/** Each completes "3 runs: ". */
export const REMARKS = {
  repeated: "found more than once, and counted once.",
  stale: "the store holds a newer or longer version, which stays.",
  copy: "left out, as another run holds the same responses.",
  replay: "replayed from the tool's cache, and left out because another run of the task counts.",
  forked: "they repeat responses of another run, as a fork does. Those count once.",
  renamed: "another run gave their task's id to another question, so they are matched by their question.",
};

/** Refuses a value of `--set` that contradicts the one that a stored run was given. */
export async function refuseOtherChoice(
  db: Database,
  stored: Version,
  incoming: Version,
  where: string,
): Promise<void> {
  const [before, now] = [stored, incoming].map(({ facts }): Record<string, unknown> => {
    const { tags, ...fields }: Settings = facts.chosen ?? {};
    return {
      ...fields,
      ...Object.fromEntries(Object.entries(tags ?? {}).map(([name, value]) => [`the tag ${name}`, value])),
    };
  });
  const field = Object.keys(now!).find((field) => field in before! && before![field] !== now![field]);
  if (field === undefined) return;
  throw new InputError(
    `${where}: the store holds this run with ${field} ${shown(before![field])}, which is ${shown(now![field])} here`,
    `Leave that option out, and the stored value stays. ${await undoAdvice(db, idOf(stored))}`,
  );
}

export function refuseOtherGrade(...[a, b]: { where: string; version: Version }[]): void {
  const [mine, theirs] = [a!, b!].map(({ version }) => version.facts.result?.outcome);
  if (!mine || !theirs || mine === theirs || compareAges(a!.version, b!.version) !== 0) return;
  throw new InputError(
    `${a!.where}: this run has the outcome ${mine} here and ${theirs} at ${b!.where}`,
    "Neither says that it is the newer. Import the right one alone.",
  );
}

/** Says so if a model of these samples now has several routes in one task family. */
export async function pooledRoutes(db: Database, samples: Episode[]): Promise<string | undefined> {
  const stored = await db.rows<Episode>(
    `select distinct task_family, model, route from stored_episodes where ${among("task_family", "$1")} and not ${
      among("episode_id", "$2")
    }`,
    [[...new Set(samples.map(({ task_family }) => task_family))], samples.map(({ episode_id }) => episode_id)].map((
      list,
    ) => JSON.stringify(list)),
  );
  const sliceOf = ({ task_family, model }: Episode): string => `${model ?? "the agent"} on ${task_family}`;
  const imported = new Set(samples.map(sliceOf));
  const [first, ...others] = [...Map.groupBy(samples.concat(stored), sliceOf)]
    .map(([slice, runs]) => ({ slice, n: new Set(runs.map(({ route }) => route ?? null)).size }))
    .filter(({ slice, n }) => n > 1 && imported.has(slice));
  return first &&
    `The store now has ${first.n} routes for ${first.slice}${
        others.length ? `, and several for ${others.length} more` : ""
      }: ` +
      "runs with other prompts, settings or checkpoints. They are never repeats of each other, but the metrics pool them. " +
      "`metacog metrics --by route` keeps them apart.";
}

/** What a user would not expect to change when a log merely grows. */
export function changedFields(before: Version, after: Version): string[] {
  if (before.digest === after.digest) return [];
  const [was, is] = [before, after].map(({ facts }) => ({ ...labelled(facts), outcome: facts.result?.outcome }));
  return (["model", "route", "task_id", "control", "outcome"] as const)
    .filter((field) => was![field] != null && was![field] !== is![field]);
}
