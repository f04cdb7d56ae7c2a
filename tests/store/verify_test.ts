import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { readSnapshot, verifyStore } from "../../src/store/mod.ts";
import { metacog, scratch } from "../support.ts";
import { add, answered, fileHashes } from "./support.ts";

const batch = (store, number, ...file) => join(store, "batches", `0000000${number}`, ...file);
const remove = (path) => Deno.removeSync(path, { recursive: true });
const edit = (path, from, to) => Deno.writeTextFileSync(path, Deno.readTextFileSync(path).replace(from, to));

function flipByte(path) {
  const bytes = Deno.readFileSync(path);
  bytes[40] ^= 1;
  Deno.writeFileSync(path, bytes);
}

function swap(a, b) {
  for (const [from, to] of [[a, `${a}.aside`], [b, a], [`${a}.aside`, b]]) Deno.renameSync(from, to);
}

const DIFFERS = "has a manifest that differs from the one recorded after it";
const DAMAGE = [
  ["a flipped bit", (s) => flipByte(batch(s, 2, "episodes.parquet")), "batch 2 has a changed episodes.parquet"],
  [
    "a cut file",
    (s) => Deno.truncateSync(batch(s, 3, "episodes.parquet"), 9),
    "batch 3 has a changed episodes.parquet",
  ],
  ["a lost file", (s) => remove(batch(s, 1, "outcomes.parquet")), "batch 1 has lost outcomes.parquet"],
  ["a lost manifest", (s) => remove(batch(s, 2, "manifest.json")), "batch 2 has lost its manifest"],
  ["a lost first batch", (s) => remove(batch(s, 1)), "batch 1 is missing"],
  ["a lost newest batch", (s) => remove(batch(s, 3)), "batch 3 is missing"],
  ["an edited manifest", (s) => edit(batch(s, 1, "manifest.json"), "test", "else"), `batch 1 ${DIFFERS}`],
  ["an edited newest manifest", (s) => edit(batch(s, 3, "manifest.json"), "test", "else"), `batch 3 ${DIFFERS}`],
  [
    "a garbled manifest",
    (s) => edit(batch(s, 2, "manifest.json"), /\{\s*"sha256[^}]*\}/, "null"),
    "batch 2 has a manifest that cannot be read",
  ],
  [
    "a stray file",
    (s) => Deno.writeTextFileSync(batch(s, 2, "outcomes.parquet"), ""),
    "batch 2 holds outcomes.parquet, which its manifest does not list",
  ],
  [
    "two batches swapped",
    (s) => swap(batch(s, 1), batch(s, 2)),
    "batch 1 is out of order: it was written as batch 2",
    "batch 2 is out of order: it was written as batch 1",
  ],
  ["no harm in a file browser's litter", (s) => Deno.writeTextFileSync(batch(s, 1, ".DS_Store"), "")],
  ["no harm in a crash before the receipt", (s) => remove(join(s, "receipts/00000003.json"))],
];

Deno.test("verify", async (t) => {
  using tmp = scratch();
  for (const id of ["a", "b", "c"]) await add(tmp.store, ...answered(id));
  let copies = 0;
  const damaged = (harm) => {
    const copy = tmp.path(`copy-${copies++}`);
    cpSync(tmp.store, copy, { recursive: true });
    harm(copy);
    return copy;
  };

  for (const [name, harm, ...expected] of DAMAGE) {
    await t.step(`finds ${name}`, async () => {
      assert.deepEqual((await verifyStore(damaged(harm))).problems.map(({ problem }) => problem), expected);
    });
  }

  await t.step("a broken chain is neither queried nor added to", async () => {
    const store = damaged((s) => remove(batch(s, 2)));
    assert.throws(() => readSnapshot(store), /is damaged: batch 2 is missing/);
    await assert.rejects(add(store, ...answered("d")), /is damaged/);
  });

  await t.step("a newer format is refused by name, and left alone", async () => {
    const store = damaged((s) => edit(batch(s, 3, "manifest.json"), '"format": 3', '"format": 4'));
    const before = await fileHashes(store);
    await assert.rejects(verifyStore(store), /has format 4, and this metacog reads up to format 3/);
    await assert.rejects(add(store, ...answered("d")), /has format 4/);
    assert.deepEqual(await fileHashes(store), before);
  });

  await t.step("exits with 0 when whole, 1 when damaged, and 2 when the folder is no store", async () => {
    const stores = [tmp.store, damaged((s) => remove(batch(s, 3))), tmp.dir];
    const [whole, broken, other] = await Promise.all(stores.map((store) => metacog(["verify", "--store", store])));
    assert.deepEqual([whole.code, broken.code, other.code], [0, 1, 2]);
    assert.match(whole.stdout, /^ok: 3 batches, store hash [0-9a-f]{64}\n$/);
    assert.equal(broken.stdout, "batch 3 is missing\n");
    assert.match(other.stderr, /there is no store at/);
  });
});
