/**
 * Reads chosen columns of a table in one pass. Only when a cell is bad is the table read again, to say where.
 *
 * @module
 */
import { InputError, messageOf, shown } from "../../errors.ts";
import type { Database } from "../../store/database.ts";
import { literal } from "../../store/quote.ts";
import { type CellReader, CellReaders, showsDecimalComma, type Spellings } from "./cells.ts";
import { findColumn } from "./source.ts";
import { MODEL_SLOT, modelIn, type TableSource } from "./table_source.ts";

const BAD_CELL = "metacog: bad cell";
const NOTATION_SAMPLE = 10_000;

interface Field {
  name: string;
  /** One position, or in a wide table one per model. */
  positions: number[];
  reader(readers: CellReaders): CellReader;
  isNumeric: boolean;
}

export class Selection {
  /** The models of a wide table, each of which makes a row of its own; otherwise empty. */
  readonly models: string[];
  readonly #fields: Field[] = [];
  #cellReaders?: CellReaders;

  /** @param names Every column name that will be added. */
  constructor(
    private readonly db: Database,
    readonly source: TableSource,
    names: string[],
    private readonly spellings: Spellings,
    private readonly note: (message: string) => void,
  ) {
    const patterns = names.filter((name) => name.includes(MODEL_SLOT));
    // A column belongs to the longest pattern that fits it: a_token_conf is not the conf of a model a_token.
    const longestFirst = patterns.toSorted((a, b) => b.length - a.length);
    const found = source.columns.map((column) => longestFirst.map((name) => modelIn(name, column)).find(Boolean));
    this.models = [
      ...new Map(found.filter((model) => model !== undefined).map((model) => [model.toLowerCase(), model])).values(),
    ];
    if (patterns.length > 0 && this.models.length === 0) findColumn(source, patterns[0]!, note);
  }

  /** Adds a column, and returns the name of its value in the query of `read`. */
  add(name: string, reader: Field["reader"], isNumeric = false): string {
    const names = name.includes(MODEL_SLOT)
      ? this.models.map((model) => name.replace(MODEL_SLOT, () => model))
      : [name];
    const positions = names.map((column) => findColumn(this.source, column, this.note));
    return `v${this.#fields.push({ name, positions, reader, isNumeric }) - 1}`;
  }

  /**
   * Gives `use` a query for the checked values, with `model` in a wide table, and with `row` if `isNumbered`.
   * Numbering keeps DuckDB to one thread.
   */
  async read<T>(isNumbered: boolean, use: (query: string) => Promise<T>): Promise<T> {
    const cellReaders = this.#cellReaders ??= new CellReaders(this.spellings, await this.#hasDecimalCommas());
    const readers = this.#fields.map((field) => field.reader(cellReaders));
    const parsed = (withRow: boolean): string =>
      `select *, ${readers.map((reader, index) => `${reader.read(`t${index}`)} as p${index}`)} from (${
        this.#texts(withRow)
      })`;
    const isGood = readers.map(({ allows }, index) => allows?.(`p${index}`) ?? `p${index} is not null`);
    const checked = readers.map(({ isMissing }, index) =>
      `case when ${isGood[index]} then p${index} when ${isMissing(`t${index}`)} then null
        else error('${BAD_CELL}') end as v${index}`
    );
    // A spreadsheet's last row may hold sums, which can pass for a confidence without an outcome.
    const isTotal = `(${readers.map((_, index) => `p${index} is null`).join(" or ")})
      and regexp_full_match(first_cell, '(?i)\\s*((grand |sub)?totals?|sum|average|mean):?\\s*')`;
    try {
      const result = await use(
        `select *, ${checked} from (${parsed(isNumbered)}) where if(${isTotal}, error('${BAD_CELL}'), true)`,
      );
      await this.source.checkShape();
      return result;
    } catch (error) {
      if (!messageOf(error).includes(BAD_CELL)) throw error;
      const faults = readers.map(({ isMissing }, index) =>
        `when not coalesce(${isGood[index]} or ${
          isMissing(`t${index}`)
        }, false) then {field: ${index}, text: t${index}}`
      );
      const fault = await this.db.value<{ row: number; slot: number; field: number; text: string | null }>(
        `select min({row: row, slot: slot, field: fault.field, text: fault.text}) from (
           select *, case when ${isTotal} then {field: -1, text: first_cell} ${faults.join(" ")} end as fault from (${
          parsed(true)
        })
         ) where fault is not null`,
      );
      await this.source.checkShape();
      const where = await this.source.locate(fault.row);
      if (fault.field < 0) {
        throw new InputError(`${where}: ${shown(fault.text)} looks like a row of totals`, "Remove it.");
      }
      const { positions } = this.#fields[fault.field]!;
      const { expectation, advice } = readers[fault.field]!;
      throw new InputError(
        `${where}: ${this.source.columns[positions[fault.slot] ?? positions[0]!]} must be ${expectation}, ` +
          `found ${fault.text?.trim() ? shown(fault.text) : "an empty cell"}`,
        advice,
      );
    }
  }

  /** The file and line of the first and the last row on which `expression` has this value. */
  async locate(expression: string, value: string): Promise<string[]> {
    const rows = await this.read(
      true,
      (query) =>
        this.db.value<number[]>(`select [min(row), max(row)] from (${query}) where ${expression} = $1`, [value]),
    );
    return await Promise.all(rows.map((row) => this.source.locate(row)));
  }

  #texts(withRow: boolean): string {
    const spread = (values: string[]): string => (values.length > 1 ? `unnest([${values}])` : values[0] ?? "null");
    const rows = `select ${withRow ? "row_number() over ()" : "null"} as row, * from (${this.source.scan})`;
    return `select row, c0 as first_cell, ${spread(this.models.map(literal))} as model,
      ${spread(this.models.map((_, slot) => String(slot)))}::integer as slot,
      ${this.#fields.map(({ positions }, index) => `${spread(positions.map((at) => `c${at}`))} as t${index}`)}
      from (${rows})`;
  }

  async #hasDecimalCommas(): Promise<boolean> {
    const cells = this.#fields.flatMap(({ positions, isNumeric }) => (isNumeric ? positions : [])).map((at) =>
      `c${at}`
    );
    return cells.length > 0 && await this.db.value<boolean>(
      `select exists (from (select unnest([${cells}]) as cell from (from (${this.source.scan}) limit ${NOTATION_SAMPLE}))
        where contains(cell, ',') and ${showsDecimalComma("cell")})`,
    );
  }
}
