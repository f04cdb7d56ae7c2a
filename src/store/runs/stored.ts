/**
 * Reads runs back from the store.
 *
 * @module
 */
import { REFS, REPLAYED, type Steps } from "../../events/records.ts";
import type { Episode } from "../../events/schema.ts";
import { EPISODE_COLUMNS } from "../columns.ts";
import type { Database } from "../database.ts";
import { batchesInForce } from "../snapshot.ts";
import { listedRows } from "../stored_views.ts";
import { compareCopies, type Facts, type Version, versionOf } from "./versions.ts";

export interface StoredRun extends Version {
  /** The steps that count in another run, as the store has them. */
  copiedSteps?: number[];
}

/** A condition that `column` is in a list, which is bound as JSON. */
export const among = (column: string, parameter: string): string =>
  `${column} in (select unnest(from_json(${parameter}::varchar, '["varchar"]')))`;

/** Versions by their digest. A watched run has one in thousands of batches, so only the batches named are opened. */
async function readVersions(db: Database, places: { digest: string; batch: number }[]): Promise<Map<string, Version>> {
  if (places.length === 0) return new Map();
  const batches = [...new Set(places.map(({ batch }) => db.snapshot.batches[batch - 1]!))];
  const rows = await db.rows<{ digest: string; facts: string; steps: string }>(
    `select digest, facts, to_json({'responses': responses, 'calls': tool_calls, 'turns': turns})::varchar as steps
     from (${listedRows({ ...db.snapshot, merges: [] }, batches, "logged_runs.parquet")})
     where facts is not null and ${among("digest", "$1")}`,
    [JSON.stringify(places.map(({ digest }) => digest))],
  );
  return new Map(rows.map(({ digest, facts: text, steps }) => {
    const facts: Facts = JSON.parse(text);
    return [digest, { digest, facts, steps: facts.stepsDigest ? JSON.parse(steps) as Steps : undefined }];
  }));
}

/**
 * The current versions of the runs with one of these ids or links.
 *
 * @param atHand Versions that need not be read, by digest.
 * @param except The ids of runs that were read already.
 */
export async function currentRuns(
  db: Database,
  wanted: { ids: string[]; links: string[]; except: string[] },
  atHand: Map<string, Version>,
): Promise<StoredRun[]> {
  if (!batchesInForce(db.snapshot).some(({ files }) => files["logged_runs.parquet"])) return [];
  const heads = await db.rows<
    { digest: string; batch: number; copied_steps: number[] | null }
  >(
    `select digest, batch, copied_steps from _run_versions
     where is_current and not ${among("episode_id", "$3")} and (${among("episode_id", "$1")} or episode_id in (
       select episode_id from (select episode_id, unnest(links) as link from _run_files) where ${among("link", "$2")}
     ))
     qualify batch = max(batch) over (partition by episode_id)`,
    [wanted.ids, wanted.links, wanted.except].map((list) => JSON.stringify(list)),
  );
  const read = await readVersions(db, heads.filter(({ digest }) => digest && !atHand.has(digest)));
  return heads.flatMap(({ digest, copied_steps }) =>
    digest ? { ...(atHand.get(digest) ?? read.get(digest))!, copiedSteps: copied_steps ?? undefined } : []
  );
}

/** Every version of these runs that an import in force brought, oldest import first. */
export async function offeredRuns(db: Database, ids: string[]): Promise<(Version & { batch: number })[]> {
  const offers = await db.rows<{ digest: string; batch: number; offered: number }>(
    `select digest, min(batch) filter (facts is not null) as batch,
       max(batch) filter (is_offered and batch not in (from _undone_batches)) as offered
     from _run_files where ${among("episode_id", "$1")} group by digest having offered is not null`,
    [JSON.stringify(ids)],
  );
  const read = await readVersions(db, offers);
  return offers.map(({ digest, offered }) => ({ ...read.get(digest)!, batch: offered }))
    .sort((a, b) => a.batch - b.batch || compareCopies(a, b));
}

/** Episodes that were stored without their run, as by an earlier release. `rows` has the columns of an episodes file. */
export async function bareRuns(db: Database, rows: string, values: string[]): Promise<Version[]> {
  const fields = Object.keys(EPISODE_COLUMNS).map((name) =>
    `'${name}': ${name === "observed_at" ? "strftime(observed_at, '%Y-%m-%dT%H:%M:%S.%fZ')" : `"${name}"`}`
  );
  const found = await db.rows<{ json: string; batch: number } & NonNullable<Facts["result"]>>(
    // The log's own outcome came with the episode, or is marked as a later edit of the log.
    `with bare as (${rows}),
     from_log as (
       select episode_id, late.outcome as late_outcome, late.outcome_source as late_source
       from stored_outcomes as late join bare using (episode_id)
       where outcome_path = 'actual' and (late.batch = bare.batch or late.outcome_refs[1].kind = 'log_edit')
       qualify row_number() over (partition by episode_id order by late.batch desc, position desc) = 1
     )
     select to_json({${fields}})::varchar as json, batch,
       coalesce(late_outcome, outcome) as outcome, coalesce(late_source, outcome_source) as outcome_source
     from bare left join from_log using (episode_id)`,
    values,
  );
  return found.map(({ json, batch, outcome, outcome_source }) => {
    const episode: Episode = { type: "episode", ...JSON.parse(json, (_, value) => value ?? undefined) };
    if (!episode.is_synthetic) delete episode.is_synthetic;
    // Routes were made differently then.
    const route = db.snapshot.batches[batch - 1]!.format === 1 ? undefined : episode.route;
    const isSample = episode.stop_reason === REPLAYED ||
      episode.refs?.some(({ kind }) => kind === REFS.question || kind === REFS.attempt);
    return versionOf({
      episode: { ...episode, route },
      result: outcome && outcome !== "unknown" ? { outcome, outcome_source } : undefined,
      isReplay: isSample ? episode.stop_reason === REPLAYED : undefined,
      isBare: true,
    });
  });
}
