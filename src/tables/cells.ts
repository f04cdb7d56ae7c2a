/**
 * How the text of a cell becomes a value, as SQL.
 *
 * @module
 */
import { InputError, shown } from "../errors.ts";
import { EVENT_LIMITS } from "../events/limits.ts";
import { ENDINGS } from "../events/schema.ts";
import { literal } from "../store/quote.ts";
import { type DateOrder, type DecimalMark, numberIn, timeIn, trimmed } from "./notation.ts";

export interface CellReader {
  /** Cheap SQL for the allowed value of a cell in its commonest spellings; null leaves the cell to `read`. */
  quick?(cell: string): string;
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
  decimal?: DecimalMark;
  dates?: DateOrder;
}

type Words = Record<"true" | "false" | "missing", string[]>;

// The last row of true and false is what spreadsheets write in German, French, Spanish, Italian and Portuguese.
// deno-fmt-ignore
const USUAL: Words = {
  true: [
    "true", "1", "t", "yes", "y", "success", "correct", "right", "pass", "passed",
    "wahr", "vrai", "verdadero", "vero", "verdadeiro",
  ],
  false: [
    "false", "0", "f", "no", "n", "failure", "incorrect", "wrong", "fail", "failed",
    "falsch", "faux", "falso",
  ],
  missing: ["", "na", "n/a", "#n/a", "<na>", "nan", "nat", "null", "none", "nil", "\\n", "-", "?", "unknown", "missing"],
};

/** Unlike an empty cell, this says that someone has looked. */
const CANNOT_TELL = ["cannot tell", "cannot_tell", "can't tell", "can’t tell"];

const COMMONEST_OUTCOMES = ["true", "false", "1", "0", "TRUE", "FALSE", "True", "False"];

/** From here on, `1,000` could be a thousand as well as one. */
export const GROUPED_SCALE = 1000;

const folded = (cell: string): string => `nfc_normalize(lower(${trimmed(cell)}))`;
// Most ids need no escaping in a URL, which is quicker to tell than a match.
const isTrimmedAscii = (cell: string): string =>
  `if(url_encode(${cell}) = ${cell}, true, regexp_full_match(${cell}, '[!-~]([ -~]*[!-~])?'))`;
const plainNumber = (cell: string): string => `try_cast(${cell} as double)`;
const eitherMark = (cell: string): string => `nullif(${plainNumber(`replace(${cell}, ',', '.')`)}, 'nan')`;

// DuckDB turns a long `in` list, or `list_contains`, into a join, which would tidy every cell and not only the odd ones.
function among(value: string, list: (string | number)[]): string {
  if (list.length === 0) return "false";
  const entries = list.map(literal);
  return list.length <= 4 ? `${value} in (${entries})` : `(list_position([${entries}], ${value}) is not null)`;
}

/** The readers of one import. */
export class CellReaders {
  readonly #words: Words;
  readonly #ownMissing: string[];

  constructor(private readonly own: Spellings) {
    const tidy = (words: string[] = []): string[] => [
      ...new Set(words.map((word) => word.trim().toLowerCase().normalize())),
    ];
    const [yes, no, missing] = [tidy(own.true), tidy(own.false), tidy(own.missing)];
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
      quick: (cell) => `if(strlen(${cell}) between 1 and ${maxLength} and ${isTrimmedAscii(cell)}, ${cell}, null)`,
      read: (cell) => `nullif(nfc_normalize(${trimmed(cell)}), '')`,
      allows: (value) => `length(${value}) <= ${maxLength} and not regexp_matches(${value}, '\\p{Cc}')`,
      isMissing: (cell) => (isRequired ? "false" : `(${cell} is null or ${trimmed(cell)} = '')`),
      expectation: `${isRequired ? "filled in, with " : ""}one line of at most ${maxLength} characters`,
      advice: "Fill in or shorten the cell, or name a column that holds a short id or label in every row.",
    };
  }

  /** A name, of which a word for no value, such as `n/a`, is none. */
  word(): CellReader {
    const name = this.text(0, false).read;
    return {
      read: (cell) => `if(${this.#isMissing(cell)}, null, ${name(cell)})`,
      isMissing: (cell) => this.#isMissing(cell),
      expectation: "a name",
    };
  }

  /** A number from 0 to `scale`, or a percentage with its sign, as a probability. */
  probability(scale: number): CellReader {
    const allows = (value: string): string => `${value} between 0 and 1`;
    const scaled = (number: string): string => `${this.#unlessMarker(number)} / ${literal(scale)}`;
    const plain = (cell: string): string => scaled(plainNumber(cell));
    return {
      quick: scale < GROUPED_SCALE ? (cell) => `if(${allows(plain(cell))}, ${plain(cell)}, null)` : undefined,
      read: (cell) =>
        `if(suffix(${trimmed(cell)}, '%'), ${this.#unlessMarker(eitherMark(trimmed(`${trimmed(cell)}[:-2]`)))} / 100,
          ${scaled(scale < GROUPED_SCALE ? eitherMark(trimmed(cell)) : numberIn(cell, this.own.decimal))})`,
      allows,
      isMissing: (cell) => this.#isMissing(cell),
      expectation: `a number from 0 to ${scale}`,
      advice: "Declare another range with --scale N (100 for percentages), a score that only orders rows with " +
        "--rank, or a word for no value with --missing WORD.",
    };
  }

  /** Any finite number, a cost or a time (`amount`), or a whole number (`count`). */
  number(kind: "real" | "amount" | "count"): CellReader {
    const isAmount = (value: string): string => `${value} between 0 and ${EVENT_LIMITS.magnitude}`;
    const { allows, expectation } = {
      real: { allows: (value: string) => `isfinite(${value})`, expectation: "a finite number" },
      amount: { allows: isAmount, expectation: "a number that is not negative" },
      count: {
        allows: (value: string) => `${isAmount(value)} and ${value} = trunc(${value})`,
        expectation: "a whole number that is not negative",
      },
    }[kind];
    const { decimal } = this.own;
    const plain = (cell: string): string => this.#unlessMarker(plainNumber(cell));
    const isPlain = (cell: string): string => (decimal === "point" ? "true" : `not contains(${cell}, '.')`);
    return {
      quick: (cell) => `if(${isPlain(cell)} and ${allows(plain(cell))}, ${plain(cell)}, null)`,
      read: (cell) => this.#unlessMarker(numberIn(cell, decimal)),
      allows,
      isMissing: (cell) => this.#isMissing(cell),
      expectation: decimal && kind !== "count" ? `${expectation}, with a decimal ${decimal}` : expectation,
      advice: "Write it without a unit. Say whether 1,200 is above or below 2 with --decimal point or " +
        "--decimal comma, and declare a word for no value with --missing WORD.",
    };
  }

  /** Any finite number, or true and false as 1 and 0. */
  feature(): CellReader {
    const [number, boolean] = [this.number("real"), this.boolean()];
    return {
      ...number,
      read: (cell) => `coalesce(${number.read(cell)}, ${boolean.read(cell)}::double)`,
      expectation: `${number.expectation}, or true or false`,
      advice: `${number.advice} For a label, use --tag.`,
    };
  }

  /** Any text, without its letter case and spacing. `None` may be an answer, so only the user's words stand for none. */
  answer(): CellReader {
    const tidy = (cell: string): string => `regexp_replace(${folded(cell)}, '[\\s\\p{Z}]+', '', 'g')`;
    return {
      read: (cell) => `if(${this.#isOwnMissing(cell)}, null, nullif(${tidy(cell)}, ''))`,
      isMissing: () => "true",
      expectation: "text",
    };
  }

  /** `success`, `failure` or `mixed`. */
  outcome(): CellReader {
    const lookUp = (text: string, yes = this.#words.true, no = this.#words.false): string =>
      `case when ${among(text, yes)} then 'success' when ${among(text, no)} then 'failure' end`;
    const commonest = (words: string[]): string[] =>
      COMMONEST_OUTCOMES.filter((word) => words.includes(word.toLowerCase()));
    // 1.0 is the same word as 1, whatever the user declared that to mean.
    const word = (cell: string): string => `regexp_replace(${folded(cell)}, '^(-?\\d+)[.,]0+(e\\+?0+)?$', '\\1')`;
    return {
      quick: (cell) => lookUp(cell, commonest(this.#words.true), commonest(this.#words.false)),
      read: (cell) =>
        `if(${this.#isOwnMissing(cell)}, null,
          coalesce(${lookUp(folded(cell))}, ${lookUp(word(cell))},
            case when ${folded(cell)} = 'mixed' then 'mixed' when ${
          among(folded(cell), CANNOT_TELL)
        } then 'unknown' end))`,
      isMissing: (cell) => this.#isMissing(cell),
      expectation: "true or false",
      advice: "Say what the word means with --true WORD, --false WORD or --missing WORD.",
    };
  }

  boolean(): CellReader {
    const { read, isMissing, expectation, advice } = this.outcome();
    return {
      read: (cell) => `(nullif(nullif(${read(cell)}, 'mixed'), 'unknown') = 'success')`,
      isMissing,
      expectation,
      advice,
    };
  }

  oneOf(words: readonly string[], isRequired: boolean): CellReader {
    const word = (cell: string): string => `translate(${folded(cell)}, ' -', '__')`;
    return {
      quick: (cell) => `if(${among(cell, [...words])}, ${cell}, null)`,
      read: (cell) => `if(${among(word(cell), [...words])}, ${word(cell)}, null)`,
      isMissing: (cell) => (isRequired ? "false" : this.#isMissing(cell)),
      expectation: `one of ${words.join(", ")}`,
    };
  }

  /** An ending by its name, or true and false for whether the run claimed completion. */
  ending(): CellReader {
    const [named, hasClaimed] = [this.oneOf(ENDINGS, false), this.boolean()];
    return {
      ...named,
      read: (cell) =>
        `coalesce(${named.read(cell)}, case ${
          hasClaimed.read(cell)
        } when true then 'done' when false then 'stopped' end)`,
      expectation: `${named.expectation}, or true or false`,
    };
  }

  /** A date or a time. One without a zone is taken as UTC. */
  time(): CellReader {
    return {
      read: (cell) => timeIn(cell, this.own.dates),
      isMissing: (cell) => this.#isMissing(cell),
      expectation: `a date ${this.own.dates ? `in ${this.own.dates} order` : "whose day and month cannot be confused"}`,
      advice: "Write it as 2026-03-01 or 2026-03-01T12:00:00Z, or say how to read 01/03/2026 with " +
        "--dates day-first or --dates month-first.",
    };
  }

  /** The user's words for no value that are numbers, such as -1. They also stand for -1.0. */
  get #markers(): number[] {
    return this.#ownMissing.filter(Boolean).map((word) => Number(word.replace(",", ".").replace(/%$/, "")))
      .filter(Number.isFinite);
  }

  #unlessMarker(number: string): string {
    return this.#markers.length ? `if(${among(number, this.#markers)}, null, ${number})` : number;
  }

  #isOwnMissing(cell: string): string {
    const isMarker = `coalesce(${among(eitherMark(`rtrim(${trimmed(cell)}, '%')`), this.#markers)}, false)`;
    return `(${among(folded(cell), this.#ownMissing)} or ${isMarker})`;
  }

  #isMissing(cell: string): string {
    return `case when ${cell} is null or ${cell} = 'NA' then true
      else ${among(folded(cell), this.#words.missing)} or ${this.#isOwnMissing(cell)} end`;
  }
}
