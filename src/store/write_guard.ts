/**
 * Keeps an analyst's SQL from writing into the store. DuckDB can deny a folder, but cannot make one read-only, so the
 * places that a statement would write to are worked out first: its tokenizer finds them and its binder evaluates them.
 *
 * @module
 */
import { Buffer } from "node:buffer";
import { homedir } from "node:os";
import { InputError } from "../errors.ts";
import { followLinks, holds } from "../text/paths.ts";
import type { Database } from "./database.ts";
import { refuseIfRecords } from "./protected_paths.ts";

interface Token {
  /** In lower case, without quotes. */
  word: string;
  /** As written, up to the next token. */
  text: string;
  type: string;
  /** How many brackets are open around it. */
  depth: number;
}

// Besides `copy`, these create files where they are told to.
const STATEMENTS = ["attach", "export"];
const FUNCTIONS = ["enable_logging", "enable_profiling"];
const SETTINGS = ["log_query_path", "profile_output", "profiling_output", "secret_directory", "temp_directory"];

const BEFORE_VALUE = new Set(["=", ":=", "=>", ":", "to", "attach", "database", "exists"]);

/** Throws if the statement would create, change or delete a file in the store. Reading its files stays allowed. */
export async function refuseWritesToStore(db: Database, statement: string): Promise<void> {
  const tokens = await tokenize(db, statement);
  const names = tokens.filter(({ type }) => type !== "STRING_LITERAL").map(({ word }) => word);
  const verb = names.find((name) => !["explain", "analyze", "analyse", "(", ")"].includes(name)) ?? "";
  const writers = [...FUNCTIONS, ...["set", "pragma"].includes(verb) ? SETTINGS : []];
  if (STATEMENTS.includes(verb) || names.some((name) => writers.includes(name))) {
    for (const path of await valuesIn(db, tokens)) await refuseIfInStore(db, path);
  }
  for (const [index, { word, type }] of tokens.entries()) {
    if (word === "copy" && type === "KEYWORD") await checkCopy(db, enclosed(tokens, index + 1));
  }
}

async function checkCopy(db: Database, clause: Token[]): Promise<void> {
  const direction = clause.findIndex(({ word, type, depth }) =>
    depth === clause[0]!.depth && type === "KEYWORD" && ["to", "from"].includes(word)
  );
  if (clause[direction]?.word !== "to") return;
  const rest = clause.slice(direction + 1);
  const end = rest.findIndex(({ text, word, depth }, index) =>
    index > 0 && depth === rest[0]!.depth && (text.startsWith("(") || word === "with")
  );
  const [target, options] = end < 0 ? [rest, []] : [rest.slice(0, end), rest.slice(end)];
  const path = await db.value<string | null>("select json_serialize_plan($1::varchar) ->> '$.plans[0].file_path'", [
    `copy (select 1) to ${textOf(target)}`,
  ]);
  if (path === null) {
    throw new InputError("it is not clear where this copy would write", "Write: copy (QUERY) to 'FILE' (OPTIONS).");
  }
  await refuseIfInStore(db, path);
  // An option such as filename_pattern may lead from the folder into the store.
  for (const value of await valuesIn(db, options)) await refuseIfInStore(db, `${path}/${value}`);
  if (options.some(({ word }) => word === "overwrite") && db.snapshot.dir) {
    if (holds(await resolved(db, path), followLinks(db.snapshot.dir))) {
      throw new InputError(`overwrite would empty ${path}, which holds the store`, "Copy to a folder of its own.");
    }
  }
}

async function refuseIfInStore(db: Database, path: string): Promise<void> {
  const real = await resolved(db, path);
  if (db.snapshot.dir && holds(followLinks(db.snapshot.dir), real)) {
    throw new InputError(`${path} is inside the store, which SQL may only read`, "Write to a place outside it.");
  }
  refuseIfRecords(real);
}

/** A path as DuckDB would open it. */
async function resolved(db: Database, path: string): Promise<string> {
  const home = await db.value<string>("select current_setting('home_directory')") || homedir();
  return followLinks(path.replace(/^file:(\/\/(localhost)?)?(?=\/)/, "").replace(/^~/, () => home));
}

/** The text of every string among the tokens, and of every expression that is given as a value. */
async function valuesIn(db: Database, tokens: Token[]): Promise<string[]> {
  const values: string[] = [];
  for (const [index, token] of tokens.entries()) {
    const expressions = token.type === "STRING_LITERAL" ? [token.text] : [];
    if (BEFORE_VALUE.has(token.word) && token.type !== "STRING_LITERAL") {
      const rest = enclosed(tokens, index + 1);
      const end = rest.findIndex(({ word, depth }, place) =>
        depth === token.depth &&
        ([",", "as", "}"].includes(word) || (word === "(" && rest[place - 1]?.type === "STRING_LITERAL"))
      );
      expressions.push(textOf(end < 0 ? rest : rest.slice(0, end)));
      // A setting takes a name in double quotes for text.
      if (rest[0]?.text.startsWith('"')) values.push(rest[0].text.trim().slice(1, -1));
    }
    for (const expression of expressions) {
      const value = await db.value<string | null>(`select (${expression}\n)::varchar`).catch(() => null);
      if (value) values.push(value);
    }
  }
  return values;
}

async function tokenize(db: Database, statement: string): Promise<Token[]> {
  const sql = "select start, token_type::varchar as type from sql_tokenize($1)";
  const found = (await db.connection.runAndReadAll(sql, [statement])).getRows();
  const bytes = Buffer.from(statement);
  let open = 0;
  return found.flatMap(([start, type], index) => {
    const text = bytes.toString("utf8", Number(start), Number(found[index + 1]?.[0] ?? bytes.length));
    const word = text.trim().toLowerCase();
    if (type === "COMMENT") return [];
    const depth = word === "(" ? open++ : word === ")" ? --open : open;
    return { word: word.replaceAll('"', ""), text, type: String(type), depth };
  });
}

/** The tokens from `start` up to the bracket that closes around them. */
function enclosed(tokens: Token[], start: number): Token[] {
  const rest = tokens.slice(start);
  const end = rest.findIndex(({ depth }) => depth < rest[0]!.depth);
  return end < 0 ? rest : rest.slice(0, end);
}

const textOf = (tokens: Token[]): string => tokens.map(({ text }) => text).join("");
