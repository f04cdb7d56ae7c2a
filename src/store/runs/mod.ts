/**
 * Turns the runs of an import into episodes. The store keeps each run as its log gave it. What counts of it follows
 * from all versions of that run, and from the other runs that hold some of the same evidence.
 *
 * @module
 */
import { InputError } from "../../errors.ts";
import { canonicalJson } from "../../events/ids.ts";
import type { Doubt, Origin, Run } from "../../events/records.ts";
import type { Episode, Outcome } from "../../events/schema.ts";
import type { Settings } from "../../events/settings.ts";
import { RESULT } from "../columns.ts";
import type { Database } from "../database.ts";
import type { EventSpool } from "../event_spool.ts";
import { undoAdvice } from "../verdicts.ts";
import { linksOf, type Standing, standingsOf } from "./doubles.ts";
import { keepFormerIds } from "./former_ids.ts";
import { among, bareRuns, currentRuns, offeredRuns, type StoredRun } from "./stored.ts";
import { taskNames } from "./task_names.ts";
import { compareAges, compareLists, labelled, merged, refuseOtherChoice, type Version, versionOf } from "./versions.ts";

const idOf = ({ facts }: Version): string => facts.episode.episode_id;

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
    ({ type: _, where, steps, origin, formerIds: __, ...facts }) => {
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
    copies.sort((a, b) => compareAges(a.version, b.version) || compareLists([b.version.digest], [a.version.digest]));
    const [newest, rival] = [copies.at(-1)!, copies.at(-2)];
    if (rival) refuseOtherGrade(newest, rival);
    const incoming = copies.map(({ version }) => version).reduce(merged);
    const stored = pool.before.get(id);
    try {
      if (stored) refuseOtherChoice(stored.facts, incoming.facts, newest.where);
    } catch (error) {
      throw new InputError(
        (error as Error).message,
        `Leave that option out, and the stored value stays. ${await undoAdvice(db, id)}`,
      );
    }
    pool.versions.set(id, stored ? merged(stored, incoming) : incoming);
    if (rival) remark("found more than once, and counted once.");
    const isStale = stored && compareAges(incoming, stored) < 0;
    if (isStale && pool.versions.get(id)!.facts.stepsDigest === stored.facts.stepsDigest) {
      remark("the store holds a newer or longer version, which stays.");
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
    if (copies.length && double) remark(DOUBLES[double]);
    else if (copies.length && copied) remark("they repeat responses of another run, as a fork does. Those count once.");
    if (episode.task_id !== labelled(version.facts).task_id) remark(RENAMED);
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

const DOUBLES = {
  copy: "left out, as another run holds the same responses.",
  replay: "replayed from the tool's cache, and left out because another run of the task counts.",
};
const RENAMED = "another run gave their task's id to another question, so they are matched by their question.";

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
  for (const standing of await pool.settle()) {
    const { version: { facts }, episode, double } = standing;
    const { episode_id } = episode;
    spoolVersions(spool, standing, pool.before.get(episode_id), []);
    spool.mark(episode_id, double ? "withdrawn" : "restored");
    if (double || facts.isBare) continue;
    spool.add({ ...episode }, 0);
    const graded = offers.get(episode_id)?.filter((offer) => offer.facts.result) ?? [];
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

/** The runs of an import, and all stored runs that have a bearing on them. */
class Pool {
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
    const rows = `from stored_episodes anti join _current_runs using (episode_id) where ${condition}`;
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
  for (const [digest, one] of versions) {
    const is_current = isChanged && digest === version.digest;
    const body = (is_current || digest !== before?.digest) && {
      facts: JSON.stringify(one.facts),
      links: linksOf(one),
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

function refuseOtherGrade(...[a, b]: { where: string; version: Version }[]): void {
  const [mine, theirs] = [a!, b!].map(({ version }) => version.facts.result?.outcome);
  if (!mine || !theirs || mine === theirs || compareAges(a!.version, b!.version) !== 0) return;
  throw new InputError(
    `${a!.where}: this run has the outcome ${mine} here and ${theirs} at ${b!.where}`,
    "Neither says that it is the newer. Import the right one alone.",
  );
}

/** Says so if a model of these samples now has several routes in one task family. */
async function pooledRoutes(db: Database, samples: Episode[]): Promise<string | undefined> {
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
function changedFields(before: Version, after: Version): string[] {
  if (before.digest === after.digest) return [];
  const [was, is] = [before, after].map(({ facts }) => ({ ...labelled(facts), outcome: facts.result?.outcome }));
  return (["model", "route", "task_id", "control", "outcome"] as const)
    .filter((field) => was![field] != null && canonicalJson(was![field]) !== canonicalJson(is![field]));
}
