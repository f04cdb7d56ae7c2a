import { join } from "node:path";
import type { Event } from "../events/schema.ts";
import { EPISODE_COLUMNS, episodeRow, OUTCOME_FILE_COLUMNS, outcomeRow, RESULT_COLUMNS } from "./columns.ts";
import type { Database } from "./database.ts";
import { exactPattern, identifier, literal } from "./quote.ts";
import { type Staged, writeParquet } from "./staged.ts";

const FLUSH_CHARACTERS = 2 ** 20;

const SPOOLED_COLUMNS = {
  episode: { ...EPISODE_COLUMNS, observed_at: "timestamptz", position: "bigint" },
  outcome: OUTCOME_FILE_COLUMNS,
};

/** Holds checked events on disk, so that memory does not grow with their number. */
export class EventSpool {
  #lines: Record<Event["type"], string[]> = { episode: [], outcome: [] };
  #characters = 0;

  constructor(private readonly db: Database, private readonly dir: string) {
    Deno.mkdirSync(dir);
  }

  /** Takes an event with its JSON text. Returns true when it is time to `flush`. */
  add(event: Event, text: string, position: number): boolean {
    this.#lines[event.type].push(`{"position":${position},${text.slice(text.indexOf("{") + 1)}\n`);
    return (this.#characters += text.length) > FLUSH_CHARACTERS;
  }

  async flush(): Promise<void> {
    const lines = this.#lines;
    this.#lines = { episode: [], outcome: [] };
    this.#characters = 0;
    await Promise.all(
      Object.entries(lines).map(([type, texts]) =>
        Deno.writeTextFile(this.#path(type), texts.join(""), { append: true })
      ),
    );
  }

  /** Converts the events to Parquet. An episode's only outcome joins its row. */
  async finish(describePosition: (position: number) => string, conflictAdvice: string): Promise<Staged> {
    await this.flush();
    const { db } = this;
    const named = (columns: object): Record<string, string> =>
      Object.fromEntries(Object.keys(columns).map((name) => [name, identifier(name)]));
    await db.run(`
      create temp table spooled_outcomes as select ${outcomeRow(named(OUTCOME_FILE_COLUMNS))} from ${
      this.#scan("outcome")
    };
      create temp view sole_outcomes as
      select episode_id, ${Object.keys(RESULT_COLUMNS).join(", ")} from spooled_outcomes
      anti join (select episode_id from spooled_outcomes where outcome_path = 'actual' group by all having count(*) > 1)
        using (episode_id)
      where outcome_path = 'actual'`);
    const episodes = await writeParquet(
      db,
      join(this.dir, "episodes.parquet"),
      `select ${episodeRow(named({ ...EPISODE_COLUMNS, ...RESULT_COLUMNS }))}
       from ${this.#scan("episode")} left join sole_outcomes using (episode_id)`,
    );
    const outcomes = await writeParquet(
      db,
      join(this.dir, "outcomes.parquet"),
      `from spooled_outcomes anti join
       (select episode_id, 'actual' as outcome_path from ${episodes.scan} where outcome is not null)
       using (episode_id, outcome_path)`,
    );
    const locate = async (episodeId: string): Promise<string[]> => {
      const sql = `select list(position order by position) from ${this.#scan("episode")} where episode_id = $1`;
      return (await db.value<number[]>(sql, [episodeId])).map(describePosition);
    };
    return { episodes, outcomes, locate, conflictAdvice };
  }

  #path(type: string): string {
    return join(this.dir, `${type}.jsonl`);
  }

  #scan(type: Event["type"]): string {
    const columns = Object.entries(SPOOLED_COLUMNS[type]).map(([name, sqlType]) =>
      `${literal(name)}: ${literal(sqlType)}`
    );
    return `read_json(${literal(exactPattern(this.#path(type)))}, format = 'newline_delimited',
      hive_partitioning = false, columns = {${columns.join(", ")}})`;
  }
}
