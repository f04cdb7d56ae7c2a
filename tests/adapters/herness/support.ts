import { Buffer } from "node:buffer";
import { createHash } from "node:crypto";
import { parseJournal } from "../../../src/adapters/herness/journal.ts";
import { splitRuns } from "../../../src/adapters/herness/runs.ts";
import { fixture } from "../../support.ts";

export const sample = (name) => fixture("herness", name);
export const runsOf = (bytes) => splitRuns(parseJournal(bytes, "test"));

/** An HSJ2 journal. A payload is text, or bytes. */
export function journal(...payloads) {
  const records = payloads.flat().map((payload, index) => {
    const body = Buffer.from(payload);
    const head = Buffer.alloc(17);
    head.writeUint32LE(body.length, 0);
    head.writeBigUint64LE(BigInt(index + 1), 4);
    head[16] = payload === "commit" ? 2 : 1;
    createHash("sha256").update(head.subarray(0, 12)).update(head.subarray(16)).update(body).digest().copy(
      head,
      12,
      0,
      4,
    );
    return Buffer.concat([head, body]);
  });
  return Buffer.concat([Buffer.from("HSJ2\x02\0\0\0"), ...records]);
}

export const START = "run/start task: Name the open ticket in tickets.md";
export const OUT_OF_STEPS = ["run/end шаги кончились без сигнала завершения", "commit"];
export const reply = (text) => `model/reply ${text.length} байт, начало: ${text}`;

export const step = (call, result, spend = "0.00010000") => [
  reply(`TOOL ${call}`),
  `tool/call ${call}`,
  `tool/result ${result}`,
  `step 1, потрачено ${spend}`,
];

export const READ = step("read tickets.md", "ok 2: T-0041 closed\n3: T-0042 open\n");

export const done = (answer, claim = `claim/anchored ${answer}`) => [
  reply(`DONE ${answer}`),
  claim,
  `run/end ${answer}`,
  "commit",
];
