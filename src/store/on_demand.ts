/**
 * Creates views and macros on a connection when a query first needs them.
 *
 * @module
 */
import type { DuckDBConnection } from "@duckdb/node-api";
import { CREATE_VIEW, type Definition, definitionsFor } from "./definitions.ts";
import { identifier, literal } from "./quote.ts";

export class OnDemand {
  readonly #created = new Set<Definition>();
  #inherited?: Promise<string[]>;

  constructor(private readonly connection: DuckDBConnection, readonly definitions: Definition[]) {}

  /** Creates what `sql` may use. */
  createFor(sql: string): Promise<void> {
    return this.#create(definitionsFor(sql, this.definitions));
  }

  /** Creates every view, macro and comment, and returns the statements of the inherited comments. */
  createAll(): Promise<string[]> {
    return this.#inherited ??= this.#create(this.definitions).then(() => this.#inheritComments());
  }

  async #create(definitions: Definition[]): Promise<void> {
    const missing = definitions.filter((definition) => !this.#created.has(definition));
    for (const definition of missing) this.#created.add(definition);
    // Binding a view as it is created would plan it twice.
    const deferred = ({ name, sql }: Definition): string =>
      sql.startsWith(CREATE_VIEW) ? sql.replace(CREATE_VIEW + name, "$& with (defer_binding)") : sql;
    if (missing.length) await this.connection.run(missing.map(deferred).join("\n"));
  }

  /** A column that many views share is described once, and the others take that comment. */
  async #inheritComments(): Promise<string[]> {
    const views = this.definitions.flatMap(({ name }) => (name && !name.startsWith("_") ? [literal(name)] : []));
    const reader = await this.connection.runAndReadAll(`
      select table_name, column_name,
        first(comment order by comment is null, list_position([${views}], table_name)) over (partition by column_name) as inherited
      from duckdb_columns()
      where table_name in (${views}) and database_name = current_database()
      qualify comment is null and inherited is not null
      order by table_name, column_index`);
    const statements = (reader.getRows() as [string, string, string][]).map(([view, column, comment]) =>
      `comment on column ${identifier(view)}.${identifier(column)} is ${literal(comment)};`
    );
    await this.connection.run(statements.join("\n") || "select 1");
    return statements;
  }
}
