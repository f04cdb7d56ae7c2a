import assert from "node:assert/strict";
import { crowdStore } from "./crowd.ts";
import { canMakeDisk, fillDisk } from "./full_disk.ts";
import { killImports } from "./kills.ts";
import { Ledger } from "./ledger.ts";
import { appendEvents } from "../../src/store/mod.ts";
import { episode, outcome, scratch } from "../support.ts";

Deno.test("killed imports leave whole batches only, and the next import works", async () => {
  using tmp = scratch();
  const moments = await killImports(tmp.dir, 4, 50, 1);
  assert.equal(moments.before_commit + moments.during_commit + moments.after_commit, 4);
});

Deno.test("a full disk is named, and harms nothing", { ignore: !canMakeDisk() }, async () => {
  using tmp = scratch();
  assert.deepEqual(await fillDisk(tmp.dir, [0, 2 ** 20, 4096], 50), { refused: 2, stored: 1 });
});

Deno.test("eight writers and a reader lose and double nothing", async () => {
  using tmp = scratch();
  assert.equal((await crowdStore(tmp.dir, 1, 50)).batches, 6);
});

Deno.test("the crash tests notice a partial input and a lost one", async () => {
  using tmp = scratch();
  await appendEvents(tmp.store, [episode("a"), outcome("a", "success")], { source: "test" });
  await assert.rejects(new Ledger(tmp.store, tmp.dir, 2).check(), /qa is not whole/);

  const ledger = new Ledger(tmp.store, tmp.dir, 1);
  assert.equal(await ledger.check(), 1);
  Deno.removeSync(tmp.store, { recursive: true });
  await assert.rejects(ledger.check(), /qa is lost/);
});
