/**
 * Joni's ids and cycles restart at each reset, so every episode id holds its run as well as its decision.
 *
 * @module
 */
import { stableId } from "../../events/ids.ts";
import type { Decision, Note } from "./decision.ts";

export const ID_PREFIX = "joni-";
const NAMED_BY_PROTOCOL = /^joni-\d{4}-\d\d-\d\dT/;
/** Two runs may share a decision by chance, such as a commission for the same module in the same cycle. */
const ENOUGH_SHARED = 3;

/** An episode that an earlier import of Joni stored. */
export interface StoredEpisode {
  episode_id: string;
  run_id: string;
  task_family: string;
  predicted_success: number | null;
  /** The cycle of its success, if that was read from a pull request's checks. */
  merged_cycle?: number | null;
}

export const STORED_EPISODES = `
  select episode_id, run_id, task_family, predicted_success,
    if(outcome = 'success' and outcome_refs[-1].kind = 'pull_request', outcome_cycle, null) as merged_cycle
  from episodes where starts_with(episode_id, '${ID_PREFIX}') and run_id is not null`;

/** Makes a name that is unique within a run unique across runs. */
export function idInRun(run: string, name: string): string {
  return `${ID_PREFIX}${stableId(run).slice(0, 12)}-${name}`;
}

/**
 * The protocol's first line names the run. Where that is lost, now or at an earlier import, the run is recognised by
 * the decisions that the store already holds, so that none is counted twice.
 */
export function identifyRun(
  startedAt: string | undefined,
  decisions: Decision[],
  stored: StoredEpisode[],
  note: Note,
): string {
  const named = startedAt && `${ID_PREFIX}${startedAt}`;
  if (named && stored.some(({ run_id }) => run_id === named)) return named;
  const recognised = runHolding(decisions, stored.filter(({ run_id }) => !named || !NAMED_BY_PROTOCOL.test(run_id)));
  if (recognised) {
    note(`the store holds decisions of this checkout as run ${recognised}, so this import continues that run.`);
    return recognised;
  }
  if (named) return named;
  note(
    "no protocol line of cycle 1 names this run, so it is named after its first decision. " +
      "To name it yourself, use --set run_id=NAME.",
  );
  const nameAfter = (decision?: Decision): string => `${ID_PREFIX}unnamed-${decision?.key.slice(0, 12)}`;
  const firstName = nameAfter(decisions[0]);
  const isTaken = stored.some((episode) => episode.run_id === firstName && isDistinctive(episode));
  return isTaken ? nameAfter(decisions.find(({ episode }) => isDistinctive(episode)) ?? decisions[0]) : firstName;
}

/** The stored run that these decisions belong to, if any. */
export function runHolding(decisions: Decision[], stored: StoredEpisode[]): string | undefined {
  const keys = new Set(decisions.filter(({ episode }) => isDistinctive(episode)).map(({ key }) => key));
  const matches = [...Map.groupBy(stored.filter(isDistinctive), ({ run_id }) => run_id)].flatMap(([run, episodes]) => {
    const shared = episodes.filter(({ episode_id }) => keys.has(episode_id.split("-").at(-1)!)).length;
    return shared > 0 && shared >= Math.min(ENOUGH_SHARED, keys.size, episodes.length) ? [{ run, shared }] : [];
  });
  return matches.sort((a, b) => b.shared - a.shared || (a.run < b.run ? -1 : 1))[0]?.run;
}

// Every run starts by admitting the same seed claims.
function isDistinctive({ task_family }: { task_family: string }): boolean {
  return task_family !== "admission";
}
