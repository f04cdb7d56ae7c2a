import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { crc32, deflateRawSync, zstdCompressSync } from "node:zlib";
import { inspect } from "../../../src/adapters/inspect/mod.ts";
import { scratch } from "../../support.ts";
import { assertRefused, inspectLog, read, scored } from "./support.ts";

const PACKERS = {
  0: (bytes) => bytes,
  8: deflateRawSync,
  12: (bytes) => bytes,
  93: (bytes) => Buffer.concat([bytes.subarray(0, 9), bytes.subarray(9)].map((frame) => zstdCompressSync(frame))),
};

/** Written by hand, because a zip library refuses to write the lies and repeated names that these tests need. */
function zip(members, method = 8) {
  const le = (...fields) =>
    Buffer.concat(fields.map(([size, value]) => Buffer.from(new Uint32Array([value]).buffer, 0, size)));
  const [body, directory] = [[], []];
  for (const [name, content, lie = {}] of members) {
    const bytes = Buffer.isBuffer(content) ? content : Buffer.from(JSON.stringify(content));
    const packed = lie.packed ?? PACKERS[method](bytes);
    const sizes = le([4, lie.crc ?? crc32(bytes)], [4, packed.length], [4, lie.size ?? bytes.length]);
    const shared = [le([2, 20], [2, 0], [2, method], [2, 0], [2, 33]), sizes, le([2, name.length], [2, 0])];
    const offset = Buffer.concat(body).length;
    directory.push(le([4, 0x02014b50], [2, 20]), ...shared, Buffer.alloc(10), le([4, offset]), Buffer.from(name));
    body.push(le([4, 0x04034b50]), ...shared, Buffer.from(name), packed);
  }
  const [start, index] = [Buffer.concat(body), Buffer.concat(directory)];
  const counts = le([2, members.length], [2, members.length], [4, index.length], [4, start.length], [2, 0]);
  return Buffer.concat([start, index, le([4, 0x06054b50], [4, 0]), counts]);
}

const log = inspectLog([scored({ match: "C" }, { metadata: { p: 0.7 } }), scored({ match: "I" })]);
const { samples, ...header } = log;
const HEADER = ["header.json", header];
const SAMPLES = samples.map((sample) => [`samples/${sample.id}_epoch_1.json`, sample]);
const REPEATS = ["summaries.json", "_journal/summaries/1.json", "reductions.json"].map((name) => [name, samples]);

async function readFile(content, options, name = "log.eval") {
  using tmp = scratch();
  return await read(inspect, tmp.write(name, content), options);
}

Deno.test("stored, deflate, several-frame zstd and chunked archives equal the JSON log", async () => {
  const options = { confidence: ["p"] };
  const { episodes } = await readFile(JSON.stringify(log), options, "log.json");
  assert.deepEqual(episodes.map(({ predicted_success }) => predicted_success), [0.7, undefined]);
  const chunks = samples.flatMap(({ metadata = {}, ...sample }) => [
    [`samples/${sample.id}_epoch_1/sample.json`, sample],
    [`samples/${sample.id}_epoch_1/metadata.json`, metadata],
    [`samples/${sample.id}_epoch_1/events/0.json`, []],
  ]);
  const archives = [0, 8, 93].map((method) => zip([HEADER, ...SAMPLES, ...REPEATS], method));
  for (const archive of [...archives, zip([HEADER, ...chunks], 93)]) {
    assert.deepEqual((await readFile(archive, options)).episodes, episodes);
  }
});

Deno.test("a chunked log shows a grading model in its skeleton", async () => {
  const skeleton = ["samples/1_epoch_1/skeleton.json", { spans: [{ type: "scorer", name: "match", models: 1 }] }];
  const { column } = await readFile(zip([HEADER, ["samples/1_epoch_1/sample.json", samples[0]], skeleton]));
  assert.deepEqual(column("outcome"), ["unknown"]);
});

Deno.test("an unfinished run gives the episodes that the finished one will, and says so", async () => {
  const early = await readFile(zip([["_journal/start.json", { version: 2, eval: header.eval }], SAMPLES[0]]));
  assert.deepEqual(early.episodes, (await readFile(zip([HEADER, ...SAMPLES]))).episodes.slice(0, 1));
  assert.match(early.notes, /status started and holds 1 samples/);
});

Deno.test("a member that was written again replaces the earlier one", async () => {
  const again = [SAMPLES[0][0], { ...samples[0], ...scored({ match: "I" }) }];
  assert.deepEqual((await readFile(zip([HEADER, SAMPLES[0], again]))).column("outcome"), ["failure"]);
});

Deno.test("an archive past a limit is refused, whether its header admits the size or lies", async () => {
  const name = SAMPLES[0][0];
  await assertRefused(readFile(zip([HEADER, [name, {}, { size: 2 ** 28 + 1 }]])), /over the limit of 256 MiB/);
  const many = Array.from({ length: 65 }, (_, id) => [`samples/${id}_epoch_1.json`, {}, { size: 2 ** 28 }]);
  await assertRefused(readFile(zip([HEADER, ...many])), /over the limit of 16 GiB/);
  for (const method of [8, 93]) {
    const archive = zip([HEADER, [name, Buffer.alloc(2 ** 22, " "), { size: 100 }]], method);
    await assertRefused(readFile(archive), /more than the size that its header states/);
  }
  const packed = Buffer.concat(Array(10_001).fill(zstdCompressSync(Buffer.from(" "))));
  await assertRefused(readFile(zip([HEADER, [name, {}, { packed, size: 10_001 }]], 93)), /limit of 10000 frames/);
});

Deno.test("a cut-off, damaged, foreign or newer archive gets a message that names the cause", async () => {
  const whole = zip([HEADER, ...SAMPLES]);
  const cases = [
    [whole.subarray(0, whole.length - 40), /cut off/],
    [new Uint8Array(), /cut off/],
    [zip([HEADER, [...SAMPLES[0], { crc: 1 }]]), /1_epoch_1.json: the member is damaged: its checksum is wrong/],
    [zip([HEADER, [...SAMPLES[0], { packed: Buffer.from("rubbish") }]], 93), /the member is damaged/],
    [zip([HEADER, [...SAMPLES[0], { size: 9999 }]]), /its size is not/],
    [zip([HEADER], 12), /zip method 12/],
    [zip([["word/document.xml", {}]]), /is not an Inspect log/],
    [zip([["header.json", { ...header, version: 3 }]]), /version 3, which is newer/],
    [zip([HEADER]), /holds no samples/],
    [JSON.stringify(log), /not a zip archive/],
  ];
  for (const [content, cause] of cases) await assertRefused(readFile(content), cause);
});
