/**
 * The bytes of a herness journal, HSJ1 or HSJ2: an 8-byte header, then records of a 17-byte head and a payload.
 *
 * @module
 */
import { isUtf8 } from "node:buffer";
import { createHash } from "node:crypto";
import { InputError } from "../../errors.ts";

export interface JournalRecord {
  /** The kind byte says "commit". HSJ1 leaves that byte out of the checksum. */
  isMarkedCommit: boolean;
  payload: string;
}

export interface Journal {
  records: JournalRecord[];
  /** Everything from the first bad record on. It is never searched for records. */
  tailBytes: number;
  /** The first bad record is whole but wrong, which a write that was cut short does not explain. */
  isDamaged: boolean;
}

const HEADERS = ["HSJ1\x01\0\0\0", "HSJ2\x02\0\0\0"];
export const HEADER_BYTES = 8;
const HEAD_BYTES = 17;
const MAX_PAYLOAD_BYTES = 64 * 2 ** 20;
const [DATA, COMMIT] = [1, 2];

const headerOf = (bytes: Uint8Array): string => String.fromCharCode(...bytes.subarray(0, HEADER_BYTES));

/** Whether a file that begins with these bytes is a herness journal, of any version. */
export function looksLikeJournal(bytes: Uint8Array): boolean {
  return /^HSJ\d/.test(headerOf(bytes));
}

/** Reads up to the first record that is incomplete, oversized, out of sequence or wrong in its checksum or kind. */
export function parseJournal(bytes: Uint8Array, path: string): Journal {
  const version = HEADERS.findIndex((header) => header.startsWith(headerOf(bytes))) + 1;
  if (!version) {
    throw new InputError(
      `${path} is not a herness journal of version HSJ1 or HSJ2`,
      "Give the binary journal, unchanged. The JSON Lines of herness's Python prototype are another format.",
    );
  }
  if (bytes.length < HEADER_BYTES) return { records: [], tailBytes: bytes.length, isDamaged: false };

  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const records: JournalRecord[] = [];
  let offset = HEADER_BYTES;
  const stop = (isDamaged: boolean): Journal => ({ records, tailBytes: bytes.length - offset, isDamaged });
  while (offset + HEAD_BYTES <= bytes.length) {
    const length = view.getUint32(offset, true);
    const kind = view.getUint8(offset + 16);
    const isNext = view.getBigUint64(offset + 4, true) === BigInt(records.length + 1);
    if (length > MAX_PAYLOAD_BYTES || !isNext || (kind !== DATA && kind !== COMMIT)) return stop(true);
    const end = offset + HEAD_BYTES + length;
    if (end > bytes.length) break;
    const digest = createHash("sha256").update(bytes.subarray(offset, offset + 12))
      .update(bytes.subarray(offset + HEAD_BYTES - (version === 2 ? 1 : 0), end)).digest();
    const payload = bytes.subarray(offset + HEAD_BYTES, end);
    if (digest.readUint32LE(0) !== view.getUint32(offset + 12, true) || !isUtf8(payload)) return stop(true);
    records.push({ isMarkedCommit: kind === COMMIT, payload: new TextDecoder().decode(payload) });
    offset = end;
  }
  return stop(false);
}
