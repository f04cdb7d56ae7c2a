import assert from "node:assert/strict";
import { readTestSummary } from "../../src/text/test_summary.ts";

const NODE = "ℹ tests 6\nℹ suites 0\nℹ pass 3\nℹ fail 2\nℹ cancelled 0\nℹ skipped 1\nℹ todo 0\nℹ duration_ms 51.2";

// Runner, passed, failed, skipped, and what was printed.
const CASES = [
  [
    "pytest",
    3,
    2,
    1,
    "\x1b[31m=== \x1b[1m2 failed\x1b[0m, \x1b[32m3 passed\x1b[0m, 1 skipped\x1b[31m in 0.05s\x1b[0m ===",
  ],
  ["pytest", 3, 0, 1, "...x\r\n3 passed, 1 xfailed, 2 warnings in 75.05s (0:01:15)\r\n"],
  ["pytest", 0, 1, 0, "!!! Interrupted: 1 error during collection !!!\n==== 1 error in 0.10s ===="],
  ["pytest", 0, 0, 0, "no tests ran in 0.01s"],
  ["unittest", 3, 2, 1, "Ran 6 tests in 0.001s\n\nFAILED (failures=1, errors=1, skipped=1)"],
  ["unittest", 1, 0, 1, "Ran 2 tests in 0.001s\n\nOK (expected failures=1)"],
  ["unittest", 0, 2, 0, "FAILED (errors=2)\n"],
  ["jest", 3, 2, 1, "Test Suites: 1 failed, 1 total\nTests:       2 failed, 1 skipped, 3 passed, 6 total"],
  ["jest", 3, 1, 0, "Test Suites: 1 failed, 1 passed, 2 total\nTests:       3 passed, 3 total"],
  ["jest", 3, 0, 0, "@shop/api:test: Tests:       3 passed, 3 total"],
  ["vitest", 3, 2, 1, " Test Files  1 failed (1)\n      Tests  2 failed | 3 passed | 1 skipped (6)"],
  ["vitest", 0, 1, 0, " Test Files  1 failed (1)\n      Tests  no tests"],
  ["vitest", 3, 1, 0, "      Tests  3 passed (3)\n     Errors  1 error"],
  ["node", 3, 2, 1, NODE],
  ["node", 3, 2, 1, NODE.replaceAll("ℹ", "#")],
  ["node", 0, 2, 1, NODE.split("\n").slice(-5).join("\n")],
  ["mocha", 3, 2, 1, "  3 passing (5ms)\n  1 pending\n  2 failing\n"],
  ["deno", 3, 2, 1, "FAILED | 3 passed | 2 failed | 1 ignored (8ms)"],
  ["deno", 3, 0, 1, "ok | 1 passed (2 steps) | 0 failed | 0 ignored (1 step) (8ms)"],
  [
    "go",
    1,
    1,
    0,
    "--- FAIL: TestA (0.00s)\n--- FAIL: TestB (0.00s)\nFAIL\nFAIL\tm/a\t0.002s\nok  \tm/b\t(cached)\nFAIL",
  ],
  ["go", 1, 1, 0, "ok  \tm/b\t0.002s\nFAIL\n"],
  ["go", 0, 1, 0, "FAIL\tm/a [build failed]"],
  ["go", 1, 0, 1, "--- PASS: TestA (0.00s)\n--- SKIP: TestB (0.00s)\nPASS\nok  \tm/a\t0.002s"],
  [
    "cargo",
    4,
    2,
    1,
    "test result: ok. 3 passed; 0 failed; 1 ignored; 0 measured\ntest result: FAILED. 1 passed; 2 failed; 0 ignored",
  ],
  ["cargo", 0, 1, 0, "\nerror: test failed, to rerun pass `--lib`"],
  ["cargo", 3, 2, 1, "     Summary [   0.012s] 5 tests run: 3 passed, 2 failed, 1 skipped"],
  [
    "maven",
    3,
    2,
    1,
    "[ERROR] Tests run: 6, Failures: 1, Errors: 1, Skipped: 1, Time elapsed: 0.1 s <<< FAILURE!\n[ERROR] Tests run: 6, Failures: 1, Errors: 1, Skipped: 1",
  ],
  [
    "maven",
    5,
    0,
    0,
    "[INFO] Tests run: 2, Failures: 0, Errors: 0, Skipped: 0\n[INFO] Tests run: 3, Failures: 0, Errors: 0, Skipped: 0",
  ],
  ["gradle", 3, 2, 1, "6 tests completed, 2 failed, 1 skipped\n\n> Task :test FAILED"],
  [
    "gradle",
    1,
    0,
    0,
    "> Task :app:testClasses\n> Task :app:test\n> Task :lib:test NO-SOURCE\n\nBUILD SUCCESSFUL in 2s",
  ],
  ["mix", 3, 2, 1, "1 doctest, 5 tests, 2 failures, 1 skipped"],
  ["mix", 5, 0, 0, "5 tests, 0 failures (2 excluded)"],
  ["mix", 3, 2, 1, "Result: 3/5 passed (1/1 doctest, 2/4 tests), 1 skipped\nFailed: 2 tests"],
  ["rspec", 3, 2, 1, "6 examples, 2 failures, 1 pending"],
  ["rspec", 0, 1, 0, "0 examples, 0 failures, 1 error occurred outside of examples"],
  [
    "dotnet",
    3,
    2,
    1,
    "Failed!  - Failed:     2, Passed:     3, Skipped:     1, Total:     6, Duration: 9 ms - A.dll (net8.0)",
  ],
  ["dotnet", 3, 2, 1, "Test summary: total: 6, failed: 2, succeeded: 3, skipped: 1, duration: 0.8s"],
  ["dotnet", 3, 2, 1, "Total tests: 6\n     Passed: 3\n     Failed: 2\n    Skipped: 1\n Total time: 0.7 Seconds"],
  ["dotnet", 3, 2, 1, "Test run summary: Failed! - A.dll\n  total: 6\n  failed: 2\n  succeeded: 3\n  skipped: 1"],
] as const;

Deno.test("readTestSummary() reads each runner, coloured, repeated or cut by tail", () => {
  for (const [runner, passed, failed, skipped, output] of CASES) {
    const found = readTestSummary(output);
    assert.deepEqual(
      [found?.runner, found?.passed, found?.failed, found?.skipped],
      [runner, passed, failed, skipped],
      output,
    );
  }
});

Deno.test("readTestSummary() finds nothing in prose, source code or a run that broke off", () => {
  for (
    const output of [
      "I ran the tests: 3 passed in 0.12s",
      '  12\t    assert "3 passed in 0.12s" in out',
      "notes.md:4:Tests:       3 passed, 3 total",
      "4 files checked in 0.12s",
      "=== RUN   TestA\n--- PASS: TestA (0.00s)\n",
      "Ran 6 tests in 0.001s\n",
      "# fail 0\n# cancelled 0\n# skipped 0",
      "> Task :compileJava\n\nBUILD SUCCESSFUL in 2s",
    ]
  ) assert.equal(readTestSummary(output), undefined, output);
});

Deno.test("readTestSummary() counts a test that fails in several ways as one that ran", () => {
  assert.equal(readTestSummary("Ran 1 test in 0.001s\n\nFAILED (failures=3)")?.ran, 1);
  assert.equal(readTestSummary("1 passed, 1 error in 0.01s")?.ran, 1);
});
