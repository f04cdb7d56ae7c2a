import { InputError, messageOf } from "../errors.ts";
import { COMPRESSED, unpackedWindow } from "../text/compressed.ts";
import { decoderFor } from "../text/files.ts";

const WINDOW_BYTES = 2 ** 16;
const scratch = new Uint8Array(WINDOW_BYTES);

/** A look at both ends of a file: enough to tell its format, even if it is cut off, without reading all of it. */
export class Probe {
  /** The first 64 KiB. */
  readonly bytes: Uint8Array;
  /** The first KiB as text, without a byte-order mark or leading space. It tells most formats. */
  readonly opening: string;
  #head?: string;
  #tail?: string;

  constructor(readonly path: string) {
    this.bytes = readWindow(path, "start");
    const decoded = decoderFor(this.bytes, false).decode(this.bytes.subarray(0, 1024));
    this.opening = decoded.trimStart() || this.head;
  }

  /** The first 64 KiB, likewise. */
  get head(): string {
    return this.#head ??= decoderFor(this.bytes, false).decode(this.bytes).trimStart();
  }

  /** The last 64 KiB, as text. */
  get tail(): string {
    if (this.bytes.length < WINDOW_BYTES) return this.head;
    return this.#tail ??= decoderFor(this.bytes, false).decode(readWindow(this.path, "end"));
  }

  /** Whether it begins like JSON or JSON Lines. */
  get isJson(): boolean {
    return /^(\{\s*["}]|\[\s*[[{"\]])/.test(this.opening);
  }

  /** Whether it is JSON with all these keys, at any depth, in its first or last 64 KiB. Text in strings never counts. */
  hasKeys(...keys: string[]): boolean {
    return keys.every((key) => this.hasEntry(key, ""));
  }

  /** The same for one key whose value, as JSON text, starts with a match of the pattern `value`. */
  hasEntry(key: string, value: string): boolean {
    if (!this.isJson) return false;
    const entry = new RegExp(`"${RegExp.escape(key)}"\\s*:\\s*(?:${value})`);
    return entry.test(this.head) || (this.bytes.length === WINDOW_BYTES && entry.test(this.tail));
  }
}

function readWindow(path: string, side: "start" | "end"): Uint8Array {
  if (COMPRESSED.test(path)) return unpackedWindow(path, side, WINDOW_BYTES);
  try {
    using file = Deno.openSync(path);
    if (side === "end") file.seekSync(-WINDOW_BYTES, Deno.SeekMode.End);
    return scratch.slice(0, file.readSync(scratch) ?? 0);
  } catch (error) {
    throw new InputError(`${path} cannot be read: ${messageOf(error)}`);
  }
}
