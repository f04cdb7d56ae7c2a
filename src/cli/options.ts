import { InvalidArgumentError, Option } from "@commander-js/extra-typings";
import type { Format } from "../text/formats.ts";

/** `--store DIR`, for every command that reads or writes episodes. */
export function storeOption(): Option<"--store <dir>", undefined, string, string> {
  return new Option("--store <dir>", "the store's folder").env("METACOG_STORE").default(".metacog" as string)
    .argParser((dir) => {
      // An unset shell variable must not make the working folder a store.
      if (dir === "") throw new InvalidArgumentError("It must name a folder.");
      return dir;
    });
}

export const FORMATS = ["table", "csv", "json", "markdown", "latex", "xlsx"] as const;

/** `--format`, for every command that prints rows. */
export function formatOption() {
  const option = new Option("--format <format>", "how to print rows; send xlsx to a file with >").choices(FORMATS);
  const parseChoice = option.parseArg!;
  return option.default("table" as const).argParser((name): Format => {
    if (name !== "xlsx" || !Deno.stdout.isTerminal()) return parseChoice(name, "table") as Format;
    throw new InvalidArgumentError("A workbook cannot be shown in a terminal. Add > result.xlsx to the command.");
  });
}

/** These formats get every column, unrounded. The others are for reading, and get the main ones. */
export const isForPrograms = (format: Format): boolean => ["csv", "json", "xlsx"].includes(format);

/** `--where SQL`, for every command that reads figures. `withFiltered` applies it. */
export function whereOption(): Option<"--where <sql>"> {
  return new Option("--where <sql>", `only the episodes that meet this condition, such as "difficulty = 'hard'"`);
}

/** `--set FIELD=VALUE`, repeatable. `parseSettings` turns the list into episode fields. */
export function setOption(): Option<"--set <field=value>", undefined, string[], string[]> {
  return new Option(
    "--set <field=value>",
    "give every episode this value, such as model=gpt-4o or tag.split=test (repeatable)",
  )
    .argParser(collect).default([] as string[], "none");
}

/** `--criterion FILE`, once for each task. */
export function criterionOption(): Option<"--criterion <file>", undefined, string[], string[]> {
  return new Option(
    "--criterion <file>",
    "a herness acceptance criterion, which gives its task's outcomes (repeatable)",
  )
    .argParser(collect).default([] as string[], "none");
}

/** `--seed`, for whatever is drawn at random. */
export function seedOption(description: string) {
  return new Option("--seed <n>", description).argParser(wholeNumber).default(1);
}

/** Gathers a repeatable option. */
export function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

/** A parser for a numeric option. `expectation` completes "It must be ...". */
export function numberWhere(expectation: string, isAllowed: (value: number) => boolean): (text: string) => number {
  return (text) => {
    const value = text.trim() === "" ? NaN : Number(text);
    if (!Number.isFinite(value) || !isAllowed(value)) throw new InvalidArgumentError(`It must be ${expectation}.`);
    return value;
  };
}

export const numberFrom = (low: number, high: number): (text: string) => number =>
  numberWhere(`a number from ${low} to ${high}`, (value) => value >= low && value <= high);
export const wholeFrom = (low: number, high: number): (text: string) => number =>
  numberWhere(`a whole number from ${low} to ${high}`, (n) => Number.isInteger(n) && n >= low && n <= high);
export const wholeNumber = numberWhere("a whole number", Number.isSafeInteger);
export const confidenceLevel = numberWhere("above 0.5 and below 1, such as 0.95", (value) => value > 0.5 && value < 1);
export const positiveInteger = numberWhere("a whole number above 0", (value) => Number.isInteger(value) && value > 0);
export const positiveNumber = numberWhere("a number above 0", (value) => value > 0);
export const fraction = numberWhere("a number between 0 and 1", (value) => value > 0 && value < 1);
