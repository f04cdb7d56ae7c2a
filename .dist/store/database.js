/**
 * The one place that opens DuckDB.
 *
 * @module
 */
import { tmpdir, totalmem } from "node:os";
import { join } from "node:path";
import process from "node:process";
import { DuckDBInstance, listValue } from "@duckdb/node-api";
import { toCell } from "./cells.js";
import { definitionsFor, sqlDefinitions, wordsOf } from "./definitions.js";
import { isWorthKeeping, keepTallies, KEPT_NAMES, prepareTallies, rowsIn } from "./kept_tallies.js";
import { EPISODES_FILE } from "./layout.js";
import { OnDemand } from "./on_demand.js";
import { readSnapshot } from "./snapshot.js";
import { storeDefinitions } from "./stored_views.js";
// A query with such a token can reach a view without naming it.
const CATALOGUE_WORDS = ["information_schema", "show", "pragma", "export"];
const CATALOGUE_PREFIXES = ["duckdb_", "pg_", "sqlite_"];
const readsCatalogue = (word) => CATALOGUE_WORDS.includes(word) || CATALOGUE_PREFIXES.some((prefix) => word.startsWith(prefix));
// What may stand before the name in a statement that creates, drops or renames something.
const BEFORE_TARGET = ["view", "table", "macro", "function", "exists", "to", "main", "temp", "memory"];
const SMALL_STORE = { name: "_is_small_store", sql: "create or replace macro _is_small_store() as true;" };
/** A connection on which the views of `sql/` exist over one snapshot of a store. */
export class Database {
    instance;
    connection;
    snapshot;
    #views;
    #asides = [];
    #defining = Promise.resolve();
    #tallies;
    /** The condition by which `applyWhere` has narrowed the views, if it has. */
    where;
    constructor(instance, connection, snapshot) {
        this.instance = instance;
        this.connection = connection;
        this.snapshot = snapshot;
        this.#views = new OnDemand(connection, [
            ...storeDefinitions(snapshot, "snapshot"),
            ...sqlDefinitions().map((one) => (one.name === SMALL_STORE.name && rowsIn(snapshot.batches) < 2 ** 26 ? SMALL_STORE : one)),
        ]);
        this.#tallies = isWorthKeeping(snapshot) ? "keepable" : "computed";
    }
    /** Runs statements for their effect. */
    async run(sql, values) {
        await this.define(sql);
        await this.connection.run(sql, bound(values));
    }
    /** The result of the last statement. */
    async table(sql, values) {
        await this.define(sql);
        const reader = await this.connection.runAndReadAll(sql, bound(values));
        return { columns: reader.deduplicatedColumnNames(), rows: reader.getRows().map((row) => row.map(toCell)) };
    }
    /** The result of the last statement, as objects. */
    async rows(sql, values) {
        const { columns, rows } = await this.table(sql, values);
        return rows.map((row) => Object.fromEntries(columns.map((name, index) => [name, row[index]])));
    }
    /** The first cell of the result, or null if it has no rows. */
    async value(sql, values) {
        return ((await this.table(sql, values)).rows[0]?.[0] ?? null);
    }
    /** Creates the views and macros that `sql` may use. */
    define(sql) {
        return this.#defining = this.#defining.catch(() => { }).then(async () => {
            const isOpenEnded = wordsOf(sql).some(readsCatalogue) && (await this.#tokens(sql)).some(readsCatalogue);
            // The tallies are loaded on a connection of their own, meanwhile.
            const loading = await this.#needsTallies(sql) && this.aside(this.snapshot, prepareTallies);
            await (isOpenEnded ? this.#views.createAll() : this.#views.createFor(sql));
            if (loading)
                await this.#useTallies(await loading);
        });
    }
    /** Creates every view, macro and comment, and returns the statements of the comments that columns inherit. */
    defineAll() {
        const done = this.#defining.then(() => this.#views.createAll());
        this.#defining = done;
        return done;
    }
    /** Computes the tallies afresh from now on. */
    async ignoreKeptTallies() {
        const own = this.#views.definitions.filter(({ name }) => wordsOf(KEPT_NAMES).includes(name));
        if (this.#tallies === "kept")
            await this.connection.run(own.map(({ sql }) => sql).join("\n"));
        this.#tallies = "computed";
    }
    /** Runs `work` on another connection, with views and tables of its own. It sees this one's under `memory`. */
    aside(snapshot, work) {
        const catalog = `_aside_${crypto.randomUUID().slice(0, 8)}`;
        const done = this.instance.connect().then(async (connection) => {
            try {
                await connection.run(`attach ':memory:' as ${catalog}; use ${catalog}`);
                const db = new Database(this.instance, connection, snapshot);
                await db.ignoreKeptTallies();
                return await work(db);
            }
            finally {
                connection.closeSync();
            }
        });
        this.#asides.push(done.catch(() => { }));
        return done;
    }
    async close() {
        await Promise.all(this.#asides);
        this.connection.closeSync();
        this.instance.closeSync();
    }
    async #needsTallies(sql) {
        if (this.#tallies === "computed")
            return false;
        const namesFor = (text) => definitionsFor(text, this.#views.definitions).map(({ name }) => name);
        // Kept tallies know nothing of a view beneath them that has been replaced, as --where does.
        if (wordsOf(sql).some((word) => ["create", "drop", "alter"].includes(word))) {
            const [tokens, beneath] = [await this.#tokens(sql), namesFor(KEPT_NAMES)];
            if (tokens.some((token, at) => beneath.includes(token) && BEFORE_TARGET.includes(tokens[at - 1]))) {
                await this.ignoreKeptTallies();
            }
        }
        return this.#tallies === "keepable" && namesFor(sql).includes("_model_tallies");
    }
    async #useTallies(prepared) {
        if (!prepared)
            return await this.ignoreKeptTallies();
        await this.#views.createFor(KEPT_NAMES);
        await this.connection.run(prepared.statements);
        this.#tallies = "kept";
        if (prepared.isNew)
            void this.aside(this.snapshot, keepTallies);
    }
    /** The names and keywords of `sql`, in lower case. */
    async #tokens(sql) {
        const reader = await this.connection.runAndReadAll("select word from sql_tokenize($1) where token_type not in ('COMMENT', 'STRING_LITERAL')", [sql]);
        return wordsOf(reader.getRows().join(" "));
    }
}
/** Runs `work` on the store as it is now. */
export function withStore(dir, work) {
    return Promise.resolve(dir).then(readSnapshot).then((snapshot) => withSnapshot(snapshot, {}, work));
}
/** Runs `work` without a store, for reading other files. */
export function withDatabase(work) {
    return withSnapshot({ dir: "", batches: [], hash: null }, {}, work);
}
/** Runs `work` on a snapshot, with DuckDB settings of its own. */
export async function withSnapshot(snapshot, settings, work) {
    const memoryLimit = Deno.env.get("METACOG_MEMORY");
    const instance = await DuckDBInstance.create(":memory:", {
        autoinstall_known_extensions: "false",
        autoload_known_extensions: "false",
        temp_directory: join(tmpdir(), `metacog-${crypto.randomUUID()}`),
        ...(snapshot.batches.length ? { memory_limit: `${defaultMemory(snapshot)}B` } : {}),
        ...settings,
        ...(memoryLimit ? { memory_limit: memoryLimit } : {}),
    });
    const db = new Database(instance, await instance.connect(), snapshot);
    try {
        // A metric scans each batch several times.
        await db.connection.run("set global TimeZone = 'UTC'; set global parquet_metadata_cache = true");
        return await work(db);
    }
    finally {
        await db.close();
    }
}
/** Left alone, DuckDB holds on to every step of a long query until memory is full. Past this, it spills to disk. */
function defaultMemory({ batches }) {
    const episodes = batches.reduce((total, { files }) => total + (files[EPISODES_FILE]?.rows ?? 0), 0);
    return Math.floor(Math.min(Math.max(1e9, 1000 * episodes), 0.8 * (process.constrainedMemory() || totalmem()), 0.8 * totalmem()));
}
function bound(values) {
    const convert = (value) => (Array.isArray(value) ? listValue(value.map(convert)) : value);
    if (!values || Array.isArray(values))
        return values?.map(convert);
    return Object.fromEntries(Object.entries(values).map(([name, value]) => [name, convert(value)]));
}
