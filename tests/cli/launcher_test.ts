import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { findProgram } from "../../src/harness/commands.ts";
import { ROOT, scratch } from "../support.ts";
import { environmentAt } from "../watch/support.ts";

Deno.test("a command ends when its launcher is killed", { ignore: !findProgram("node") }, async () => {
  using temp = scratch();
  // An installed package, whose Deno runs the source in place of the bundle.
  cpSync(`${ROOT}/src/bin.cjs`, temp.path("src/bin.cjs"));
  const run = `"${Deno.execPath()}" run -q -A --config "${ROOT}/deno.json" "${ROOT}/src/cli.ts"`;
  const deno = temp.write("deno", `#!/bin/sh\nuntil [ "$1" = watch ]; do shift; done\nexec ${run} "$@"\n`);
  Deno.chmodSync(deno, 0o755);
  temp.write("node_modules/deno/install_api.cjs", `exports.runInstall = () => ${JSON.stringify(deno)};`);
  const launcher = new Deno.Command("node", {
    args: ["src/bin.cjs", "watch"],
    cwd: temp.path(),
    env: environmentAt(temp.path("home")),
    stderr: "piped",
  }).spawn();
  const stderr = launcher.stderr.pipeThrough(new TextDecoderStream()).getReader();
  assert.match((await stderr.read()).value, /Watching/);
  // The pipe stays open for as long as the command lives.
  const closed = stderr.read().then(({ done }) => done);
  assert.equal(await Promise.race([closed, sleep(600, "running")]), "running");
  launcher.kill("SIGKILL");
  await launcher.status;
  assert.equal(await Promise.race([closed, sleep(20_000, "running", { ref: false })]), true);
});
