import { join } from "node:path";
import { EPISODE_COLUMNS, episodeRow, FIELDS, OUTCOME_FILE_COLUMNS, outcomeRow, RESULT_COLUMNS, SIGNAL_FILE_COLUMNS, signalRow, } from "./columns.js";
import { exactPattern, identifier, literal } from "./quote.js";
import { writeParquet } from "./staged.js";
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
const columnsOf = (columns, prefix = "") => Object.fromEntries(Object.keys(columns).map((name) => [name, prefix + identifier(name)]));
/** So many events wait in memory, where an outcome may still join its episode. */
const RUN_EVENTS = 2000;
/** Holds checked events on disk, so that memory does not grow with their number. */
export class EventSpool {
    db;
    dir;
    #run = [];
    /** The episodes of this run that have no outcome yet. */
    #waiting = new Map();
    #hasContested = false;
    constructor(db, dir) {
        this.db = db;
        this.dir = dir;
        Deno.mkdirSync(dir);
    }
    /** Takes over an event. An outcome joins the line of an episode just before it: a later join would hold them all. */
    add(event, position) {
        // A run is cut before an episode, so that the last one keeps its outcome.
        if (this.#run.length >= (event.type === "episode" ? RUN_EVENTS : 2 * RUN_EVENTS))
            this.#flush();
        const spooled = Object.assign(event, { position });
        const isActual = event.type === "outcome" && (event.outcome_path ?? "actual") === "actual";
        const episode = isActual && this.#waiting.get(event.episode_id);
        if (episode) {
            episode.result = spooled;
            this.#waiting.delete(event.episode_id);
        }
        else
            this.#run.push(spooled);
        if (event.type === "episode")
            this.#waiting.set(event.episode_id, spooled);
    }
    #flush() {
        const texts = { episode: "", outcome: "", signal: "" };
        for (const event of this.#run)
            texts[event.type] += `${JSON.stringify(event)}\n`;
        for (const [type, text] of Object.entries(texts))
            Deno.writeTextFileSync(this.#path(type), text, { append: true });
        this.#run = [];
        this.#waiting.clear();
    }
    /** Leaves out each episode that differs from an earlier one with its id, and all later events under that id. */
    async dropContested() {
        this.#flush();
        await this.db.run(`
      create temp table contested as
      with given as (
        select episode_id, position, hash(${FIELDS}) as digest
        from (select ${episodeRow(columnsOf(EPISODE_COLUMNS))}, position from ${this.#scan("episode")})
      ),
      held as (
        select episode_id, hash(${FIELDS}) as digest from _episode_history semi join given using (episode_id)
        where not is_undone
      ),
      accepted as (
        from held
        union all
        select episode_id, arg_min(digest, position) from given anti join held using (episode_id) group by episode_id
      )
      select episode_id as id, min(position) as since from given anti join accepted using (episode_id, digest) group by id`);
        const contested = await this.db.rows("from contested order by since");
        this.#hasContested = contested.length > 0;
        return contested;
    }
    /** Converts the events to Parquet. */
    async finish(describePosition, conflictAdvice) {
        this.#flush();
        const convert = (type, row) => this.#write(type, `select ${row} from ${this.#scan(type)}`);
        const files = await this.#withSoleOutcomesOnly(await convert("episode", episodeRow({ ...columnsOf(EPISODE_COLUMNS), ...columnsOf(RESULT_COLUMNS, "result.") })), await convert("outcome", outcomeRow(columnsOf(OUTCOME_FILE_COLUMNS))));
        const signals = await convert("signal", signalRow(columnsOf(SIGNAL_FILE_COLUMNS)));
        const locate = async (episodeId) => {
            const sql = `select list(position order by position) from ${this.#scan("episode")} where episode_id = $1`;
            return (await this.db.value(sql, [episodeId])).map(describePosition);
        };
        return { ...files, signals, locate, conflictAdvice };
    }
    /** An outcome in a row has no position, and makes copies of an episode differ. So it stays only if both are unique. */
    async #withSoleOutcomesOnly(episodes, outcomes) {
        const shared = await this.db.value(`
      create temp table shared_ids as
      select hash(episode_id) as id_hash from (
        select episode_id, outcome is not null as is_joined from ${episodes.scan}
        union all
        select episode_id, false from ${outcomes.scan} where outcome_path = 'actual'
      )
      group by id_hash having count(*) > 1 and bool_or(is_joined)`);
        if (shared === 0)
            return { episodes, outcomes };
        const marked = (scan) => `(select *, hash(episode_id) in (from shared_ids) as is_shared from ${scan})`;
        return {
            episodes: await this.#write("bare-episodes", `select * exclude (is_shared) replace (${RESULT.map((name) => `if(is_shared, null, ${name}) as ${name}`)})
         from ${marked(episodes.scan)}`),
            outcomes: await this.#write("all-outcomes", `from ${outcomes.scan} union all select ${outcomeRow(columnsOf(OUTCOME_FILE_COLUMNS, "result."))}
         from ${marked(this.#scan("episode"))} where result is not null and is_shared`),
        };
    }
    #write(name, query) {
        return writeParquet(this.db, join(this.dir, `${name}.parquet`), query);
    }
    #path(type) {
        return join(this.dir, `${type}.jsonl`);
    }
    #scan(type) {
        const columns = Object.entries(SPOOLED_COLUMNS[type]).map(([name, sqlType]) => `${literal(name)}: ${literal(sqlType)}`);
        const events = `read_json(${literal(exactPattern(this.#path(type)))}, format = 'newline_delimited',
      hive_partitioning = false, columns = {${columns.join(", ")}})`;
        return this.#hasContested
            ? `(from ${events} anti join contested on episode_id = id and position >= since)`
            : events;
    }
}
