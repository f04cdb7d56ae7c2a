/**
 * Makes one run of all the versions that came under its id. The order in which they came does not matter, unless
 * nothing in them says which is newer.
 *
 * @module
 */
import { canonicalJson, sha256 } from "../../events/ids.ts";
import { EVENT_LIMITS } from "../../events/limits.ts";
import type { Run, Steps } from "../../events/records.ts";
import type { Episode } from "../../events/schema.ts";
import { type Settings, withSettings } from "../../events/settings.ts";
import { united } from "./steps.ts";

export interface Facts extends Omit<Run, "type" | "where" | "steps" | "origin" | "formerIds" | "formerIdsUnder"> {
  stepsDigest?: string;
  /** The adapter's id, where the run keeps the one that an earlier release gave it. */
  ownId?: string;
  /** All that is known of it is a stored episode, from before runs were kept. */
  isBare?: boolean;
  /** The labels of that episode. They stay, since any of them may have come from `--set`. */
  inherited?: Settings;
}

export interface Version {
  facts: Facts;
  steps?: Steps;
  digest: string;
}

export const idOf = ({ facts }: Version): string => facts.episode.episode_id;

export function versionOf(facts: Facts, steps?: Steps): Version {
  const whole = { ...facts, stepsDigest: facts.stepsDigest ?? (steps && sha256(JSON.stringify(steps)).slice(0, 16)) };
  return { facts: whole, steps, digest: sha256(JSON.stringify(whole)).slice(0, 16) };
}

/** The episode with the user's labels. */
export function labelled({ episode, inherited, chosen }: Facts): Episode {
  return inherited || chosen ? withSettings(withSettings(episode, inherited), chosen) : episode;
}

/** Compares two lists item by item. */
export function compareLists(a: (string | number)[], b: (string | number)[]): number {
  const at = a.findIndex((item, index) => item !== b[index]);
  return at < 0 ? 0 : a[at]! < b[at]! ? -1 : 1;
}

/** Above 0 if `a` is the newer. */
export function compareAges(a: Version, b: Version): number {
  if (b.facts.isBare) {
    // An earlier release may have counted more steps in the same log, but never a longer time.
    const [mine, stored] = [a.facts.episode, b.facts.episode];
    const isShorter = (mine.steps ?? 0) < (stored.steps ?? 0) && (mine.seconds ?? 0) < (stored.seconds ?? 0) &&
      Date.parse(mine.observed_at ?? "") === Date.parse(stored.observed_at ?? "");
    return isShorter && !a.facts.version ? -1 : 1;
  }
  return compareLists(ageOf(a), ageOf(b));
}

function ageOf({ facts: { version = "", episode }, steps }: Version): (string | number)[] {
  const { responses = [], calls = [], turns = [] } = steps ?? {};
  return [
    version,
    responses.length || (episode.steps ?? 0),
    turns.length,
    calls.length,
    episode.seconds ?? 0,
    calls.filter(({ is_error }) => is_error !== null).length,
    turns.filter(({ is_finished }) => is_finished).length,
    episode.output_tokens ?? 0,
    episode.actual_cost ?? 0,
  ];
}

const labelsOf = ({ facts: { episode } }: Version): string =>
  [episode.model, episode.task_family, episode.route].join();

/** Where two versions differ in labels that come from a name: the one with the better source, or else the earlier. */
function namerOf(earlier: Version, later: Version): Version | undefined {
  const guesswork = ({ facts }: Version): number => [undefined, "convention", "guess"].indexOf(facts.namedBy);
  if (earlier.facts.isBare || later.facts.isBare || labelsOf(earlier) === labelsOf(later)) return;
  if (guesswork(earlier) + guesswork(later) > 0) return guesswork(later) < guesswork(earlier) ? later : earlier;
}

/** The order in which the copies in one import are merged. A copy's name is seldom shorter than the original's. */
export function compareCopies(a: Version, b: Version): number {
  const names = (version: Version): (string | number)[] => [labelsOf(version).length, labelsOf(version)];
  return compareAges(a, b) || compareLists([...names(a), b.digest], [...names(b), a.digest]);
}

/** The newer of two versions, with all that the older knows and it does not. At the same age, `later` is the newer. */
export function merged(earlier: Version, later: Version): Version {
  if (earlier.digest === later.digest) return earlier;
  const age = compareAges(later, earlier);
  const namer = namerOf(earlier, later);
  const [newer, older] = age < 0 || (age === 0 && namer === earlier) ? [earlier, later] : [later, earlier];
  const [mine, theirs] = [newer.facts, older.facts];
  const whole = newer.steps && older.steps && mine.version === theirs.version
    ? united({ episode: mine.episode, steps: newer.steps }, { episode: theirs.episode, steps: older.steps })
    : undefined;
  const graded = mine.result || mine.isInDoubt ? mine : theirs;
  const { episode: { model, task_family, route }, namedBy, formerModel } = (namer ?? newer).facts;
  const facts: Facts = {
    ...mine,
    episode: { ...filledFrom(theirs.episode, whole?.episode ?? mine.episode, age === 0), model, task_family, route },
    namedBy,
    formerModel,
    result: graded.result,
    isInDoubt: graded.isInDoubt,
    chosen: mine.chosen && theirs.chosen
      ? withSettings(theirs.chosen as Episode, mine.chosen)
      : mine.chosen ?? theirs.chosen,
    inherited: theirs.isBare ? labelsToKeep(theirs, mine) : mine.inherited ?? theirs.inherited,
    stepsDigest: whole ? undefined : mine.stepsDigest,
  };
  const text = canonicalJson(facts);
  return [earlier, later].find((version) => canonicalJson(version.facts) === text) ??
    versionOf(facts, whole?.steps ?? newer.steps);
}

/** Keeps what the options of an earlier import added: a confidence, tags, a claim. Names of copies add up. */
function filledFrom(older: Episode, newer: Episode, isSameLog: boolean): Episode {
  const isForecast = (source: string): boolean =>
    source === newer.prediction_source || !!newer.signals?.some((signal) => signal.source === source);
  const stated = older.signals?.filter(({ name, source }) => name === "confidence" && !isForecast(source)) ?? [];
  const kinds = newer.refs?.map(({ kind }) => kind) ?? [];
  const names =
    older.refs?.filter(({ kind, id }) => kind === "transcript" && !newer.refs?.some((ref) => ref.id === id)) ?? [];
  return {
    ...newer,
    ...newer.predicted_success == null && older.predicted_success != null &&
      { predicted_success: older.predicted_success, prediction_source: older.prediction_source },
    ...isSameLog && !newer.ending && older.ending && { ending: older.ending, stop_reason: older.stop_reason },
    ...stated.length > 0 && { signals: [...newer.signals ?? [], ...stated] },
    ...older.tags && { tags: { ...older.tags, ...newer.tags } },
    ...names.length > 0 && {
      refs: [...newer.refs ?? [], ...names]
        .sort((a, b) => compareLists([kinds.indexOf(a.kind), a.id], [kinds.indexOf(b.kind), b.id])).slice(
          0,
          EVENT_LIMITS.refs - 1,
        ),
    },
  };
}

/** These stay as stored. The others stay where the log has no value for them. */
const LABELS = ["task_family", "decision_seam", "model", "route", "run_id", "trial", "is_synthetic"] as const;
const OTHER_LABELS = ["task_id", "model_family", "monitor_version", "config_hash", "observed_at", "cycle"] as const;

function labelsToKeep({ episode: stored }: Facts, { episode, formerModel }: Facts): Settings {
  const isRenamed = stored.model === formerModel || stored.model === `@${episode.model}`;
  const fields = [
    ...LABELS.filter((field) => field !== "model" || !isRenamed),
    // In a family of the user's making, a task's id holds its benchmark.
    ...OTHER_LABELS.filter((field) =>
      episode[field] == null || (field === "task_id" && stored.task_family !== episode.task_family)
    ),
  ];
  return Object.fromEntries(
    fields.filter((field) => stored[field] != null && stored[field] !== episode[field]).map((
      field,
    ) => [field, stored[field]]),
  );
}
