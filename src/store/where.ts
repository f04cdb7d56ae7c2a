/**
 * `--where`: narrows the base views of one connection, and with them every view above.
 *
 * @module
 */
import { InputError, messageOf, shown } from "../errors.ts";
import { type Database, withSnapshot } from "./database.ts";
import { type Snapshot, tagNames } from "./snapshot.ts";

/** Each view that is narrowed, with all of its rows. */
const WHOLE = {
  episodes: "_with_tags(_episodes)",
  forecasts: "_with_tags(_forecasts)",
  stored_forecasts: "_with_tags(_stored_forecasts)",
  signals: "_signals",
  outcome_events: "_outcome_events",
  calls: "_stored_calls",
};

// A subquery in the condition sees the whole store.
const WITH_WHOLE = `with ${Object.entries(WHOLE).map(([view, rows]) => `${view} as not materialized (from ${rows})`)}`;

/** Runs `work` on the episodes of a snapshot that meet a condition; on all of them if there is none. */
export function withFiltered<T>(
  snapshot: Snapshot,
  where: string | undefined,
  work: (db: Database) => Promise<T>,
): Promise<T> {
  return withSnapshot(snapshot, {}, async (db) => {
    await applyWhere(db, where);
    return await work(db);
  });
}

/** Narrows the views of `db` by a condition on the columns of `episodes`, or else on those of `forecasts`. */
export async function applyWhere(db: Database, where: string | undefined): Promise<void> {
  if (where === undefined) return;
  const direct = await viewsWithColumnsOf(db, where);
  await db.define(Object.keys(WHOLE).join(" "));
  await db.forgetStages();
  for (const view of Object.keys(WHOLE)) {
    const [judge, key] = view === "stored_forecasts" && direct.includes("forecasts")
      ? ["forecasts", "episode_id, signal_source"]
      : [direct[0]!, "episode_id"];
    const rows = direct.includes(view)
      ? meeting(view, where)
      : `from ${view} semi join (${meeting(judge, where)}) using (${key})`;
    await db.connection.run(`create or replace view ${view} with (defer_binding) as ${WITH_WHOLE} ${rows}`);
  }
  db.where = where;
  // A fault that depends on the rows, such as text compared with a number, should also be blamed on the condition.
  await db.run(`select count(*) from ${direct[0]}`).catch((error) => refuse(db, where, error));
}

/** A query for the ids of the episodes that meet a condition, which leaves the views as they are. */
export async function idsWhere(db: Database, where: string): Promise<string> {
  const [view] = await viewsWithColumnsOf(db, where);
  return `${WITH_WHOLE} select distinct episode_id from (${meeting(view!, where)})`;
}

// The line break ends a comment in the condition.
const meeting = (view: string, where: string): string => `from ${view} where (${where}\n)`;

async function viewsWithColumnsOf(db: Database, where: string): Promise<string[]> {
  await db.define(`${WITH_WHOLE} ${where}`);
  const views: string[] = [];
  const errors: unknown[] = [];
  // Late outcomes put the outcome columns of stored_forecasts out of date.
  const isCurrent = !await db.value<boolean>("select has_late_outcomes()");
  for (const view of ["episodes", "forecasts", ...isCurrent ? ["stored_forecasts"] : []]) {
    try {
      // Preparing refuses a second statement, and runs nothing.
      (await db.connection.prepare(`${WITH_WHOLE} select 1 ${meeting(view, where)}`)).destroySync();
      views.push(view);
    } catch (error) {
      errors.push(error);
    }
  }
  return views.length ? views : refuse(db, where, errors[0]);
}

function refuse(db: Database, where: string, error: unknown): never {
  const tags = tagNames(db.snapshot);
  throw new InputError(
    `--where ${shown(where)}: ${messageOf(error).replace(/^Failed to [\w ]+: /, "").split("\n")[0]}`,
    "Write one SQL condition, with text in 'single quotes'. `metacog views episodes` lists the fields. " +
      (tags.length
        ? `The tags are ${tags.join(", ")}; they are text, so compare one as a number with NAME::double.`
        : "This store has no tags."),
  );
}
