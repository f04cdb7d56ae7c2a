/**
 * Reads JSON and JSON Lines within stated limits, with errors that name the file and line.
 *
 * @module
 */
import { InputError, messageOf, shown } from "../errors.ts";
import { COMPRESSED, unpacked } from "./compressed.ts";

export const FILE_LIMITS = {
  /** A file that is parsed as one JSON value. */
  documentBytes: 256 * 2 ** 20,
  /** One line of another system's log, which may hold prompts and replies. */
  lineBytes: 64 * 2 ** 20,
  nesting: 200,
} as const;

const PIECE_BYTES = 2 ** 19;

/** One line that is not blank. The first line of a file is number 1. */
export interface Line {
  text: string;
  number: number;
}

/** How a path appears in messages. */
export function displayName(path: string): string {
  return path === "-" ? "stdin" : path;
}

/** Opens a file for reading, or says why not. */
export async function openInput(path: string): Promise<Deno.FsFile> {
  try {
    if ((await Deno.stat(path)).isDirectory) throw new InputError(`${path} is a folder, not a file`);
    return await Deno.open(path);
  } catch (error) {
    if (error instanceof InputError) throw error;
    if (error instanceof Deno.errors.NotFound) throw new InputError(`${path}: no such file`, "Check the path.");
    throw new InputError(`${path} cannot be read: ${messageOf(error)}`);
  }
}

/** A whole text file, without its byte-order mark. */
export async function readText(path: string): Promise<string> {
  let text = "";
  for await (const piece of textPieces(path)) {
    text += piece;
    if (text.length > FILE_LIMITS.documentBytes) {
      throw new InputError(`${path} is over the limit of ${FILE_LIMITS.documentBytes / 2 ** 20} MiB`, "Split it.");
    }
  }
  return text;
}

/** A file that holds one JSON value. */
export async function readJson(path: string): Promise<unknown> {
  return parseJson(await readText(path), displayName(path));
}

/** The values of a JSON Lines file, each with its `file:line`. */
export async function* readJsonLines(path: string): AsyncGenerator<{ value: unknown; where: string }> {
  for await (const lines of readLineGroups(path)) {
    for (const line of lines) {
      const where = `${displayName(path)}:${line.number}`;
      yield { value: parseJson(line.text, where), where };
    }
  }
}

/**
 * The lines of a file (`-` is stdin), many at a time, because a promise per line costs more than parsing it.
 *
 * @param onSkip If given, it hears of each line that is too long or is not text, and reading goes on.
 */
export async function* readLineGroups(
  path: string,
  maxBytes: number = FILE_LIMITS.lineBytes,
  onSkip?: (message: string) => void,
): AsyncGenerator<Line[]> {
  const splitter = new LineSplitter(displayName(path), maxBytes, onSkip);
  for await (const piece of textPieces(path, { isStrict: !onSkip })) yield splitter.push(piece);
  const last = splitter.push("\n");
  if (last.length) yield last;
}

/** Cuts text that arrives in pieces into numbered lines. The parameters are those of `readLineGroups`. */
export class LineSplitter {
  #number = 0;
  #unfinished = "";

  constructor(
    private readonly name: string,
    private readonly maxBytes: number,
    private readonly onSkip?: (message: string) => void,
  ) {}

  /** The lines that this piece completes. */
  push(piece: string): Line[] {
    if (!this.onSkip) this.#isUsable(this.#unfinished, this.#number + 1);
    const texts = piece.split("\n");
    // Of a line that is already too long, no more is kept.
    texts[0] = this.#unfinished.length > this.maxBytes ? this.#unfinished : this.#unfinished + texts[0];
    this.#unfinished = texts.pop()!;
    const lines: Line[] = [];
    for (const text of texts) {
      if (this.#isUsable(text, ++this.#number) && /\S/.test(text)) lines.push({ text, number: this.#number });
    }
    return lines;
  }

  /** The last line, if only its line break is missing: no JSON object is the beginning of a longer one. */
  takeWholeObject(): Line[] {
    const line = { text: this.#unfinished, number: this.#number + 1 };
    try {
      if (!line.text.endsWith("}") || !JSON.parse(line.text)) return [];
    } catch {
      return [];
    }
    this.#unfinished = "";
    return this.#isUsable(line.text, line.number) ? [line] : [];
  }

  /** Reports a last line that will not be finished. */
  abandon(): void {
    if (/\S/.test(this.#unfinished)) this.onSkip?.(`${this.name}:${this.#number + 1}: the line is not finished`);
  }

  #isUsable(text: string, number: number): boolean {
    const isLong = text.length > this.maxBytes;
    if (!isLong && !(this.onSkip && text.includes("\ufffd"))) return true;
    const message = `${this.name}:${number}: the line is ${
      isLong ? `over the limit of ${this.maxBytes} bytes` : "not UTF-8 text"
    }`;
    if (!this.onSkip) throw new InputError(message, "JSON Lines holds one record on each line.");
    this.onSkip(message);
    return false;
  }
}

/** `JSON.parse` within the nesting limit, with an error that says where. */
export function parseJson(text: string, where: string): unknown {
  if (isNestedTooDeeply(text)) {
    throw new InputError(`${where}: JSON is nested beyond the limit of ${FILE_LIMITS.nesting} levels`);
  }
  try {
    return JSON.parse(text);
  } catch (error) {
    if (/^\s*[[{]\s*$/.test(text)) {
      throw new InputError(
        `${where}: the JSON stops after its opening bracket`,
        "JSON Lines holds one whole object on each line. `jq -c '.[]' FILE` turns a JSON array into that.",
      );
    }
    const reason = messageOf(error);
    const position = Number(/position (\d+)/.exec(reason)?.[1]);
    if (/end of JSON/.test(reason) || position >= text.trimEnd().length) {
      throw new InputError(`${where}: the JSON is cut off`, "Wait until the file is complete, or copy it again.");
    }
    throw new InputError(`${where}: not valid JSON (${reason.replace(/\s+/g, " ")})`);
  }
}

function isNestedTooDeeply(text: string): boolean {
  // Short text cannot nest deeply enough to do harm, and most lines are short.
  if (text.length < 2048) return false;
  let depth = 0;
  let isInString = false;
  for (let index = 0; index < text.length; index++) {
    const character = text[index];
    if (isInString) {
      if (character === "\\") index++;
      else if (character === '"') isInString = false;
    } else if (character === '"') isInString = true;
    else if (character === "]" || character === "}") depth--;
    else if ((character === "[" || character === "{") && ++depth > FILE_LIMITS.nesting) return true;
  }
  return false;
}

/**
 * The one place where a file's encoding is chosen. A byte-order mark, which Excel and PowerShell write, wins over
 * `encoding`. With `isStrict`, bytes that are not in that encoding throw.
 */
export function decoderFor(start: Uint8Array, isStrict: boolean, encoding: string = "utf-8"): TextDecoder {
  return new TextDecoder(markedEncoding(start) ?? encoding, { fatal: isStrict });
}

/** The encoding that a byte-order mark names. A pipe's first piece may hold only part of the mark. */
export function markedEncoding(start: Uint8Array): string | undefined {
  const marks = { "utf-8": [0xef, 0xbb, 0xbf], "utf-16le": [0xff, 0xfe], "utf-16be": [0xfe, 0xff] };
  return Object.entries(marks).find(([, mark]) =>
    start.length && mark.every((byte, at) => byte === (start[at] ?? byte))
  )?.[0];
}

/** The text of a file (`-` is stdin), piece by piece, without its byte-order mark. */
export async function* textPieces(
  path: string,
  { name = displayName(path), isStrict = true, encoding }: { name?: string; isStrict?: boolean; encoding?: string } =
    {},
): AsyncGenerator<string> {
  let decoder: TextDecoder | undefined;
  try {
    for await (const bytes of bytePieces(path)) {
      yield (decoder ??= decoderFor(bytes, isStrict, encoding)).decode(bytes, { stream: true });
    }
    decoder?.decode();
  } catch (error) {
    if (!(error instanceof TypeError || error instanceof RangeError)) throw error;
    if (encoding === undefined) {
      throw new InputError(`${name} is not UTF-8 text`, "Check that it is the right file, whole, and saved as UTF-8.");
    }
    const problem = decoder ? `${name} is not ${encoding} text` : `${shown(encoding)} is no known encoding`;
    throw new InputError(problem, "Give --encoding a name such as windows-1252, shift_jis or gbk.");
  }
}

async function* bytePieces(path: string): AsyncGenerator<Uint8Array> {
  using file = path === "-" ? undefined : await openInput(path);
  if (COMPRESSED.test(path)) return yield* unpacked(path);
  const buffer = new Uint8Array(PIECE_BYTES);
  for (let size; (size = await (file ?? Deno.stdin).read(buffer)) !== null;) yield buffer.subarray(0, size);
}
