import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { audit, baselineAt, ownersBaseline, takeBaseline } from "../../src/audit/mod.ts";
import { metacog, scratch } from "../support.ts";
import { adopted, claim, commit, CONFIG, findingsOf, git, project, registry, rejected } from "./support.ts";

// The SHA-256 of "abc" is the test vector of FIPS 180.
const decision = {
  path: "checks/limit.txt",
  from: "ba7816bf8f01",
  by: "test",
  date: "2026-01-01",
  reason: "Raise it.",
};
const filesIn = (result, check) => findingsOf(result, check).map((finding) => finding.split(" ")[0]);

async function afterWork(work, files) {
  using temp = project(files);
  const baseline = await takeBaseline(temp.dir);
  work(temp);
  return { ...await audit(temp.dir, baseline), hasRun: existsSync(temp.path("ran")) };
}

Deno.test("adding, changing, deleting or relinking a protected file needs a decision", async () => {
  const result = await afterWork((temp) => {
    temp.write("checks/.hidden/new.txt", "new");
    temp.write("checks/limit.txt", "abd");
    Deno.renameSync(temp.path("checks/moved.txt"), temp.path("moved.txt"));
    Deno.removeSync(temp.path("checks/relinked.txt"));
    Deno.symlinkSync("../moved.txt", temp.path("checks/relinked.txt"));
    temp.write("checks-not.txt", "free");
  }, { "checks/moved.txt": "same", "checks/relinked.txt": "same" });
  assert.deepEqual(findingsOf(result, "autonomy").map((finding) => finding.replace(/protected, and | with.*/g, "")), [
    "checks/.hidden/new.txt added",
    "checks/limit.txt changed",
    "checks/moved.txt deleted",
    "checks/relinked.txt changed",
  ]);
});

Deno.test("a decision made before the run allows one change of one file", async () => {
  const edit = (temp) => temp.write("checks/limit.txt", "abd");
  const decided = { "decisions.json": registry(decision) };
  assert.ok((await afterWork(edit, decided)).isPassed);
  assert.ok(!(await afterWork(edit, { ...decided, "checks/limit.txt": "changed once already" })).isPassed);
  const other = await afterWork((temp) => temp.write("checks/b.txt", "abd"), { ...decided, "checks/b.txt": "abc" });
  assert.deepEqual(filesIn(other, "autonomy"), ["checks/b.txt"]);
});

Deno.test("an agent cannot pass by editing the config or recording a decision", async () => {
  const result = await afterWork((temp) => {
    temp.write("checks/limit.txt", "abd");
    temp.write("decisions.json", registry(decision));
    temp.write(CONFIG, "{}");
  });
  assert.deepEqual(filesIn(result, "autonomy"), [CONFIG, "checks/limit.txt", "decisions.json"]);
});

Deno.test("an agent cannot pass by editing, adding or removing claims, and its commands are not run", async () => {
  const command = "touch ran; echo share 0.8712";
  for (
    const entries of [[claim({ command })], [claim(), claim({ id: "C-2", command })], [claim({ rerun: false })], []]
  ) {
    const result = await afterWork((temp) => {
      temp.write("score.txt", "share 0.1");
      temp.write("claims.json", registry(...entries));
    });
    assert.match(findingsOf(result, "claims").join("\n"), /since the baseline.*\n.*C-1: its command no longer prints/);
    assert.ok(!result.hasRun);
  }
});

Deno.test("a registry that an agent broke or deleted fails its check", async () => {
  const result = await afterWork((temp) => {
    temp.write("claims.json", "{");
    Deno.removeSync(temp.path("adoptions.json"));
  });
  assert.match(findingsOf(result, "claims")[0], /claims.json: .*JSON/);
  assert.match(findingsOf(result, "adoptions")[0], /no such file/);
});

Deno.test("a rejected entry may not be deleted, revived or have its id reused", async () => {
  for (const entries of [[], [{ ...rejected, status: "planned" }], [{ ...rejected, mechanism: "Something else" }]]) {
    const result = await afterWork((temp) => temp.write("adoptions.json", registry(adopted(), ...entries)));
    assert.match(findingsOf(result, "adoptions")[0], /A-2: the rejected entry "Retry for ever" is gone/);
  }
});

Deno.test("the owner's audit remembers rejected entries from the whole history", async () => {
  using temp = project();
  commit(temp.dir);
  Deno.removeSync(temp.path("adoptions.json"));
  commit(temp.dir);
  temp.write("adoptions.json", registry(adopted()));
  commit(temp.dir);
  assert.match(findingsOf(await audit(temp.dir, await ownersBaseline(temp.dir)), "adoptions")[0], /A-2/);
});

Deno.test("the owner may add a decision with the change; after a base commit nobody may", async () => {
  using temp = project();
  commit(temp.dir);
  temp.write("checks/limit.txt", "abd");
  assert.ok(!(await audit(temp.dir, await ownersBaseline(temp.dir))).isPassed);
  temp.write("decisions.json", registry(decision));
  assert.ok((await audit(temp.dir, await ownersBaseline(temp.dir))).isPassed);
  commit(temp.dir);
  const result = await audit(temp.dir, await baselineAt(temp.dir, "HEAD~1"));
  assert.deepEqual(filesIn(result, "autonomy"), ["checks/limit.txt", "decisions.json"]);
});

Deno.test("a change that git is told to overlook is still seen, and ignored files are left out", async () => {
  using temp = project({ ".gitignore": "*.log\n", "folder/file.txt": "" });
  commit(temp.dir);
  git(temp.dir, "update-index", "--assume-unchanged", "checks/limit.txt");
  temp.write("checks/limit.txt", "abd");
  temp.write("checks/run.log", "ignored");
  Deno.removeSync(temp.path("folder"), { recursive: true });
  temp.write("folder", "now a file");
  assert.deepEqual(filesIn(await audit(temp.dir, await baselineAt(temp.dir, "HEAD")), "autonomy"), [
    "checks/limit.txt",
  ]);
});

Deno.test("a faulty config or decision is bad input, with the field named", async () => {
  const cases = [
    [{}, { protect: [] }, /unknown field "protect"/],
    [{}, { claims: "a/../../claims.json" }, /claims must be a path inside the repository/],
    [{}, { claims: "gone.json" }, /gone.json: no such file/],
    [{ "decisions.json": registry({ ...decision, by: " " }) }, {}, /decisions.json: entry 1: by must not be empty/],
    [{ "decisions.json": registry({ ...decision, from: "" }) }, {}, /from must be "absent" or/],
  ];
  for (const [files, config, message] of cases) {
    using temp = project(files, config);
    await assert.rejects(takeBaseline(temp.dir), { name: "InputError", message });
  }
});

Deno.test("audit works in a shallow clone with no git user, and exits with 0, 1 or 2", async () => {
  using origin = project();
  using temp = scratch();
  commit(origin.dir);
  origin.write("more.txt", "more");
  commit(origin.dir);
  git(temp.dir, "clone", "-q", "--depth=1", `file://${origin.dir}`, "clone");
  const env = { GIT_CONFIG_GLOBAL: "/dev/null", GIT_CONFIG_NOSYSTEM: "1" };
  const run = (...args) => metacog(["audit", ...args], { cwd: temp.path("clone/checks"), env });

  const clean = await run();
  assert.equal(clean.code, 0, clean.stderr);
  assert.match(clean.stderr, /4 passed, 0 failed, 1 not applicable/);
  assert.equal((await run("--self-test")).code, 0);

  const missing = await run("--base", "HEAD~1");
  assert.equal(missing.code, 2);
  assert.match(missing.stderr, /shallow clone/);

  temp.write("clone/README.md", "It passes 97% of the cases.");
  const failed = await run("--base", "HEAD", "--format", "json");
  assert.equal(failed.code, 1);
  assert.deepEqual(JSON.parse(failed.stdout).filter(({ status }) => status === "fail"), [
    { gate: "claims", status: "fail", file: "README.md", line: 1, detail: "C-1: shows 97% in place of 87%" },
  ]);
  assert.equal((await run("--self-test", "--config", temp.write("blind.json", '{"skip_links": ["**"]}'))).code, 1);
});
