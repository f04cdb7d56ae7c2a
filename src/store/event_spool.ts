import { join } from "node:path";
import type { Event } from "../events/schema.ts";
import {
  asGiven,
  EPISODE_COLUMNS,
  episodeRow,
  FIELDS,
  OUTCOME_FILE_COLUMNS,
  outcomeRow,
  RESULT_COLUMNS,
  RUN_FILE_COLUMNS,
  SIGNAL_FILE_COLUMNS,
  signalRow,
} from "./columns.ts";
import type { Database } from "./database.ts";
import { exactPattern, identifier, literal } from "./quote.ts";
import { type ParquetFile, type Staged, type Trait, writeParquet } from "./staged.ts";
import { judge } from "./verdicts.ts";

const RESULT = Object.keys(RESULT_COLUMNS);
const SPOOLED_COLUMNS = {
  episode: {
    ...EPISODE_COLUMNS,
    observed_at: "timestamptz",
    recorded_at: "timestamptz",
    position: "bigint",
    result: `struct(${Object.entries(OUTCOME_FILE_COLUMNS).map(([name, type]) => `${identifier(name)} ${type}`)})`,
  },
  outcome: OUTCOME_FILE_COLUMNS,
  signal: SIGNAL_FILE_COLUMNS,
  run: RUN_FILE_COLUMNS,
  trait: { episode_id: "varchar", trait: "varchar" },
};
const EPISODE = { ...asGiven(EPISODE_COLUMNS), observed_at: "coalesce(observed_at, recorded_at)" };

type Kind = keyof typeof SPOOLED_COLUMNS;
type Spooled = Event & { position: number; result?: Spooled };

/** So many events wait in memory, where an outcome may still join its episode. */
const RUN_EVENTS = 2000;

/** Holds checked events on disk, so that memory does not grow with their number. */
export class EventSpool {
  #run: Spooled[] = [];
  /** The episodes of this run that have no outcome yet. */
  readonly #waiting = new Map<string, Spooled>();
  readonly #texts = { episode: "", outcome: "", signal: "", run: "", trait: "" };
  readonly #kinds = new Set<Kind>();
  readonly #traits = new Set<Trait>();
  #nUnsettled = 0;
  #longestLine = 2 ** 24;
  #hasContested = false;

  constructor(private readonly db: Database, private readonly dir: string) {
    Deno.mkdirSync(dir);
  }

  /** Takes over an event. An outcome joins the line of an episode just before it: a later join would hold them all. */
  add(event: Event, position: number): void {
    // A run is cut before an episode, so that the last one keeps its outcome.
    if (this.#run.length >= (event.type === "episode" ? RUN_EVENTS : 2 * RUN_EVENTS)) this.#flush();
    const spooled = Object.assign(event, { position });
    const isActual = event.type === "outcome" && (event.outcome_path ?? "actual") === "actual";
    const episode = isActual && this.#waiting.get(event.episode_id);
    if (episode) {
      episode.result = spooled;
      this.#waiting.delete(event.episode_id);
    } else this.#run.push(spooled);
    if (event.type !== "episode") return;
    this.#nUnsettled++;
    this.#waiting.set(event.episode_id, spooled);
    if (event.recorded_at && !event.observed_at) this.mark(event.episode_id, "undated");
  }

  mark(episode_id: string, trait: Trait): void {
    this.#traits.add(trait);
    if (trait === "settled") this.#nUnsettled--;
    this.addRow("trait", { episode_id, trait });
  }

  addRow(kind: Kind, row: object): void {
    const line = `${JSON.stringify(row)}\n`;
    this.#kinds.add(kind);
    this.#longestLine = Math.max(this.#longestLine, 3 * line.length);
    if ((this.#texts[kind] += line).length > 2 ** 20) this.#save(kind);
  }

  #save(kind: Kind): void {
    Deno.writeTextFileSync(this.#path(kind), this.#texts[kind], { append: true });
    this.#texts[kind] = "";
  }

  #flush(): void {
    for (const event of this.#run) this.addRow(event.type, event);
    for (const kind of Object.keys(this.#texts) as Kind[]) this.#save(kind);
    this.#run = [];
    this.#waiting.clear();
  }

  /** Leaves out each episode that conflicts with an earlier one under its id, and all later events under that id. */
  async dropContested(): Promise<{ id: string; since: number }[]> {
    this.#flush();
    await this.db.run(`
      create temp table given as
      select ${episodeRow(EPISODE)}, position, hash(${FIELDS}) as digest from ${this.#scan("episode")};
      create temp table first_given as from given qualify position = min(position) over (partition by episode_id)`);
    await judge(this.db, "first_given", Infinity, { traits: await this.#loadTraits() });
    await this.db.run(`
      create temp table contested as
      select episode_id as id, min(position) as since
      from (
        from first_given semi join (from verdicts where verdict = 'conflict') using (episode_id)
        union all
        from given anti join first_given using (episode_id, digest)
      )
      group by id`);
    await this.db.run("drop view changed; drop view superseded; drop view known");
    const contested = await this.db.rows<{ id: string; since: number }>("from contested order by since");
    this.#hasContested = contested.length > 0;
    return contested;
  }

  /** Converts the events to Parquet. */
  async finish(describePosition: (position: number) => string): Promise<Staged> {
    this.#flush();
    const convert = (kind: Kind, row: string): Promise<ParquetFile> =>
      this.#write(kind, `select ${row} from ${this.#scan(kind)}`);
    const files = await this.#withSoleOutcomesOnly(
      await convert("episode", episodeRow({ ...EPISODE, ...asGiven(RESULT_COLUMNS, "result.") })),
      await convert("outcome", outcomeRow(asGiven(OUTCOME_FILE_COLUMNS))),
    );
    const locate = async (episodeId: string): Promise<string[]> => {
      const sql = `select list(position order by position) from ${this.#scan("episode")} where episode_id = $1`;
      return (await this.db.value<number[]>(sql, [episodeId])).map(describePosition);
    };
    return {
      ...files,
      signals: this.#kinds.has("signal") ? await convert("signal", signalRow(asGiven(SIGNAL_FILE_COLUMNS))) : undefined,
      runs: this.#kinds.has("run") ? await convert("run", "*") : undefined,
      traits: await this.#loadTraits(),
      areAllSettled: this.#nUnsettled === 0,
      locate,
      conflictAdvice: "Give each decision an id of its own, and send what comes later as an outcome or signal event.",
    };
  }

  async #loadTraits(): Promise<Set<Trait>> {
    if (this.#traits.size) await this.db.run(`create or replace temp table traits as from ${this.#scan("trait")}`);
    return this.#traits;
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
        `from ${outcomes.scan} union all select ${outcomeRow(asGiven(OUTCOME_FILE_COLUMNS, "result."))}
         from ${marked(this.#scan("episode"))} where result is not null and is_shared`,
      ),
    };
  }

  #write(name: string, query: string): Promise<ParquetFile> {
    return writeParquet(this.db, join(this.dir, `${name}.parquet`), query);
  }

  #path(type: string): string {
    return join(this.dir, `${type}.jsonl`);
  }

  #scan(type: Kind): string {
    const columns = Object.entries(SPOOLED_COLUMNS[type]).map(([name, sqlType]) =>
      `${literal(name)}: ${literal(sqlType)}`
    );
    const events = `read_json(${literal(exactPattern(this.#path(type)))}, format = 'newline_delimited',
      hive_partitioning = false, maximum_object_size = ${this.#longestLine}, columns = {${columns.join(", ")}})`;
    return this.#hasContested && type !== "trait"
      ? `(from ${events} anti join contested on episode_id = id and position >= since)`
      : events;
  }
}
