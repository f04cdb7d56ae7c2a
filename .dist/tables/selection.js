/**
 * Reads chosen columns of a table in one pass. Only when a cell is bad is the table read again, to say where.
 *
 * @module
 */
import { InputError, messageOf, shown } from "../errors.js";
import { literal } from "../store/quote.js";
import { CellReaders } from "./cells.js";
import { findDecimalMark } from "./notation.js";
import { findColumn } from "./source.js";
import { MODEL_SLOT, modelIn } from "./table_source.js";
const BAD_CELL = "metacog: bad cell";
export class Selection {
    db;
    source;
    spellings;
    note;
    /** The models of a wide table, each of which makes a row of its own; otherwise empty. */
    models;
    #fields = [];
    #cellReaders;
    /** @param names Every column name that will be added. */
    constructor(db, source, names, spellings, note) {
        this.db = db;
        this.source = source;
        this.spellings = spellings;
        this.note = note;
        const patterns = names.filter((name) => name.includes(MODEL_SLOT));
        // A column belongs to the longest pattern that fits it: a_token_conf is not the conf of a model a_token.
        const longestFirst = patterns.toSorted((a, b) => b.length - a.length);
        const found = source.columns.map((column) => longestFirst.map((name) => modelIn(name, column)).find(Boolean));
        this.models = [
            ...new Map(found.filter((model) => model !== undefined).map((model) => [model.toLowerCase(), model])).values(),
        ];
        if (patterns.length > 0 && this.models.length === 0)
            findColumn(source, patterns[0], note);
    }
    /** Adds a column, and returns the name of its value in the query of `read`. */
    add(name, reader, content = "other") {
        const names = name.includes(MODEL_SLOT)
            ? this.models.map((model) => name.replace(MODEL_SLOT, () => model))
            : [name];
        const positions = names.map((column) => findColumn(this.source, column, this.note));
        return `v${this.#fields.push({ name, positions, reader, content }) - 1}`;
    }
    /**
     * Gives `use` a query for the checked values, with `model` in a wide table, and with `row` if `isNumbered`.
     * Numbering keeps DuckDB to one thread.
     */
    async read(isNumbered, use) {
        const cellReaders = this.#cellReaders ??= new CellReaders({ ...this.spellings, decimal: await this.#decimal() });
        const readers = this.#fields.map((field) => field.reader(cellReaders));
        const refusal = `error('${BAD_CELL}')`;
        const values = readers.map((reader, index) => {
            const value = `coalesce(q${index}, if(${isFine(reader, index)}, r${index}, ${refusal}))`;
            // As a filter, this check would be pushed down, and take a second copy of every reader with it.
            return `${index === 0 ? `if(${this.#isTotal()}, ${refusal}, ${value})` : value} as v${index}`;
        });
        try {
            const result = await use(`select *, ${values} from (${this.#parsed(readers, isNumbered)})`);
            await this.source.checkShape();
            return result;
        }
        catch (error) {
            throw messageOf(error).includes(BAD_CELL) ? await this.#firstFault(readers) : this.source.explain(error);
        }
    }
    /** The file and line of the first and the last row on which `expression` has this value. */
    async locate(expression, value) {
        const rows = await this.read(true, (query) => this.db.value(`select [min(row), max(row)] from (${query}) where ${expression} = $1`, [value]));
        return await Promise.all(rows.map((row) => this.source.locate(row)));
    }
    /** For each field: its text `t`, its quick value `q`, and failing that the value `r` of the full reader. */
    #parsed(readers, withRow) {
        const spread = (values) => (values.length > 1 ? `unnest([${values}])` : values[0] ?? "null");
        const rows = `select ${withRow ? "row_number() over ()" : "null"} as row, * from (${this.source.scan})`;
        const texts = `select row, c0 as first_cell, ${spread(this.models.map(literal))} as model,
      ${spread(this.models.map((_, slot) => String(slot)))}::integer as slot,
      ${this.#fields.map(({ positions }, index) => `${spread(positions.map((at) => `c${at}`))} as t${index}`)}
      from (${rows}) where not ${this.source.isHeader ?? false}`;
        const quick = readers.map((reader, index) => `${reader.quick?.(`t${index}`) ?? null} as q${index}`);
        const full = readers.map(({ read }, index) => `if(q${index} is null and t${index} is not null, ${read(`t${index}`)}, null) as r${index}`);
        return `select *, ${full} from (select *, ${quick} from (${texts}))`;
    }
    /** A spreadsheet's row of sums can pass for a confidence without an outcome. A task may be called "sum". */
    #isTotal() {
        const startsWithLabel = this.#fields.some(({ positions, content }) => content === "label" && positions[0] === 0);
        const words = `(grand |sub)?totals?${startsWithLabel ? "" : "|sum|average|mean"}`;
        const hasGap = this.#fields.map((_, index) => `(q${index} is null and r${index} is null)`).join(" or ");
        return `if(${hasGap}, regexp_full_match(first_cell, '(?i)\\s*(${words}):?\\s*'), false)`;
    }
    async #firstFault(readers) {
        const faults = readers.map((reader, index) => `when q${index} is null and not ${isFine(reader, index)} then {field: ${index}, text: t${index}}`);
        const fault = await this.db.value(`select min({row: row, slot: slot, field: fault.field, text: fault.text[:100]}) from (
         select *, case when ${this.#isTotal()} then {field: -1, text: first_cell} ${faults.join(" ")} end as fault
         from (${this.#parsed(readers, true)})
       ) where fault is not null`).catch((error) => Promise.reject(this.source.explain(error)));
        await this.source.checkShape();
        const where = await this.source.locate(fault.row);
        if (fault.field < 0) {
            return new InputError(`${where}: ${shown(fault.text)} looks like a row of totals`, "Remove it.");
        }
        const { positions } = this.#fields[fault.field];
        const { expectation, advice } = readers[fault.field];
        return new InputError(`${where}: ${this.source.columns[positions[fault.slot] ?? positions[0]]} must be ${expectation}, ` +
            `found ${fault.text?.trim() ? shown(fault.text) : "an empty cell"}`, advice);
    }
    async #decimal() {
        const { scan, scans = [scan], decimal, likelyDecimal } = this.source;
        const known = this.spellings.decimal ?? decimal;
        if (known || !this.#fields.some(({ content }) => content === "number"))
            return known;
        const numeric = this.#fields.filter(({ content }) => content === "number" || content === "fraction");
        const columns = numeric.flatMap(({ positions }) => positions.map((at) => `c${at}`));
        return await findDecimalMark(this.db, scans, columns, likelyDecimal);
    }
}
/** SQL for whether a cell that has no quick value has an allowed one, or stands for none. */
function isFine({ allows, isMissing }, index) {
    return `coalesce(if(r${index} is null, ${isMissing(`t${index}`)}, ${allows?.(`r${index}`) ?? true}), false)`;
}
