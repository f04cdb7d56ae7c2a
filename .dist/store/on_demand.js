import { CREATE_VIEW, definitionsFor } from "./definitions.js";
import { identifier, literal } from "./quote.js";
export class OnDemand {
    connection;
    definitions;
    #created = new Set();
    #inherited;
    constructor(connection, definitions) {
        this.connection = connection;
        this.definitions = definitions;
    }
    /** Creates what `sql` may use. */
    createFor(sql) {
        return this.#create(definitionsFor(sql, this.definitions));
    }
    /** Creates every view, macro and comment, and returns the statements of the inherited comments. */
    createAll() {
        return this.#inherited ??= this.#create(this.definitions).then(() => this.#inheritComments());
    }
    async #create(definitions) {
        const missing = definitions.filter((definition) => !this.#created.has(definition));
        for (const definition of missing)
            this.#created.add(definition);
        // Binding a view as it is created would plan it twice.
        const deferred = ({ name, sql }) => sql.startsWith(CREATE_VIEW) ? sql.replace(CREATE_VIEW + name, "$& with (defer_binding)") : sql;
        if (missing.length)
            await this.connection.run(missing.map(deferred).join("\n"));
    }
    /** A column that many views share is described once, and the others take that comment. */
    async #inheritComments() {
        const views = this.definitions.flatMap(({ name }) => (name && !name.startsWith("_") ? [literal(name)] : []));
        const reader = await this.connection.runAndReadAll(`
      select table_name, column_name,
        first(comment order by comment is null, list_position([${views}], table_name)) over (partition by column_name) as inherited
      from duckdb_columns()
      where table_name in (${views}) and database_name = current_database()
      qualify comment is null and inherited is not null
      order by table_name, column_index`);
        const statements = reader.getRows().map(([view, column, comment]) => `comment on column ${identifier(view)}.${identifier(column)} is ${literal(comment)};`);
        await this.connection.run(statements.join("\n") || "select 1");
        return statements;
    }
}
