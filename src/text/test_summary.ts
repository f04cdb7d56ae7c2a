/**
 * Reads the summary that a test runner prints at its end.
 *
 * ```ts
 * import assert from "node:assert/strict";
 *
 * assert.equal(readTestSummary("==== 1 failed, 7 passed in 0.12s ====")?.failed, 1);
 * assert.equal(readTestSummary("All 7 tests passed, I think."), undefined);
 * ```
 *
 * @module
 */

export interface TestSummary {
  runner: string;
  /** `suites` where the runner counts no tests: go without `-v` names packages, and Gradle tasks unless one fails. */
  unit: "tests" | "suites";
  passed: number;
  /** With errors, such as a test file that does not load. */
  failed: number;
  skipped: number;
  /** How many ran at least. It can be below `passed + failed`, since one test can fail in several ways. */
  ran: number;
}

type Counts = Pick<TestSummary, "passed" | "failed" | "skipped"> & Partial<TestSummary>;

interface Runner {
  /** Is in every output of the runner, with or without colours, and is quick to look for. */
  hint: RegExp;
  /** `find` gives all whole lines that match a pattern, as one text. */
  read(find: (line: RegExp) => string): Counts | "" | undefined;
}

/** The sum of the numbers before these words, as in `3 passed`. */
const before = (text: string, words: string): number => sum(text, `\\b(\\d+) (?:${words})\\b`);
/** The sum of the numbers after these words, as in `Passed: 3`. */
const after = (text: string, words: string): number => sum(text, `\\b(?:${words})[:= ]+(\\d+)`);
const lines = (text: string, start: string): number => text.match(new RegExp(`^(?:${start})`, "gm"))?.length ?? 0;

function sum(text: string, pattern: string): number {
  return [...text.matchAll(new RegExp(pattern, "gi"))].reduce((total, [, number]) => total + Number(number), 0);
}

function counted(text: string, skips: string, count = before): Counts {
  return { passed: count(text, "passed|succeeded"), failed: count(text, "failed"), skipped: count(text, skips) };
}

function outOf(total: number, failed: number, skipped: number): Counts {
  const ran = Math.max(total - skipped, 0);
  return { passed: Math.max(ran - failed, 0), failed, skipped, ran };
}

/** For faults that are reported apart from the tests, or are all that `tail` has left. */
function withFaults(counts: Counts, faults: number): Counts {
  return { ran: counts.passed + counts.failed, ...counts, failed: Math.max(counts.failed, faults) };
}

const RUNNERS: Record<string, Runner> = {
  pytest: {
    hint: / in \d+\.\d\d(?:s| sec)/,
    read(find) {
      const text = find(/(?:=+ )?(?:(?:\d+ [a-z ]+, )*\d+ [a-z ]+|no tests ran) in \d+\.\d\d(?:s| seconds)[ (\d:)=]*/);
      if (!/\d (?:x?passed|x?failed|skipped|deselected|errors?)\b|no tests ran/.test(text)) return;
      const [passed, failed, errors] = [before(text, "x?passed"), before(text, "failed"), before(text, "errors?")];
      const ran = Math.max(passed + failed - lines(find(/SUBFAIL.*/), "S"), errors);
      return { passed, failed: failed + errors, skipped: before(text, "skipped|xfailed"), ran };
    },
  },
  unittest: {
    hint: / tests? in \d|failures=\d|errors=\d/,
    read(find) {
      const text = find(
        /Ran \d+ tests? in [\d.]+s\n+(?:OK|FAILED|NO TESTS RAN)(?: \(.*\))?|FAILED \((?:failures|errors)=.*\)/,
      );
      const failed = after(text, "(?<!expected )failures|errors|unexpected successes");
      return text && outOf(after(text, "Ran"), failed, after(text, "skipped|expected failures"));
    },
  },
  jest: {
    hint: /\d total/,
    read(find) {
      const text = find(/Tests: +(?:\d+ [a-z]+, )*\d+ total/);
      return text && withFaults(counted(text, "skipped|todo"), before(find(/Test Suites: .* total/), "failed"));
    },
  },
  vitest: {
    hint: / Tests |Test Files /,
    read(find) {
      const text = find(/Tests {2}(?:\d+ [a-z ]+(?:\| \d+ [a-z ]+)*\(\d+\)|no tests)/);
      const faults = before(find(/Test Files {2}\d.*|Errors {2}\d+ errors?/), "failed|errors?");
      return text && withFaults(counted(text, "skipped|todo|expected fail"), faults);
    },
  },
  node: {
    hint: / cancelled \d/,
    read(find) {
      const text = find(/(?:[#ℹ] pass \d+\n)?[#ℹ] fail \d+\n[#ℹ] cancelled \d+(?:\n[#ℹ] (?:skipped|todo) \d+)*/);
      const [passed, failed] = [after(text, "pass"), after(text, "fail|cancelled")];
      if (failed || text.includes("pass")) return { passed, failed, skipped: after(text, "skipped|todo") };
    },
  },
  mocha: {
    hint: / passing/,
    read(find) {
      const text = find(/\d+ passing \(\d+m?[sm]\)(?:\n *\d+ (?:pending|failing))*/);
      const [passed, failed] = [before(text, "passing"), before(text, "failing")];
      return text && { passed, failed, skipped: before(text, "pending") };
    },
  },
  deno: {
    hint: / \| \d+ failed/,
    read(find) {
      const text = find(/(?:ok|FAILED) \| \d+ passed(?: \(\d+ steps?\))? \| \d+ failed.*/);
      return text && counted(text.replace(/ (\w+) \((\d+) steps?\)/g, " $1 $2 $1"), "ignored");
    },
  },
  go: {
    hint: /ok {2}\t|FAIL\t|--- (?:FAIL|PASS|SKIP): /,
    read(find) {
      const packages = find(/(?:ok {2}|FAIL)\t\S+(?:\t(?:[\d.]+s|\(cached\)).*| \[\w+ failed\])/);
      const tests = find(/--- (?:PASS|FAIL|SKIP): \S+ \([\d.]+s\)/);
      const faults = lines(packages, "FAIL") || Number(find(/FAIL/) !== "" || tests.includes("--- FAIL"));
      const [passed, failed, skipped] = [lines(tests, "--- P"), lines(tests, "--- F"), lines(tests, "--- S")];
      // Only a package's line shows that the run came to its end.
      if (!packages && !(tests && faults)) return;
      if (passed || skipped || find(/=== RUN .*/)) return withFaults({ passed, failed, skipped }, faults);
      const empty = lines(packages, "ok.*no tests to run");
      return { unit: "suites", passed: lines(packages, "ok") - empty, failed: faults, skipped: empty };
    },
  },
  cargo: {
    hint: /test result: | tests? run: |test failed, to rerun/,
    read(find) {
      const text = find(
        /test result: (?:ok|FAILED)\. \d+ passed; \d+ failed;.*|Summary \[.{1,20}\] \S+ tests? run: .*/,
      );
      const faults = lines(find(/error: (?:(?:doc)?test failed, to rerun|\d+ targets? failed|test run failed).*/), "e");
      if (text || faults) return withFaults(counted(text, "ignored|skipped"), faults);
    },
  },
  maven: {
    hint: /Tests run: |test failures/,
    read(find) {
      // A line with "Time elapsed" is about one class, and is counted again in the module's line.
      const text = find(/(?:\[[A-Z]+\] )?Tests run: \d+, Failures: \d+, Errors: \d+, Skipped: \d+(?:, Flakes: \d+)?/);
      const faults = lines(find(/\[ERROR\] .*There are test failures.*/), ".");
      const counts = outOf(after(text, "run"), after(text, "Failures|Errors"), after(text, "Skipped"));
      if (text || faults) return withFaults(counts, Math.min(faults, 1));
    },
  },
  gradle: {
    hint: / tests? completed, |> Task :|failing tests\. See/,
    read(find) {
      const text = find(/\d+ tests? completed, \d+ failed(?:, \d+ skipped)?/);
      if (text) return outOf(before(text, "tests?"), before(text, "failed"), before(text, "skipped"));
      const tasks = find(/> Task (?::[\w.-]+)*:(?:test|[a-z]+Test|test\w+UnitTest)(?: UP-TO-DATE| FROM-CACHE)?/);
      const failed = lines(find(/> There were failing tests\. See.*/), ">");
      const passed = find(/BUILD SUCCESSFUL.*/) ? lines(tasks, ">") : 0;
      if (passed || failed) return { unit: "suites", passed, failed, skipped: 0 };
    },
  },
  mix: {
    hint: /\d failure|Result: \d/,
    read(find) {
      // From Elixir 1.20 on.
      const result = find(/Result: \d+(?:\/\d+)? passed(?: \(.*\))?(?:, \d+ (?:invalid|skipped|excluded))*/);
      const passed = after(result, "Result");
      const failed = before(result, "passed") - passed + before(result, "invalid");
      if (result) return { passed, failed, skipped: before(result, "skipped") };
      const text = find(
        /(?:\d+ (?:(?:doc)?tests?|property|properties|features?), )+\d+ failures?(?:[, (]+\d+ \w+\)?)*/,
      );
      const total = before(text, "(?:doc)?tests?|property|properties|features?");
      // Excluded tests are no part of the total where they stand in brackets.
      return text && outOf(total, before(text, "failures?|invalid"), before(text, "skipped|excluded(?!\\))"));
    },
  },
  rspec: {
    hint: /\d failure/,
    read(find) {
      const text = find(
        /\d+ examples?, \d+ failures?(?:, \d+ pending)?(?:, \d+ errors? occurred outside of examples)?/,
      );
      const counts = outOf(before(text, "examples?"), before(text, "failures?"), before(text, "pending"));
      return text && withFaults(counts, before(text, "errors?"));
    },
  },
  dotnet: {
    hint: /! +- Failed: |Test (?:run )?summary: |Total tests: /,
    read(find) {
      const text = find(/\w+! +- Failed: +\d+, Passed: +\d+, Skipped: +\d+.*|Test summary: total: \d.*/) ||
        find(/(?:Total tests: \d+|Test run summary: .*\n?)(?:\n *\w+: \d+)+/);
      return text && withFaults(counted(text, "skipped", after), after(text, "error"));
    },
  },
};

const ANY_HINT = new RegExp(Object.values(RUNNERS).map(({ hint }) => hint.source).join("|"));
/** Indentation, or the name of a package as pnpm and Turborepo print it. */
const LINE_START = "^(?:[\\w@/.-]+[: ]test[\\w:-]*: )? *";
/** No summary is longer, and no pattern then meets a line on which it could take long. */
const LONG_LINE = /^(.{400}).+/gm;
// deno-lint-ignore no-control-regex
const COLOUR = /\x1b(?:\[[\d;?]*[A-Za-z]|\(B)/g;

/**
 * Several summaries in one output are added up, under the name of the first runner in the list above. A summary with
 * nothing passed and nothing failed means that no test ran.
 */
export function readTestSummary(output: string): TestSummary | undefined {
  if (!ANY_HINT.test(output)) return;
  const text = output.replace(COLOUR, "").replace(/\r\n?/g, "\n").replace(LONG_LINE, "$1");
  const find = (line: RegExp): string =>
    Array.from(text.matchAll(new RegExp(`${LINE_START}(${line.source}) *$`, "gm")), (match) => match[1]).join("\n");
  let total: TestSummary | undefined;
  for (const [runner, { hint, read }] of Object.entries(RUNNERS)) {
    const counts = hint.test(text) && read(find);
    if (!counts) continue;
    const summary: TestSummary = { runner, unit: "tests", ran: counts.passed + counts.failed, ...counts };
    if (!total) total = summary;
    else for (const count of ["passed", "failed", "skipped", "ran"] as const) total[count] += summary[count];
    if (summary.unit === "suites") total.unit = "suites";
  }
  return total;
}
