/**
 * Reads JSON and JSON Lines within stated limits, with errors that name the file and line.
 *
 * @module
 */
import { InputError, messageOf } from "../errors.js";
export const FILE_LIMITS = {
    /** A file that is parsed as one JSON value. */
    documentBytes: 256 * 2 ** 20,
    /** One line of another system's log, which may hold prompts and replies. */
    lineBytes: 64 * 2 ** 20,
    nesting: 200,
};
const PIECE_BYTES = 2 ** 19;
/** How a path appears in messages. */
export function displayName(path) {
    return path === "-" ? "stdin" : path;
}
/** Opens a file for reading, or says why not. */
export async function openInput(path) {
    try {
        if ((await Deno.stat(path)).isDirectory)
            throw new InputError(`${path} is a folder, not a file`);
        return await Deno.open(path);
    }
    catch (error) {
        if (error instanceof InputError)
            throw error;
        if (error instanceof Deno.errors.NotFound)
            throw new InputError(`${path}: no such file`, "Check the path.");
        throw new InputError(`${path} cannot be read: ${messageOf(error)}`);
    }
}
/** A whole text file, without its byte-order mark. */
export async function readText(path) {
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
export async function readJson(path) {
    return parseJson(await readText(path), displayName(path));
}
/** The values of a JSON Lines file, each with its `file:line`. */
export async function* readJsonLines(path) {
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
export async function* readLineGroups(path, maxBytes = FILE_LIMITS.lineBytes, onSkip) {
    const splitter = new LineSplitter(displayName(path), maxBytes, onSkip);
    for await (const piece of textPieces(path, displayName(path), !onSkip))
        yield splitter.push(piece);
    const last = splitter.push("\n");
    if (last.length)
        yield last;
}
/** Cuts text that arrives in pieces into numbered lines. The parameters are those of `readLineGroups`. */
export class LineSplitter {
    name;
    maxBytes;
    onSkip;
    #number = 0;
    #unfinished = "";
    constructor(name, maxBytes, onSkip) {
        this.name = name;
        this.maxBytes = maxBytes;
        this.onSkip = onSkip;
    }
    /** The lines that this piece completes. */
    push(piece) {
        if (!this.onSkip)
            this.#isUsable(this.#unfinished, this.#number + 1);
        const texts = piece.split("\n");
        // Of a line that is already too long, no more is kept.
        texts[0] = this.#unfinished.length > this.maxBytes ? this.#unfinished : this.#unfinished + texts[0];
        this.#unfinished = texts.pop();
        const lines = [];
        for (const text of texts) {
            if (this.#isUsable(text, ++this.#number) && /\S/.test(text))
                lines.push({ text, number: this.#number });
        }
        return lines;
    }
    /** The last line, if only its line break is missing: no JSON object is the beginning of a longer one. */
    takeWholeObject() {
        const line = { text: this.#unfinished, number: this.#number + 1 };
        try {
            if (!line.text.endsWith("}") || !JSON.parse(line.text))
                return [];
        }
        catch {
            return [];
        }
        this.#unfinished = "";
        return this.#isUsable(line.text, line.number) ? [line] : [];
    }
    /** Reports a last line that will not be finished. */
    abandon() {
        if (/\S/.test(this.#unfinished))
            this.onSkip?.(`${this.name}:${this.#number + 1}: the line is not finished`);
    }
    #isUsable(text, number) {
        const isLong = text.length > this.maxBytes;
        if (!isLong && !(this.onSkip && text.includes("\ufffd")))
            return true;
        const message = `${this.name}:${number}: the line is ${isLong ? `over the limit of ${this.maxBytes} bytes` : "not UTF-8 text"}`;
        if (!this.onSkip)
            throw new InputError(message, "JSON Lines holds one record on each line.");
        this.onSkip(message);
        return false;
    }
}
/** `JSON.parse` within the nesting limit, with an error that says where. */
export function parseJson(text, where) {
    if (isNestedTooDeeply(text)) {
        throw new InputError(`${where}: JSON is nested beyond the limit of ${FILE_LIMITS.nesting} levels`);
    }
    try {
        return JSON.parse(text);
    }
    catch (error) {
        if (/^\s*[[{]\s*$/.test(text)) {
            throw new InputError(`${where}: the JSON stops after its opening bracket`, "JSON Lines holds one whole object on each line. `jq -c '.[]' FILE` turns a JSON array into that.");
        }
        const reason = messageOf(error);
        const position = Number(/position (\d+)/.exec(reason)?.[1]);
        if (/end of JSON/.test(reason) || position >= text.trimEnd().length) {
            throw new InputError(`${where}: the JSON is cut off`, "Wait until the file is complete, or copy it again.");
        }
        throw new InputError(`${where}: not valid JSON (${reason.replace(/\s+/g, " ")})`);
    }
}
function isNestedTooDeeply(text) {
    // Short text cannot nest deeply enough to do harm, and most lines are short.
    if (text.length < 2048)
        return false;
    let depth = 0;
    let isInString = false;
    for (let index = 0; index < text.length; index++) {
        const character = text[index];
        if (isInString) {
            if (character === "\\")
                index++;
            else if (character === '"')
                isInString = false;
        }
        else if (character === '"')
            isInString = true;
        else if (character === "]" || character === "}")
            depth--;
        else if ((character === "[" || character === "{") && ++depth > FILE_LIMITS.nesting)
            return true;
    }
    return false;
}
/** UTF-8, unless the first byte starts the byte-order mark of UTF-16, which Excel and PowerShell write. */
export function decoderFor([first], isStrict) {
    return new TextDecoder(first === 0xff ? "utf-16le" : first === 0xfe ? "utf-16be" : "utf-8", { fatal: isStrict });
}
/** The text of a file (`-` is stdin), piece by piece, without its byte-order mark. */
export async function* textPieces(path, name = displayName(path), isStrict = true) {
    using file = path === "-" ? undefined : await openInput(path);
    const buffer = new Uint8Array(PIECE_BYTES);
    let decoder;
    try {
        for (let size; (size = await (file ?? Deno.stdin).read(buffer)) !== null;) {
            const bytes = buffer.subarray(0, size);
            yield (decoder ??= decoderFor(bytes, isStrict)).decode(bytes, { stream: true });
        }
        decoder?.decode();
    }
    catch (error) {
        if (!(error instanceof TypeError))
            throw error;
        throw new InputError(`${name} is not UTF-8 text`, "Check that it is the right file, whole, and saved as UTF-8.");
    }
}
