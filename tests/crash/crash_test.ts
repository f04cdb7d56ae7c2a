import assert from "node:assert/strict";
import { crowdStore } from "./crowd.ts";
import { canMakeDisk, fillDisk } from "./full_disk.ts";
import { killWriters } from "./kills.ts";
import { Ledger } from "./ledger.ts";
import { everyWrite } from "./steps.ts";
import { scratch } from "../support.ts";

Deno.test("killed imports leave whole batches only, and the next import works", async () => {
  using tmp = scratch();
  const moments = await killWriters(tmp.dir, 2, 5, 1);
  assert.equal(Object.values(moments).flatMap(Object.values).reduce((sum, count) => sum + count), 2);
});

Deno.test("a full disk is named, and harms nothing", { ignore: !canMakeDisk() }, async () => {
  using tmp = scratch();
  assert.deepEqual(await fillDisk(tmp.dir, [0, 2 ** 20], 5), { refused: 1, stored: 1 });
});

Deno.test("eight writers and a reader lose and double nothing", async () => {
  using tmp = scratch();
  assert.equal((await crowdStore(tmp.dir, 1, 5)).batches, 6);
});

Deno.test("the crash tests notice a partial step and a lost one", async () => {
  using tmp = scratch();
  const halved = (number) => ({ ...everyWrite(number), prepare: (dir) => everyWrite(number).prepare(dir, 1) });
  const cheated = new Ledger(tmp.store, tmp.dir, 2, halved);
  await cheated.start(0).ending;
  await assert.rejects(cheated.check(), /a step is not whole/);
  Deno.removeSync(tmp.store, { recursive: true });
  await assert.rejects(cheated.check(), /step0.csv is lost/);
});
