import type { Database } from "./database.ts";
import { sqlDefinitions } from "./definitions.ts";
import { identifier, literal } from "./quote.ts";

/**
 * Statements that give each column without a comment that of its first namesake in `sql/`,
 * so that a column which many views share is described once.
 */
export async function inheritedComments(db: Database): Promise<string[]> {
  const first = new Map<string, string>();
  const described = new Set<string>();
  for (const { sql } of sqlDefinitions()) {
    const [, view, column, comment] = /^comment on column (\w+)\.(\w+) is\s+'(.*)';$/s.exec(sql) ?? [];
    if (!column) continue;
    described.add(`${view}.${column}`);
    if (!first.has(column)) first.set(column, comment!.replaceAll("''", "'"));
  }
  const columns = await db.rows<{ view: string; column: string }>(
    `select table_name as view, column_name as column from duckdb_columns()
     where table_name in (select view_name from duckdb_views() where not internal and not temporary)
     order by table_oid, column_index`,
  );
  return columns.filter(({ view, column }) => first.has(column) && !described.has(`${view}.${column}`))
    .map(({ view, column }) =>
      `comment on column ${identifier(view)}.${identifier(column)} is ${literal(first.get(column))};`
    );
}
