/**
 * How the text of a cell becomes a value, as SQL. Each reader tries the clean spelling first, because that is
 * nearly every cell, and gives null for text that it cannot read.
 *
 * @module
 */
import { InputError, shown } from "../../errors.ts";
import { EVENT_LIMITS } from "../../events/limits.ts";
import { literal } from "../../store/quote.ts";

export interface CellReader {
  /** SQL for the value of the text `cell`, or null. */
  read(cell: string): string;
  /** SQL for whether a value is allowed. */
  allows?(value: string): string;
  /** SQL for whether text that gave no value stands for none. */
  isMissing(cell: string): string;
  /** Completes "must be ...". */
  expectation: string;
  advice?: string;
}

/** The user's own spellings. They win over the usual ones. */
export interface Spellings {
  true?: string[];
  false?: string[];
  missing?: string[];
}

const USUAL = {
  true: ["true", "t", "yes", "y", "1", "1.0", "1,0", "success", "correct", "right", "pass", "passed"],
  false: ["false", "f", "no", "n", "0", "0.0", "0,0", "failure", "incorrect", "wrong", "fail", "failed"],
  missing: ["", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", "nil", "\\n", "-", "?", "unknown", "missing"],
};

const SPACES = "' ' || chr(9) || chr(10) || chr(160) || chr(8239)";
const trimmed = (cell: string): string => `trim(${cell}, ${SPACES})`;
const folded = (cell: string): string => `nfc_normalize(lower(${trimmed(cell)}))`;
const isBlank = (cell: string): string => `coalesce(${trimmed(cell)}, '') = ''`;
const among = (
  text: string,
  words: string[],
): string => (words.length ? `${text} in (${words.map(literal)})` : "false");

/** The readers of one import. */
export class CellReaders {
  readonly #words: Required<Spellings>;
  readonly #ownMissing: string[];

  /** @param hasDecimalCommas Whether the file is known to write one half as `0,5`. */
  constructor(own: Spellings, private readonly hasDecimalCommas: boolean) {
    const [yes, no, missing] = [own.true, own.false, own.missing]
      .map((words = []) => [...new Set(words.map((word) => word.trim().toLowerCase().normalize()))]) as [
        string[],
        string[],
        string[],
      ];
    const taken = [...yes, ...no, ...missing];
    const twice = taken.find((word, index) => taken.indexOf(word) < index);
    if (twice !== undefined) {
      throw new InputError(`${shown(twice)} is given to more than one of --true, --false and --missing`);
    }
    const free = (words: string[]): string[] => words.filter((word) => !taken.includes(word));
    this.#ownMissing = missing;
    this.#words = {
      true: [...yes, ...free(USUAL.true)],
      false: [...no, ...free(USUAL.false)],
      missing: [...missing, ...USUAL.missing],
    };
  }

  /** An id or a label. Only a blank cell is missing: `NA` may be a name. */
  text(maxLength: number, isRequired: boolean): CellReader {
    return {
      read: (cell) => `if(regexp_full_match(${cell}, '[!-~]+'), ${cell}, nullif(nfc_normalize(${trimmed(cell)}), ''))`,
      allows: (value) => `length(${value}) <= ${maxLength} and not regexp_matches(${value}, '\\p{Cc}')`,
      isMissing: (cell) => (isRequired ? "false" : isBlank(cell)),
      expectation: `${isRequired ? "filled in, with " : ""}one line of at most ${maxLength} characters`,
      advice: "Correct the cell, or name another column: the store holds ids and labels, never prose.",
    };
  }

  /** A number from 0 to `scale`, or a percentage with its sign, as a probability. */
  probability(scale: number): CellReader {
    const decimal = (text: string): string => `try_cast(replace(${text}, ',', '.') as double)`;
    return this.#numeric({
      read: (cell) =>
        `coalesce(${plainNumber(cell)} / ${literal(scale)}, if(suffix(${trimmed(cell)}, '%'),
          ${decimal(trimmed(`${trimmed(cell)}[:-2]`))} / 100,
          ${scale < 1000 ? decimal(trimmed(cell)) : this.#grouped(cell)} / ${literal(scale)}))`,
      allows: (value) => `${value} between 0 and 1`,
      expectation: `a number from 0 to ${scale}`,
      advice: "Declare another range with --scale N (100 for percentages), a score that only orders rows with " +
        "--rank, or a word for no value with --missing WORD.",
    });
  }

  /** Any finite number, a cost or a time (`amount`), or a whole number (`count`). */
  number(kind: "real" | "amount" | "count"): CellReader {
    const isAmount = (value: string): string => `${value} between 0 and ${EVENT_LIMITS.magnitude}`;
    const rules = {
      real: { allows: (value: string) => `isfinite(${value})`, expectation: "a finite number" },
      amount: { allows: isAmount, expectation: "a number that is not negative" },
      count: {
        allows: (value: string) => `${isAmount(value)} and ${value} = trunc(${value})`,
        expectation: "a whole number that is not negative",
      },
    };
    return this.#numeric({
      read: (
        cell,
      ) => (this.hasDecimalCommas ? this.#grouped(cell) : `coalesce(${plainNumber(cell)}, ${this.#grouped(cell)})`),
      ...rules[kind],
      advice: "Write it without a unit, and without a separator that could mark thousands or decimals. " +
        "Declare a word for no value with --missing WORD.",
    });
  }

  /** `success`, `failure` or `mixed`. */
  outcome(): CellReader {
    const lookUp = (text: string): string =>
      `case when ${among(text, this.#words.true)} then 'success' when ${among(text, this.#words.false)} then 'failure'
        when ${text} = 'mixed' then 'mixed' end`;
    const whole = (cell: string): string => `case ${plainNumber(cell)} when 1 then '1' when 0 then '0' end`;
    return {
      read: (cell) =>
        this.#unlessOwnMissing(
          cell,
          `coalesce(${lookUp(cell)}, ${lookUp(folded(cell))}, ${lookUp(`(${whole(cell)})`)})`,
        ),
      isMissing: (cell) => this.#isMissing(cell),
      expectation: "true or false",
      advice: "Say what the word means with --true WORD, --false WORD or --missing WORD.",
    };
  }

  boolean(): CellReader {
    const outcome = this.outcome();
    return { ...outcome, read: (cell) => `(nullif(${outcome.read(cell)}, 'mixed') = 'success')` };
  }

  oneOf(words: readonly string[], isRequired: boolean): CellReader {
    const word = (cell: string): string => `translate(${folded(cell)}, ' -', '__')`;
    return {
      read: (cell) => `if(${among(word(cell), [...words])}, ${word(cell)}, null)`,
      isMissing: (cell) => (isRequired ? "false" : this.#isMissing(cell)),
      expectation: `one of ${words.join(", ")}`,
    };
  }

  /** Any spelling but 01/02/2026, which can be two different days. A time without a zone is taken as UTC. */
  time(): CellReader {
    const formats = ["%d.%m.%Y", "%d %b %Y", "%d %B %Y", "%d-%b-%Y", "%b %d, %Y", "%B %d, %Y"]
      .flatMap((day) => [day, `${day} %H:%M`, `${day} %H:%M:%S`]);
    return {
      read: (cell) =>
        `case when regexp_matches(${cell}, '^\\s*\\d{4}[-/]') then try_cast(${trimmed(cell)} as timestamptz)::timestamp
          when regexp_matches(${cell}, '\\d{4}') then try_strptime(${trimmed(cell)}, [${formats.map(literal)}]) end`,
      isMissing: (cell) => this.#isMissing(cell),
      expectation: "a date whose day and month cannot be confused",
      advice: "Write it as 2026-03-01 or 2026-03-01T12:00:00Z.",
    };
  }

  #numeric(reader: Omit<CellReader, "isMissing">): CellReader {
    return {
      ...reader,
      read: (cell) => this.#unlessOwnMissing(cell, reader.read(cell)),
      isMissing: (cell) => this.#isMissing(cell),
    };
  }

  /** A number with a decimal comma or grouped thousands. `1,234` and `1.234` are read only in the file's own notation. */
  #grouped(cell: string): string {
    const text = `regexp_replace(${trimmed(cell)}, '(\\d)[ \\x{a0}\\x{202f}](\\d{3})', '\\1\\2', 'g')`;
    const has = (pattern: string): string => `regexp_full_match(${text}, '[-+]?${pattern}')`;
    return `try_cast(case
      when ${has(`[1-9]\\d{0,2}${this.hasDecimalCommas ? "\\." : ","}\\d{3}`)} then null
      when ${has("\\d*(,\\d+)?([eE][-+]?\\d+)?")} then replace(${text}, ',', '.')
      when ${has("\\d*\\.\\d*([eE][-+]?\\d+)?")} then ${text}
      when ${has("\\d{1,3}(,\\d{3})+(\\.\\d+)?")} then replace(${text}, ',', '')
      when ${has("\\d{1,3}(\\.\\d{3})+(,\\d+)?")} then replace(replace(${text}, '.', ''), ',', '.')
    end as double)`;
  }

  // A marker such as -1 would otherwise be read as a value.
  #unlessOwnMissing(cell: string, value: string): string {
    return this.#ownMissing.length ? `if(${among(folded(cell), this.#ownMissing)}, null, ${value})` : value;
  }

  #isMissing(cell: string): string {
    return `(${cell} is null or ${among(folded(cell), this.#words.missing)})`;
  }
}

function plainNumber(cell: string): string {
  return `try_cast(${cell} as double)`;
}

/** SQL for whether a cell can only be a number with a decimal comma. */
export function showsDecimalComma(cell: string): string {
  return `regexp_full_match(${trimmed(cell)}, '[-+]?(0?,\\d+|[\\d. ]+,(\\d{1,2}|\\d{4,})|\\d+\\.\\d{3},\\d+) ?%?')`;
}
