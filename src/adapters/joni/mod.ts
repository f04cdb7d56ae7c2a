/**
 * Reads a checkout of the autonomous agent Joni. It writes nothing there, and passes on no prose.
 *
 * @module
 */
import { InputError } from "../../errors.ts";
import { configHash } from "../../events/ids.ts";
import type { Episode, Event } from "../../events/schema.ts";
import type { Adapter, Source } from "../adapter.ts";
import { readCalls } from "./calls.ts";
import { findFiles, isCheckout } from "./checkout.ts";
import { coherenceDecisions } from "./coherence.ts";
import { commissionDecisions } from "./commissions.ts";
import type { Decision, Note } from "./decision.ts";
import { readExtensions } from "./extensions.ts";
import { type ExportPaths, readGitHub } from "./github_export.ts";
import { readLayer9 } from "./layer9.ts";
import { readProtocol } from "./protocol.ts";
import { identifyRun, idInRun, runHolding, STORED_EPISODES, type StoredEpisode } from "./run_identity.ts";
import { noteEvictions, summarize } from "./summary.ts";
import { readSupervisorLog } from "./supervisor.ts";

export { ID_PREFIX, type StoredEpisode } from "./run_identity.ts";

/** Names the mapping from Joni's files to episodes. Stored episodes depend on it. */
const MAPPING_VERSION = "joni-import-v1";

export interface JoniOptions extends ExportPaths {
  /** What earlier imports stored. By default the store is asked. */
  stored?: StoredEpisode[];
}

export const joniSource: Source = {
  name: "joni",
  ownsFolder: isCheckout,
  adapter: (dirs) =>
    async function* (context) {
      for (const dir of dirs) yield* joniAdapter(dir)(context);
    },
};

export function joniAdapter(dir: string, { stored: given, ...exports }: JoniOptions = {}): Adapter {
  return async function* ({ settings, note, query }): AsyncGenerator<Event> {
    const stored = given ?? await query<StoredEpisode>?.(STORED_EPISODES) ?? [];
    const { decisions, startedAt } = await readDecisions(dir, exports, note);
    if (settings.is_synthetic === false && decisions.some(({ episode }) => episode.is_synthetic)) {
      throw new InputError("--set is_synthetic=false would pass simulated trials off as real", "Leave it out.");
    }
    const run = settings.run_id ?? identifyRun(startedAt, decisions, stored, note);
    const otherRun = settings.run_id && runHolding(decisions, stored);
    if (otherRun && otherRun !== run) {
      note(`the store holds decisions of this checkout as run ${otherRun} too, so they now count twice.`);
    }
    summarize(run, decisions, note);
    yield* eventsOf(run, decisions, stored, note);
  };
}

async function readDecisions(
  dir: string,
  exports: ExportPaths,
  note: Note,
): Promise<{ decisions: Decision[]; startedAt?: string }> {
  const files = findFiles(dir, note);
  const github = await readGitHub(exports, note);
  const protocol = await readProtocol(files.protocol);
  const layer9 = files.journal === undefined ? undefined : await readLayer9(files.journal, note);
  if (layer9) noteEvictions(layer9, protocol, note);
  const extensions = await readExtensions(files.extensions, note);
  // Logs that only grow come first, because a run without a protocol is named after its first decision.
  const decisions = [
    ...await readCalls(files.calls, note),
    ...layer9?.decisions ?? [],
    ...await readSupervisorLog(files.supervisor, layer9, note),
    ...commissionDecisions(extensions, protocol, github, note),
    ...coherenceDecisions(extensions.doktores_hyp_log, protocol, layer9, note),
  ];
  return { decisions, startedAt: protocol.startedAt };
}

function* eventsOf(run: string, decisions: Decision[], stored: StoredEpisode[], note: Note): Generator<Event> {
  const storedById = new Map(stored.map((episode) => [episode.episode_id, episode]));
  const version = { monitor_version: MAPPING_VERSION, config_hash: configHash(MAPPING_VERSION) };
  let kept = 0;
  for (const { key, episode, results, restsOnOtherEntries, doubtsSuccess } of decisions) {
    const episode_id = idInRun(run, key);
    const { predicted_success: before, merged_cycle } = storedById.get(episode_id) ?? {};
    const event: Episode = { type: "episode", episode_id, run_id: run, ...version, ...episode };
    if (episode.task_id) event.task_id = idInRun(run, episode.task_id);
    if (restsOnOtherEntries && before !== undefined && before !== (episode.predicted_success ?? null)) kept++;
    else yield event;
    for (const result of results) yield { type: "outcome", episode_id, ...result };
    if (doubtsSuccess && merged_cycle != null) {
      note(
        "commission: a stored success is now unknown, because of its checks. `metacog undo` takes this import back.",
      );
      yield { type: "outcome", episode_id, outcome: "unknown", outcome_cycle: merged_cycle };
    }
  }
  if (kept > 0) {
    note(`${kept} stored episodes keep their prediction, which rests on log entries that differ in this copy.`);
  }
}
