import assert from "node:assert/strict";
import { crowdStore } from "../crash/crowd.ts";
import { canMakeDisk, fillDisk } from "../crash/full_disk.ts";
import { killWriters } from "../crash/kills.ts";
import { scratch } from "../support.ts";

// With 50 rows, each command also writes the cache.
Deno.test("killed imports leave whole batches only, and the next import works", async () => {
  using tmp = scratch();
  const moments = await killWriters(tmp.dir, 4, 50, 1);
  assert.equal(Object.values(moments).flatMap(Object.values).reduce((sum, count) => sum + count), 4);
});

Deno.test("a full disk is named at every kind of write, and harms nothing", { ignore: !canMakeDisk() }, async () => {
  using tmp = scratch();
  assert.deepEqual(await fillDisk(tmp.dir, [0, 4096, 2 ** 20, 4096, 0], 50), { refused: 4, stored: 1 });
});

Deno.test("eight writers and a reader lose and double nothing", async () => {
  using tmp = scratch();
  assert.equal((await crowdStore(tmp.dir, 1, 50)).batches, 6);
});
