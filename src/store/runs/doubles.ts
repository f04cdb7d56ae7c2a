/**
 * Lets each piece of evidence count once among runs with different ids. What comes out depends only on the set of
 * runs, and never on which of them was stored first.
 *
 * @module
 */
import { configHash } from "../../events/ids.ts";
import { REFS } from "../../events/records.ts";
import type { Episode } from "../../events/schema.ts";
import { type Copied, copiedAmong, responseKeys, withoutCopied } from "./steps.ts";
import { compareLists, labelled, type Version } from "./versions.ts";

/** A run as it counts. */
export interface Standing {
  version: Version;
  episode: Episode;
  copied?: Copied;
  /** Why it does not count at all. */
  double?: "copy" | "replay";
  /** The run that counts in its place, and that takes over any label that it was given. */
  heir?: string;
}

export const refOf = ({ refs }: Episode, kind: string): string | undefined =>
  refs?.find((ref) => ref.kind === kind)?.id;

/** Runs that share none of these have no bearing on each other. */
export function linksOf({ facts, steps }: Version): string[] {
  const episode = labelled(facts);
  const { task_family, model, route, task_id } = episode;
  return [
    refOf(episode, REFS.attempt) ?? [],
    facts.content?.opening ?? [],
    facts.isReplay === undefined
      ? []
      : configHash([task_family, model, route, refOf(episode, REFS.question) ?? task_id].join("\n")),
    steps ? [...responseKeys(steps).keys()] : [],
  ].flat();
}

/** @param nameTask Gives an episode the `task_id` of its question. */
export function standingsOf(versions: Version[], nameTask: (episode: Episode) => Episode): Standing[] {
  // Of two copies, the one that may have labels already counts, and else the original.
  const rank = ({ version: { facts }, episode }: Standing): (string | number)[] => [
    Number(!facts.inherited && !facts.isBare),
    Number(!facts.chosen),
    facts.loggedAt ?? episode.observed_at ?? "",
    episode.run_id ?? "",
    episode.episode_id,
  ];
  const runs = versions.map((version): Standing => ({ version, episode: nameTask(labelled(version.facts)) }))
    .map((run) => ({ run, rank: rank(run) })).sort((a, b) => compareLists(a.rank, b.rank)).map(({ run }) => run);
  for (const find of [findCopies, findEarlyCopies, findReplays, findSharedResponses]) {
    find(runs.filter(({ double }) => !double));
  }
  return runs;
}

function groups(runs: Standing[], keyOf: (run: Standing) => string | undefined): Standing[][] {
  return [...Map.groupBy(runs, keyOf)].filter(([key, group]) => key !== undefined && group.length > 1).map((
    [, group],
  ) => group);
}

function findCopies(runs: Standing[]): void {
  for (const [original, ...copies] of groups(runs, ({ episode }) => refOf(episode, REFS.attempt))) {
    for (const copy of copies) Object.assign(copy, { double: "copy", heir: original!.episode.episode_id });
  }
}

function findEarlyCopies(runs: Standing[]): void {
  const trail = ({ version }: Standing): string => version.facts.content!.trail;
  for (const alike of groups(runs, ({ version }) => version.facts.content?.opening)) {
    // Sorted like this, the runs that continue one follow it, and of equal ones the first in rank comes last.
    alike.reverse().sort((a, b) => compareLists([trail(a)], [trail(b)]));
    for (const [index, run] of alike.entries()) {
      let end = index;
      while (alike[end + 1] && trail(alike[end + 1]!).startsWith(trail(run))) end++;
      if (end === index) continue;
      const [longer, last] = [alike.slice(index, end), alike[end]!];
      run.double = "copy";
      if (longer.every((other) => trail(last).startsWith(trail(other)))) run.heir = last.episode.episode_id;
    }
  }
}

/** An answer from a cache says nothing new once any run of that task and system is known. */
function findReplays(runs: Standing[]): void {
  const taskOf = ({ version, episode: { task_family, model, route, task_id } }: Standing): string | undefined =>
    version.facts.isReplay === undefined ? undefined : [task_family, model, route, task_id].join("\n");
  for (const repeats of groups(runs, taskOf)) {
    const answered = repeats.filter(({ episode }) => episode.ending !== "crashed");
    const hasLive = answered.some(({ version }) => !version.facts.isReplay);
    for (const run of repeats.filter(({ version }) => version.facts.isReplay)) {
      const first = answered.find(({ episode }) => (episode.trial ?? 0) === (run.episode.trial ?? 0)) ?? run;
      if (hasLive || (first !== run && run.episode.ending !== "crashed")) run.double = "replay";
    }
  }
}

/**
 * A fork repeats its parent's responses. Each belongs to the run that logged it first, and where the times were copied
 * too, to the run that went on first. A run that was graded is a trial of its own, and stays whole.
 */
function findSharedResponses(runs: Standing[]): void {
  const keys = new Map(
    runs.flatMap((run) => (run.version.steps ? [[run, responseKeys(run.version.steps)] as const] : [])),
  );
  const holders = new Map<string, Standing[]>();
  for (const [run, responses] of keys) {
    for (const key of responses.keys()) holders.set(key, [...holders.get(key) ?? [], run]);
  }

  const shared = [...holders].filter(([, all]) => all.length > 1);
  const ownSince = new Map([...new Set(shared.flatMap(([, all]) => all))].map((run) => {
    const own = [...keys.get(run)!].find(([key]) => holders.get(key)!.length === 1);
    return [run, own ? own[1].responded_at ?? "~" : ""];
  }));
  const copies = new Map<Standing, Set<number>>();
  for (const [key, all] of shared) {
    const rank = (run: Standing): (string | number)[] => [
      Number(!run.version.facts.result),
      keys.get(run)!.get(key)!.responded_at ?? "",
      ownSince.get(run)!,
      keys.get(run)!.size,
    ];
    const [owner, ...others] = all.toSorted((a, b) => compareLists(rank(a), rank(b)));
    for (const run of others.filter(({ version }) => !version.facts.result)) {
      copies.set(run, (copies.get(run) ?? new Set<number>()).add(keys.get(run)!.get(key)!.step));
      run.heir = keys.get(run)!.size === keys.get(owner!)!.size ? owner!.episode.episode_id : undefined;
    }
  }
  for (const [run, steps] of copies) {
    if (steps.size === run.version.steps!.responses.length) run.double = "copy";
    else {
      run.copied = copiedAmong(run.version.steps!, steps);
      run.episode = withoutCopied(run.episode, run.version.steps!, run.copied);
    }
  }
}
