/**
 * Turns the runs of an import into episodes. The store keeps each run as its log gave it. What counts of it follows
 * from all versions of that run, and from the other runs that hold some of the same evidence.
 *
 * @module
 */
import type { Doubt, Origin, Run } from "../../events/records.ts";
import type { Settings } from "../../events/settings.ts";
import type { Database } from "../database.ts";
import type { EventSpool } from "../event_spool.ts";
import { linksOf, type Standing } from "./doubles.ts";
import { keepFormerIds } from "./former_ids.ts";
import { Pool } from "./pool.ts";
import { changedFields, pooledRoutes, refuseOtherChoice, refuseOtherGrade, REMARKS } from "./remarks.ts";
import { among, bareRuns, offeredRuns, type StoredRun } from "./stored.ts";
import { compareAges, compareCopies, idOf, labelled, merged, type Version, versionOf } from "./versions.ts";

export interface Settled {
  /** Where the runs lie, unless the store holds a newer version. */
  origins: Map<string, Origin>;
  /** How many of the import's runs each remark is about. */
  remarks: Map<string, number>;
  doubts: Doubt[];
  warning?: string;
}

/** @param place Gives a run's position in the input. */
export async function spoolRuns(
  db: Database,
  spool: EventSpool,
  given: Run[],
  settings: Settings,
  place: (where: string) => number,
): Promise<Settled> {
  const settled: Settled = { origins: new Map(), remarks: new Map(), doubts: [] };
  const remark = (text: string): void => void settled.remarks.set(text, (settled.remarks.get(text) ?? 0) + 1);
  const offers = (await keepFormerIds(db, given, settings)).map(
    ({ type: _, where, steps, origin, formerIds: __, formerIdsUnder: ___, ...facts }) => {
      const chosen = { ...facts.chosen, ...settings };
      return {
        where,
        origin,
        version: versionOf({ ...facts, chosen: Object.keys(chosen).length ? chosen : undefined }, steps),
      };
    },
  );
  const offersById = Map.groupBy(offers, ({ version }) => idOf(version));
  const pool = new Pool(db, offers.map(({ version }) => version));
  await pool.load([...offersById.keys()], offers.flatMap(({ version }) => linksOf(version)));

  for (const [id, copies] of offersById) {
    copies.sort((a, b) => compareCopies(a.version, b.version));
    const [newest, rival] = [copies.at(-1)!, copies.at(-2)];
    if (rival) refuseOtherGrade(newest, rival);
    const incoming = copies.map(({ version }) => version).reduce(merged);
    const stored = pool.before.get(id);
    if (stored) await refuseOtherChoice(db, stored, incoming, newest.where);
    pool.versions.set(id, stored ? merged(stored, incoming) : incoming);
    if (rival) remark(REMARKS.repeated);
    const isStale = stored && compareAges(incoming, stored) < 0;
    if (isStale && pool.versions.get(id)!.facts.stepsDigest === stored.facts.stepsDigest) {
      remark(REMARKS.stale);
    } else if (newest.origin) settled.origins.set(id, newest.origin);
    if (stored && !isStale) {
      for (const field of changedFields(stored, pool.versions.get(id)!)) remark(`now read with another ${field}.`);
    }
  }

  for (const standing of await pool.settle()) {
    const { version, episode, double, copied } = standing;
    const [copies = [], before] = [offersById.get(episode.episode_id), pool.before.get(episode.episode_id)];
    const position = place(copies.at(-1)?.where ?? "a stored run");
    const isChanged = spoolVersions(spool, standing, before, copies.map(({ version }) => version));
    if (copies.length && double) remark(REMARKS[double]);
    else if (copies.length && copied) remark(REMARKS.forked);
    if (episode.task_id !== labelled(version.facts).task_id) remark(REMARKS.renamed);
    if (double) spool.mark(episode.episode_id, "withdrawn");
    else if (!version.facts.isBare || episode.task_id !== version.facts.episode.task_id) {
      spool.add({ ...episode }, position);
      spool.mark(episode.episode_id, "settled");
    }

    const [result, earlier] = [version.facts.result, before?.facts.result];
    if (double || !copies.length || version.facts.isBare) continue;
    if (result) {
      spool.add({ type: "outcome", episode_id: episode.episode_id, ...result }, position);
      spool.mark(episode.episode_id, "graded");
      if (before && isChanged && (earlier || !before.facts.isBare) && earlier?.outcome !== result.outcome) {
        spool.mark(episode.episode_id, "regraded");
      }
    } else if (earlier) settled.doubts.push({ type: "doubt", episode_id: episode.episode_id, of: earlier });
  }
  await pool.passOnLabels(spool);
  const samples = offers.filter(({ version }) => version.facts.isReplay !== undefined);
  if (samples.length) {
    settled.warning = await pooledRoutes(
      db,
      samples.map(({ version }) => labelled(pool.versions.get(idOf(version))!.facts)),
    );
  }
  return settled;
}

/** Makes the runs with these ids what the imports in force alone would have made them. */
export async function respoolRuns(db: Database, spool: EventSpool, ids: string[], links: string[]): Promise<Doubt[]> {
  const offers = Map.groupBy(await offeredRuns(db, ids), idOf);
  const pool = new Pool(db, []);
  await pool.load(ids, links);
  for (const id of ids) pool.versions.delete(id);
  const oldBatches = db.snapshot.batches.filter(({ format }) => format < 3).length;
  const old = `from _episode_history where not is_undone and batch <= ${oldBatches} and ${among("episode_id", "$1")}
    qualify batch = max(batch) over (partition by episode_id)`;
  for (const version of await bareRuns(db, old, [JSON.stringify(ids)])) pool.versions.set(idOf(version), version);
  for (const [id, versions] of offers) {
    pool.versions.set(id, [...pool.versions.has(id) ? [pool.versions.get(id)!] : [], ...versions].reduce(merged));
  }

  const doubts: Doubt[] = [];
  const standings = await pool.settle();
  // A run that was left out as a copy of an undone one counts now, and has never had its outcome stored.
  const others = Map.groupBy(await offeredRuns(db, [...pool.versions.keys()].filter((id) => !offers.has(id))), idOf);
  for (const standing of standings) {
    const { version: { facts }, episode, double } = standing;
    const { episode_id } = episode;
    // It is written even if unchanged, since a merged copy of batches lacks the steps of what was superseded.
    spoolVersions(spool, standing, offers.has(episode_id) ? undefined : pool.before.get(episode_id), []);
    spool.mark(episode_id, double ? "withdrawn" : "restored");
    if (double || facts.isBare) continue;
    spool.add({ ...episode }, 0);
    const graded = (offers.get(episode_id) ?? others.get(episode_id))?.filter((offer) => offer.facts.result) ?? [];
    const position = graded.find((offer) => offer.facts.result!.outcome === facts.result?.outcome)?.batch;
    if (position) spool.addRow("outcome", { episode_id, ...facts.result, position });
    else if (graded.length) doubts.push({ type: "doubt", episode_id, of: graded.at(-1)!.facts.result! });
  }
  // Another batch may have stored a new version of a run that no import holds any more.
  for (const episode_id of pool.before.keys()) {
    if (!pool.versions.has(episode_id)) spool.addRow("run", { episode_id, is_current: true });
  }
  await pool.passOnLabels(spool);
  return doubts;
}

/** Writes the offered versions of a run, and its current one if that has changed. Returns whether it has. */
function spoolVersions(
  spool: EventSpool,
  { version, copied, double }: Standing,
  before: StoredRun | undefined,
  offered: Version[],
): boolean {
  const isChanged = version.facts.isBare
    ? double !== undefined
    : version.digest !== before?.digest || String(copied?.steps) !== String(before.copiedSteps);
  const versions = new Map([...offered, ...isChanged ? [version] : []].map((one) => [one.digest, one]));
  const storedLinks = new Set(isChanged && before && !before.facts.isBare ? linksOf(before) : []);
  for (const [digest, one] of versions) {
    const is_current = isChanged && digest === version.digest;
    const body = (is_current || digest !== before?.digest) && {
      facts: JSON.stringify(one.facts),
      links: linksOf(one).filter((link) => !storedLinks.has(link)),
      responses: one.steps?.responses,
      tool_calls: one.steps?.calls,
      turns: one.steps?.turns,
    };
    spool.addRow("run", {
      episode_id: idOf(one),
      digest,
      is_offered: offered.some((offer) => offer.digest === digest),
      is_current,
      ...body,
      ...is_current && { copied_steps: copied?.steps, copied_turns: copied?.turns },
    });
  }
  return isChanged;
}
