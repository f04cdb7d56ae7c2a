import assert from "node:assert/strict";
import { statfsSync } from "node:fs";
import { join } from "node:path";
import { DENO_RUN, Ledger } from "./ledger.ts";
import { everyWrite } from "./steps.ts";

const DISK_BYTES = 16 * 2 ** 20;

/** Takes one step on a disk with each of these numbers of free bytes. The disk is a private tmpfs, made by bubblewrap. */
export async function fillDisk(dir: string, freeBytes: number[], rows: number): Promise<Record<string, number>> {
  const disk = join(dir, "disk");
  await Deno.mkdir(disk);
  const sandbox = ["--dev-bind", "/", "/", "--size", String(DISK_BYTES), "--tmpfs", disk];
  const args = [...sandbox, ...DENO_RUN, "-A", import.meta.filename!, JSON.stringify([dir, disk, freeBytes, rows])];
  const { success, stdout, stderr } = await new Deno.Command("bwrap", { args }).output();
  assert(success, new TextDecoder().decode(stderr));
  return JSON.parse(new TextDecoder().decode(stdout));
}

/** Whether this machine can make such a disk. */
export function canMakeDisk(): boolean {
  try {
    const args = ["--dev-bind", "/", "/", "--size", "4096", "--tmpfs", "/tmp", "true"];
    return new Deno.Command("bwrap", { args }).outputSync().success;
  } catch {
    return false;
  }
}

async function importOnto(dir: string, disk: string, freeBytes: number[], rows: number): Promise<object> {
  const { blocks, bsize } = statfsSync(disk);
  assert.equal(blocks * bsize, DISK_BYTES, "only the private disk may be filled");
  const ledger = new Ledger(join(disk, "store"), dir, rows, everyWrite);
  const ballast = join(disk, "ballast");
  const endings = { refused: 0, stored: 0 };
  let held = 0;
  for (const free of freeBytes) {
    await Deno.writeFile(ballast, new Uint8Array(Math.max(0, statfsSync(disk).bavail * bsize - free)));
    const { isReported, stderr } = await ledger.start(held).ending;
    if (!isReported) assert.match(stderr, /the disk that holds .* is full/);
    endings[isReported ? "stored" : "refused"]++;
    assert.equal(await ledger.check(), held + Number(isReported));
    await Deno.remove(ballast);
    if (!isReported) assert((await ledger.start(held).ending).isReported, "refused although there is room again");
    assert.equal(await ledger.check(), ++held);
  }
  return endings;
}

if (import.meta.main) {
  console.log(JSON.stringify(await importOnto(...JSON.parse(Deno.args[0]!) as Parameters<typeof importOnto>)));
}
