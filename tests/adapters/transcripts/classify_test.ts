import assert from "node:assert/strict";
import { classify } from "../../../src/adapters/transcripts/classify.ts";

const bash = (command, fields, folder) => classify({ name: "Bash", input: { command }, ...fields }, {}, folder);
const PASSED = "===== 3 passed in 0.12s =====";
const FAILED = "===== 1 failed, 2 passed in 0.12s =====";

function assertEach(expected, read) {
  for (const [value, commands] of expected) {
    for (const command of commands) assert.equal(read(command), value, command);
  }
}

Deno.test("a shell command's action is told from its programs, never from quoted text", () => {
  assertEach([
    ["check", [
      "pytest -q",
      "cd app && CI=1 timeout 60 uv run python3 -m pytest 2>&1 | tail -5",
      "python -m unittest discover",
      "npx jest",
      "pnpm --filter web run test:unit",
      "node --import tsx --test",
      "deno task test",
      "go test ./... > /dev/null",
      "cargo +nightly test",
      "./mvnw clean verify",
      "./gradlew :app:test",
      "mix test",
      "bundle exec rspec",
      "dotnet test",
      "bin/test sympy/core",
      "bash -lc 'make test'",
      "npm test | tee results.txt",
      "sed -i s/a/b/ x.py && \\\n pytest",
    ]],
    ["edit", [
      "sed -i 's/a/b/' x.py",
      "perl -pi -e 's/a/b/' x.pl",
      "cat > x.py <<'EOF'\npytest\nEOF",
      "cat <<EOF | tee x.py\nEOF",
      "echo a >> x.py; python x.py",
      "python3 - <<'E'\nopen(path, 'w').write(text)\nE",
      "git apply fix.diff",
      "git checkout setup.py",
      "mv a.py b.py",
      "rm a.py",
      "pytest; sed -i s/a/b/ x.py",
    ]],
    ["read", ["cat tests/pytest.ini", "sed -n '1,9p' x.py", "grep -ri 'a > b' . 2>/dev/null | head", "git diff"]],
    ["other", [
      "pip install pytest",
      "pytest --version",
      "git commit -m 'npm test; sed -i x y'",
      "git checkout main",
      "echo 'go test'",
      "test -f x",
      "rm -rf build",
      "python x.py > out.txt",
      "cat > /tmp/try.py <<E\nE",
      "cd /tmp && echo 1 > try.py",
      "",
    ]],
  ], (command) => bash(command).action);
});

Deno.test("a runner's summary outranks the exit code, and makes any program a check", () => {
  const result = (...args) => [bash(...args).action, bash(...args).check_result];
  assert.deepEqual(result("pytest | tail", { exitCode: 0, output: FAILED }), ["check", "failed"]);
  assert.deepEqual(result("pytest; ls x", { exitCode: 2, output: PASSED }), ["check", "passed"]);
  assert.deepEqual(result("mise run ci", { output: [{ text: FAILED }] }), ["check", "failed"]);
  assert.deepEqual(result("./ci", { output: JSON.stringify({ output: `a\n${FAILED}\n` }) }), ["check", "failed"]);
  assert.deepEqual(result("pytest", { exitCode: 5, output: "== no tests ran in 0.01s ==" }), ["check", null]);
  assert.deepEqual(result("cat old.txt", { exitCode: 0, output: PASSED }), ["read", null]);
  assert.equal(classify({ name: "write_stdin", input: '{"chars":""}', output: FAILED }).check_result, "failed");
  assert.equal(classify({ name: "Task", input: {}, output: PASSED }).check_result, null);
});

Deno.test("without a summary, the exit code counts only if it is the tests' own", () => {
  assertEach([
    ["passed", ["npm test", "npm run build && npm test && echo ok"]],
    [null, ["npm test | tail", "npm test; echo $?", "npm test && echo ok || echo bad", "npm test &"]],
  ], (command) => bash(command, { exitCode: 0 }).check_result);
  assertEach([
    ["failed", ["npm test", "cd app && npm test 2>&1"]],
    [null, ["npm test | grep ok", "npm run lint && npm test", "npm test && git push"]],
  ], (command) => bash(command, { exitCode: 1 }).check_result);
  for (const fields of [{}, { isError: true }, { exitCode: 127 }, { exitCode: 1, output: "No module named pytest" }]) {
    assert.equal(bash("python -m pytest", fields).check_result, null);
  }
});

Deno.test("an edit says whether it touched documentation alone, and one that failed touched nothing", () => {
  const edited = (name, input, fields) => classify({ name, input, ...fields }).edited;
  const patch = (...files) => files.map((file) => `*** Update File: ${file}\n+x\n`).join("");
  assert.equal(edited("Edit", { file_path: "/app/README.md" }), "docs");
  assert.equal(edited("Write", { file_path: "/app/requirements.txt" }), "code");
  assert.equal(edited("Edit", { file_path: "/app/x.py" }, { isError: true }), null);
  assert.equal(edited("apply_patch", patch("a.md", "b.rst")), "docs");
  assert.equal(edited("apply_patch", patch("a.md", "b.py")), "code");
  assert.equal(edited("exec", `await tools.apply_patch(${JSON.stringify(patch("a.md"))})`), "docs");
  assert.equal(edited("str_replace_editor", { command: "view", path: "x.py" }), null);
  assert.equal(bash("echo a >> NOTES.md").edited, "docs");
  assert.equal(bash("sed -i s/a/b/ x.py && pytest", { exitCode: 1 }).edited, "code");
  assert.equal(bash("echo a > /tmp/app/x.py", {}, "/tmp/app").edited, "code");
});

Deno.test("what a call does not say is null, and a claim is a submit", () => {
  assert.deepEqual(classify({ name: "lookup" }), {
    action: "other",
    is_error: null,
    exit_code: null,
    check_result: null,
    edited: null,
  });
  assert.equal(bash("ls", { isError: true, output: "Exit code 2\nno" }).exit_code, 2);
  assert.equal(bash("cat x", { isError: false, output: "Exit code 2\nno" }).exit_code, null);
  assert.equal(classify({ name: "ship" }, { doneTools: ["ship"] }).action, "submit");
});

Deno.test("a huge or unbalanced command is classified like any other", () => {
  for (
    const piece of [
      "a ",
      "'",
      '"\\',
      "<<E\n",
      "x=1 ",
      "-x ",
      "npm -C ",
      "sed ",
      "python -c x;",
      "(",
      "a/",
      "node ",
      "open(",
      "\n",
    ]
  ) {
    assert.equal(bash(`git status; make > x; ${piece.repeat(100_000)}`).action, "other", piece);
  }
});
