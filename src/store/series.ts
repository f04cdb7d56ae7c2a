/**
 * Finds the name of a run of decisions whose log may have lost it, now or at an earlier import, so that no decision is
 * counted under two names.
 *
 * @module
 */
import type { Series } from "../events/records.ts";
import type { Database } from "./database.ts";

/** Two runs may share a decision by chance. */
const ENOUGH_SHARED = 3;

/** @param chosen The name that the user gave with `--set`. */
export async function nameOfSeries(
  db: Database,
  { prefix, name, namePattern, fallbackNames, keys, commonFamily }: Series,
  chosen: string | null | undefined,
  note: (message: string) => void,
): Promise<string> {
  const stored = await db.rows<{ run: string; n: number; shared: number }>(
    `select run_id as run, count(*) filter (task_family <> $2) as n,
       count(*) filter (task_family <> $2 and split_part(episode_id, '-', -1) in (select unnest($3::varchar[]))) as shared
     from stored_episodes where starts_with(episode_id, $1) and run_id is not null group by run order by shared desc, run`,
    [prefix, commonFamily, ["", ...keys]],
  );
  const holders = stored.filter(({ n, shared }) => shared > 0 && shared >= Math.min(ENOUGH_SHARED, keys.length, n));
  if (chosen) {
    const other = holders[0]?.run ?? chosen;
    if (other !== chosen) {
      note(`the store holds decisions of this checkout as run ${other} too, so they now count twice.`);
    }
    return chosen;
  }
  if (stored.some(({ run }) => run === name)) return name!;
  const recognised = holders.find(({ run }) => !name || !namePattern.test(run))?.run;
  if (recognised) {
    note(`the store holds decisions of this checkout as run ${recognised}, so this import continues that run.`);
  } else if (!name) {
    note("the log does not name this run, so it is named after its first decision. --set run_id=NAME names it.");
  }
  return recognised ?? name ??
    fallbackNames.find((fallback) => !stored.some(({ run, n }) => run === fallback && n > 0)) ?? fallbackNames.at(-1)!;
}
