/**
 * Reads `.gz` and `.zst` files. Zstandard has a library of its own, as `node:zlib` stops in silence after one frame, or
 * where the file is cut off.
 *
 * @module
 */
import { Buffer } from "node:buffer";
import { createReadStream } from "node:fs";
import { pipeline } from "node:stream";
import { constants, createGunzip, gunzipSync } from "node:zlib";
import { Decompress } from "fzstd";
import { InputError, messageOf } from "../errors.ts";

export const COMPRESSED = /\.(gz|zst)$/i;
/** Small, because Zstandard can unpack to 30,000 times the size. */
const PIECE_BYTES = 2 ** 12;
/** The end of a longer gzip file is not looked at. */
const MOST_BYTES = 2 ** 28;

/** The content of a file whose name matches `COMPRESSED`, piece by piece. */
export async function* unpacked(path: string): AsyncGenerator<Uint8Array> {
  try {
    const packing = packingOf(path);
    if (packing === "gzip") yield* pipeline(createReadStream(path), createGunzip(), () => {});
    else yield* packing ? zstandardPieces(path) : piecesOf(path);
  } catch (error) {
    throw new InputError(`${path} cannot be unpacked: ${messageOf(error)}`, "Check that the file is whole.");
  }
}

/** The first or the last bytes of that content. Damage ends them early, and is reported if the file is then read. */
export function unpackedWindow(path: string, side: "start" | "end", size: number): Uint8Array {
  let bytes: Uint8Array = new Uint8Array();
  try {
    const packing = packingOf(path);
    const gzip = packing === "gzip" && [gunzipped(path, side === "start" ? size : MOST_BYTES)];
    for (const piece of gzip || (packing ? zstandardPieces(path) : piecesOf(path))) {
      bytes = Buffer.concat([bytes.subarray(-size), piece]);
      if (side === "start" && bytes.length >= size) break;
    }
  } catch { /* see above */ }
  return side === "start" ? bytes.subarray(0, size) : bytes.subarray(-size);
}

/** Undefined for a plain file: a browser may unpack a download and keep its name. */
function packingOf(path: string): "gzip" | "zstandard" | undefined {
  const [first] = piecesOf(path);
  const start = first?.subarray(0, 4).toHex() ?? "";
  return start.startsWith("1f8b") ? "gzip" : /^(28b52ffd|5.2a4d18)/.test(start) ? "zstandard" : undefined;
}

function gunzipped(path: string, mostPackedBytes: number): Uint8Array {
  const pieces = piecesOf(path).take(mostPackedBytes / PIECE_BYTES + 1).toArray();
  return gunzipSync(Buffer.concat(pieces), { finishFlush: constants.Z_SYNC_FLUSH, maxOutputLength: MOST_BYTES });
}

function* zstandardPieces(path: string): Generator<Uint8Array> {
  const pieces: Uint8Array[] = [];
  const stream = new Decompress((piece) => void (piece.length && pieces.push(piece)));
  for (const bytes of piecesOf(path)) {
    stream.push(bytes);
    yield* pieces.splice(0);
  }
  stream.push(new Uint8Array(), true);
  yield* pieces;
}

function* piecesOf(path: string): Generator<Uint8Array> {
  using file = Deno.openSync(path);
  for (let bytes, size; (size = file.readSync(bytes = new Uint8Array(PIECE_BYTES)));) yield bytes.subarray(0, size);
}
