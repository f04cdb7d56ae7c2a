/**
 * Episodes as a sheet to label, which `import outcomes` reads back.
 *
 * @module
 */
import type { Database } from "../store/database.ts";
import { locateSources } from "../store/origins.ts";
import type { Table } from "../text/formats.ts";

/** In the order given. It shows no signal, which could sway whoever labels. */
export async function sheetOf(db: Database, episodeIds: string[]): Promise<Table> {
  const sheet = await db.table(
    `select episode_id, observed_at, task_family, model, task_id, trial, run_id, refs[1].id as ref, null as source,
       if(y is not null, outcome, null) as outcome
     from _episodes
     join (select unnest(ids) as episode_id, unnest(range(len(ids))) as place from (select from_json($1, '["varchar"]') as ids))
       using (episode_id)
     order by place`,
    [JSON.stringify(episodeIds)],
  );
  const [sources, column] = [locateSources(db.snapshot.dir, episodeIds), sheet.columns.indexOf("source")];
  for (const row of sheet.rows) row[column] = sources.get(row[0] as string)?.paths[0] ?? null;
  return sheet;
}
