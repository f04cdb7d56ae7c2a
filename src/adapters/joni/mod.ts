/**
 * Reads a checkout of the autonomous agent Joni. It writes nothing there, and passes on no prose.
 *
 * @module
 */
import { InputError } from "../../errors.ts";
import { configHash, stableId } from "../../events/ids.ts";
import type { Doubt, Reading, Series } from "../../events/records.ts";
import type { Episode, Event } from "../../events/schema.ts";
import type { Note } from "../../text/notes.ts";
import type { Source } from "../adapter.ts";
import { readCalls } from "./calls.ts";
import { findFiles, isCheckout } from "./checkout.ts";
import { coherenceDecisions } from "./coherence.ts";
import { commissionDecisions } from "./commissions.ts";
import type { Decision } from "./decision.ts";
import { readExtensions } from "./extensions.ts";
import { type ExportPaths, readGitHub } from "./github_export.ts";
import { readLayer9 } from "./layer9.ts";
import { readProtocol } from "./protocol.ts";
import { noteEvictions, summarize } from "./summary.ts";
import { readSupervisorLog } from "./supervisor.ts";

/** Names the mapping from Joni's files to episodes. Stored episodes depend on it. */
const MAPPING_VERSION = "joni-import-v1";

export const ID_PREFIX = "joni-";
/** Every run starts by admitting the same seed claims. */
const COMMON_FAMILY = "admission";

export function joniSource({ issues, prs }: ExportPaths = {}): Source {
  return {
    name: "joni",
    noun: "checkout of Joni",
    explainsFaults: true,
    ownsFolder: isCheckout,
    adapter: (dirs) =>
      async function* ({ settings, note }) {
        for (const dir of dirs) {
          const { decisions, startedAt } = await readDecisions(dir, { issues, prs }, note);
          if (settings.is_synthetic === false && decisions.some(({ episode }) => episode.is_synthetic)) {
            throw new InputError("--set is_synthetic=false would pass simulated trials off as real", "Leave it out.");
          }
          yield seriesOf(decisions, startedAt, note);
        }
      },
  };
}

/** Joni's ids and cycles restart at each reset, so every id holds its run. The protocol's first line names that. */
function seriesOf(decisions: Decision[], startedAt: string | undefined, note: Note): Series {
  const distinctive = decisions.filter(({ episode }) => episode.task_family !== COMMON_FAMILY);
  return {
    type: "series",
    prefix: ID_PREFIX,
    name: startedAt && ID_PREFIX + startedAt,
    namePattern: /^joni-\d{4}-\d\d-\d\dT/,
    fallbackNames: [decisions[0], distinctive[0] ?? decisions[0]].map((first) =>
      `${ID_PREFIX}unnamed-${first?.key.slice(0, 12)}`
    ),
    keys: [...new Set(distinctive.map(({ key }) => key))],
    commonFamily: COMMON_FAMILY,
    recordsIn(run) {
      summarize(run, decisions, note);
      return recordsOf(run, decisions);
    },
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

function* recordsOf(run: string, decisions: Decision[]): Generator<Event | Reading | Doubt> {
  const version = { monitor_version: MAPPING_VERSION, config_hash: configHash(MAPPING_VERSION) };
  const idInRun = (name: string): string => `${ID_PREFIX}${stableId(run).slice(0, 12)}-${name}`;
  for (const { key, episode, results, restsOnOtherEntries, doubtsSuccess } of decisions) {
    const episode_id = idInRun(key);
    const event: Episode = { type: "episode", episode_id, run_id: run, ...version, ...episode };
    if (episode.task_id) event.task_id = idInRun(episode.task_id);
    yield { type: "reading", event, where: `run ${run}`, isTentative: restsOnOtherEntries };
    for (const result of results) yield { type: "outcome", episode_id, ...result };
    if (doubtsSuccess) {
      yield { type: "doubt", episode_id, of: { outcome: "success", outcome_source: "deterministic_checker" } };
    }
  }
}
