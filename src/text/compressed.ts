/**
 * Reads `.gz` and `.zst` files piece by piece. `node:zlib` is not used, as it stops in silence after one frame of
 * Zstandard, or where the file is cut off.
 *
 * @module
 */
import { Gunzip } from "fflate";
import { Decompress } from "fzstd";
import { InputError, messageOf } from "../errors.ts";

export const COMPRESSED = /\.(gz|zst)$/i;
/** Small, because Zstandard can unpack to 30,000 times the size. */
const PIECE_BYTES = 2 ** 12;
/** How a frame begins, with data or without. */
const ZSTANDARD = /^(28b52ffd|5.2a4d18)/;

/** The unpacked content of a file whose name matches `COMPRESSED`. */
export function* unpacked(path: string): Generator<Uint8Array> {
  const pieces: Uint8Array[] = [];
  const keep = (piece: Uint8Array): void => void pieces.push(piece);
  let stream: { push(bytes: Uint8Array, isLast: boolean): void } | undefined;
  try {
    using file = Deno.openSync(path);
    for (let left = file.statSync().size; left > 0;) {
      const bytes = new Uint8Array(PIECE_BYTES);
      const size = file.readSync(bytes) ?? left;
      // A browser may unpack a download and keep its name.
      stream ??= bytes[0] === 0x1f
        ? new Gunzip(keep)
        : ZSTANDARD.test(bytes.subarray(0, 4).toHex())
        ? new Decompress(keep)
        : { push: keep };
      stream.push(bytes.subarray(0, size), (left -= size) <= 0);
      yield* pieces.splice(0).filter(({ length }) => length);
    }
  } catch (error) {
    throw new InputError(`${path} cannot be unpacked: ${messageOf(error)}`, "Check that the file is whole.");
  }
}
