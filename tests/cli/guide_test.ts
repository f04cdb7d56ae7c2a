import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { writeDemoBatch } from "../../fixtures/demo_batch.ts";
import { writeDemoLogs } from "../../fixtures/demo_logs.ts";
import { fixture, ROOT, scratch } from "../support.ts";

const guide = Deno.readTextFileSync(`${ROOT}/design-notes/guide.md`);
const blocksOf = (language) =>
  [...guide.matchAll(new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\``, "gms"))].map(([, text]) => text);

Deno.test("the guide's commands run in order, and print what it shows", async () => {
  using tmp = scratch();
  Deno.symlinkSync(fixture(), tmp.path("fixtures"));
  writeDemoLogs(tmp.path("demo-output/coding-agents"), ({ source }) => source === "fix-a-bug");
  writeDemoBatch(tmp.path("demo-output/unchecked-runs"));
  const shell = async (script) => {
    const define = `metacog() { "$DENO" run -q --config "$ROOT/deno.json" -P=metacog "$ROOT/src/cli.ts" "$@"; }`;
    const { code, stdout, stderr } = await new Deno.Command("bash", {
      args: ["-ec", `unset METACOG_STORE; ${define}\n${script}`],
      cwd: tmp.dir,
      env: { DENO: Deno.execPath(), ROOT, NO_COLOR: "1" },
    }).output();
    return { code, stdout: new TextDecoder().decode(stdout), stderr: new TextDecoder().decode(stderr) };
  };

  let printed = "";
  for (const block of blocksOf("sh")) {
    const { code, stdout, stderr } = await shell(block);
    assert.equal(code, 0, `${block}\n${stderr}`);
    if (Deno.env.get("SHOW_GUIDE")) console.log(block, stdout, stderr);
    printed += stdout;
  }
  assert.equal(blocksOf("text").filter((shown) => printed.includes(shown)).length, 1);
  const written = ["metacog-report/report.html", "monitor.json", "labels.csv", "tables/metrics_by_model.xlsx"];
  assert.deepEqual(written.filter((path) => !existsSync(tmp.path(path))), []);
  assert.equal((await shell("metacog no-such-command\nmetacog --version")).code, 2);
});
