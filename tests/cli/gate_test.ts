import assert from "node:assert/strict";
import { parsePolicy } from "../../src/gate/mod.ts";
import { add, convincing, policyFor } from "../gate/support.ts";
import { metacog, scratch } from "../support.ts";

Deno.test("gate goes from registration to review, and refuses an edited policy", async () => {
  using tmp = scratch();
  const gate = (...args) => metacog(["gate", ...args, "--store", tmp.store]);
  const policy = policyFor({ a: {}, "=1+1": {} });
  const path = tmp.write("policy.json", `\uFEFF${JSON.stringify(policy, null, 2).replaceAll("\n", "\r\n")}`);

  const unregistered = await gate("check");
  assert.equal(unregistered.code, 2);
  assert.match(unregistered.stderr, /no policy is registered/);
  const hash = (await gate("register", path)).stdout.trim();
  assert.match(hash, /^[0-9a-f]{64}$/);

  await add(tmp.store, convincing("a"));
  const early = await gate("check", path, "--format", "csv");
  assert.equal(early.code, 1);
  assert.match(early.stdout, /^test,'=1\+1,outcomes,,insufficient_evidence,0,100,/m);

  await add(tmp.store, convincing("=1+1"));
  const late = await gate("check", "test", "--format", "json");
  assert.equal(late.code, 0);
  const rows = JSON.parse(late.stdout);
  assert.equal(rows.length, 12);
  assert.ok(rows.every((row) => row.policy_verdict === "eligible_for_human_review" && row.registration_hash === hash));
  assert.match(late.stderr, /Nothing was switched on/);
  assert.deepEqual([/Evidence is capped/.test(late.stderr), rows.some((row) => row.evidence === 1e9)], [true, true]);

  const edited = await gate("check", tmp.write("policy.json", JSON.stringify({ ...policy, alpha: 0.1 })));
  assert.deepEqual([edited.code, edited.stdout], [2, ""]);
  assert.match(edited.stderr, /edited after registration, in alpha/);
});

Deno.test("gate example prints a valid policy from any folder, and creates no store", async () => {
  using tmp = scratch();
  const { stdout, stderr } = await metacog(["gate", "example"], { cwd: tmp.dir });
  assert.equal(parsePolicy(JSON.parse(stdout), "example").families.length, 2);
  assert.match(stderr, /made up/);
  assert.deepEqual([...Deno.readDirSync(tmp.dir)], []);
});
