/**
 * Creates views and macros on a connection when a query first needs them. A stage becomes a table, so that the queries
 * above it neither plan nor compute it again.
 *
 * @module
 */
import type { DuckDBConnection } from "@duckdb/node-api";
import { CREATE_MACRO, CREATE_VIEW, type Definition, definitionsFor, type Stage, wordsOf } from "./definitions.ts";
import type { KeptStages } from "./kept_stages.ts";
import { identifier, literal } from "./quote.ts";

/** Pulling up projections takes a seventh of a metric's planning, for no gain. */
export const USUAL_PLANNING = "set global disabled_optimizers = 'projection_pullup'";
/** Over few rows, these passes too take longer than they save. */
const QUICK_PLANNING = `set global disabled_optimizers =
  'projection_pullup,cte_inlining,statistics_propagation,common_subexpressions,common_subplan'`;

export class OnDemand {
  readonly #created = new Set<Definition>();
  /** With the statement that stands in for each. */
  readonly #staged = new Map<Definition, string>();
  #isStaging = true;
  #inherited?: Promise<string[]>;
  /** Where stages outlast the connection, if anywhere. */
  kept?: KeptStages;

  constructor(
    private readonly connection: DuckDBConnection,
    private readonly definitions: Definition[],
    private readonly hasFewRows: boolean,
  ) {}

  /** Creates what `sql` may use. */
  async createFor(sql: string): Promise<void> {
    // A path or a sentence in quotes may hold a view's name, which is no reason to compute that view.
    const unquoted = sql.replace(/'[^']*'/g, (text) => (/^'\w+'$/.test(text) ? text : ""));
    const next = (): Definition | undefined =>
      this.#neededBy(unquoted, ({ stage }) => !!stage).find((one) => one.stage && !this.#staged.has(one));
    // One at a time, since a flag may rule out the stages after it.
    for (let definition; this.#isStaging && (definition = next());) await this.#stage(definition);
    await this.declare(sql);
  }

  /** The same without computing a stage. With no `sql`, creates every view and macro. */
  declare(sql = this.definitions.map(({ name }) => name).join(" ")): Promise<void> {
    return this.#create(this.#neededBy(sql, (definition) => this.#staged.has(definition)));
  }

  /** Makes the stages ordinary views again, because something beneath them is about to change. */
  async dropStages({ forGood }: { forGood: boolean }): Promise<void> {
    this.kept = undefined;
    if (forGood) this.#isStaging = false;
    const inUse = [...this.#created].map(({ name }) => name).join(" ");
    for (const definition of this.#staged.keys()) this.#created.delete(definition);
    this.#staged.clear();
    await this.#create(this.#neededBy(inUse, () => false));
  }

  /** The names of the stages, and of all that they are computed from. */
  namesInStages(): string[] {
    const stages = this.definitions.flatMap(({ name, stage }) => (stage ? [name, stage.query] : []));
    return definitionsFor(stages.join(" "), this.definitions, ({ sql }) => sql).map(({ name }) => name!);
  }

  createViews(): Promise<void> {
    return this.#create(this.definitions.filter(({ sql }) => sql.startsWith(CREATE_VIEW)));
  }

  /** Creates every view, macro and comment, and returns the statements of the inherited comments. */
  createAll(): Promise<string[]> {
    return this.#inherited ??= this.#create(this.definitions).then(() => this.#inheritComments());
  }

  #neededBy(sql: string, isGiven: (definition: Definition) => boolean): Definition[] {
    // Once a flag such as _has_late_signals() is known, one of its branches is never read.
    const chosen = (choice: string, flag: string, yes: string, no: string): string => {
      const definition = this.definitions.find(({ name }) => name === flag);
      const sql = definition?.stage ? this.#staged.get(definition) : definition?.sql;
      const value = sql?.match(/\(\) as (true|false);$/)?.[1];
      return value ? `${flag} ${value === "true" ? yes : no}` : choice;
    };
    const textOf = (definition: Definition): string =>
      isGiven(definition) ? "" : definition.sql.replace(/\bif\((\w+)\(\), '(\w+)', '(\w+)'\)/g, chosen);
    return definitionsFor(sql, this.definitions, textOf);
  }

  async #stage(definition: Definition): Promise<void> {
    const [name, { kind, query }] = [definition.name!, definition.stage!];
    let sql;
    if (kind === "macro") {
      await this.createFor(query);
      sql = `${CREATE_MACRO}${name}() as ${(await this.connection.runAndReadAll(query)).getRows()[0]![0]};`;
    } else {
      await this.#fill(`${name}_staged`, name, definition.stage!);
      sql = `${CREATE_VIEW}${name} as from ${name}_staged;`;
    }
    await this.connection.run(sql);
    this.#created.add(definition);
    this.#staged.set(definition, sql);
  }

  async #fill(table: string, name: string, { kind, query }: Stage): Promise<void> {
    const kept = kind === "stage" ? undefined : this.kept;
    if (await kept?.load(table, name)) return;
    const isBySlice = !!kept && kind === "kept stage, by slice";
    await this.createFor(isBySlice ? `${query} _model_digests` : query);
    if (!isBySlice || !await kept.update(table, name, query, this.#slicedInputs(query))) {
      const create = `create or replace temp table ${table} as ${query}`;
      if (!this.hasFewRows) await this.connection.run(create);
      else await this.connection.run(`${QUICK_PLANNING}; ${create}`).finally(() => this.connection.run(USUAL_PLANNING));
    }
    await kept?.save(table, name, isBySlice);
  }

  #slicedInputs(query: string): string[] {
    const sliced = this.definitions.filter(({ stage }) => stage?.kind === "kept stage, by slice");
    return ["_model_rows", "_model_weighted_rows", ...sliced.map(({ name }) => name!)].filter((name) =>
      wordsOf(query).includes(name)
    );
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
