import assert from "node:assert/strict";
import { statfsSync } from "node:fs";
import { join } from "node:path";
import { DENO_RUN, Ledger } from "./ledger.ts";

const DISK_BYTES = 16 * 2 ** 20;

/** Imports onto a disk with each of these numbers of free bytes. The disk is a private tmpfs, made by bubblewrap. */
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
  const ledger = new Ledger(join(disk, "store"), dir, rows);
  const ballast = join(disk, "ballast");
  const endings = { refused: 0, stored: 0 };
  for (const [index, free] of freeBytes.entries()) {
    await Deno.writeFile(ballast, new Uint8Array(Math.max(0, statfsSync(disk).bavail * bsize - free)));
    const { isReported, stderr } = await ledger.start(index).ending;
    if (!isReported) assert.match(stderr, /the disk that holds .* is full\n +Nothing was written/);
    endings[isReported ? "stored" : "refused"]++;
    assert.equal(await ledger.check(), endings.stored);
    await Deno.remove(ballast);
  }
  assert((await ledger.start(0).ending).isReported, "the first input is refused although there is room again");
  await ledger.check();
  return endings;
}

if (import.meta.main) {
  console.log(JSON.stringify(await importOnto(...JSON.parse(Deno.args[0]!) as Parameters<typeof importOnto>)));
}
