/**
 * One pass over a CSV file, for what DuckDB passes over without a word: a row that is too long, a quote that is still
 * open at the end, and an odd row at which one of its threads starts.
 *
 * @module
 */
const [NEWLINE, RETURN, SPACE, QUOTE] = [10, 13, 32, 34];
const [CELL_START, PLAIN, QUOTED, AFTER_QUOTE] = [0, 1, 2, 3];
export class Survey {
    separator;
    maxRowBytes;
    /** A carriage return ends the survey: such a file is copied without them, and the copy is surveyed. */
    hasReturn = false;
    /** Whether every row is one line, with the first one's number of cells and no stray quote. Threads can share those. */
    isRegular = true;
    /** In DuckDB's terms, with the byte at which the row starts. */
    fault;
    #state = CELL_START;
    #rowStart = 0;
    #separators = 0;
    #headerSeparators;
    constructor(path, separator, maxRowBytes) {
        this.separator = separator;
        this.maxRowBytes = maxRowBytes;
        using file = Deno.openSync(path);
        const buffer = new Uint8Array(2 ** 16);
        let offset = 0;
        for (let size; !this.fault && !this.hasReturn && (size = file.readSync(buffer)) !== null; offset += size) {
            this.#read(buffer.subarray(0, size), offset);
            this.#checkLength(offset + size);
        }
        const position = this.fault?.position ?? this.#rowStart;
        if (this.#state === QUOTED && position === this.#rowStart)
            this.fault = { kind: "UNQUOTED VALUE", position };
        else
            this.#endRow(offset, this.#separators);
    }
    #read(bytes, offset) {
        const separator = this.separator.charCodeAt(0);
        let [state, separators] = [this.#state, this.#separators];
        for (let index = 0; index < bytes.length; index++) {
            const byte = bytes[index];
            if (byte > QUOTE && byte !== separator && state <= PLAIN)
                state = PLAIN;
            else if (byte === RETURN)
                this.hasReturn = true;
            else if (state === QUOTED) {
                if (byte === QUOTE)
                    state = AFTER_QUOTE;
                else if (byte === NEWLINE)
                    this.isRegular = false;
            }
            else if (byte === separator) {
                state = CELL_START;
                separators++;
            }
            else if (byte === NEWLINE) {
                this.#endRow(offset + index, separators);
                state = CELL_START;
                separators = 0;
            }
            else if (byte === QUOTE && state !== PLAIN)
                state = QUOTED;
            else {
                if (byte === QUOTE || state === AFTER_QUOTE)
                    this.isRegular = false;
                if (byte !== SPACE || state !== CELL_START)
                    state = PLAIN;
            }
        }
        [this.#state, this.#separators] = [state, separators];
    }
    #endRow(end, separators) {
        this.#checkLength(end + 1);
        if (end > this.#rowStart && separators !== (this.#headerSeparators ??= separators))
            this.isRegular = false;
        this.#rowStart = end + 1;
    }
    #checkLength(end) {
        if (end - this.#rowStart < this.maxRowBytes)
            return;
        this.fault ??= { kind: "LINE SIZE OVER MAXIMUM", position: this.#rowStart };
    }
}
