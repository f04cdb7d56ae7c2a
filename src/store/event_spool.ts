import { join } from "node:path";
import { InputError, messageOf, shown } from "../errors.ts";
import {
  EPISODE_COLUMNS,
  episodeRow,
  OUTCOME_FILE_COLUMNS,
  outcomeRow,
  RESULT_COLUMNS,
  SIGNAL_FILE_COLUMNS,
  signalRow,
} from "./columns.ts";
import type { Database } from "./database.ts";
import { exactPattern, identifier, literal } from "./quote.ts";
import type { SpoolText } from "./spool_lines.ts";
import { type ParquetFile, type Staged, writeParquet } from "./staged.ts";

const RESULT = Object.keys(RESULT_COLUMNS);
const SPOOLED_COLUMNS = {
  episode: {
    ...EPISODE_COLUMNS,
    observed_at: "timestamptz",
    position: "bigint",
    result: `struct(${Object.entries(OUTCOME_FILE_COLUMNS).map(([name, type]) => `${identifier(name)} ${type}`)})`,
  },
  outcome: OUTCOME_FILE_COLUMNS,
  signal: SIGNAL_FILE_COLUMNS,
};

const columnsOf = (columns: object, prefix: string = ""): Record<string, string> =>
  Object.fromEntries(Object.keys(columns).map((name) => [name, prefix + identifier(name)]));

/** Holds checked events on disk, so that memory does not grow with their number. */
export class EventSpool {
  constructor(private readonly db: Database, private readonly dir: string) {
    Deno.mkdirSync(dir);
    this.add({ episode: "", outcome: "", signal: "" });
  }

  add(texts: SpoolText): void {
    for (const [type, text] of Object.entries(texts)) Deno.writeTextFileSync(this.#path(type), text, { append: true });
  }

  /** Converts the events to Parquet. */
  async finish(describePosition: (position: number) => string, conflictAdvice: string): Promise<Staged> {
    const convert = (type: keyof SpoolText, row: string): Promise<ParquetFile> =>
      this.#write(type, `select ${row} from ${this.#scan(type)}`).catch(async (error) => {
        if (!/duplicate key|keys must be unique/i.test(messageOf(error))) throw error;
        const { position, key } = await this.#repeatedKey(type);
        throw new InputError(`${describePosition(position)}: the field ${shown(key)} is given twice`, "Keep one.");
      });
    const files = await this.#withSoleOutcomesOnly(
      await convert("episode", episodeRow({ ...columnsOf(EPISODE_COLUMNS), ...columnsOf(RESULT_COLUMNS, "result.") })),
      await convert("outcome", outcomeRow(columnsOf(OUTCOME_FILE_COLUMNS))),
    );
    const signals = await convert("signal", signalRow(columnsOf(SIGNAL_FILE_COLUMNS)));
    const locate = async (episodeId: string): Promise<string[]> => {
      const sql = `select list(position order by position) from ${this.#scan("episode")} where episode_id = $1`;
      return (await this.db.value<number[]>(sql, [episodeId])).map(describePosition);
    };
    return { ...files, signals, locate, conflictAdvice };
  }

  /** An outcome in a row has no position, and makes copies of an episode differ. So it stays only if both are unique. */
  async #withSoleOutcomesOnly(
    episodes: ParquetFile,
    outcomes: ParquetFile,
  ): Promise<{ episodes: ParquetFile; outcomes: ParquetFile }> {
    const shared = await this.db.value(`
      create temp table shared_ids as
      select hash(episode_id) as id_hash from (
        select episode_id, outcome is not null as is_joined from ${episodes.scan}
        union all
        select episode_id, false from ${outcomes.scan} where outcome_path = 'actual'
      )
      group by id_hash having count(*) > 1 and bool_or(is_joined)`);
    if (shared === 0) return { episodes, outcomes };
    const marked = (scan: string): string =>
      `(select *, hash(episode_id) in (from shared_ids) as is_shared from ${scan})`;
    return {
      episodes: await this.#write(
        "bare-episodes",
        `select * exclude (is_shared) replace (${RESULT.map((name) => `if(is_shared, null, ${name}) as ${name}`)})
         from ${marked(episodes.scan)}`,
      ),
      outcomes: await this.#write(
        "all-outcomes",
        `from ${outcomes.scan} union all select ${outcomeRow(columnsOf(OUTCOME_FILE_COLUMNS, "result."))}
         from ${marked(this.#scan("episode"))} where result is not null and is_shared`,
      ),
    };
  }

  // JSON.parse takes the last of two equal keys without a word; DuckDB refuses them without saying where.
  async #repeatedKey(type: keyof SpoolText): Promise<{ position: number; key: string }> {
    const [first] = await this.db.rows<{ position: number; key: string }>(`
      select (line ->> if(fullkey like '$.result.%', '$.result.position', '$.position'))::bigint as position, key
      from read_ndjson_objects(${literal(exactPattern(this.#path(type)))}) as lines(line), json_tree(line)
      group by position, fullkey, key having count(*) > 1 order by position limit 1`);
    return first!;
  }

  #write(name: string, query: string): Promise<ParquetFile> {
    return writeParquet(this.db, join(this.dir, `${name}.parquet`), query);
  }

  #path(type: string): string {
    return join(this.dir, `${type}.jsonl`);
  }

  #scan(type: keyof SpoolText): string {
    const columns = Object.entries(SPOOLED_COLUMNS[type]).map(([name, sqlType]) =>
      `${literal(name)}: ${literal(sqlType)}`
    );
    return `read_json(${literal(exactPattern(this.#path(type)))}, format = 'newline_delimited',
      hive_partitioning = false, columns = {${columns.join(", ")}})`;
  }
}
