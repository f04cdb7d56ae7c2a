import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { verifyStore } from "../../src/store/mod.ts";
import { fixture, scratch } from "../support.ts";
import { add, answered } from "./support.ts";

function git(cwd, ...args) {
  const settings = ["core.autocrlf=true", "core.safecrlf=false", "user.name=test", "user.email=test@example.invalid"];
  const { success, stdout, stderr } = new Deno.Command("git", {
    args: [...settings.flatMap((setting) => ["-c", setting]), ...args],
    cwd,
    clearEnv: true,
    env: { PATH: Deno.env.get("PATH") },
  }).outputSync();
  assert(success, new TextDecoder().decode(stderr));
  return new TextDecoder().decode(stdout);
}

Deno.test("a store of either format survives git with autocrlf, and leaves its lock and cache behind", async () => {
  using tmp = scratch();
  await add(tmp.path("repo/new"), ...answered("a"));
  tmp.write("repo/new/.metacog-cache/kept", "x");
  for (const folder of ["batches", "receipts"]) {
    cpSync(fixture("store_format_1", folder), tmp.path("repo/old", folder), { recursive: true });
  }
  for (const args of [["init"], ["add", "."], ["commit", "-m", "Add stores"]]) git(tmp.path("repo"), ...args);
  git(tmp.dir, "clone", "repo", "clone");

  assert.doesNotMatch(git(tmp.path("clone"), "ls-files"), /\.metacog-/);
  assert.match(Deno.readTextFileSync(tmp.path("clone/old/batches/00000001/manifest.json")), /\r\n/);
  for (const name of ["new", "old"]) {
    const [before, after] = await Promise.all(["repo", "clone"].map((copy) => verifyStore(tmp.path(copy, name))));
    assert.deepEqual([after.problems, after.snapshot.hash], [[], before.snapshot.hash]);
  }
});

Deno.test("a .gitignore of the user's own is left alone", async () => {
  using tmp = scratch();
  const path = tmp.write("store/.gitignore", "mine\n");
  await add(tmp.store, ...answered("a"));
  assert.equal(Deno.readTextFileSync(path), "mine\n");
});
