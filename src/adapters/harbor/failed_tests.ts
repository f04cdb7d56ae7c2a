import { basename, dirname, join } from "node:path";
import { readText } from "../../text/files.ts";
import { valueAt } from "../json.ts";
import { fileAt } from "../names.ts";
import { documentOf } from "../records.ts";
import { failedTestsIn } from "../swe_bench/grades.ts";

/**
 * The tests that a trial's verifier failed, from whichever account of them it left.
 *
 * @param task In a trial of several steps, it ends with the step's name.
 */
export async function failedTestsOfTrial(result: string, task = ""): Promise<string[] | undefined> {
  const folders = [join(dirname(result), "steps", basename(task)), dirname(result)];
  const left = (name: string): string[] => folders.flatMap((folder) => fileAt(join(folder, "verifier", name)) ?? []);

  for (const path of left("ctrf.json")) {
    const tests = valueAt(await documentOf(path), ["results", "tests"]);
    if (Array.isArray(tests)) return tests.filter((test) => test?.status === "failed").map(({ name }) => `${name}`);
  }
  const reported = await failedTestsIn(left("report.json"));
  if (reported) return reported;
  for (const path of left("test-stdout.txt")) {
    const names = [...(await readText(path)).matchAll(/^(?:FAILED|ERROR|--- FAIL:) (\w\S*)/gm)].map(([, name]) =>
      name!
    );
    if (names.length) return [...new Set(names)];
  }
  // Terminal-Bench 1 has them in the result itself.
  const parsed = valueAt(await documentOf(result), ["parser_results"]);
  return parsed ? Object.entries(parsed).filter(([, status]) => status === "failed").map(([name]) => name) : undefined;
}
